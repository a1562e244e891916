// Attention one tile of scores at a time, as in backend/cpu/attention.cpp. A block owns the rows
// that it writes, so the backward pass has one kernel for queries and one for keys, and no atomics.
#pragma once

#include "backend/cuda/device/common.h"

namespace pd::cuda {

inline constexpr int kScoreTile = 64;

// A [batch, heads, length, width] operand with dense rows.
struct Heads {
  void* data;
  int64_t batch_stride, head_stride, row_stride;
  int64_t count, length, width;
};

struct AttentionArguments {
  Heads query, key, value, bias, result;
  Heads of_result, of_query, of_key, of_value;
  float* normalizers;  // Each row's largest score, and the sum of its exponentials below that.
  float* means;        // Each row of the result times its gradient.
  int64_t diagonal;
  float scale;
  const uint64_t* dropout_key;
  uint32_t threshold;
  float kept_scale;
};

}  // namespace pd::cuda

#ifdef __CUDACC_RTC__

#include "backend/cuda/device/philox.h"

namespace pd::cuda {

// The threads of a block form a square. Each has a patch of the tile: neighbouring rows, and
// columns that lie a side apart, like the words of one dropout counter.
inline constexpr int kSide = 16, kPatch = kScoreTile / kSide;
using Patch = Pack<Pack<float, kPatch>, kPatch>;

inline int patch_row(int i) { return threadIdx.x / kSide * kPatch + i; }
inline int patch_column(int j) { return threadIdx.x % kSide + j * kSide; }
inline int64_t tiles_of(int64_t length) { return (length + kScoreTile - 1) / kScoreTile; }

template <class Body>
void for_patch(Body body) {
  unrolled<kPatch>([&](int i) { unrolled<kPatch>([&](int j) { body(i, j); }); });
}

inline float row_sum(float value) {
  unrolled<4>([&](int i) { value += __shfl_xor_sync(~0u, value, 1 << i); });
  return value;
}

inline float row_peak(float value) {
  unrolled<4>([&](int i) { value = fmaxf(value, __shfl_xor_sync(~0u, value, 1 << i)); });
  return value;
}

// Where a tile's rows begin.
struct Place {
  int64_t batch, head, first;

  static Place of_block(const Heads& x) {
    const int64_t tiles = tiles_of(x.length), head = blockIdx.x / tiles;
    return {head / x.count, head % x.count, blockIdx.x % tiles * kScoreTile};
  }
};

// Those rows of an operand. Outside it, reads give zeros and writes do nothing.
template <class T>
class Strip {
 public:
  Strip(const Heads& x, const Place& at)
      : x_(x),
        start_(at.batch * x.batch_stride + at.head * x.head_stride + at.first * x.row_stride),
        rows_(x.length - at.first) {}

  int64_t width() const { return x_.width; }

  float operator()(int row, int64_t column) const {
    return holds(row, column) ? read<T>(x_.data, offset(row, column)) : 0.f;
  }

  template <int kChunks>
  void set(const Pack<Patch, kChunks>& values) const {
    unrolled<kChunks>([&](int chunk) {
      for_patch([&](int i, int j) {
        const int row = patch_row(i), column = chunk * kScoreTile + patch_column(j);
        if (holds(row, column)) write<T>(x_.data, offset(row, column), values[chunk][i][j]);
      });
    });
  }

 private:
  bool holds(int row, int64_t column) const { return row < rows_ && column < x_.width; }
  int64_t offset(int row, int64_t column) const { return start_ + row * x_.row_stride + column; }

  const Heads& x_;
  const int64_t start_, rows_;
};

// a @ b.T
template <class T>
Patch dots(const Strip<T>& a, const Strip<T>& b) {
  __shared__ float left[kScoreTile][kSide + 1], right[kScoreTile][kSide + 1];
  Patch total{};
#pragma unroll 1
  for (int64_t first = 0; first < a.width(); first += kSide) {
    unrolled<kPatch>([&](int i) {
      const int row = patch_row(i), k = patch_column(0);
      left[row][k] = a(row, first + k);
      right[row][k] = b(row, first + k);
    });
    __syncthreads();
#pragma unroll 4
    for (int k = 0; k < kSide; ++k) {
      for_patch(
          [&](int i, int j) { total[i][j] += left[patch_row(i)][k] * right[patch_column(j)][k]; });
    }
    __syncthreads();
  }
  return total;
}

// totals += tile @ b, or tile.T @ b
template <bool kTransposes, class T, int kChunks>
void add_product(const Patch& tile, const Strip<T>& b, Pack<Patch, kChunks>& totals) {
  __shared__ float left[kScoreTile][kScoreTile + 1], right[kSide][kScoreTile];
  for_patch([&](int i, int j) {
    const int row = patch_row(i), column = patch_column(j);
    (kTransposes ? left[column][row] : left[row][column]) = tile[i][j];
  });
  unrolled<kChunks>([&](int chunk) {
#pragma unroll 1
    for (int first = 0; first < kScoreTile; first += kSide) {
      unrolled<kPatch>([&](int j) {
        const int k = threadIdx.x / kSide, column = patch_column(j);
        right[k][column] = b(first + k, chunk * kScoreTile + column);
      });
      __syncthreads();
#pragma unroll 4
      for (int k = 0; k < kSide; ++k) {
        for_patch([&](int i, int j) {
          totals[chunk][i][j] += left[patch_row(i)][first + k] * right[k][patch_column(j)];
        });
      }
      __syncthreads();
    }
  });
}

// The pairs of some queries and some keys.
template <class T>
struct ScoreTile {
  ScoreTile(const AttentionArguments& a, const Place& queries, int64_t first_key)
      : a(a),
        queries(queries),
        keys{queries.batch, queries.head / (a.query.count / a.key.count), first_key} {}

  bool is_seen() const {
    return keys.first < a.key.length && keys.first < queries.first + kScoreTile + a.diagonal;
  }
  bool has_row(int i) const { return queries.first + patch_row(i) < a.query.length; }
  int64_t row_number(int i) const {
    return (queries.batch * a.query.count + queries.head) * a.query.length + queries.first +
           patch_row(i);
  }

  // Minus infinity where hidden.
  Patch scores() const {
    Patch result = dots<T>({a.query, queries}, {a.key, keys});
    const Strip<T> bias(a.bias, queries);
    for_patch([&](int i, int j) {
      const int64_t query = queries.first + patch_row(i), key = keys.first + patch_column(j);
      const bool sees = has_row(i) && key < a.key.length && key <= query + a.diagonal;
      result[i][j] = sees ? result[i][j] * a.scale + bias(patch_row(i), key) : -math::kInfinity;
    });
    return result;
  }

  // What dropout multiplies the weights of a row by.
  Pack<float, kPatch> dropout(int i) const {
    Pack<float, kPatch> factors{{1, 1, 1, 1}};
    if (!a.dropout_key) return factors;
    const int64_t tile = row_number(i) * tiles_of(a.key.length) + keys.first / kScoreTile;
    const auto bits = philox(a.dropout_key[0], a.dropout_key[1], tile * kSide + patch_column(0));
    unrolled<kPatch>([&](int j) { factors[j] = bits[j] >= a.threshold ? a.kept_scale : 0; });
    return factors;
  }

  // The weights after dropout, and the gradient of the products of queries and keys.
  void differentiate(Patch& kept, Patch& slopes) const {
    kept = scores();
    slopes = dots<T>({a.of_result, queries}, {a.value, keys});
    unrolled<kPatch>([&](int i) {
      const int64_t row = row_number(i);
      const float sum = has_row(i) ? a.normalizers[2 * row + 1] : 0;
      const float peak = sum == 0 ? 0 : a.normalizers[2 * row], mean = sum == 0 ? 0 : a.means[row];
      const Pack<float, kPatch> factors = dropout(i);
      unrolled<kPatch>([&](int j) {
        const float weight = sum == 0 ? 0 : expf(kept[i][j] - peak) / sum;
        kept[i][j] = weight * factors[j];
        slopes[i][j] = (kept[i][j] * slopes[i][j] - weight * mean) * a.scale;
      });
    });
  }

  const AttentionArguments& a;
  Place queries, keys;
};

// Each kernel's rows are at most kChunks tiles wide.
template <class T, int kChunks>
void attention(const AttentionArguments& a) {
  ScoreTile<T> tile(a, Place::of_block(a.query), 0);
  Pack<Patch, kChunks> totals{};
  Pack<float, kPatch> peaks, sums{};
  unrolled<kPatch>([&](int i) { peaks[i] = -math::kInfinity; });
  const auto scale_row = [&](int i, float factor) {
    unrolled<kChunks * kPatch>([&](int n) { totals[n / kPatch][i][n % kPatch] *= factor; });
  };
#pragma unroll 1
  for (; tile.is_seen(); tile.keys.first += kScoreTile) {
    Patch weights = tile.scores();
    unrolled<kPatch>([&](int i) {
      float peak = peaks[i];
      unrolled<kPatch>([&](int j) { peak = fmaxf(peak, weights[i][j]); });
      peak = row_peak(peak);
      const float shift = peak == -math::kInfinity ? 0 : peak, shrink = expf(peaks[i] - shift);
      const Pack<float, kPatch> factors = tile.dropout(i);
      float sum = 0;
      unrolled<kPatch>([&](int j) {
        const float weight = expf(weights[i][j] - shift);
        sum += weight;
        weights[i][j] = weight * factors[j];
      });
      peaks[i] = peak;
      sums[i] = sums[i] * shrink + row_sum(sum);
      scale_row(i, shrink);
    });
    add_product<false>(weights, Strip<T>(a.value, tile.keys), totals);
  }
  unrolled<kPatch>([&](int i) {
    scale_row(i, sums[i] == 0 ? 0 : 1 / sums[i]);
    if (patch_column(0) != 0 || !tile.has_row(i)) return;
    a.normalizers[2 * tile.row_number(i)] = peaks[i];
    a.normalizers[2 * tile.row_number(i) + 1] = sums[i];
  });
  Strip<T>(a.result, tile.queries).set(totals);
}

// Also leaves the means, for `attention_key_grad`.
template <class T, int kChunks>
void attention_query_grad(const AttentionArguments& a) {
  ScoreTile<T> tile(a, Place::of_block(a.query), 0);
  const Strip<T> result(a.result, tile.queries), grad(a.of_result, tile.queries);
  unrolled<kPatch>([&](int i) {
    float mean = 0;
#pragma unroll 1
    for (int64_t column = patch_column(0); column < result.width(); column += kSide) {
      mean += result(patch_row(i), column) * grad(patch_row(i), column);
    }
    mean = row_sum(mean);
    if (patch_column(0) == 0 && tile.has_row(i)) a.means[tile.row_number(i)] = mean;
  });
  __syncthreads();
  Pack<Patch, kChunks> totals{};
#pragma unroll 1
  for (; tile.is_seen(); tile.keys.first += kScoreTile) {
    Patch kept, slopes;
    tile.differentiate(kept, slopes);
    add_product<false>(slopes, Strip<T>(a.key, tile.keys), totals);
  }
  Strip<T>(a.of_query, tile.queries).set(totals);
}

template <class T, int kChunks>
void attention_key_grad(const AttentionArguments& a) {
  const Place keys = Place::of_block(a.key);
  const int64_t group = a.query.count / a.key.count, tiles = tiles_of(a.query.length);
  Pack<Patch, kChunks> of_key{}, of_value{};
#pragma unroll 1
  for (int64_t number = 0; number < group * tiles; ++number) {
    const Place queries{keys.batch, keys.head * group + number / tiles,
                        number % tiles * kScoreTile};
    const ScoreTile<T> tile(a, queries, keys.first);
    if (!tile.is_seen()) continue;
    Patch kept, slopes;
    tile.differentiate(kept, slopes);
    add_product<true>(kept, Strip<T>(a.of_result, queries), of_value);
    add_product<true>(slopes, Strip<T>(a.query, queries), of_key);
  }
  Strip<T>(a.of_key, keys).set(of_key);
  Strip<T>(a.of_value, keys).set(of_value);
}

}  // namespace pd::cuda

#endif
