#include "backend/cpu/gemm.h"

#include "backend/cpu/gemv.h"
#include "backend/cpu/simd/gemm.h"
#include "backend/cpu/thread_pool.h"

namespace pd::cpu {
namespace {

// A packed block of the right operand stays in the second-level cache while rows stream past it.
constexpr int64_t kBlockBytes = 256 << 10;
constexpr int64_t kBlockColumns = 256;
template <class T>
constexpr int64_t kBlockDepth = kBlockBytes / kBlockColumns / sizeof(T);
// Enough rows to make packing negligible, and few enough for their results to stay in cache.
constexpr int64_t kBlockRows = 1536;
// An epilogue follows each strip of rows while that is in the first-level cache.
constexpr int64_t kStripElements = 1536;
// Multiply-adds below which a second thread does not pay.
constexpr int64_t kWorkPerThread = 1 << 17;

// The size of equal pieces that are at most about `limit`.
int64_t even_piece(int64_t size, int64_t limit) { return ceil_div(size, ceil_div(size, limit)); }

template <class Scratch>
Scratch& of_this_thread() {
  thread_local const std::unique_ptr<Scratch> scratch(new Scratch);
  return *scratch;
}

struct alignas(64) PackingSpace {
  std::byte bytes[kBlockBytes];
};

struct Range {
  int64_t start, size;
};

template <class T>
void finish(const Product<T>& c, Range rows, Range columns) {
  if constexpr (std::is_same_v<T, float>) {
    if (!c.finisher) return;
    c.finisher->finish(c.data + columns.start, c.rows.subspan(rows.start, rows.size), columns.size);
  }
}

// A left operand that is transposed has each term in another cache line, and often in the same set.
// A few of its rows at a time are therefore copied, and read from there.
template <class T>
class LeftCopy {
 public:
  static constexpr int64_t kRows = 8 * simd::kTileRows;

  static bool pays(const simd::Block<T>& block) {
    return block.rows > 1 && block.depth >= 64 && block.columns >= 64 &&
           block.a_rows[1] - block.a_rows[0] == 1 && block.a_columns[1] - block.a_columns[0] >= 64;
  }

  LeftCopy() {
    for (int64_t i = 0; i < kRows; ++i) rows_[i] = i;
    for (int64_t k = 0; k < kBlockDepth<T>; ++k) columns_[k] = k * kRows;
  }

  // The same block, reading from here.
  simd::Block<T> take(simd::Block<T> block) {
    for (int64_t first = 0, end; first < block.rows; first = end) {
      for (end = first + 1; end < block.rows && block.a_rows[end] == block.a_rows[end - 1] + 1;)
        ++end;
      PD_SIMD(copy_rows, T)(block.a + block.a_rows[first], block.a_columns, block.depth,
                            end - first, values_ + first, kRows);
    }
    block.a = values_;
    block.a_rows = rows_;
    block.a_columns = columns_;
    return block;
  }

 private:
  alignas(64) T values_[kRows * kBlockDepth<T>];
  int64_t rows_[kRows], columns_[kBlockDepth<T>];
};

// The finisher is null unless these are the last terms.
template <class T>
void multiply_block(simd::Block<T> block, const Finisher* finisher) {
  const bool copies = LeftCopy<T>::pays(block), has_rest = finisher && finisher->has_rest();
  const int64_t strip = copies ? LeftCopy<T>::kRows
                        : has_rest
                            ? round_up(ceil_div(kStripElements, block.columns), 2 * simd::kTileRows)
                            : block.rows;
  auto* result = reinterpret_cast<float*>(block.c);
  if (finisher) block.finish = finisher->start_at(result);
  for (int64_t left = block.rows; left > 0; left -= block.rows) {
    block.rows = std::min(strip, left);
    PD_SIMD(multiply_block, T)(copies ? of_this_thread<LeftCopy<T>>().take(block) : block);
    if (has_rest) finisher->finish_rest(result, Offsets(block.c_rows, block.rows), block.columns);
    block.a_rows += block.rows;
    block.c_rows += block.rows;
    block.ahead = 0;
  }
}

template <class T>
void multiply_range(const Left<T>& a, const Right<T>& b, const Product<T>& c, Range rows,
                    Range columns, Range terms) {
  const int64_t depth = std::ssize(a.columns), step = even_piece(terms.size, kBlockDepth<T>);
  const int64_t panel = PD_SIMD(panel_width, T)();
  simd::Block<T> block{.a = a.data,
                       .a_rows = &a.rows[rows.start],
                       .c = c.data + columns.start,
                       .c_rows = &c.rows[rows.start],
                       .bias = c.bias ? c.bias + columns.start : nullptr,
                       .rows = rows.size,
                       .columns = columns.size};
  for (int64_t done = 0; done < terms.size; done += step) {
    const int64_t k = terms.start + done;
    const bool is_last = done + step >= terms.size;
    block.a_columns = &a.columns[k];
    block.depth = std::min(step, terms.size - done);
    block.accumulates = c.accumulates || done > 0;
    if (b.packed) {
      block.panels = {b.packed + columns.start * depth, depth, k};
      block.ahead = is_last ? round_up(columns.size, panel) * depth - done * panel : step * panel;
    } else {
      T* space = reinterpret_cast<T*>(of_this_thread<PackingSpace>().bytes);
      PD_SIMD(pack_panels, T)(b.data + columns.start * b.column_stride, &b.rows[k], b.column_stride,
                              block.depth, columns.size, space);
      block.panels = {space, block.depth, 0};
    }
    multiply_block(block, is_last ? c.finisher : nullptr);
  }
}

template <class T>
void multiply_in_blocks(const Left<T>& a, const Right<T>& b, const Product<T>& c, Range terms,
                        int64_t threads) {
  const int64_t m = std::ssize(a.rows), n = b.columns, panel = PD_SIMD(panel_width, T)();
  const int64_t depth = terms.size;
  // Threads that share columns each pack them, which only many rows make up for. If they are packed
  // already, what counts is which operand is larger; and the next block must fit in cache too.
  const bool splits_columns = b.packed ? n * depth > m * (n + depth) : m < 256 * threads;
  const int64_t widest =
      b.packed ? kBlockBytes / 2 / sizeof(T) / std::min(depth, kBlockDepth<T>) : n;
  int64_t across = ceil_div(n, std::min(std::max(widest, panel), kBlockColumns));
  if (splits_columns && n >= panel * threads) across = round_up(across, threads);
  const int64_t width = round_up(ceil_div(n, across), b.packed ? panel : panel / 2);
  across = ceil_div(n, width);
  int64_t down = ceil_div(m, kBlockRows);
  // Small tasks cost nothing here, and let a thread that is ahead help the others.
  if (b.packed && !splits_columns && threads > 1) {
    down = round_up(std::max(down, std::min(m / 48, 4 * threads)), threads);
  }
  while (down * across % threads != 0 && down * across < 8 * threads) ++down;
  const int64_t height = round_up(ceil_div(m, down), simd::kTileRows);
  const int64_t tasks = ceil_div(m, height) * across;
  parallel_for(tasks, threads > 1 ? 1 : tasks, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t row = task / across * height, column = task % across * width;
      multiply_range(a, b, c, {row, std::min(height, m - row)},
                     {column, std::min(width, n - column)}, terms);
    }
  });
}

// For a small result of a long sum, as in the gradient of a weight: each thread sums a part.
template <class T>
void multiply_in_depth(const Left<T>& a, const Right<T>& b, const Product<T>& c, int64_t threads) {
  const int64_t m = std::ssize(a.rows), n = b.columns;
  const Buffer<T> partial((threads - 1) * m * n);
  const Buffer<int64_t> rows = offsets_of({m}, {n});
  const Product<T> unfinished{c.data, c.rows, c.bias, c.accumulates};
  parallel_parts(std::ssize(a.columns), threads, [&](int64_t part, int64_t begin, int64_t end) {
    multiply_in_blocks(a, b, part ? Product<T>{&partial[(part - 1) * m * n], rows} : unfinished,
                       {begin, end - begin}, 1);
  });
  parallel_for(m, grain_for(n * threads), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      for (int64_t part = 0; part < threads - 1; ++part) {
        T* __restrict row = c.data + c.rows[i];
        const T* addend = &partial[(part * m + i) * n];
        for (int64_t j = 0; j < n; ++j) row[j] += addend[j];
      }
    }
    finish(c, {begin, end - begin}, {0, n});
  });
}

}  // namespace

template <class T>
void gemm(const Left<T>& a, const Right<T>& b, const Product<T>& c) {
  const int64_t m = std::ssize(a.rows), n = b.columns, depth = std::ssize(a.columns);
  if (m == 0 || n == 0 || (depth == 0 && c.accumulates)) return;
  if (depth == 0) {
    for (int64_t row : c.rows) {
      c.bias ? std::copy_n(c.bias, n, c.data + row) : std::fill_n(c.data + row, n, 0);
    }
  }
  if (depth == 0 || multiply_if_thin(a, b, c)) return finish(c, {0, m}, {0, n});
  // A thin product costs as much as a full tile would.
  const int64_t work = std::max<int64_t>(m, simd::kTileRows) * std::max<int64_t>(n, 16) * depth;
  const int64_t threads = part_count(work, kWorkPerThread);
  const bool is_deep = depth >= 256 * threads && depth >= 4 * std::max(m, n);
  if (threads > 1 && is_deep) return multiply_in_depth(a, b, c, threads);
  multiply_in_blocks(a, b, c, {0, depth}, threads);
}

template <class T>
Buffer<T> pack(const Right<T>& b) {
  const int64_t depth = std::ssize(b.rows), panel = PD_SIMD(panel_width, T)();
  Buffer<T> packed(depth * round_up(b.columns, PD_SIMD(vector_width, T)()));
  parallel_for(ceil_div(b.columns, panel), grain_for(depth * panel),
               [&](int64_t begin, int64_t end) {
                 PD_SIMD(pack_panels, T)(b.data + begin * panel * b.column_stride, b.rows.data(),
                                         b.column_stride, depth,
                                         std::min(end * panel, b.columns) - begin * panel,
                                         packed.data() + begin * panel * depth);
               });
  return packed;
}

template decltype(gemm<float>) gemm<float>;
template decltype(gemm<double>) gemm<double>;
template decltype(pack<float>) pack<float>;
template decltype(pack<double>) pack<double>;

}  // namespace pd::cpu
