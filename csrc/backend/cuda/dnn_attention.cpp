// cuDNN recognises these two graphs step by step, so an equivalent formula would not do.
#include "backend/cuda/dnn_attention.h"

#include <limits>

#include "backend/cuda/dnn_graph.h"
#include "backend/cuda/dropout.h"
#include "backend/cuda/map.h"
#include "backend/cuda/plan_cache.h"
#include "ops/view.h"

namespace pd::cuda {
namespace {

using Value = DnnGraph::Value;
using Values = std::vector<Value>;
using Key = PlanCache<DnnPlan>::Key;

// The first with a step for the causal mask. 9.12 also needs a mask for lengths that end mid-tile.
constexpr int kOldestVersion = 92000;
// Each pass writes our own dropout mask out for cuDNN, so that every method drops the same weights.
constexpr int64_t kLargestMask = 1 << 28;

// The operands of both graphs, and then the rest of the backward one's. Keys are transposed, and so
// are values in the backward graph. The log sum is that of the exponentials of a row of scores.
// The score of a hidden key is absent unless it is causal, and the last two without dropout.
enum { kQuery, kKey, kValue, kResult, kLogSum, kScale, kHidden, kMask, kKeptScale };
enum {
  kGrad = kKeptScale + 1,
  kQueryGrad,
  kKeyGrad,
  kValueGrad,
  kMeans,
  kWideQueryGrad,
  kKeptShare
};

Value times(DnnGraph& graph, const Value& a, const Value& b, std::optional<Value> to = {}) {
  return b ? graph.map(CUDNN_POINTWISE_MUL, {a, b}, to) : a;
}

Value masked(DnnGraph& graph, const Value& scores, const Values& x) {
  return x[kHidden] ? graph.lower_triangle(scores, x[kHidden]) : scores;
}

void describe_forward(DnnGraph& graph, const Values& x, DType dtype) {
  const Value scores = masked(graph, times(graph, graph.matmul(x[kQuery], x[kKey]), x[kScale]), x);
  const Value peak = graph.reduce(CUDNN_REDUCE_TENSOR_MAX, scores);
  const Value powers =
      graph.map(CUDNN_POINTWISE_EXP, {graph.map(CUDNN_POINTWISE_SUB, {scores, peak})});
  const Value sum = graph.reduce(CUDNN_REDUCE_TENSOR_ADD, powers);
  graph.map(CUDNN_POINTWISE_ADD, {peak, graph.map(CUDNN_POINTWISE_LOG, {sum})}, x[kLogSum]);
  const Value narrow = graph.passing(scores.shape, dtype);
  if (x[kMask]) {
    const Value weights = graph.map(CUDNN_POINTWISE_DIV, {powers, sum});
    times(graph, times(graph, weights, x[kKeptScale]), x[kMask], narrow);
  } else {
    graph.map(CUDNN_POINTWISE_DIV, {powers, sum}, narrow);
  }
  graph.matmul(narrow, x[kValue], x[kResult]);
}

void describe_backward(DnnGraph& graph, const Values& x, DType dtype) {
  // The heads that share keys and values each have a part of their gradients.
  const auto sum_over_queries = [&](const Value& a, const Value& b, const Value& to) {
    const Value rows = graph.transposed(a, dtype);
    if (to.shape[1] == b.shape[1]) return graph.matmul(rows, b, to);
    const Value parts = graph.passing(to.shape.with(1, b.shape[1]), dtype);
    return graph.reduce(CUDNN_REDUCE_TENSOR_ADD, graph.matmul(rows, b, parts), to);
  };
  const Value scores = times(graph, graph.matmul(x[kQuery], x[kKey]), x[kScale]);
  const Value logs = masked(graph, graph.map(CUDNN_POINTWISE_SUB, {scores, x[kLogSum]}), x);
  const Value weights = graph.map(CUDNN_POINTWISE_EXP, {logs});
  sum_over_queries(times(graph, times(graph, weights, x[kMask]), x[kKeptScale]), x[kGrad],
                   x[kValueGrad]);

  const Value dots = graph.reduce(CUDNN_REDUCE_TENSOR_ADD, times(graph, x[kGrad], x[kResult]));
  times(graph, dots, x[kKeptShare], x[kMeans]);
  const Value of_weights = times(graph, graph.matmul(x[kGrad], x[kValue]), x[kMask]);
  const Value centred = graph.map(CUDNN_POINTWISE_SUB, {of_weights, x[kMeans]});
  const Value of_scores =
      times(graph, times(graph, times(graph, centred, weights), x[kKeptScale]), x[kScale]);
  sum_over_queries(of_scores, x[kQuery], x[kKeyGrad]);
  graph.matmul(of_scores, graph.transposed(x[kKey], DType::Float32), x[kWideQueryGrad]);
  graph.map(CUDNN_POINTWISE_IDENTITY, {x[kWideQueryGrad]}, x[kQueryGrad]);
}

Key key_of(TensorSpan operands) {
  Key key{dnn_type(operands[0].dtype())};
  for (const Tensor& x : operands) {
    const Dims layout = x ? join(x.shape(), x.strides()) : Dims{-1};
    key.insert(key.end(), layout.begin(), layout.end());
  }
  return key;
}

bool run_graph(decltype(describe_forward) describe, TensorSpan operands) {
  const Device device = operands[0].device();
  auto& cache = for_gpu<PlanCache<DnnPlan>>(device);
  const std::lock_guard lock(cache.mutex);
  prepare_dnn(cache.handle, device);
  const auto compile = [&]() -> std::optional<DnnPlan> {
    try {
      DnnGraph graph;
      Values values;
      for (const Tensor& x : operands) values.push_back(graph.operand(x));
      describe(graph, values, operands[0].dtype());
      return std::move(graph).compile(cache.handle);
    } catch (const Error&) {
      return std::nullopt;
    }
  };
  std::optional<DnnPlan>& plan = cache.find(key_of(operands), compile);
  if (plan && !plan->run(cache.handle, operands)) plan.reset();
  return plan.has_value();
}

// cuDNN takes a third of a second to compile for each shape. A program with a few large shapes pays
// that at once. Any other shape first has to cost about as much without cuDNN.
class Ledger {
 public:
  // Counts the work of one more call.
  bool is_worth_compiling(TensorSpan operands) {
    constexpr double kLarge = 1e9, kWorthCompiling = 1e12;  // In multiply-adds.
    const double call = 2.0 * operands[0].numel() * operands[1].size(2);
    const std::lock_guard lock(totals_.mutex);
    double& total = *totals_.find(key_of(operands.first(3)), [&] {
      return call >= kLarge && advances_-- > 0 ? kWorthCompiling : 0;
    });
    return (total += call) >= kWorthCompiling;
  }

 private:
  PlanCache<double> totals_;
  int64_t advances_ = 8;
};

bool is_causal(TensorSpan operands, const AttentionOptions& options) {
  return options.diagonal && *options.diagonal < operands[1].size(2) - 1;
}

Dims mask_shape(TensorSpan operands) {
  return operands[0].shape().with(3, round_up(operands[1].size(2), kAttentionDropoutAlignment));
}

bool has_aligned_rows(const Tensor& x) {
  const auto is_whole = [](int64_t count) { return count > 0 && count % 8 == 0; };
  return is_whole(x.size(3)) && x.stride(3) == 1 && x.size(2) > 1 &&
         std::ranges::all_of(x.strides().first(3), is_whole);
}

bool starts_aligned(const Tensor& x) { return is_aligned(x.bytes(), x.dtype(), 8); }

// With a bias or another diagonal, a query may see no key.
bool suits(TensorSpan operands, const AttentionOptions& options) {
  const Tensor& query = operands[0];
  if (size_of(query.dtype()) != 2 || operands[3] || cuda::options.conv_deterministic ||
      (is_causal(operands, options) && options.diagonal != 0) ||
      (options.dropout > 0 && mask_shape(operands).product() > kLargestMask) ||
      !std::ranges::all_of(operands.first(3), has_aligned_rows)) {
    return false;
  }
  static const bool is_recent = dnn_version() >= kOldestVersion;
  return is_recent && (cuda::options.conv_search ||
                       for_gpu<Ledger>(query.device()).is_worth_compiling(operands));
}

Tensor number(float value) {
  const Tensor x = Tensor::empty({1, 1, 1, 1}, DType::Float32);
  *x.data<float>() = value;
  return x;
}

Tensor column(const Tensor& normalizers, int64_t i) {
  return normalizers.alias(sliced(normalizers.geometry(), 3, {i, i + 1}));
}

// Empty if cuDNN is not to do this.
Tensors shared_operands(TensorSpan operands, const AttentionOptions& options,
                        const Tensor& result) {
  if (!suits(operands, options) || !std::ranges::all_of(operands.first(3), starts_aligned))
    return {};
  const Device device = result.device();
  Tensors x{operands[0],
            transposed(operands[1]),
            operands[2],
            result,
            Tensor::empty(result.shape().with(3, 1), DType::Float32, device),
            number(options.scale)};
  x.resize(kGrad);
  if (is_causal(operands, options)) x[kHidden] = number(-std::numeric_limits<float>::infinity());
  if (options.dropout > 0) {
    const Tensor padded = Tensor::empty(mask_shape(operands), result.dtype(), device);
    drop({}, options.dropout_key, options.dropout, 1, padded);
    x[kMask] = padded.alias(sliced(padded.geometry(), 3, {0, operands[1].size(2)}));
    x[kKeptScale] = number(options.kept_scale());
  }
  return x;
}

}  // namespace

bool attend_by_cudnn(TensorSpan operands, const AttentionOptions& options, const Tensor& result,
                     const Tensor& normalizers) {
  const Tensors x = shared_operands(operands, options, result);
  if (x.empty() || !run_graph(describe_forward, x)) return false;
  // With the log sum for a peak, the sum below it is 1.
  copy_within(x[kLogSum], column(normalizers, 0));
  copy_within(number(1), column(normalizers, 1));
  return true;
}

bool attention_grad_by_cudnn(TensorSpan operands, const AttentionOptions& options,
                             const Tensor& result, const Tensor& normalizers, const Tensor& grad,
                             TensorSpan grads) {
  Tensors x = shared_operands(operands, options, result);
  if (x.empty()) return false;
  x[kValue] = transposed(x[kValue]);
  apply_chain({{Functor::log, {1}}, {Functor::add, {0, ~0}}}, DType::Float32,
              Tensors{column(normalizers, 0), column(normalizers, 1)}, x[kLogSum]);
  // cuDNN wants the gradient laid out as the result is.
  Tensor incoming = grad;
  if (grad.strides() != result.strides() || !starts_aligned(grad)) {
    incoming = Tensor::empty({result.numel()}, result.dtype(), result.device())
                   .alias({result.shape(), result.strides()});
    copy_within(grad, incoming);
  }
  const auto wide = [](const Tensor& like) {
    return Tensor::empty(like.shape(), DType::Float32, like.device());
  };
  x.insert(x.end(), {incoming, grads[0], grads[1], grads[2], wide(x[kLogSum]), wide(x[kQuery]),
                     number(1 - options.dropout)});
  return run_graph(describe_backward, x);
}

}  // namespace pd::cuda

// Every GPU from Ampere on has both passes for heads up to this wide.
bool pd::gpu::has_flash_attention(TensorSpan operands, const AttentionOptions& options) {
  const auto fits = [&](const Tensor& x) {
    return x.device() == operands[0].device() && x.size(3) <= 128;
  };
  return operands[0].device().is_gpu() && std::ranges::all_of(operands.first(3), fits) &&
         cuda::suits(operands, options) && cuda::activate(operands[0].device()).major >= 8;
}
