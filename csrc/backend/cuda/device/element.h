// The element types as the device sees them, and conversions that agree with core/dispatch.h.
#pragma once

#define PD_ISA cuda

#include "backend/cuda/device/complex.h"
#include "core/small_float.h"
#include "ops/scalar_math.h"

namespace pd::cuda {

// The two half formats have conversion instructions, unlike those of core/small_float.h.
struct Float16 {
  uint16_t bits;

  Float16() = default;
  explicit Float16(float value) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }

  operator float() const {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }
};

#if __CUDA_ARCH__ >= 800
struct BFloat16 {
  uint16_t bits;

  BFloat16() = default;
  explicit BFloat16(float value) { asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }

  operator float() const { return __uint_as_float(uint32_t{bits} << 16); }
};
#endif

template <class A, class B>
inline constexpr bool kAreSame = false;
template <class A>
inline constexpr bool kAreSame<A, A> = true;

template <class T>
concept IsComplex = requires(T x) { x.im; };

template <class T>
concept IsNarrowFloat = requires(T x) { x.operator float(); };

template <class T>
struct Widened {
  using Type = T;
};
template <IsNarrowFloat T>
struct Widened<T> {
  using Type = float;
};

// The type in which arithmetic on T is done.
template <class T>
using Wide = typename Widened<T>::Type;

template <class To, class From>
To convert(From value) {
  if constexpr (kAreSame<To, From>) {
    return value;
  } else if constexpr (IsComplex<From> && IsComplex<To>) {
    return {decltype(To::re)(value.re), decltype(To::im)(value.im)};
  } else if constexpr (IsComplex<To>) {
    return {convert<decltype(To::re)>(value), 0};
  } else if constexpr (IsComplex<From>) {
    return convert<To>(kAreSame<To, bool> && value.re == 0 ? value.im : value.re);
  } else if constexpr (kAreSame<To, bool>) {
    return Wide<From>(value) != 0;
  } else if constexpr (math::Integer<Wide<To>> && !math::Integer<Wide<From>> && sizeof(To) < 4) {
    return static_cast<To>(static_cast<int32_t>(Wide<From>(value)));
  } else {
    return To(static_cast<Wide<To>>(Wide<From>(value)));
  }
}

}  // namespace pd::cuda
