#include "backend/cpu/simd/gemm.h"

#include "backend/cpu/simd/tile.h"
#include "backend/cpu/simd/transpose.h"

namespace pd::simd {
namespace {

// The sums of a tile take three quarters of the registers.
constexpr int kTileVectors = kRegisters * 3 / 4 / kTileRows;

template <class T>
constexpr int64_t kPanelWidth = kTileVectors * kLanes<T>;

template <class T>
constexpr int64_t vectors_for(int64_t columns) {
  return (min(columns, kPanelWidth<T>) + kLanes<T> - 1) / kLanes<T>;
}

// The rows of one tile. Those past the end of the block repeat the last one.
template <class T>
struct Strip {
  const T* a[kTileRows];
  int64_t c[kTileRows];
  // Each strip fetches its share of the next block: from this far ahead, in steps of these bytes.
  int64_t ahead, fetch_step;
};

template <class T, int kRows, int kVectors>
[[gnu::noinline, gnu::flatten]] void multiply_tile(const Block<T>& block, const Strip<T>& strip,
                                                   int64_t column) {
  constexpr int kWidth = kVectors * kLanes<T>;
  const T* a[kRows];
  Vector<T> sums[kRows][kVectors];
  PD_UNROLL
  for (int i = 0; i < kRows; ++i) {
    a[i] = strip.a[i];
    const T* c = block.c + strip.c[i] + column;
    for (int j = 0; j < kWidth; j += 64 / sizeof(T)) __builtin_prefetch(c + j, 1);
    PD_UNROLL
    for (int j = 0; j < kVectors; ++j) sums[i][j] = Vector<T>{};
  }
  const T* b = block.panels.data + column * block.panels.depth + block.panels.first_row * kWidth;
  const int64_t *offset = block.a_columns, *const end = offset + block.depth;
  const auto add_term = [&] {
    Vector<T> right[kVectors];
    PD_UNROLL
    for (int j = 0; j < kVectors; ++j) right[j] = Whole{}.load(b + j * kLanes<T>);
    const int64_t at = *offset++;
    PD_UNROLL
    for (int i = 0; i < kRows; ++i) {
      const T left = a[i][at];
      PD_UNROLL
      for (int j = 0; j < kVectors; ++j) sums[i][j] += left * right[j];
    }
    b += kWidth;
  };
  if (const int64_t step = strip.fetch_step) {
    for (auto* next = reinterpret_cast<const char*>(b + strip.ahead); offset != end; next += step) {
      __builtin_prefetch(next, 0, 2);
      add_term();
    }
  }
  while (offset != end) add_term();

  const auto store = [&](auto last) {
    const auto tile = tile_of<T>(sums, last);
    const auto place = [&](int i) { return strip.c[i] + column; };
    if (block.accumulates) {
      tile.add(block.c, place);
    } else if (block.bias) {
      tile.add(block.bias, [&](int) { return column; });
    }
    tile.finish_and_store(block.finish, column, block.c, place);
  };
  const int64_t last = block.columns - column - (kWidth - kLanes<T>);
  last >= kLanes<T> ? store(Whole{}) : store(Part{last});
}

template <class T, int kRows, int kVectors = kTileVectors>
PD_INLINE void multiply_narrowest_tile(const Block<T>& block, const Strip<T>& strip,
                                       int64_t column) {
  if constexpr (kVectors > 1) {
    if (vectors_for<T>(block.columns - column) < kVectors) {
      return multiply_narrowest_tile<T, kRows, kVectors - 1>(block, strip, column);
    }
  }
  multiply_tile<T, kRows, kVectors>(block, strip, column);
}

}  // namespace

template <Isa, class T>
int64_t panel_width() {
  return kPanelWidth<T>;
}

template <Isa, class T>
int64_t vector_width() {
  return kLanes<T>;
}

template <Isa kIsa, class T>
void pack_panels(const T* from, const int64_t* rows, int64_t column_stride, int64_t depth,
                 int64_t columns, T* to) {
  if (column_stride == 1) {
    for (int64_t k = 0; k < depth; ++k) {
      for (int64_t column = 0; column < columns; column += kPanelWidth<T>) {
        const T* source = from + rows[k] + column;
        T* target = to + column * depth + k * vectors_for<T>(columns - column) * kLanes<T>;
        for_each_vector<T>(min(kPanelWidth<T>, columns - column), [&](int64_t j, auto part) {
          Whole{}.store(target + j, part.load(source + j));
        });
      }
    }
    return;
  }
  bool is_transposed = depth > 0;
  for (int64_t k = 1; k < depth; ++k) is_transposed &= rows[k] == rows[0] + k;
  for (int64_t column = 0; column < columns; column += kPanelWidth<T>) {
    const int64_t used = min(kPanelWidth<T>, columns - column);
    const int64_t width = vectors_for<T>(used) * kLanes<T>;
    const T* source = from + column * column_stride;
    T* panel = to + column * depth;
    // Stale lanes could hold subnormal numbers, which some processors multiply very slowly.
    if (used < width) __builtin_memset(panel, 0, depth * width * sizeof(T));
    if (is_transposed) {
      transpose<kIsa>(source + rows[0], column_stride, panel, width, used, depth);
      continue;
    }
    for (int64_t k = 0; k < depth; ++k) {
      for (int64_t j = 0; j < used; ++j) panel[k * width + j] = source[rows[k] + j * column_stride];
    }
  }
}

template <Isa, class T>
void copy_rows(const T* from, const int64_t* offsets, int64_t count, int64_t length, T* to,
               int64_t to_stride) {
  for (int64_t k = 0; k < count; ++k, to += to_stride) {
    const T* row = from + offsets[k];
    for_each_vector<T>(length,
                       [=](int64_t j, auto part) { part.store(to + j, part.load(row + j)); });
  }
}

template <Isa, class T>
void multiply_block(const Block<T>& block) {
  // With many rows, the first strips fetch all there is, and at their leisure.
  const int64_t fetching = block.ahead ? min<int64_t>((block.rows + 3) / kTileRows, 8) : 0;
  for (int64_t row = 0, number = 0, rows; row < block.rows; row += rows, ++number) {
    // Two rows have too few sums to hide the latency, so seven or eight go as two strips of four.
    const int64_t left = block.rows - row;
    rows = left == 7 || left == 8 ? 4 : min<int64_t>(left, kTileRows);
    Strip<T> strip;
    for (int i = 0; i < kTileRows; ++i) {
      strip.a[i] = block.a + block.a_rows[row + min<int64_t>(i, rows - 1)];
      strip.c[i] = block.c_rows[row + min<int64_t>(i, rows - 1)];
    }
    strip.fetch_step = number < fetching ? (kPanelWidth<T> * sizeof(T) - 1) / fetching + 1 : 0;
    strip.ahead = block.ahead + number * block.depth * strip.fetch_step / sizeof(T);
    for (int64_t column = 0; column < block.columns; column += kPanelWidth<T>) {
      if (rows > 4) {
        multiply_narrowest_tile<T, kTileRows>(block, strip, column);
      } else if (rows > 2) {
        multiply_narrowest_tile<T, 4>(block, strip, column);
      } else {
        multiply_narrowest_tile<T, 2>(block, strip, column);
      }
    }
  }
}

PD_BUILD(panel_width, float);
PD_BUILD(panel_width, double);
PD_BUILD(vector_width, float);
PD_BUILD(vector_width, double);
PD_BUILD(pack_panels, float);
PD_BUILD(pack_panels, double);
PD_BUILD(copy_rows, float);
PD_BUILD(copy_rows, double);
PD_BUILD(multiply_block, float);
PD_BUILD(multiply_block, double);

}  // namespace pd::simd
