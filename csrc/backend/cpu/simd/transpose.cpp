#include "backend/cpu/simd/transpose.h"

#include "backend/cpu/simd/vector.h"

namespace pd::simd {
namespace {

// A square of vectors is transposed by log2(lanes) perfect shuffles.
template <class T, class Access>
PD_INLINE void transpose_square(const T* from, int64_t from_stride, T* to, int64_t to_stride,
                                int64_t rows, int64_t columns, Access read, Access write) {
  constexpr int n = kLanes<T>;
  constexpr auto kEachLane = std::make_integer_sequence<int, n>{};
  Vector<T> square[n], next[n];
  PD_UNROLL
  for (int i = 0; i < n; ++i) {
    square[i] = i < rows ? read.load(from + i * from_stride) : Vector<T>{};
  }
  PD_UNROLL
  for (int round = 0; round < __builtin_ctz(n); ++round) {
    PD_UNROLL
    for (int i = 0; i < n / 2; ++i) {
      next[2 * i] = zip<0>(square[i], square[i + n / 2], kEachLane);
      next[2 * i + 1] = zip<1>(square[i], square[i + n / 2], kEachLane);
    }
    PD_UNROLL
    for (int i = 0; i < n; ++i) square[i] = next[i];
  }
  PD_UNROLL
  for (int i = 0; i < n; ++i) {
    if (i < columns) write.store(to + i * to_stride, square[i]);
  }
}

// With constant strides, which compilers vectorise.
template <int kCount, class T>
void interleave(const T* from, int64_t stride, int64_t length, T* __restrict to) {
  for (int64_t j = 0; j < length; ++j) {
    for (int i = 0; i < kCount; ++i) to[j * kCount + i] = from[i * stride + j];
  }
}

template <int kCount, class T>
void deinterleave(const T* __restrict from, int64_t length, T* to, int64_t stride) {
#pragma GCC ivdep
  for (int64_t j = 0; j < length; ++j) {
    for (int i = 0; i < kCount; ++i) to[i * stride + j] = from[j * kCount + i];
  }
}

}  // namespace

template <Isa, class T>
void transpose(const T* from, int64_t from_stride, T* to, int64_t to_stride, int64_t rows,
               int64_t columns) {
  constexpr int64_t n = kLanes<T>;
  // The three channels of a photograph, for one, would leave most of a square empty.
  if (rows == 3 && to_stride == 3) return interleave<3>(from, from_stride, columns, to);
  if (columns == 3 && from_stride == 3) return deinterleave<3>(from, rows, to, to_stride);
  if (min(rows, columns) <= 3) {
    const int64_t few = min(rows, columns), many = rows + columns - few;
    const int64_t read = few == rows ? 1 : from_stride, write = few == rows ? to_stride : 1;
    for (int64_t i = 0; i < few; ++i) {
      const T* source = from + i * (few == rows ? from_stride : 1);
      T* target = to + i * (few == rows ? 1 : to_stride);
      PD_UNROLL
      for (int64_t j = 0; j < many; ++j) target[j * write] = source[j * read];
    }
    return;
  }
  for (int64_t row = 0; row < rows; row += n) {
    for (int64_t column = 0; column < columns; column += n) {
      const T* source = from + row * from_stride + column;
      T* target = to + column * to_stride + row;
      const int64_t height = min(n, rows - row), width = min(n, columns - column);
      if (height == n && width == n) {
        transpose_square(source, from_stride, target, to_stride, n, n, Whole{}, Whole{});
      } else {
        transpose_square(source, from_stride, target, to_stride, height, width, Part{width},
                         Part{height});
      }
    }
  }
}

PD_BUILD(transpose, float);
PD_BUILD(transpose, double);

}  // namespace pd::simd
