#include "fused/regions.h"

#include <algorithm>
#include <cmath>

#include "backend/cpu/thread_pool.h"
#include "core/dispatch.h"

namespace pd::cpu {
namespace {

using Rule = RegionGrid::Rule;

// The pixels that a bin covers along one axis. Its average is separable: a pixel's weight is the
// product of those of its row and its column.
template <class T>
struct Span {
  int64_t begin = 0;
  std::vector<T> weights;

  int64_t end() const { return begin + std::ssize(weights); }

  // Pixels must come in rising order, give or take one.
  void add(int64_t pixel, T weight) {
    if (weights.empty()) begin = pixel;
    if (pixel >= end()) weights.resize(pixel - begin + 1);
    weights[pixel - begin] += weight;
  }
};

// `value` as an index in [0, limit]. NaN gives 0.
int64_t clamped(double value, int64_t limit) {
  return value > 0 ? (value < double(limit) ? int64_t(value) : limit) : 0;
}

template <class T>
Span<T> whole_pixels(T from, T to, int64_t size) {
  const int64_t begin = clamped(from, size),
                count = std::max<int64_t>(clamped(to, size) - begin, 0);
  return {begin, std::vector<T>(count, T(1) / T(count))};
}

// The mean of evenly spaced linear interpolations. Those more than a pixel outside count as zero.
template <class T>
Span<T> interpolated(T start, T length, int64_t requested, int64_t size) {
  Span<T> span;
  const double count = requested > 0 ? double(requested) : std::ceil(length);
  if (!(count > 0 && std::isfinite(start + length))) return span;
  if (length < 0) start += std::exchange(length, -length);
  // However large the box, there is about one sample a pixel, and only those near `x` matter.
  const double skipped =
      requested > 0 ? 0 : std::max(std::floor(-(start + 2.0) * count / length), 0.0);
  const int64_t visited = clamped(count - skipped, requested > 0 ? requested : 2 * size + 12);
  for (int64_t i = 0; i < visited; ++i) {
    const T position = start + T(skipped + double(i) + 0.5) * length / T(count);
    if (!(position >= -1 && position <= T(size))) continue;
    const int64_t pixel = clamped(position, size - 1);
    const T share = pixel == size - 1 ? 0 : std::max(position - T(pixel), T(0));
    span.add(pixel, (1 - share) / T(count));
    if (share > 0) span.add(pixel + 1, share / T(count));
  }
  return span;
}

// Cuts the side of a box from `from` to `to` into bins, on an axis of `size` pixels.
template <class T>
std::vector<Span<T>> cut(T from, T to, int64_t bins, int64_t size, const RegionGrid& grid) {
  const T scale = T(grid.scale);
  std::vector<Span<T>> spans(bins);
  for (int64_t i = 0; i < bins; ++i) {
    if (grid.rule == Rule::Maximum) {
      const T start = std::round(from * scale);
      const T step = std::max(std::round(to * scale) - start + 1, T(1)) / T(bins);
      spans[i] =
          whole_pixels(start + std::floor(T(i) * step), start + std::ceil(T(i + 1) * step), size);
    } else if (grid.rule == Rule::PositionSensitive) {
      const T start = std::round(from) * scale;
      const T step = std::max((std::round(to) + 1) * scale - start, T(0.1)) / T(bins);
      spans[i] =
          whole_pixels(std::floor(T(i) * step + start), std::ceil(T(i + 1) * step + start), size);
    } else {
      const bool is_aligned = grid.rule == Rule::Aligned;
      const T shift = is_aligned ? 0.5 : 0, start = from * scale - shift;
      const T length = to * scale - shift - start;
      const T step = (is_aligned ? length : std::max(length, T(1))) / T(bins);
      spans[i] = interpolated(start + T(i) * step, step, grid.samples, size);
    }
  }
  return spans;
}

// Walks the pixels of bins, for images and bins of given shapes.
template <class T>
class Regions {
 public:
  Regions(const Tensor& images, const Tensor& boxes, const Tensor& counts, const RegionGrid& grid)
      : shape_(images.shape()), boxes_(boxes.data<T>()), grid_(grid) {
    const int64_t total = boxes.size(0);
    int64_t sum = 0;
    for (int64_t image = 0; image < shape_[0]; ++image) {
      const int64_t count = counts.data<int64_t>()[image];
      PD_CHECK(count >= 0 && count <= total, "boxes_num holds ", count, ", but there are ", total,
               " boxes.");
      sum += count;
      if (sum <= total) owners_.resize(sum, image);
    }
    PD_CHECK(sum == total, "boxes_num adds up to ", sum, ", but there are ", total, " boxes.");
  }

  // Calls visit(bin, pixel, weight), with the offsets of the bin's and the pixel's first channels.
  template <class Visit>
  void walk(int64_t first_box, int64_t last_box, const Visit& visit) const {
    const int64_t channels = shape_[1], height = shape_[2], width = shape_[3];
    const int64_t stride = grid_.channels_per_output(), bins = grid_.rows * grid_.columns;
    for (int64_t box = first_box; box < last_box; ++box) {
      const T* sides = boxes_ + 4 * box;
      const auto columns = cut(sides[0], sides[2], grid_.columns, width, grid_);
      const auto rows = cut(sides[1], sides[3], grid_.rows, height, grid_);
      for (int64_t bin = 0; bin < bins; ++bin) {
        const Span<T>&row = rows[bin / grid_.columns], &column = columns[bin % grid_.columns];
        const int64_t output = (box * bins + bin) * (channels / stride);
        for (int64_t y = row.begin; y < row.end(); ++y) {
          for (int64_t x = column.begin; x < column.end(); ++x) {
            visit(output, ((owners_[box] * height + y) * width + x) * channels + bin % stride,
                  row.weights[y - row.begin] * column.weights[x - column.begin]);
          }
        }
      }
    }
  }

 private:
  Dims shape_;
  const T* boxes_;
  const RegionGrid& grid_;
  std::vector<int64_t> owners_;
};

template <class T>
void add_scaled(const T* source, int64_t source_stride, T weight, int64_t count,
                T* __restrict target, int64_t target_stride) {
  if (source_stride == 1 && target_stride == 1) {
    for (int64_t i = 0; i < count; ++i) target[i] += weight * source[i];
  } else {
    for (int64_t i = 0; i < count; ++i)
      target[i * target_stride] += weight * source[i * source_stride];
  }
}

void average_regions(const Tensor& x, const Tensor& boxes, const Tensor& counts,
                     const RegionGrid& grid, const Tensor& result) {
  const int64_t channels = result.size(1), stride = grid.channels_per_output();
  dispatch<float, double>(x.dtype(), [&]<class T>() {
    const Regions<T> regions(x, boxes, counts, grid);
    const T* pixels = x.data<T>();
    T* bins = result.data<T>();
    parallel_for(boxes.size(0), grain_for(channels * grid.rows * grid.columns),
                 [&](int64_t begin, int64_t end) {
                   regions.walk(begin, end, [&](int64_t bin, int64_t pixel, T weight) {
                     add_scaled(pixels + pixel, stride, weight, channels, bins + bin, 1);
                   });
                 });
  });
}

// Boxes overlap, so the threads divide the channels between them.
void spread_regions(const Tensor& grad, const Tensor& boxes, const Tensor& counts,
                    const RegionGrid& grid, const Tensor& result) {
  const int64_t stride = grid.channels_per_output();
  dispatch<float, double>(grad.dtype(), [&]<class T>() {
    const Regions<T> regions(result, boxes, counts, grid);
    const T* bins = grad.data<T>();
    T* pixels = result.data<T>();
    parallel_parts(grad.size(1), part_count(grad.size(1), 64),
                   [&](int64_t, int64_t begin, int64_t end) {
                     regions.walk(0, boxes.size(0), [&](int64_t bin, int64_t pixel, T weight) {
                       add_scaled(bins + bin + begin, 1, weight, end - begin,
                                  pixels + pixel + begin * stride, stride);
                     });
                   });
  });
}

void find_region_maxima(const Tensor& x, const Tensor& boxes, const Tensor& counts,
                        const RegionGrid& grid, const Tensor& result) {
  const int64_t channels = x.size(1);
  int64_t* offsets = result.data<int64_t>();
  std::fill_n(offsets, result.numel(), -1);
  dispatch<float, double>(x.dtype(), [&]<class T>() {
    const Regions<T> regions(x, boxes, counts, grid);
    const T* pixels = x.data<T>();
    parallel_for(boxes.size(0), grain_for(channels * grid.rows * grid.columns),
                 [&](int64_t begin, int64_t end) {
                   regions.walk(begin, end, [&](int64_t bin, int64_t pixel, T) {
                     for (int64_t c = 0; c < channels; ++c) {
                       int64_t& best = offsets[bin + c];
                       const T value = pixels[pixel + c];
                       if (best < 0 || value > pixels[best] || std::isnan(value)) best = pixel + c;
                     }
                   });
                 });
  });
}

PD_PROVIDE(CPU, average_regions);
PD_PROVIDE(CPU, spread_regions);
PD_PROVIDE(CPU, find_region_maxima);

}  // namespace
}  // namespace pd::cpu
