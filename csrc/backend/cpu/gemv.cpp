#include "backend/cpu/gemv.h"

#include "backend/cpu/simd/gemv.h"
#include "backend/cpu/thread_pool.h"

namespace pd::cpu {
namespace {

using simd::kRowGroup;

constexpr int64_t kFewVectors = 3;
// Shorter rows do not fill the vector registers.
constexpr int64_t kShortestRow = 32;

bool is_dense(Offsets offsets) {
  return std::ranges::adjacent_find(offsets, [](int64_t a, int64_t b) { return b != a + 1; }) ==
         offsets.end();
}

// A dense copy of data[rows[i] + columns[k]].
template <class T>
Buffer<T> gathered(const T* data, Offsets rows, Offsets columns) {
  Buffer<T> copy(std::ssize(rows) * std::ssize(columns));
  T* to = copy.data();
  for (int64_t row : rows) {
    for (int64_t column : columns) *to++ = data[row + column];
  }
  return copy;
}

template <class T>
void store(const Product<T>& c, int64_t row, int64_t column, T sum) {
  T& element = c.data[c.rows[row] + column];
  element = sum + (c.accumulates ? element : c.bias ? c.bias[column] : 0);
}

// Calls add(row, vector, their dot product) for every pair.
template <class T, class Add>
void for_each_dot(const T* matrix, Offsets rows, const Buffer<T>& vectors, int64_t depth, Add add) {
  const int64_t count = std::ssize(rows);
  parallel_for(ceil_div(count, kRowGroup), grain_for(depth * kRowGroup / 2),
               [&](int64_t begin, int64_t end) {
                 T dots[kRowGroup];
                 for (int64_t row = begin * kRowGroup; row < std::min(end * kRowGroup, count);
                      row += kRowGroup) {
                   const int64_t size = std::min(kRowGroup, count - row);
                   for (int64_t vector = 0; vector * depth < vectors.size(); ++vector) {
                     PD_SIMD(dot_rows, T)(matrix, &rows[row], size, &vectors[vector * depth], depth,
                                          dots);
                     for (int64_t i = 0; i < size; ++i) add(row + i, vector, dots[i]);
                   }
                 }
               });
}

// Each thread takes one strip of columns, as wide as can be, so that it reads long runs.
template <class T>
void add_rows_of_b(const Left<T>& a, const Right<T>& b, const Product<T>& c) {
  constexpr int64_t kAlignment = 16;
  const int64_t depth = std::ssize(a.columns), strips = ceil_div(b.columns, kAlignment);
  const Buffer<T> weights = gathered(a.data, a.rows, a.columns);
  const int64_t parts = part_count(strips, grain_for(depth * kAlignment / 2));
  parallel_parts(strips, parts, [&](int64_t, int64_t begin, int64_t end) {
    const int64_t first = begin * kAlignment, width = std::min(end * kAlignment, b.columns) - first;
    // Private, since threads that keep writing beside each other share cache lines.
    const Buffer<T> totals(std::ssize(a.rows) * width + 1024, 0);
    for (int64_t k = 0; k < depth; k += kRowGroup) {
      for (int64_t i = 0; i < std::ssize(a.rows); ++i) {
        PD_SIMD(add_weighted_rows, T)(b.data + first, &b.rows[k], std::min(kRowGroup, depth - k),
                                      &weights[i * depth + k], width, &totals[i * width]);
      }
    }
    for (int64_t i = 0; i < std::ssize(a.rows); ++i) {
      for (int64_t j = 0; j < width; ++j) store(c, i, first + j, totals[i * width + j]);
    }
  });
}

}  // namespace

bool is_thin(int64_t rows, int64_t columns, int64_t depth) {
  return depth >= kShortestRow && std::min(rows, columns) <= kFewVectors;
}

template <class T>
bool multiply_if_thin(const Left<T>& a, const Right<T>& b, const Product<T>& c) {
  const int64_t depth = std::ssize(a.columns);
  const bool has_few_rows = std::ssize(a.rows) <= kFewVectors;
  if (!b.data || !is_thin(std::ssize(a.rows), b.columns, depth)) return false;
  if (has_few_rows && b.column_stride == 1 && b.columns >= kShortestRow) {
    add_rows_of_b(a, b, c);
    return true;
  }
  const Buffer<int64_t> b_columns = offsets_of({b.columns}, {b.column_stride});
  if (has_few_rows && is_dense(b.rows)) {
    for_each_dot(b.data + b.rows[0], b_columns, gathered(a.data, a.rows, a.columns), depth,
                 [&](int64_t j, int64_t i, T dot) { store(c, i, j, dot); });
    return true;
  }
  if (b.columns > kFewVectors || !is_dense(a.columns)) return false;
  for_each_dot(a.data + a.columns[0], a.rows, gathered(b.data, b_columns, b.rows), depth,
               [&](int64_t i, int64_t j, T dot) { store(c, i, j, dot); });
  return true;
}

template decltype(multiply_if_thin<float>) multiply_if_thin<float>;
template decltype(multiply_if_thin<double>) multiply_if_thin<double>;

}  // namespace pd::cpu
