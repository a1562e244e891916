// cuDNN recognises these two graphs step by step, so an equivalent formula would not do.
#include "backend/cuda/dnn_attention.h"

#include <limits>

#include "backend/cuda/dnn_graph.h"
#include "backend/cuda/map.h"
#include "backend/cuda/plan_cache.h"
#include "ops/view.h"

namespace pd::cuda {
namespace {

using Value = DnnGraph::Value;
using Values = std::vector<Value>;

// cuDNN takes a third of a second to compile for each shape. Our own kernels therefore go on until
// they have spent about as long on it: this many multiply-adds.
constexpr double kWorthCompiling = 1e12;

// The operands that both graphs start with, and then those of each. Keys are transposed, and so are
// values in the backward graph. The log sum is that of the exponentials of a row of scores.
enum { kQuery, kKey, kValue, kResult, kLogSum, kScale };
enum { kGrad = kScale + 1, kQueryGrad, kKeyGrad, kValueGrad, kMeans, kWideQueryGrad, kOne };

bool is_causal(TensorSpan operands, const AttentionOptions& options) {
  return options.diagonal && *options.diagonal < operands[1].size(2) - 1;
}

bool has_aligned_rows(const Tensor& x) {
  const auto is_whole = [](int64_t stride) { return stride > 0 && stride % 8 == 0; };
  return x.size(3) % 8 == 0 && x.stride(3) == 1 && is_aligned(x.bytes(), x.dtype(), 8) &&
         std::ranges::all_of(x.strides().first(3), is_whole);
}

// With a bias, a query may see no key; and cuDNN's dropout masks are not ours.
bool suits(TensorSpan operands, const AttentionOptions& options) {
  return size_of(operands[0].dtype()) == 2 && !operands[3] && options.dropout == 0 &&
         (!is_causal(operands, options) || options.diagonal == 0) &&
         !cuda::options.conv_deterministic &&
         std::ranges::all_of(operands.first(3), has_aligned_rows);
}

Tensor number(float value) {
  const Tensor x = Tensor::empty({1, 1, 1, 1}, DType::Float32);
  *x.data<float>() = value;
  return x;
}

Tensor column(const Tensor& normalizers, int64_t i) {
  return normalizers.alias(sliced(normalizers.geometry(), 3, {i, i + 1}));
}

Tensor transposed(const Tensor& x) { return x.alias(permuted(x.geometry(), {0, 1, 3, 2})); }

// If it is causal, the last operand is the score of a hidden key.
Value scores_of(DnnGraph& graph, const Values& x, bool is_causal) {
  const Value scores =
      graph.map(CUDNN_POINTWISE_MUL, {graph.matmul(x[kQuery], x[kKey]), x[kScale]});
  return is_causal ? graph.lower_triangle(scores, x.back()) : scores;
}

void describe_forward(DnnGraph& graph, const Values& x, DType dtype, bool is_causal) {
  const Value scores = scores_of(graph, x, is_causal);
  const Value peak = graph.reduce(CUDNN_REDUCE_TENSOR_MAX, scores);
  const Value powers =
      graph.map(CUDNN_POINTWISE_EXP, {graph.map(CUDNN_POINTWISE_SUB, {scores, peak})});
  const Value sum = graph.reduce(CUDNN_REDUCE_TENSOR_ADD, powers);
  graph.map(CUDNN_POINTWISE_ADD, {peak, graph.map(CUDNN_POINTWISE_LOG, {sum})}, x[kLogSum]);
  const Value weights =
      graph.map(CUDNN_POINTWISE_DIV, {powers, sum}, graph.passing(scores.shape, dtype));
  graph.matmul(weights, x[kValue], x[kResult]);
}

void describe_backward(DnnGraph& graph, const Values& x, DType dtype, bool is_causal) {
  const auto times = [&](const Value& a, const Value& b, std::optional<Value> to = {}) {
    return graph.map(CUDNN_POINTWISE_MUL, {a, b}, to);
  };
  // The heads that share keys and values each have a part of their gradients.
  const auto sum_over_queries = [&](const Value& a, const Value& b, const Value& to) {
    const Value rows = graph.transposed(a, dtype);
    if (to.shape[1] == b.shape[1]) return graph.matmul(rows, b, to);
    const Value parts = graph.passing(to.shape.with(1, b.shape[1]), dtype);
    return graph.reduce(CUDNN_REDUCE_TENSOR_ADD, graph.matmul(rows, b, parts), to);
  };
  const Value logs = graph.map(CUDNN_POINTWISE_SUB, {scores_of(graph, x, is_causal), x[kLogSum]});
  const Value weights = graph.map(CUDNN_POINTWISE_EXP, {logs});
  // The factor is the share of weights that dropout keeps.
  times(graph.reduce(CUDNN_REDUCE_TENSOR_ADD, times(x[kGrad], x[kResult])), x[kOne], x[kMeans]);
  const Value centred =
      graph.map(CUDNN_POINTWISE_SUB, {graph.matmul(x[kGrad], x[kValue]), x[kMeans]});
  const Value of_scores = times(times(centred, weights), x[kScale]);
  sum_over_queries(weights, x[kGrad], x[kValueGrad]);
  sum_over_queries(of_scores, x[kQuery], x[kKeyGrad]);
  graph.matmul(of_scores, graph.transposed(x[kKey], DType::Float32), x[kWideQueryGrad]);
  graph.map(CUDNN_POINTWISE_IDENTITY, {x[kWideQueryGrad]}, x[kQueryGrad]);
}

using Key = PlanCache<DnnPlan>::Key;

Key key_of(TensorSpan operands, bool is_causal) {
  Key key{dnn_type(operands[0].dtype()), is_causal};
  for (const Tensor& x : operands) {
    key.insert(key.end(), x.shape().begin(), x.shape().end());
    key.insert(key.end(), x.strides().begin(), x.strides().end());
  }
  return key;
}

// Counts the work of one more call.
bool is_worth_compiling(TensorSpan operands, bool is_causal) {
  if (options.conv_search) return true;
  auto& tally = for_gpu<PlanCache<double>>(operands[0].device());
  const std::lock_guard lock(tally.mutex);
  double& work = *tally.find(key_of(operands.first(3), is_causal), [] { return 0.0; });
  return (work += 2.0 * operands[0].numel() * operands[1].size(2)) >= kWorthCompiling;
}

bool run_graph(decltype(describe_forward) describe, Tensors operands, bool is_causal) {
  if (is_causal) operands.push_back(number(-std::numeric_limits<float>::infinity()));
  const Device device = operands[0].device();
  const Stream stream = Stream::current(device);
  auto& cache = for_gpu<PlanCache<DnnPlan>>(device);
  const std::lock_guard lock(cache.mutex);
  if (!cache.handle) dnn().cudnnCreate(&cache.handle);
  dnn().cudnnSetStream(cache.handle, stream.handle);
  std::optional<DnnPlan>& plan =
      cache.find(key_of(operands, is_causal), [&]() -> std::optional<DnnPlan> {
        try {
          DnnGraph graph;
          Values values;
          for (const Tensor& x : operands) values.push_back(graph.operand(x));
          describe(graph, values, operands[0].dtype(), is_causal);
          return std::move(graph).compile(cache.handle);
        } catch (const Error&) {
          return std::nullopt;
        }
      });
  if (plan && !plan->run(cache.handle, operands)) plan.reset();
  return plan.has_value();
}

}  // namespace

bool attend_by_cudnn(TensorSpan operands, const AttentionOptions& options, const Tensor& result,
                     const Tensor& normalizers) {
  const bool causal = is_causal(operands, options);
  if (!suits(operands, options) || !is_worth_compiling(operands, causal)) return false;
  const Tensor log_sum = Tensor::empty(result.shape().with(3, 1), DType::Float32, result.device());
  if (!run_graph(describe_forward,
                 {operands[0], transposed(operands[1]), operands[2], result, log_sum,
                  number(options.scale)},
                 causal)) {
    return false;
  }
  // With the log sum for a peak, the sum below it is 1.
  copy_within(log_sum, column(normalizers, 0));
  copy_within(number(1), column(normalizers, 1));
  return true;
}

bool attention_grad_by_cudnn(TensorSpan operands, const AttentionOptions& options,
                             const Tensor& result, const Tensor& normalizers, const Tensor& grad,
                             TensorSpan grads) {
  const bool causal = is_causal(operands, options);
  if (!suits(operands, options) || !is_worth_compiling(operands, causal)) return false;
  const auto wide = [&](const Dims& shape) {
    return Tensor::empty(shape, DType::Float32, result.device());
  };
  const Dims rows = result.shape().with(3, 1);
  const Tensor log_sum = wide(rows);
  apply_chain({{Functor::log, {1}}, {Functor::add, {0, ~0}}}, DType::Float32,
              Tensors{column(normalizers, 0), column(normalizers, 1)}, log_sum);
  // cuDNN wants the gradient laid out as the result is.
  Tensor incoming = grad;
  if (grad.strides() != result.strides() || !has_aligned_rows(grad)) {
    incoming = Tensor::empty({result.numel()}, result.dtype(), result.device())
                   .alias({result.shape(), result.strides()});
    copy_within(grad, incoming);
  }
  return run_graph(describe_backward,
                   {operands[0], transposed(operands[1]), transposed(operands[2]), result, log_sum,
                    number(options.scale), incoming, grads[0], grads[1], grads[2], wide(rows),
                    wide(operands[0].shape()), number(1)},
                   causal);
}

}  // namespace pd::cuda
