// Convolution as a matrix product whose left operand is the image itself, read through tables.
#include <cstring>

#include "backend/cpu/copy.h"
#include "backend/cpu/depthwise.h"
#include "backend/cpu/filters.h"
#include "backend/cpu/gemv.h"
#include "backend/cpu/patches.h"
#include "backend/cpu/thread_pool.h"
#include "backend/cpu/winograd.h"
#include "core/dispatch.h"

namespace pd::cpu {
namespace {

// An image with as much zero border as some correlations read, so that no tap needs a check.
template <class T>
class PaddedImage {
 public:
  PaddedImage(const Tensor& x, std::span<const Correlation> correlations)
      : shape_(x), padded_(shape_.size), data_(x.data<T>()), pixel_stride_(shape_.channels) {
    Triple end = shape_.size;
    for (const Correlation& correlation : correlations) {
      for (int axis = 0; axis < 3; ++axis) {
        const Sweep& sweep = correlation.axes[axis];
        for (const Sweep::Tap& tap : sweep.taps) {
          before_[axis] = std::max(before_[axis], -tap.shift);
          end[axis] = std::max(end[axis], (sweep.count - 1) * sweep.source_step + tap.shift + 1);
        }
      }
    }
    for (int axis = 0; axis < 3; ++axis) padded_[axis] = before_[axis] + end[axis];
    if (padded_ != shape_.size) add_border();
  }

  const T* data() const { return data_; }

  // The offset of the source pixel at shift zero, for each target pixel.
  Buffer<int64_t> pixel_offsets(const Correlation& correlation) const {
    const auto& [d, h, w] = correlation.axes;
    return offsets_of({shape_.batch, d.count, h.count, w.count},
                      {offset({padded_[0], 0, 0}), offset({d.source_step, 0, 0}),
                       offset({0, h.source_step, 0}), offset({0, 0, w.source_step})},
                      offset(before_));
  }

  // The offset of each term from there.
  Buffer<int64_t> term_offsets(const Correlation& correlation, int64_t channels) const {
    Dims shifts;
    correlation.for_each_tap(
        [&](int64_t, const Triple& shift) { shifts.push_back(offset(shift)); });
    return cpu::term_offsets(channels, 1, shifts);
  }

 private:
  int64_t offset(const Triple& at) const {
    return ((at[0] * padded_[1] + at[1]) * padded_[2] + at[2]) * pixel_stride_;
  }

  void add_border() {
    const int64_t channels = shape_.channels;
    // Pixels a power of two apart would compete for the same few cache sets.
    if (channels % 128 == 0) pixel_stride_ += 64 / sizeof(T);
    const int64_t rows = Dims{shape_.batch, padded_[0], padded_[1]}.product();
    const int64_t row_size = padded_[2] * pixel_stride_;
    copy_ = Buffer<T>(Dims{rows, row_size}.product());
    parallel_for(rows, grain_for(row_size), [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        T* to = &copy_[row * row_size];
        const int64_t h = row % padded_[1] - before_[1], plane = row / padded_[1];
        const int64_t d = plane % padded_[0] - before_[0], image = plane / padded_[0];
        if (d >= 0 && d < shape_.size[0] && h >= 0 && h < shape_.size[1]) {
          const T* from = data_ + (image * shape_.pixels() + shape_.position(d, h, 0)) * channels;
          to = std::fill_n(to, before_[2] * pixel_stride_, 0);
          const int64_t run = pixel_stride_ == channels ? shape_.size[2] : 1;
          for (int64_t w = 0; w < shape_.size[2]; w += run, to += run * pixel_stride_) {
            std::memcpy(to, from + w * channels, run * channels * sizeof(T));
          }
        }
        std::fill(to, copy_.data() + (row + 1) * row_size, 0);
      }
    });
    data_ = copy_.data();
  }

  ImageShape shape_;
  Triple before_{}, padded_;
  const T* data_;
  int64_t pixel_stride_;
  Buffer<T> copy_{0};
};

Buffer<int64_t> target_offsets(const ImageShape& target, const Correlation& correlation) {
  const auto& [d, h, w] = correlation.axes;
  const auto offset = [&](int64_t i, int64_t j, int64_t k) {
    return target.position(i, j, k) * target.channels;
  };
  return offsets_of({target.batch, d.count, h.count, w.count},
                    {offset(target.size[0], 0, 0), offset(d.target_step, 0, 0),
                     offset(0, h.target_step, 0), offset(0, 0, w.target_step)},
                    offset(d.target_start, h.target_start, w.target_start));
}

void for_each_group(int64_t groups, FunctionRef<void(int64_t)> body) {
  const int64_t grain = groups >= 4 * available_threads() ? 1 : groups;
  parallel_for(groups, grain, [&](int64_t begin, int64_t end) {
    for (int64_t group = begin; group < end; ++group) body(group);
  });
}

void correlate(const Tensor& source, const Tensor& weight, int source_axis, const Tensor& bias,
               std::span<const Correlation> correlations, int64_t groups, const Finisher* finisher,
               const Tensor& target) {
  if (is_depthwise(weight, groups)) {
    return depthwise(source, weight, bias, correlations, finisher, target);
  }
  const int64_t inputs = source.size(1) / groups, outputs = target.size(1) / groups;
  const int64_t pixels = target.numel() / target.size(1) / std::ssize(correlations);
  const Packing packing =
      is_thin(pixels, outputs, weight.numel() / target.size(1)) ? Packing::Never : Packing::IfKept;
  dispatch<float, double>(target.dtype(), [&]<class T>() {
    const PaddedImage<T> image(source, correlations);
    const auto filters = filters_of<T>(weight, source_axis, correlations, groups, packing);
    for (size_t i = 0; i < correlations.size(); ++i) {
      const Buffer<int64_t> from = image.pixel_offsets(correlations[i]);
      const Buffer<int64_t> to = target_offsets(ImageShape(target), correlations[i]);
      const Buffer<int64_t> terms = image.term_offsets(correlations[i], inputs);
      for_each_group(groups, [&](int64_t group) {
        gemm<T>({image.data() + group * inputs, from, terms}, filters->at(i, group),
                {target.data<T>() + group * outputs, to,
                 bias ? bias.data<T>() + group * outputs : nullptr, false, finisher});
      });
    }
  });
}

template <bool kIsTransposed>
void convolve(const Tensor& x, const Tensor& weight, const Tensor& bias,
              const ConvGeometry& geometry, const Epilogue& epilogue, const Tensor& result) {
  if (result.numel() == 0) return;
  const Finisher finisher(epilogue, result.data<float>(), result.size(1));
  if (kIsTransposed && patches::pays(x, weight, geometry, result)) {
    return patches::conv_transpose(x, weight, bias, finisher.if_needed(), result);
  }
  if (winograd::pays(weight, geometry, result)) {
    return winograd::conv(kIsTransposed, x, weight, bias, geometry, finisher.if_needed(), result);
  }
  correlate(x, weight, kIsTransposed ? 0 : 1, bias,
            kIsTransposed ? backward_correlations(geometry, weight, result)
                          : std::vector{forward_correlation(geometry, weight, result.shape())},
            geometry.groups, finisher.if_needed(), result);
}

constexpr auto conv = convolve<false>, conv_transpose = convolve<true>;

void conv_weight_grad(const Tensor& x, const Tensor& grad, const ConvGeometry& geometry,
                      const Tensor& result) {
  if (result.numel() == 0) return;
  if (winograd::pays(result, geometry, grad))
    return winograd::conv_weight_grad(x, grad, geometry, result);
  const int64_t groups = geometry.groups;
  const Correlation correlation = forward_correlation(geometry, result, grad.shape());
  if (is_depthwise(result, groups)) return depthwise_weight_grad(x, grad, correlation, result);
  const int64_t inputs = result.size(1), outputs = result.size(0) / groups;
  const int64_t term_count = inputs * correlation.filter_size();
  // The product is the weight transposed. Its rows are computed tap by tap, since then neighbours
  // lie together in the image.
  const Tensor sums = Tensor::empty({groups, term_count, outputs}, result.dtype());
  dispatch<float, double>(result.dtype(), [&]<class T>() {
    const PaddedImage<T> image(x, {&correlation, 1});
    const Buffer<int64_t> pixels = image.pixel_offsets(correlation);
    const Buffer<int64_t> grad_rows = target_offsets(ImageShape(grad), correlation);
    const Buffer<int64_t> sum_rows = offsets_of({correlation.filter_size(), inputs},
                                                {outputs, correlation.filter_size() * outputs});
    const Buffer<int64_t> shifts = image.term_offsets(correlation, 1), terms(term_count);
    for (int64_t i = 0; i < term_count; ++i) terms[i] = shifts[i / inputs] + i % inputs;
    for_each_group(groups, [&](int64_t group) {
      gemm<T>({image.data() + group * inputs, terms, pixels},
              {grad.data<T>() + group * outputs, grad_rows, outputs, 1},
              {sums.data<T>() + group * term_count * outputs, sum_rows});
    });
  });
  copy(sums, result.alias({sums.shape(), {outputs * term_count, 1, term_count}}));
}

PD_PROVIDE(CPU, conv);
PD_PROVIDE(CPU, conv_transpose);
PD_PROVIDE(CPU, conv_weight_grad);

}  // namespace
}  // namespace pd::cpu
