// Vectors as wide as the instruction set that is being compiled.
#pragma once

#include <utility>

#if defined(__AVX2__)
#include <immintrin.h>
#endif

#include "backend/cpu/simd/isa.h"
#include "ops/scalar_math.h"

namespace pd::simd {
inline namespace PD_ISA {

namespace math = ::pd::PD_ISA::math;

#if defined(__AVX512F__)
inline constexpr int kVectorBytes = 64;
#elif defined(__AVX2__)
inline constexpr int kVectorBytes = 32;
#else
inline constexpr int kVectorBytes = 16;
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
inline constexpr int kRegisters = 32;
#else
inline constexpr int kRegisters = 16;
#endif

template <class T>
inline constexpr int kLanes = kVectorBytes / sizeof(T);

template <class T>
struct VectorOf {
  typedef T type __attribute__((vector_size(kVectorBytes)));
};
template <class T>
using Vector = typename VectorOf<T>::type;

template <class T>
PD_INLINE T min(T a, T b) {
  return a < b ? a : b;
}

// a > b ? a : b and a < b ? a : b, which compilers do not always see to be one instruction.
PD_INLINE Vector<float> greater(Vector<float> a, Vector<float> b) {
#if defined(__AVX512F__)
  return _mm512_maskz_max_ps(0xffff, a, b);
#elif defined(__AVX2__)
  return _mm256_max_ps(a, b);
#else
  return a > b ? a : b;
#endif
}

PD_INLINE Vector<float> lesser(Vector<float> a, Vector<float> b) {
#if defined(__AVX512F__)
  return _mm512_maskz_min_ps(0xffff, a, b);
#elif defined(__AVX2__)
  return _mm256_min_ps(a, b);
#else
  return a < b ? a : b;
#endif
}

// Keeps the compiler from loading a value again for each of its uses, and from fusing the
// multiplication that made it with an addition.
template <class V>
PD_INLINE V in_register(V value) {
#ifdef __x86_64__
  asm("" : "+v"(value));
#elif defined(__aarch64__)
  asm("" : "+w"(value));
#endif
  return value;
}

// Reads and writes whole vectors.
struct Whole {
  template <class T>
  PD_INLINE Vector<T> load(const T* from) const {
    Vector<T> value;
    __builtin_memcpy(&value, from, sizeof value);
    return value;
  }
  template <class T>
  PD_INLINE void store(T* to, Vector<T> value) const {
    __builtin_memcpy(to, &value, sizeof value);
  }
};

// Touches the first `count` elements only; the other lanes load as zero.
struct Part {
  int64_t count;

#if defined(__AVX512F__)
  template <class T>
  PD_INLINE Vector<T> load(const T* from) const {
    return (Vector<T>)_mm512_maskz_loadu_epi32(mask<T>(), from);
  }
  template <class T>
  PD_INLINE void store(T* to, Vector<T> value) const {
    _mm512_mask_storeu_epi32(to, mask<T>(), (__m512i)value);
  }
  template <class T>
  PD_INLINE __mmask16 mask() const {
    return (1u << (count * sizeof(T) / 4)) - 1;
  }
#elif defined(__AVX2__)
  template <class T>
  PD_INLINE Vector<T> load(const T* from) const {
    return (Vector<T>)_mm256_maskload_epi32(reinterpret_cast<const int*>(from), mask<T>());
  }
  template <class T>
  PD_INLINE void store(T* to, Vector<T> value) const {
    _mm256_maskstore_epi32(reinterpret_cast<int*>(to), mask<T>(), (__m256i)value);
  }
  template <class T>
  PD_INLINE __m256i mask() const {
    return (__m256i)(Vector<int>{0, 1, 2, 3, 4, 5, 6, 7} < static_cast<int>(count * sizeof(T) / 4));
  }
#else
  template <class T>
  PD_INLINE Vector<T> load(const T* from) const {
    Vector<T> value{};
    for (int i = 0; i < kLanes<T>; ++i) value[i] = i < count ? from[i] : 0;
    return value;
  }
  template <class T>
  PD_INLINE void store(T* to, Vector<T> value) const {
    for (int i = 0; i < kLanes<T>; ++i) {
      if (i < count) to[i] = value[i];
    }
  }
#endif
};

// Calls body(start, Whole or Part) for each vector of `count` elements.
template <class T, class Body>
[[gnu::flatten]] PD_INLINE void for_each_vector(int64_t count, Body body) {
  int64_t i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>) body(i, Whole{});
  if (i < count) body(i, Part{count - i});
}

// The sum of term(i). Blocks are summed in float, and their sums in double.
template <class Term>
PD_INLINE double sum_of(int64_t count, Term term) {
  constexpr int64_t kBlock = 1024;
  double total = 0;
  for (int64_t start = 0; start < count; start += kBlock) {
    const int64_t end = min(start + kBlock, count);
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = start; i < end; ++i) sum += term(i);
    total += sum;
  }
  return total;
}

// Interleaves the low (kHalf = 0) or the high halves of two vectors.
template <int kHalf, class V, int... kLane>
PD_INLINE V zip(V a, V b, std::integer_sequence<int, kLane...>) {
  constexpr int n = sizeof...(kLane);
#if __has_builtin(__builtin_shufflevector)
  return __builtin_shufflevector(a, b, (kLane / 2 + kLane % 2 * n + kHalf * n / 2)...);
#else
  return __builtin_shuffle(a, b, decltype(a < b){(kLane / 2 + kLane % 2 * n + kHalf * n / 2)...});
#endif
}

}  // namespace PD_ISA
}  // namespace pd::simd

#define PD_UNROLL _Pragma("GCC unroll 16")
