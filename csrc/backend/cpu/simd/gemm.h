#pragma once

#include "backend/cpu/simd/finish.h"

namespace pd::simd {

inline constexpr int kTileRows = 6;

// The packed right operand is a row of panels, each a dense [depth, panel_width]. The last is only
// as many whole vectors wide as it needs to be.
template <Isa, class T>
int64_t panel_width();
template <Isa, class T>
int64_t vector_width();

// Packs the matrix from[rows[k] + j * column_stride].
template <Isa, class T>
void pack_panels(const T* from, const int64_t* rows, int64_t column_stride, int64_t depth,
                 int64_t columns, T* to);

// Copies `length` elements from each from + offsets[k] to to + k * to_stride.
template <Isa, class T>
void copy_rows(const T* from, const int64_t* offsets, int64_t count, int64_t length, T* to,
               int64_t to_stride);

template <class T>
struct Block {
  struct Panels {
    const T* data;
    int64_t depth;
    int64_t first_row;
  };

  const T* a;
  const int64_t *a_rows, *a_columns;
  Panels panels;
  T* c;
  const int64_t* c_rows;
  const T* bias;
  int64_t rows, columns, depth;
  bool accumulates;
  // How many elements further on the next block's panels lie, if they should be fetched meanwhile.
  int64_t ahead;
  Finish finish;
};

template <Isa, class T>
void multiply_block(const Block<T>& block);

}  // namespace pd::simd
