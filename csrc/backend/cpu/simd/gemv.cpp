#include "backend/cpu/simd/gemv.h"

#include "backend/cpu/simd/vector.h"

namespace pd::simd {
namespace {

// Calls body.operator()<size>(first row): once for a whole group, or else row by row.
template <class Body>
[[gnu::flatten]] PD_INLINE void for_rows(int64_t count, Body body) {
  if (count == kRowGroup) return body.template operator()<kRowGroup>(0);
  for (int64_t row = 0; row < count; ++row) body.template operator()<1>(row);
}

}  // namespace

template <Isa, class T>
void add_weighted_rows(const T* matrix, const int64_t* rows, int64_t count, const T* weights,
                       int64_t length, T* total) {
  for_rows(count, [=]<int kCount>(int64_t first) {
    const T* row[kCount];
    T weight[kCount];
    for (int i = 0; i < kCount; ++i)
      row[i] = matrix + rows[first + i], weight[i] = weights[first + i];
    for_each_vector<T>(length, [&](int64_t at, auto part) {
      Vector<T> sum{};
      PD_UNROLL
      for (int i = 0; i < kCount; ++i) sum += weight[i] * part.load(row[i] + at);
      part.store(total + at, part.load(total + at) + sum);
    });
  });
}

template <Isa, class T>
void dot_rows(const T* matrix, const int64_t* rows, int64_t count, const T* vector, int64_t length,
              T* results) {
  for_rows(count, [=]<int kCount>(int64_t first) {
    Vector<T> sums[kCount] = {};
    for_each_vector<T>(length, [&](int64_t at, auto part) {
      PD_UNROLL
      for (int i = 0; i < kCount; ++i)
        sums[i] += part.load(vector + at) * part.load(matrix + rows[first + i] + at);
    });
    for (int i = 0; i < kCount; ++i) {
      T total = 0;
#pragma omp simd reduction(+ : total)
      for (int lane = 0; lane < kLanes<T>; ++lane) total += sums[i][lane];
      results[first + i] = total;
    }
  });
}

PD_BUILD(add_weighted_rows, float);
PD_BUILD(add_weighted_rows, double);
PD_BUILD(dot_rows, float);
PD_BUILD(dot_rows, double);

}  // namespace pd::simd
