// Ranges and random numbers. Each element has a counter of its own.
#pragma once

#include "backend/cuda/device/common.h"

namespace pd::cuda {

struct RangeArguments {
  void* result;
  int64_t count, first;
  int64_t start, step;  // The bytes of the type that they are counted in.
};

struct DrawArguments {
  void* result;
  int64_t count;
  uint64_t seed, stream;
  double origin, spread;  // Of floats.
  uint64_t first, range;  // Of integers. A range of zero stands for 2^64.
};

}  // namespace pd::cuda

#ifdef __CUDACC_RTC__

#include "backend/cuda/device/philox.h"

namespace pd::cuda {

template <class T, class Exact>
void arange(const RangeArguments& a) {
  const Exact start = std::bit_cast<Exact>(a.start), step = std::bit_cast<Exact>(a.step);
  for_each(a.count, [&](int64_t i) { write<T>(a.result, i, start + (a.first + i) * step); });
}

// Sets each element to a function of two random words.
template <class T, class Transform>
void draw(const DrawArguments& a, Transform transform) {
  for_each(a.count, [&](int64_t i) {
    const auto bits = philox(a.seed, a.stream, i);
    write<T>(a.result, i,
             transform(uint64_t{bits[0]} << 32 | bits[1], uint64_t{bits[2]} << 32 | bits[3]));
  });
}

// In [0, 1).
template <class T>
T canonical(uint64_t bits) {
  constexpr int kDigits = sizeof(T) == 4 ? 24 : 53;
  return T(bits >> (64 - kDigits)) / T(uint64_t{1} << kDigits);
}

template <class T>
void uniform(const DrawArguments& a) {
  draw<T>(a,
          [&](uint64_t bits, uint64_t) { return canonical<T>(bits) * T(a.spread) + T(a.origin); });
}

// The transform of Box and Muller.
template <class T>
void normal(const DrawArguments& a) {
  draw<T>(a, [&](uint64_t first, uint64_t second) {
    const T radius = math::sqrt(-2 * math::log(1 - canonical<T>(first)));
    return radius * T(cospi(2 * canonical<T>(second))) * T(a.spread) + T(a.origin);
  });
}

// Scales a fraction of 128 bits, whose bias is too small to be seen.
inline void integers(const DrawArguments& a) {
  draw<int64_t>(a, [&](uint64_t high, uint64_t low) {
    const uint64_t rest = high * a.range, carries = rest + __umul64hi(low, a.range) < rest;
    return int64_t(a.first + (a.range ? __umul64hi(high, a.range) + carries : high));
  });
}

}  // namespace pd::cuda

#endif
