// For kernels that make several passes over each row of a matrix: a warp or a block takes a row.
#pragma once

#include "backend/cuda/device/common.h"

namespace pd::cuda {

struct Rows {
  int64_t count, length;
};

#ifdef __CUDACC_RTC__

// This thread's share of its row. Terms are functions of the values in one column of `matrices`.
template <class T, int kThreads, int kWidth>
class Row {
 public:
  explicit Row(const Rows& rows)
      : number(int64_t{blockIdx.x} * (kBlock / kThreads) + threadIdx.x / kThreads),
        start(number * rows.length),
        length_(rows.length) {}

  bool is_leader() const { return threadIdx.x % kThreads == 0; }

  template <class Term, class... Matrices>
  float sum(Term term, Matrices... matrices) const {
    return fold(0.f, [](float a, float b) { return a + b; }, term, matrices...);
  }

  float peak(const void* matrix) const {
    const auto larger = [](float a, float b) { return fmaxf(a, b); };
    return fold(-math::kInfinity, larger, [](int64_t, float x) { return x; }, matrix);
  }

  template <class Term, class... Matrices>
  void fill(void* result, Term term, Matrices... matrices) const {
    for_each_pack(
        [&](int64_t column, const auto&... packs) {
          store<T, kWidth>(result, start + column,
                           [&](int i) { return term(column + i, packs[i]...); });
        },
        matrices...);
  }

  const int64_t number, start;

 private:
  template <class Body, class... Matrices>
  void for_each_pack(Body body, Matrices... matrices) const {
#pragma unroll 1
    for (int64_t column = threadIdx.x % kThreads * kWidth; column < length_;
         column += kThreads * kWidth) {
      body(column, load<T, kWidth>(matrices, start + column)...);
    }
  }

  template <class Merge, class Term, class... Matrices>
  float fold(float total, Merge merge, Term term, Matrices... matrices) const {
    for_each_pack(
        [&](int64_t column, const auto&... packs) {
          unrolled<kWidth>([&](int i) { total = merge(total, term(column + i, packs[i]...)); });
        },
        matrices...);
    unrolled<5>([&](int i) { total = merge(total, __shfl_xor_sync(~0u, total, 1 << i)); });
    if constexpr (kThreads > kWarp) {
      __shared__ float totals[kThreads / kWarp];
      if (threadIdx.x % kWarp == 0) totals[threadIdx.x / kWarp] = total;
      __syncthreads();
      total = totals[0];
      for (int warp = 1; warp < kThreads / kWarp; ++warp) total = merge(total, totals[warp]);
      __syncthreads();
    }
    return total;
  }

  const int64_t length_;
};

#endif

}  // namespace pd::cuda
