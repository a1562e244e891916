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

}  // namespace

template <Isa, class T>
[[gnu::flatten]] void filter_pixels(const PixelRun& pixels, const T* source, const T* filters,
                                    const T* bias, const Finish& given, T* target) {
  // Copies, which the stores below cannot be thought to change.
  const PixelRun run = pixels;
  const Finish finish = given;
  for_each_group(run.pixels, [=]<int kCount>(int64_t first) {
    const auto filter = [=]<int kVectors>(int64_t c, auto last) {
      Vector<T> sums[kCount][kVectors];
      const auto tile = tile_of<T>(sums, last);
      tile.for_each([](Vector<T>& sum, int, int) { sum = Vector<T>{}; });
      if (bias) tile.add(bias, [=](int) { return c; });
      const T* from = source + first * run.source_step + c;
      for (const PixelRun::Tap* tap = run.taps; tap != run.taps + run.tap_count; ++tap) {
        const T *weights = filters + tap->filter + c, *at = from + tap->source;
        tile.for_each([&](Vector<T>& sum, int i, int j) {
          sum += tile.load(weights, j) * tile.load(at + i * run.source_step, j);
        });
      }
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
