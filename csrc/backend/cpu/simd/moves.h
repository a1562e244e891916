// Dense runs of elements that are copied or converted in bulk.
#pragma once

#include "backend/cpu/simd/isa.h"

namespace pd::simd {

// T only gives the size of an element: it is int32_t or int64_t.
template <Isa, class T>
void fill(T* to, int64_t count, T value);
// The step is 1 or -1, and there are at least 16 elements.
template <Isa, class T>
void move(const T* from, int64_t step, T* to, int64_t count);

// Which bits of each byte hold a signed number.
enum class Bits { All, Low, High };

template <Isa>
void dequantize(const int8_t* from, Bits bits, float scale, float* to, int64_t count);

// These return how many elements they did, which is none without the processor's help.
template <Isa>
int64_t to_half(const float* from, uint16_t* to, int64_t count);
template <Isa>
int64_t from_half(const uint16_t* from, float* to, int64_t count);

}  // namespace pd::simd
