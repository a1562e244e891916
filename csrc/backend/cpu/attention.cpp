// Attention one tile of scores at a time, with a running softmax (Dao et al., 2022). The backward
// pass computes each tile again, so that neither pass stores anything of quadratic size.
#include "fused/attention.h"

#include <limits>

#include "backend/cpu/gemm.h"
#include "backend/cpu/simd/attention.h"
#include "backend/cpu/simd/dropout.h"
#include "backend/cpu/thread_pool.h"
#include "core/random.h"

namespace pd::cpu {
namespace {

// The two tiles of the backward pass fit in the second-level cache.
constexpr int64_t kTileQueries = 192;
constexpr int64_t kTileKeys = 256;
// No power of two, so that the columns of a tile do not compete for the same cache sets.
constexpr int64_t kTileStride = kTileKeys + 16;
static_assert(kAttentionDropoutAlignment % simd::kDropoutBlock == 0 &&
              kTileKeys % simd::kDropoutBlock == 0);

// Dense rows at a constant distance from each other.
struct Matrix {
  float* data;
  Offsets rows, columns;

  float* row(int64_t i) const { return data + rows[i]; }
  Left<float> left() const { return {data, rows, columns}; }
  Left<float> left_transposed() const { return {data, columns, rows}; }
  Right<float> right() const { return {data, rows, std::ssize(columns), 1}; }
  Right<float> right_transposed() const {
    return {row(0), columns, std::ssize(rows), rows.size() > 1 ? rows[1] - rows[0] : 0};
  }
  Product<float> product(bool accumulates) const { return {data, rows, nullptr, accumulates}; }
};

struct Run {
  int64_t start, size;
};

// Cuts matrices out of one [batch, heads, positions, width] operand.
class Heads {
 public:
  explicit Heads(const Tensor& x)
      : x_(x), rows_(offsets_of(x, 2, 3)), columns_(offsets_of({x.size(3)}, {1})) {}

  Matrix at(int64_t batch, int64_t head, Run positions) const {
    return {x_.data<float>() + batch * x_.stride(0) + head * x_.stride(1),
            Offsets(rows_).subspan(positions.start, positions.size), columns_};
  }

 private:
  const Tensor& x_;
  Buffer<int64_t> rows_, columns_;
};

// The queries of one head that are worked on together, and then the keys of one tile.
struct Tile {
  int64_t batch, head, key_head;
  Run queries, keys;
};

// What both passes know about one call.
class Problem {
 public:
  Problem(TensorSpan operands, const AttentionOptions& options, const Tensor& normalizers)
      : query(operands[0]),
        key(operands[1]),
        value(operands[2]),
        heads(operands[0].size(1)),
        group(heads / operands[1].size(1)),
        queries(operands[0].size(2)),
        keys(operands[1].size(2)),
        blocks(ceil_div(queries, kTileQueries)),
        block_work(ceil_div(queries, blocks) * keys * operands[0].size(3) / 8),
        bias_(operands[3]),
        options_(options),
        normalizers_(normalizers.data<simd::RunningSoftmax>()),
        tile_rows_(offsets_of({ceil_div(queries, blocks)}, {kTileStride})),
        tile_columns_(offsets_of({kTileKeys}, {1})) {}

  // Blocks are numbered through batch, heads and queries.
  Tile block(int64_t number) const {
    const int64_t part = number % blocks, head = number / blocks % heads;
    const int64_t start = queries * part / blocks;
    return {number / blocks / heads,
            head,
            head / group,
            {start, queries * (part + 1) / blocks - start},
            {0, 0}};
  }

  // Moves on to the next keys, if any query of the tile sees them.
  bool advance(Tile& tile) const {
    const int64_t start = tile.keys.start + tile.keys.size;
    tile.keys = {start, std::min(kTileKeys, seen(tile, tile.queries.size - 1) - start)};
    return tile.keys.size > 0;
  }

  Buffer<float> scratch() const { return Buffer<float>(tile_rows_.size() * kTileStride); }

  // a @ b.T, in scratch memory.
  Matrix multiply(const Matrix& a, const Matrix& b, const Buffer<float>& scratch) const {
    const Matrix result{scratch.data(), Offsets(tile_rows_).first(a.rows.size()),
                        Offsets(tile_columns_).first(b.rows.size())};
    gemm(a.left(), b.right_transposed(), result.product(false));
    return result;
  }

  // The part of row i that its query sees. The rest is set to zero.
  simd::ScoreRow visible(const Tile& tile, const Matrix& products, int64_t i) const {
    const int64_t count = std::clamp<int64_t>(seen(tile, i) - tile.keys.start, 0, tile.keys.size);
    std::fill(products.row(i) + count, products.row(i) + tile.keys.size, 0.f);
    const float* bias = nullptr;
    if (bias_) {
      bias = bias_.data<float>() + tile.batch * bias_.stride(0) + tile.head * bias_.stride(1) +
             (tile.queries.start + i) * bias_.stride(2) + tile.keys.start;
    }
    return {products.row(i), bias, static_cast<float>(options_.scale), count};
  }

  simd::RunningSoftmax& softmax(const Tile& tile, int64_t i) const {
    return normalizers_[row_number(tile, i)];
  }

  void drop(const Tile& tile, int64_t i, const float* weights, int64_t count, float* kept) const {
    if (options_.dropout == 0) {
      if (kept != weights) std::copy_n(weights, count, kept);
      return;
    }
    const auto [seed, stream] = *options_.dropout_key.data<PhiloxKey>();
    const int64_t first =
        row_number(tile, i) * round_up(keys, kAttentionDropoutAlignment) + tile.keys.start;
    PD_SIMD(drop_elements)(
        {seed, stream, options_.dropout, static_cast<float>(options_.kept_scale())},
        first / simd::kDropoutBlock, weights, count, kept);
  }

  const Heads query, key, value;
  const int64_t heads, group, queries, keys;
  const int64_t blocks;  // For each head.
  const int64_t block_work;

 private:
  int64_t seen(const Tile& tile, int64_t i) const {
    return std::min(keys, tile.queries.start + i + 1 + options_.diagonal.value_or(keys));
  }
  int64_t row_number(const Tile& tile, int64_t i) const {
    return (tile.batch * heads + tile.head) * queries + tile.queries.start + i;
  }

  const Tensor& bias_;
  const AttentionOptions& options_;
  simd::RunningSoftmax* normalizers_;
  Buffer<int64_t> tile_rows_, tile_columns_;
};

void attend(const Problem& problem, Tile tile, const Heads& results, const Buffer<float>& scratch) {
  const Matrix query = problem.query.at(tile.batch, tile.head, tile.queries);
  const Matrix result = results.at(tile.batch, tile.head, tile.queries);
  const int64_t width = std::ssize(result.columns);
  for (int64_t i = 0; i < tile.queries.size; ++i) {
    problem.softmax(tile, i) = {-std::numeric_limits<float>::infinity(), 0};
  }
  while (problem.advance(tile)) {
    const bool is_later = tile.keys.start > 0;
    const Matrix weights =
        problem.multiply(query, problem.key.at(tile.batch, tile.key_head, tile.keys), scratch);
    for (int64_t i = 0; i < tile.queries.size; ++i) {
      const simd::ScoreRow row = problem.visible(tile, weights, i);
      const float shrink = PD_SIMD(extend_softmax)(row, problem.softmax(tile, i));
      if (is_later && shrink != 1) PD_SIMD(scale_row)(result.row(i), width, shrink);
      problem.drop(tile, i, row.products, row.count, row.products);
    }
    gemm(weights.left(), problem.value.at(tile.batch, tile.key_head, tile.keys).right(),
         result.product(is_later));
  }
  for (int64_t i = 0; i < tile.queries.size; ++i) {
    if (const float sum = problem.softmax(tile, i).sum; sum == 0) {
      std::fill_n(result.row(i), width, 0.f);
    } else {
      PD_SIMD(scale_row)(result.row(i), width, 1 / sum);
    }
  }
}

void attention(TensorSpan operands, const AttentionOptions& options, const Tensor& result,
               const Tensor& normalizers) {
  const Problem problem(operands, options, normalizers);
  const Heads results(result);
  const int64_t blocks = result.size(0) * problem.heads * problem.blocks;
  parallel_for(blocks, grain_for(problem.block_work), [&](int64_t begin, int64_t end) {
    const Buffer<float> scratch = problem.scratch();
    for (int64_t block = begin; block < end; ++block)
      attend(problem, problem.block(block), results, scratch);
  });
}

struct Gradients {
  Heads result, of_result, of_query, of_key, of_value;
};

void attend_backwards(const Problem& problem, Tile tile, const Gradients& gradients,
                      const Buffer<float>& scratch, const Buffer<float>& grad_scratch) {
  const auto of_queries = [&](const Heads& x) { return x.at(tile.batch, tile.head, tile.queries); };
  const auto of_keys = [&](const Heads& x) { return x.at(tile.batch, tile.key_head, tile.keys); };
  const Matrix query = of_queries(problem.query), result = of_queries(gradients.result);
  const Matrix grad = of_queries(gradients.of_result);
  float means[kTileQueries], weights[kTileKeys];
  for (int64_t i = 0; i < tile.queries.size; ++i) {
    means[i] = PD_SIMD(dot_rows)(result.row(i), grad.row(i), std::ssize(grad.columns));
  }
  while (problem.advance(tile)) {
    const Matrix key = of_keys(problem.key);
    const Matrix kept = problem.multiply(query, key, scratch);
    const Matrix slopes = problem.multiply(grad, of_keys(problem.value), grad_scratch);
    for (int64_t i = 0; i < tile.queries.size; ++i) {
      const simd::ScoreRow row = problem.visible(tile, kept, i);
      PD_SIMD(recompute_weights)(row, problem.softmax(tile, i), weights);
      problem.drop(tile, i, weights, row.count, kept.row(i));
      PD_SIMD(products_grad)(weights, kept.row(i), means[i], row.scale, row.count, slopes.row(i));
      std::fill(slopes.row(i) + row.count, slopes.row(i) + tile.keys.size, 0.f);
    }
    gemm(kept.left_transposed(), grad.right(), of_keys(gradients.of_value).product(true));
    gemm(slopes.left_transposed(), query.right(), of_keys(gradients.of_key).product(true));
    gemm(slopes.left(), key.right(), of_queries(gradients.of_query).product(true));
  }
}

void attention_grad(TensorSpan operands, const AttentionOptions& options, const Tensor& result,
                    const Tensor& normalizers, const Tensor& grad, TensorSpan grads) {
  const Problem problem(operands, options, normalizers);
  const Gradients gradients{Heads(result), Heads(grad), Heads(grads[0]), Heads(grads[1]),
                            Heads(grads[2])};
  // One thread takes all the blocks that add to the same keys, which keeps the sums in order.
  const int64_t together = problem.group * problem.blocks;
  const int64_t key_heads = result.size(0) * problem.heads / problem.group;
  parallel_for(
      key_heads, grain_for(2 * together * problem.block_work), [&](int64_t begin, int64_t end) {
        const Buffer<float> scratch = problem.scratch(), grad_scratch = problem.scratch();
        for (int64_t block = begin * together; block < end * together; ++block) {
          attend_backwards(problem, problem.block(block), gradients, scratch, grad_scratch);
        }
      });
}

PD_PROVIDE(CPU, attention);
PD_PROVIDE(CPU, attention_grad);

}  // namespace
}  // namespace pd::cpu
