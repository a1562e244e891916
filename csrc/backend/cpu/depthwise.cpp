// Depthwise convolution is bound by memory, so it reads the image where it lies, with no padded
// copy: each row is cut into runs of pixels that have the same taps inside the image.
#include "backend/cpu/simd/depthwise.h"

#include "backend/cpu/buffer.h"
#include "backend/cpu/copy.h"
#include "backend/cpu/correlation.h"
#include "backend/cpu/prepared.h"
#include "backend/cpu/thread_pool.h"
#include "core/dispatch.h"

namespace pd::cpu {
namespace {

class Rows {
 public:
  Rows(const Tensor& source, const Correlation& correlation, const Tensor& target)
      : source_(source), target_(target), correlation_(correlation) {
    const Sweep& sweep = correlation.axes[2];
    const auto differs = [&](int64_t w) {
      return std::ranges::any_of(sweep.taps, [&](const Sweep::Tap& tap) {
        return is_inside(2, w, tap.shift) != is_inside(2, w - 1, tap.shift);
      });
    };
    for (int64_t w = 0; w < sweep.count; ++w) {
      if (w == 0 || differs(w)) run_starts_.push_back(w);
    }
    run_starts_.push_back(sweep.count);
  }

  int64_t count() const {
    return source_.batch * correlation_.axes[0].count * correlation_.axes[1].count;
  }
  int64_t grain() const { return grain_for(2 * correlation_.axes[2].count * source_.channels); }

  void for_each_run(int64_t begin, int64_t end,
                    FunctionRef<void(const simd::PixelRun&)> visit) const {
    const auto& [depth, height, width] = correlation_.axes;
    const int64_t channels = source_.channels;
    std::vector<simd::PixelRun::Tap> taps;
    for (int64_t row = begin; row < end; ++row) {
      const int64_t h = row % height.count, d = row / height.count % depth.count;
      const int64_t image = row / height.count / depth.count;
      for (size_t run = 0; run + 1 < run_starts_.size(); ++run) {
        const int64_t w = run_starts_[run];
        const int64_t from =
            image * source_.pixels() +
            source_.position(d * depth.source_step, h * height.source_step, w * width.source_step);
        taps.clear();
        correlation_.for_each_tap([&](int64_t index, const Triple& shift) {
          if (is_inside(0, d, shift[0]) && is_inside(1, h, shift[1]) && is_inside(2, w, shift[2])) {
            const int64_t pixel = from + source_.position(shift[0], shift[1], shift[2]);
            taps.push_back({pixel * channels, index * channels});
          }
        });
        const int64_t to = image * target_.pixels() +
                           target_.position(depth.target_start + d * depth.target_step,
                                            height.target_start + h * height.target_step,
                                            width.target_start + w * width.target_step);
        visit({taps.data(), std::ssize(taps), run_starts_[run + 1] - w, channels,
               width.source_step * channels, to * channels, width.target_step * channels});
      }
    }
  }

 private:
  bool is_inside(int axis, int64_t step, int64_t shift) const {
    const int64_t at = step * correlation_.axes[axis].source_step + shift;
    return at >= 0 && at < source_.size[axis];
  }

  ImageShape source_, target_;
  const Correlation& correlation_;
  std::vector<int64_t> run_starts_;
};

// The weight as [taps, channels], which is how the loops want it laid out.
Tensor by_tap(const Tensor& weight) {
  const int64_t channels = weight.size(0), taps = weight.numel() / channels;
  return weight.alias({{taps, channels}, {1, taps}, weight.offset()});
}

}  // namespace

void depthwise(const Tensor& source, const Tensor& weight, const Tensor& bias,
               std::span<const Correlation> correlations, const Finisher* finisher,
               const Tensor& target) {
  const auto rearrange = [&] {
    const Tensor filters = Tensor::empty(by_tap(weight).shape(), weight.dtype());
    copy(by_tap(weight), filters);
    return filters;
  };
  const auto kept =
      prepared(weight, Form::ByTap, {}, weight.numel() * size_of(weight.dtype()), rearrange);
  const Tensor filters = kept ? *kept : rearrange();
  const simd::Finish start = finisher ? finisher->start_at(target.data<float>()) : simd::Finish{};
  // The phases of a stride take turns row by row, while the rows that they share are in cache.
  std::vector<Rows> phases;
  for (const Correlation& correlation : correlations)
    phases.emplace_back(source, correlation, target);
  const int64_t turns = phases[0].count();
  dispatch<float, double>(target.dtype(), [&]<class T>() {
    const auto filter = [&](const simd::PixelRun& run) {
      PD_SIMD(filter_pixels, T)(run, source.data<T>(), filters.data<T>(), bias.data_or_null<T>(),
                                start, target.data<T>());
      if (!finisher) return;
      finisher->finish_rest(target.data<float>() + run.target, run.pixels, run.target_step,
                            run.channels);
    };
    parallel_for(turns, phases[0].grain(), [&](int64_t begin, int64_t end) {
      for (int64_t step = phases.size() > 1 ? 1 : end - begin; begin < end; begin += step) {
        for (const Rows& rows : phases) {
          rows.for_each_run(begin * rows.count() / turns, (begin + step) * rows.count() / turns,
                            filter);
        }
      }
    });
  });
}

void depthwise_weight_grad(const Tensor& x, const Tensor& grad, const Correlation& correlation,
                           const Tensor& result) {
  const Rows rows(x, correlation, grad);
  const int64_t parts = part_count(rows.count(), rows.grain()), size = result.numel();
  const Tensor total = Tensor::empty(by_tap(result).shape(), result.dtype());
  dispatch<float, double>(result.dtype(), [&]<class T>() {
    // Far enough apart that no two threads write to one cache line, or prefetch each other's.
    const int64_t stride = round_up(size + 1024, 16);
    const Buffer<T> sums(parts * stride, 0);
    parallel_parts(rows.count(), parts, [&](int64_t part, int64_t begin, int64_t end) {
      rows.for_each_run(begin, end, [&](const simd::PixelRun& run) {
        PD_SIMD(add_filter_grad, T)(run, x.data<T>(), grad.data<T>(), &sums[part * stride]);
      });
    });
    for (int64_t i = 0; i < size; ++i) {
      for (int64_t part = 1; part < parts; ++part) sums[i] += sums[part * stride + i];
    }
    std::copy_n(sums.data(), size, total.data<T>());
  });
  copy(total, by_tap(result));
}

}  // namespace pd::cpu
