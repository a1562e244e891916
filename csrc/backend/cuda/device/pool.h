// Pooling and resampling.
#pragma once

#include "backend/cuda/device/image.h"
#include "fused/tap.h"
#include "fused/window.h"

namespace pd::cuda {

struct PoolArguments {
  Image large, small;
  int32_t* positions;
  const Window* windows[3];  // For each position of the small image, what it covers in the large.
  const Window* covers[3];   // For each of the large, a range that holds all the windows over it.
};

struct ResampleArguments {
  const void* x;
  void* result;
  const Tap* taps;
  const int64_t* starts;
  int64_t count, inputs, outputs, stride;
};

}  // namespace pd::cuda

#ifdef __CUDACC_RTC__

#include "backend/cuda/device/combine.h"

namespace pd::cuda {

template <class Body>
void for_each_under(const Window* const (&tables)[3], const Pixel& pixel, Body body) {
  for_each_within(tables[0][pixel.at[0]], tables[1][pixel.at[1]], tables[2][pixel.at[2]], body);
}

inline int64_t divisor(const PoolArguments& a, int64_t d, int64_t h, int64_t w) {
  return a.windows[0][d].divisor * a.windows[1][h].divisor * a.windows[2][w].divisor;
}

template <class T, int kWidth>
void max_pool(const PoolArguments& a) {
  for_each_pack<kWidth>(a.small, [&](int64_t to, const Pixel& pixel, int64_t channel) {
    Wide<T> best[kWidth];
    int32_t where[kWidth];
    unrolled<kWidth>([&](int i) { best[i] = -math::kInfinity, where[i] = -1; });
    for_each_under(a.windows, pixel, [&](int64_t d, int64_t h, int64_t w) {
      const int64_t position = a.large.position(d, h, w);
      const auto x =
          load<T, kWidth>(a.large.data, a.large.offset(pixel.sample, position) + channel);
      unrolled<kWidth>([&](int i) {
        if (where[i] < 0 || x[i] > best[i] || x[i] != x[i]) best[i] = x[i], where[i] = position;
      });
    });
    store<T, kWidth>(a.small.data, to, [&](int i) { return best[i]; });
    store<int32_t, kWidth>(a.positions, to, [&](int i) { return where[i]; });
  });
}

template <class T>
void max_pool_grad(const PoolArguments& a) {
  for_each_pack<1>(a.small, [&](int64_t from, const Pixel& pixel, int64_t channel) {
    // Users hold the positions too, and may have written anything there.
    const int64_t position = a.positions[from];
    if (position < 0 || position >= a.large.area()) return;
    combine_atomically<Combine::Add>(
        static_cast<T*>(a.large.data) + a.large.offset(pixel.sample, position) + channel,
        static_cast<const T*>(a.small.data)[from]);
  });
}

template <class T, int kWidth>
void avg_pool(const PoolArguments& a) {
  for_each_pack<kWidth>(a.small, [&](int64_t to, const Pixel& pixel, int64_t channel) {
    // In two levels, since a global average can cover a million pixels.
    Wide<T> total[kWidth] = {}, recent[kWidth] = {};
    int count = 0;
    for_each_under(a.windows, pixel, [&](int64_t d, int64_t h, int64_t w) {
      const int64_t from = a.large.offset(pixel.sample, a.large.position(d, h, w)) + channel;
      const auto x = load<T, kWidth>(a.large.data, from);
      unrolled<kWidth>([&](int i) { recent[i] += x[i]; });
      if (++count % 256 == 0)
        unrolled<kWidth>([&](int i) { total[i] += recent[i], recent[i] = 0; });
    });
    const Wide<T> size = divisor(a, pixel.at[0], pixel.at[1], pixel.at[2]);
    store<T, kWidth>(a.small.data, to, [&](int i) { return (total[i] + recent[i]) / size; });
  });
}

template <class T, int kWidth>
void avg_pool_grad(const PoolArguments& a) {
  for_each_pack<kWidth>(a.large, [&](int64_t to, const Pixel& pixel, int64_t channel) {
    auto total = load<T, kWidth>(a.large.data, to);
    const auto holds = [&](int axis, int64_t window) {
      return a.windows[axis][window].begin <= pixel.at[axis] &&
             pixel.at[axis] < a.windows[axis][window].end;
    };
    for_each_under(a.covers, pixel, [&](int64_t d, int64_t h, int64_t w) {
      if (!holds(0, d) || !holds(1, h) || !holds(2, w)) return;
      const int64_t from = a.small.offset(pixel.sample, a.small.position(d, h, w)) + channel;
      const auto grad = load<T, kWidth>(a.small.data, from);
      const Wide<T> size = divisor(a, d, h, w);
      unrolled<kWidth>([&](int i) { total[i] += grad[i] / size; });
    });
    store<T, kWidth>(a.large.data, to, [&](int i) { return total[i]; });
  });
}

template <class T>
void resample(const ResampleArguments& a) {
  for_each(a.count, [&](int64_t i) {
    const int64_t run = i / a.stride, output = run % a.outputs;
    const int64_t first = run / a.outputs * a.inputs * a.stride + i % a.stride;
    T total = 0;
#pragma unroll 1
    for (int64_t tap = a.starts[output]; tap < a.starts[output + 1]; ++tap) {
      total += T(a.taps[tap].weight) * read<T>(a.x, first + a.taps[tap].input * a.stride);
    }
    write<T>(a.result, i, total);
  });
}

}  // namespace pd::cuda

#endif
