#pragma once

#include "backend/cpu/simd/isa.h"

namespace pd::simd {

// to[column * to_stride + row] = from[row * from_stride + column]
template <Isa, class T>
void transpose(const T* from, int64_t from_stride, T* to, int64_t to_stride, int64_t rows,
               int64_t columns);

}  // namespace pd::simd
