#include "fused/attention.h"

#include <limits>

#include "fused/dropout.h"
#include "fused/kernels.h"
#include "fused/softmax.h"
#include "fused/support.h"
#include "ops/copy.h"
#include "ops/creation.h"
#include "ops/elementwise.h"
#include "ops/matmul.h"
#include "ops/reduce.h"
#include "ops/view.h"

namespace pd {
namespace {

constexpr double kHidden = -std::numeric_limits<double>::infinity();

Dims scores_shape(const Tensor& query, const Tensor& key) {
  return query.shape().with(3, key.size(2));
}

// Query, key, value and bias, in the dtype to compute in.
Tensors checked_operands(const Tensor& query, const Tensor& key, const Tensor& value,
                         const Tensor& bias) {
  const bool fits = query.ndim() == 4 && key.ndim() == 4 && value.ndim() == 4 &&
                    query.size(0) == key.size(0) && query.size(3) == key.size(3) &&
                    key.shape().first(3) == value.shape().first(3) &&
                    (key.size(1) ? query.size(1) % key.size(1) : query.size(1)) == 0;
  PD_CHECK(
      fits,
      "query, key and value do not fit together: as [batch, heads, positions, width], they are ",
      query.shape(), ", ", key.shape(), " and ", value.shape(), ".");
  if (bias) {
    const Dims scores = scores_shape(query, key);
    bool broadcasts = bias.ndim() <= 4;
    for (int axis = 1; broadcasts && axis <= bias.ndim(); ++axis) {
      broadcasts = bias.size(-axis) == 1 || bias.size(-axis) == scores[4 - axis];
    }
    PD_CHECK(broadcasts, "a mask of shape ", bias.shape(),
             " does not broadcast to [batch, heads, queries, keys], which is ", scores, ".");
  }
  const DType dtype = promote(kernel_dtype(query), promote(kernel_dtype(key), kernel_dtype(value)));
  return {cast(query, dtype), cast(key, dtype), cast(value, dtype),
          bias ? cast(bias, dtype) : bias};
}

void complete(AttentionOptions& options, const Tensor& query, const Tensor& key) {
  PD_CHECK(options.dropout >= 0 && options.dropout <= 1,
           "the dropout must be between 0 and 1, but is ", options.dropout, ".");
  if (options.dropout > 0) options.dropout_key = philox_key(query.device());
  if (options.diagonal)
    options.diagonal = std::clamp(*options.diagonal, -query.size(2), key.size(2));
}

// a @ b, where consecutive heads of `a` share one head of `b`.
Tensor grouped_matmul(const Tensor& a, const Tensor& b) {
  if (a.size(1) == b.size(1)) return matmul(a, b);
  const Tensor stacked =
      view(a, {a.size(0), b.size(1), a.size(1) / b.size(1) * a.size(2), a.size(3)});
  return view(matmul(stacked, b), a.shape().with(3, b.size(3)));
}

Tensor dropped(const Tensor& weights, const AttentionOptions& options) {
  const int64_t keys = weights.size(3);
  const Dims padded = weights.shape().with(3, round_up(keys, kAttentionDropoutAlignment));
  const double scale = options.kept_scale();
  const auto drop = [&](const Tensor& x, double factor) {
    return keyed_dropout(x, Layout::RowMajor, options.dropout_key, options.dropout, factor);
  };
  if (padded == weights.shape() && weights.dtype() != DType::Float64) return drop(weights, scale);
  const Tensor kept = drop(full(padded, 1, DType::Float32, weights.device()), 1);
  return weights * (cast(slice(kept, 3, {0, keys}), weights.dtype()) * scale);
}

Tensor decomposed_weights(const Tensors& operands, const AttentionOptions& options) {
  const Tensor &query = operands[0], &key = operands[1], &bias = operands[3];
  Tensor scores = grouped_matmul(query * options.scale, transpose(key, 2, 3));
  if (bias) scores = scores + bias;
  if (options.diagonal) {
    const Tensor last_seen =
        arange(*options.diagonal, 1, query.size(2), DType::Int64, query.device());
    const Tensor keys = arange(0, 1, key.size(2), DType::Int64, query.device());
    scores = fn::where(fn::less_equal(keys, unsqueeze(last_seen, 1)), scores, kHidden);
  }
  Tensor weights;
  if (bias || options.diagonal.value_or(0) < 0) {
    const Tensor sees_nothing = all(fn::equal(scores, kHidden), {3}, true);
    weights = fn::where(sees_nothing, 0, softmax(fn::where(sees_nothing, 0, scores), 3));
  } else {
    weights = softmax(scores, 3);
  }
  return options.dropout > 0 ? dropped(weights, options) : weights;
}

Tensor decomposed_attention(const Tensors& operands, const AttentionOptions& options) {
  return grouped_matmul(decomposed_weights(operands, options), operands[2]);
}

Tensor with_dense_rows(const Tensor& x) {
  return x.stride(3) == 1 || x.size(3) == 1 ? x : contiguous(x);
}

// Callers keep positions before heads, so results laid out that way need no copy afterwards.
Dims positions_first(const Dims& shape) { return {shape[0], shape[2], shape[1], shape[3]}; }

Tensor fused_attention(const Tensors& given, const AttentionOptions& options) {
  Tensors operands{
      with_dense_rows(given[0]), with_dense_rows(given[1]), with_dense_rows(given[2]), {}};
  const Dims scores = scores_shape(given[0], given[1]);
  if (const Tensor& bias = given[3]) {
    const Dims rows = join(Dims(4 - bias.ndim(), 1), bias.shape()).with(3, scores[3]);
    operands[3] = broadcast_to(with_dense_rows(broadcast_to(bias, rows)), scores);
  }
  const Device device = common_device(operands);
  const Tensor result =
      Tensor::empty(positions_first(scores.with(3, given[2].size(3))), given[0].dtype(), device);
  const Tensor normalizers = Tensor::empty(scores.with(3, 2), DType::Float32, device);
  kernels::attention(operands, options, transpose(result.alias(), 1, 2), normalizers);
  if (any_needs_grad(operands)) {
    const auto rule = [options](const GradContext& c) {
      if (grad_enabled()) {
        return differentiate(
            [&](const Tensors& in) { return transpose(decomposed_attention(in, options), 1, 2); },
            c);
      }
      const TensorSpan saved(c.saved);
      Tensors grads;
      for (const Tensor& x : saved.first(3)) {
        grads.push_back(transpose(zeros(positions_first(x.shape()), x.dtype(), x.device()), 1, 2));
      }
      kernels::attention_grad(saved.first(4), options, transpose(saved[4], 1, 2), saved[5],
                              transpose(with_dense_rows(c.grad()), 1, 2), grads);
      grads.emplace_back();
      return grads;
    };
    record("attention", operands, {result},
           {operands[0], operands[1], operands[2], operands[3], result, normalizers}, rule);
  }
  return transpose(result, 1, 2);
}

bool fuses(const Tensors& operands, const AttentionOptions& options) {
  const Tensor &query = operands[0], &value = operands[2], &bias = operands[3];
  if (query.dtype() == DType::Float64 || query.numel() == 0 || value.numel() == 0) return false;
  if (bias && needs_grad(bias)) return false;
  if (!common_device(operands).is_gpu()) return true;
  // cuBLASLt has tensor cores and our tiles do not, so they serve only where the scores would
  // outgrow the operands. A thread keeps its part of whole rows in registers.
  const int64_t queries = query.size(2), keys = value.size(2);
  const auto [narrow, wide] = std::minmax({query.size(3), value.size(3)});
  return (wide <= 256 && 1.0 * queries * keys > 8.0 * (queries + keys) * narrow) ||
         gpu::has_flash_attention(operands, options);
}

}  // namespace

Tensor attention(const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& bias,
                 AttentionOptions options) {
  const Tensors operands = checked_operands(query, key, value, bias);
  complete(options, query, key);
  const auto method = fuses(operands, options) ? fused_attention : decomposed_attention;
  return cast(method(operands, options), query.dtype());
}

Tensors attention_with_weights(const Tensor& query, const Tensor& key, const Tensor& value,
                               const Tensor& bias, AttentionOptions options) {
  const Tensors operands = checked_operands(query, key, value, bias);
  complete(options, query, key);
  const Tensor weights = decomposed_weights(operands, options);
  return {cast(grouped_matmul(weights, operands[2]), query.dtype()), cast(weights, query.dtype())};
}

}  // namespace pd
