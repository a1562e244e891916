#include "backend/cpu/simd/moves.h"

#include "backend/cpu/simd/vector.h"

namespace pd::simd {

template <Isa, class T>
void fill(T* to, int64_t count, T value) {
  for_each_vector<T>(count, [=](int64_t i, auto part) { part.store(to + i, Vector<T>{} + value); });
}

template <Isa, class T>
void move(const T* from, int64_t step, T* __restrict to, int64_t count) {
  if (step < 0) {
    for (int64_t i = 0; i < count; ++i) to[i] = from[-i];
    return;
  }
  // Not memcpy, which on some processors is ten times slower if the two are slightly out of line.
  int64_t i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>) Whole{}.store(to + i, Whole{}.load(from + i));
  if (i < count) Whole{}.store(to + count - kLanes<T>, Whole{}.load(from + count - kLanes<T>));
}

template <Isa>
void dequantize(const int8_t* from, Bits bits, float scale, float* __restrict to, int64_t count) {
  const int left = bits == Bits::Low ? 28 : 24, right = bits == Bits::All ? 24 : 28;
  for (int64_t i = 0; i < count; ++i) to[i] = (int32_t{from[i]} << left >> right) * scale;
}

template <Isa>
int64_t to_half([[maybe_unused]] const float* from, [[maybe_unused]] uint16_t* to,
                [[maybe_unused]] int64_t count) {
  int64_t i = 0;
#ifdef __F16C__
  for (; i + 8 <= count; i += 8) {
    const __m128i halves = _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT);
    __builtin_memcpy(to + i, &halves, sizeof halves);
  }
#endif
  return i;
}

template <Isa>
int64_t from_half([[maybe_unused]] const uint16_t* from, [[maybe_unused]] float* to,
                  [[maybe_unused]] int64_t count) {
  int64_t i = 0;
#ifdef __F16C__
  for (__m128i halves; i + 8 <= count; i += 8) {
    __builtin_memcpy(&halves, from + i, sizeof halves);
    _mm256_storeu_ps(to + i, _mm256_cvtph_ps(halves));
  }
#endif
  return i;
}

PD_BUILD(fill, int32_t);
PD_BUILD(fill, int64_t);
PD_BUILD(move, int32_t);
PD_BUILD(move, int64_t);
PD_BUILD(dequantize);
PD_BUILD(to_half);
PD_BUILD(from_half);

}  // namespace pd::simd
