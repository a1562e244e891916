#pragma once

#include <type_traits>

#include "backend/cpu/simd/isa.h"

namespace pd::simd {

using Complex = __complex__ double;

enum class Fold { Sum, Prod, Max, Min };

// Floats are summed in double, which keeps long sums accurate for no more than the cost of memory.
template <class T>
using Total = std::conditional_t<std::is_same_v<T, float>, double, T>;

inline constexpr int64_t kMaxFoldWidth = 512;

// totals[j] is the fold of x[i * stride + j] over at least one row i. NaN wins Max and Min.
template <Isa, class T>
void fold_rows(Fold fold, const T* x, int64_t rows, int64_t stride, int64_t columns,
               Total<T>* totals);

}  // namespace pd::simd
