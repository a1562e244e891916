// Matrix products through tiles in shared memory, for integers and what else cuBLASLt declines.
#pragma once

#include "backend/cuda/device/common.h"

namespace pd::cuda {

inline constexpr int kTile = 16;

struct Matrices {
  const void* data;
  int64_t rows, columns;
  int64_t batch_stride, row_stride, column_stride;
};

struct MatmulArguments {
  Matrices a, b;
  void* result;  // Dense.
  bool adds;     // To what the result holds.
};

#ifdef __CUDACC_RTC__

template <class T>
Wide<T> element_or_zero(const Matrices& x, int64_t matrix, int64_t row, int64_t column) {
  if (row >= x.rows || column >= x.columns) return 0;
  return read<T>(x.data, matrix * x.batch_stride + row * x.row_stride + column * x.column_stride);
}

// A block for each tile of each result.
template <class T>
void matmul(const MatmulArguments& p) {
  static_assert(kTile * kTile == kBlock);
  __shared__ Wide<T> left[kTile][kTile], right[kTile][kTile];
  const int y = threadIdx.x / kTile, x = threadIdx.x % kTile;
  const int64_t across = (p.b.columns + kTile - 1) / kTile, down = (p.a.rows + kTile - 1) / kTile;
  const int64_t matrix = blockIdx.x / across / down;
  const int64_t row = blockIdx.x / across % down * kTile + y,
                column = blockIdx.x % across * kTile + x;
  Wide<T> total = 0;
#pragma unroll 1
  for (int64_t first = 0; first < p.a.columns; first += kTile) {
    left[y][x] = element_or_zero<T>(p.a, matrix, row, first + x);
    right[y][x] = element_or_zero<T>(p.b, matrix, first + y, column);
    __syncthreads();
    unrolled<kTile>([&](int i) { total += left[y][i] * right[i][x]; });
    __syncthreads();
  }
  if (row >= p.a.rows || column >= p.b.columns) return;
  const int64_t at = (matrix * p.a.rows + row) * p.b.columns + column;
  write<T>(p.result, at, p.adds ? read<T>(p.result, at) + total : total);
}

#endif

}  // namespace pd::cuda
