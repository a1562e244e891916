// One matrix product serves matmul and all three passes of convolution. Its left operand is
// addressed through two tables, a[row_offsets[i] + column_offsets[k]], so a strided matrix, a
// transposed one and the patches of an image all look alike, and none is ever copied. Only the
// right operand is packed, a block at a time, by the thread that is about to use it.
#pragma once

#include "backend/cpu/epilogue.h"

namespace pd::cpu {

using Offsets = std::span<const int64_t>;

template <class T>
struct Left {
  const T* data;
  Offsets rows, columns;
};

template <class T>
struct Right {
  const T* data;
  Offsets rows;
  int64_t columns, column_stride;
  // The whole operand as `pack` returned it, for one that is used many times. Optional; the product
  // has the same bits either way. Without `data`, it is never taken for a thin one.
  const T* packed = nullptr;
};

// Each row is dense.
template <class T>
struct Product {
  T* data;
  Offsets rows;
  const T* bias = nullptr;             // Added to each row.
  bool accumulates = false;            // Add to what is there, instead of to the bias.
  const Finisher* finisher = nullptr;  // For float only.
};

// T is float or double.
template <class T>
void gemm(const Left<T>& a, const Right<T>& b, const Product<T>& c);

template <class T>
Buffer<T> pack(const Right<T>& b);

}  // namespace pd::cpu
