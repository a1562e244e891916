// Products with a vector, over rows of a matrix that start at matrix[rows[i]] and are dense.
#pragma once

#include "backend/cpu/simd/isa.h"

namespace pd::simd {

// Rows are read this many at a time.
inline constexpr int64_t kRowGroup = 8;

// total += weights[i] * row i, for at most kRowGroup rows.
template <Isa, class T>
void add_weighted_rows(const T* matrix, const int64_t* rows, int64_t count, const T* weights,
                       int64_t length, T* total);

// results[i] = row i . vector, for at most kRowGroup rows.
template <Isa, class T>
void dot_rows(const T* matrix, const int64_t* rows, int64_t count, const T* vector, int64_t length,
              T* results);

}  // namespace pd::simd
