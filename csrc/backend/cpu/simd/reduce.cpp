#include "backend/cpu/simd/reduce.h"

#include "ops/scalar_math.h"

namespace pd::simd {
namespace {

template <Fold kFold, class T>
PD_INLINE T folded(T total, T x) {
  if constexpr (std::is_same_v<T, bool>) {
    return kFold == Fold::Sum || kFold == Fold::Max ? total | x : total & x;
  } else if constexpr (kFold == Fold::Sum) {
    return total + x;
  } else if constexpr (kFold == Fold::Prod) {
    return total * x;
  } else {
    // Two selections: joined into one condition, they become a branch and stop vectorisation.
    const T extreme = (kFold == Fold::Max ? x > total : x < total) ? x : total;
    return x != x ? x : extreme;
  }
}

template <Fold kFold, class T, class Sum>
[[gnu::noinline]] void fold_down(const T* x, int64_t rows, int64_t stride, int64_t columns,
                                 Sum* __restrict totals) {
  for (int64_t j = 0; j < columns; ++j) totals[j] = x[j];
  // Four rows for each visit to the totals. Extremes are exact in any type.
  using Inner = std::conditional_t<kFold == Fold::Max || kFold == Fold::Min, T, Sum>;
  int64_t i = 1;
  for (; i + 4 <= rows; i += 4) {
    const T *a = x + i * stride, *b = a + stride, *c = b + stride, *d = c + stride;
    for (int64_t j = 0; j < columns; ++j) {
      const Inner four =
          folded<kFold>(folded<kFold, Inner>(a[j], b[j]), folded<kFold, Inner>(c[j], d[j]));
      totals[j] = folded<kFold, Sum>(totals[j], four);
    }
  }
  for (; i < rows; ++i) {
    for (int64_t j = 0; j < columns; ++j)
      totals[j] = folded<kFold, Sum>(totals[j], x[i * stride + j]);
  }
}

template <Fold kFold, class T>
void fold_as(const T* x, int64_t rows, int64_t stride, int64_t columns, Total<T>* totals) {
  constexpr int64_t kWidth = 64;
  if (stride > 1) return fold_down<kFold>(x, rows, stride, columns, totals);
  // A single column is folded as a matrix, so that it too fills the vectors.
  int64_t done = rows / kWidth * kWidth;
  Total<T> total = x[0];
  if (done > 0) {
    std::conditional_t<kFold == Fold::Max || kFold == Fold::Min, T, Total<T>> lanes[kWidth];
    fold_down<kFold>(x, rows / kWidth, kWidth, kWidth, lanes);
    for (int64_t half = kWidth / 2; half > 0; half /= 2) {
      for (int64_t j = 0; j < half; ++j) lanes[j] = folded<kFold>(lanes[j], lanes[j + half]);
    }
    total = lanes[0];
  }
  for (done += done == 0; done < rows; ++done) total = folded<kFold, Total<T>>(total, x[done]);
  *totals = total;
}

}  // namespace

template <Isa, class T>
void fold_rows(Fold fold, const T* x, int64_t rows, int64_t stride, int64_t columns,
               Total<T>* totals) {
  if constexpr (!std::is_same_v<T, Complex>) {
    if (fold == Fold::Max) return fold_as<Fold::Max>(x, rows, stride, columns, totals);
    if (fold == Fold::Min) return fold_as<Fold::Min>(x, rows, stride, columns, totals);
  }
  if (fold == Fold::Sum) return fold_as<Fold::Sum>(x, rows, stride, columns, totals);
  fold_as<Fold::Prod>(x, rows, stride, columns, totals);
}

PD_BUILD(fold_rows, bool);
PD_BUILD(fold_rows, int64_t);
PD_BUILD(fold_rows, float);
PD_BUILD(fold_rows, double);
PD_BUILD(fold_rows, Complex);

}  // namespace pd::simd
