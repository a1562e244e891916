#include "backend/cpu/simd/depthwise.h"

#include "backend/cpu/simd/tile.h"

namespace pd::simd {
namespace {

// Calls body.operator()<count>(first pixel) on groups of pixels that share each filter load.
template <class Body>
[[gnu::flatten]] PD_INLINE void for_each_group(int64_t pixels, Body body) {
  int64_t pixel = 0;
  for (; pixel + 6 <= pixels; pixel += 6) body.template operator()<6>(pixel);
  for (; pixel + 2 <= pixels; pixel += 2) body.template operator()<2>(pixel);
  if (pixel < pixels) body.template operator()<1>(pixel);
}

// Adds a group of kWidth taps to a tile whose pixels are kStep apart. Each source pixel is loaded
// once, for all the taps that meet it.
template <int kWidth, int kStep, class T, int kCount, int kVectors, class Last>
PD_INLINE void add_taps(const Tile<T, kCount, kVectors, Last>& tile, const PixelRun::Tap* taps,
                        const T* source, int64_t pixel_stride, const T* filters) {
  PD_UNROLL
  for (int j = 0; j < kVectors; ++j) {
    Vector<T> weights[kWidth];
    PD_UNROLL
    for (int k = 0; k < kWidth; ++k) weights[k] = tile.load(filters + taps[k].filter, j);
    const T* at = source + taps[0].source;
    PD_UNROLL
    for (int pixel = 0; pixel < (kCount - 1) * kStep + kWidth; ++pixel, at += pixel_stride) {
      const Vector<T> x = in_register(tile.load(at, j));
      PD_UNROLL
      for (int k = 0; k < kWidth; ++k) {
        const int first = pixel - k;
        if (first >= 0 && first % kStep == 0 && first / kStep < kCount)
          tile.values[first / kStep][j] += weights[k] * x;
      }
    }
  }
}

template <int kWidth, int kStep, class T>
[[gnu::flatten, gnu::noinline]] void filter_by_groups(const PixelRun& pixels, const T* source,
                                                      const T* filters, const T* bias,
                                                      const Finish& given, T* target) {
  // Copies, which the stores below cannot be thought to change.
  const PixelRun run = pixels;
  const Finish finish = given;
  for_each_group(run.pixels, [=]<int kCount>(int64_t first) {
    const auto filter = [=]<int kVectors>(int64_t c, auto last) {
      Vector<T> sums[kCount][kVectors];
      const auto tile = tile_of<T>(sums, last);
      tile.for_each([](Vector<T>& sum, int, int) { sum = Vector<T>{}; });
      const T* from = source + first * run.source_step + c;
      for (const PixelRun::Tap* tap = run.taps; tap != run.taps + run.tap_count; tap += kWidth) {
        add_taps<kWidth, kStep>(tile, tap, from, run.source_step / kStep, filters + c);
      }
      if (bias) tile.add(bias, [=](int) { return c; });
      tile.finish_and_store(finish, c, target,
                            [=](int i) { return run.target + (first + i) * run.target_step + c; });
    };
    // Enough sums to hide the latency, however few the pixels are.
    constexpr int kVectors = kCount > 2 ? 2 : 4;
    int64_t c = 0;
    for (; c + kVectors * kLanes<T> <= run.channels; c += kVectors * kLanes<T>) {
      filter.template operator()<kVectors>(c, Whole{});
    }
    for_each_vector<T>(run.channels - c,
                       [=](int64_t i, auto part) { filter.template operator()<1>(c + i, part); });
  });
}

}  // namespace

template <Isa, class T>
void filter_pixels(const PixelRun& run, const T* source, const T* filters, const T* bias,
                   const Finish& finish, T* target) {
  auto filter = filter_by_groups<1, 1, T>;
  if constexpr (std::is_same_v<T, float>) {
    const bool is_dense = run.source_step == run.channels;
    if (run.tap_width == 3 && is_dense) filter = filter_by_groups<3, 1, T>;
    if (run.tap_width == 5 && is_dense) filter = filter_by_groups<5, 1, T>;
    if (run.tap_width == 3 && run.source_step == 2 * run.channels)
      filter = filter_by_groups<3, 2, T>;
  }
  filter(run, source, filters, bias, finish, target);
}

template <Isa, class T>
void add_filter_grad(const PixelRun& pixels, const T* source, const T* grad, T* filter_grads) {
  const PixelRun run = pixels;
  for_each_group(run.pixels, [=]<int kCount>(int64_t first) {
    const T* from = source + first * run.source_step;
    const T* incoming = grad + run.target + first * run.target_step;
    for_each_vector<T>(run.channels, [=](int64_t c, auto part) {
      Vector<T> grads[kCount];
      PD_UNROLL
      for (int i = 0; i < kCount; ++i) grads[i] = part.load(incoming + i * run.target_step + c);
      for (const PixelRun::Tap* tap = run.taps; tap != run.taps + run.tap_count; ++tap) {
        const T* at = from + tap->source + c;
        Vector<T> sum{};
        PD_UNROLL
        for (int i = 0; i < kCount; ++i) sum += grads[i] * part.load(at + i * run.source_step);
        T* total = filter_grads + tap->filter + c;
        part.store(total, part.load(total) + sum);
      }
    });
  });
}

PD_BUILD(filter_pixels, float);
PD_BUILD(filter_pixels, double);
PD_BUILD(add_filter_grad, float);
PD_BUILD(add_filter_grad, double);

}  // namespace pd::simd
