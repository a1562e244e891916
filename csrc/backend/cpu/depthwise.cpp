#include "backend/cpu/depthwise.h"

#include "backend/cpu/buffer.h"
#include "backend/cpu/copy.h"
#include "backend/cpu/prepared.h"
#include "backend/cpu/thread_pool.h"
#include "core/dispatch.h"

namespace pd::cpu {
namespace {

Tensor by_tap(const Tensor& weight) {
  const int64_t channels = weight.size(0), taps = weight.numel() / channels;
  return weight.alias({{taps, channels}, {1, taps}, weight.offset()});
}

}  // namespace

PixelRuns::PixelRuns(const ImageShape& source, const Correlation& correlation,
                     const ImageShape& target)
    : source_(source), target_(target), correlation_(correlation) {
  Sweep& width = correlation_.axes[2];
  std::ranges::sort(width.taps, {}, &Sweep::Tap::shift);
  are_taps_adjacent_ =
      width.taps.empty() || width.taps.back().shift - width.taps[0].shift < std::ssize(width.taps);
  for (int64_t w = 0; w < width.count; ++w) {
    size_t first = 0, end = width.taps.size();
    while (first < end && !is_inside(2, w, width.taps[first])) ++first;
    while (first < end && !is_inside(2, w, width.taps[end - 1])) --end;
    if (runs_.empty() || runs_.back().first_tap != first || runs_.back().end_tap != end) {
      runs_.push_back({w, 0, first, end});
    }
    ++runs_.back().size;
  }
}

int64_t PixelRuns::rows() const {
  return source_.batch * correlation_.axes[0].count * correlation_.axes[1].count;
}

int64_t PixelRuns::grain() const {
  return grain_for(2 * correlation_.axes[2].count * source_.channels);
}

bool PixelRuns::is_inside(int axis, int64_t step, const Sweep::Tap& tap) const {
  const int64_t at = step * correlation_.axes[axis].source_step + tap.shift;
  return at >= 0 && at < source_.size[axis];
}

void PixelRuns::for_each(int64_t first_row, int64_t end_row, Visit visit) const {
  const auto& [depth, height, width] = correlation_.axes;
  for (int64_t row = first_row; row < end_row; ++row) {
    const int64_t h = row % height.count, d = row / height.count % depth.count;
    const int64_t pixel = row / height.count / depth.count * target_.pixels() +
                          target_.position(depth.target_start + d * depth.target_step,
                                           height.target_start + h * height.target_step, 0);
    for_each(
        row, [&](int64_t source) { return source * source_.row_size(); }, pixel * target_.channels,
        visit);
  }
}

void PixelRuns::for_each(int64_t row, FunctionRef<int64_t(int64_t)> locate, int64_t to,
                         Visit visit) const {
  using Tap = simd::PixelRun::Tap;
  const auto& [depth, height, width] = correlation_.axes;
  const int64_t h = row % height.count, d = row / height.count % depth.count;
  const int64_t image = row / height.count / depth.count, channels = source_.channels;
  // One for each row that is read, and then those of a run.
  const size_t most = depth.taps.size() * height.taps.size() * (1 + width.taps.size());
  Tap few[64];
  std::vector<Tap> many(most > std::size(few) ? most : 0);
  Tap *const starts = many.empty() ? few : many.data(), *taps = starts;
  for (const Sweep::Tap& i : depth.taps) {
    for (const Sweep::Tap& j : height.taps) {
      if (!is_inside(0, d, i) || !is_inside(1, h, j)) continue;
      const int64_t plane = image * source_.size[0] + d * depth.source_step + i.shift;
      *taps++ = {locate(plane * source_.size[1] + h * height.source_step + j.shift),
                 (i.index * correlation_.filter[1] + j.index) * correlation_.filter[2] * channels};
    }
  }
  for (const Run& run : runs_) {
    int64_t count = 0;
    for (const Tap& start : std::span(starts, taps)) {
      for (size_t k = run.first_tap; k < run.end_tap; ++k) {
        const auto [index, shift] = width.taps[k];
        taps[count++] = {start.source + (run.start * width.source_step + shift) * channels,
                         start.filter + index * channels};
      }
    }
    visit({taps, count, run.size, channels, width.source_step * channels,
           to + (width.target_start + run.start * width.target_step) * channels,
           width.target_step * channels,
           are_taps_adjacent_ ? static_cast<int64_t>(run.end_tap - run.first_tap) : 1});
  }
}

Tensor filters_by_tap(const Tensor& weight) {
  return *prepared_or_made(weight, Form::ByTap, {}, weight.numel() * size_of(weight.dtype()), [&] {
    const Tensor filters = Tensor::empty(by_tap(weight).shape(), weight.dtype());
    copy(by_tap(weight), filters);
    return filters;
  });
}

void depthwise(const Tensor& source, const Tensor& weight, const Tensor& bias,
               std::span<const Correlation> correlations, const Finisher* finisher,
               const Tensor& target) {
  const Tensor filters = filters_by_tap(weight);
  const simd::Finish start = finisher ? finisher->start_at(target.data<float>()) : simd::Finish{};
  // The phases of a stride take turns row by row, while the rows that they share are in cache.
  std::vector<PixelRuns> phases;
  for (const Correlation& correlation : correlations)
    phases.emplace_back(ImageShape(source), correlation, ImageShape(target));
  const int64_t turns = phases[0].rows();
  dispatch<float, double>(target.dtype(), [&]<class T>() {
    const auto filter = [&](const simd::PixelRun& run) {
      filter_run(run, source.data<T>(), filters.data<T>(), bias.data_or_null<T>(), finisher, start,
                 target.data<T>());
    };
    parallel_for(turns, phases[0].grain(), [&](int64_t begin, int64_t end) {
      for (int64_t step = phases.size() > 1 ? 1 : end - begin; begin < end; begin += step) {
        for (const PixelRuns& runs : phases) {
          runs.for_each(begin * runs.rows() / turns, (begin + step) * runs.rows() / turns, filter);
        }
      }
    });
  });
}

void depthwise_weight_grad(const Tensor& x, const Tensor& grad, const Correlation& correlation,
                           const Tensor& result) {
  const PixelRuns runs{ImageShape(x), correlation, ImageShape(grad)};
  const int64_t parts = part_count(runs.rows(), runs.grain()), size = result.numel();
  const Tensor total = Tensor::empty(by_tap(result).shape(), result.dtype());
  dispatch<float, double>(result.dtype(), [&]<class T>() {
    // Far enough apart that no two threads write to one cache line, or prefetch each other's.
    const int64_t stride = round_up(size + 1024, 16);
    const Buffer<T> sums(parts * stride, 0);
    parallel_parts(runs.rows(), parts, [&](int64_t part, int64_t begin, int64_t end) {
      runs.for_each(begin, end, [&](const simd::PixelRun& run) {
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
