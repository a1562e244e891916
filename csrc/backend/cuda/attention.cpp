#include "backend/cuda/device/attention.h"

#include "backend/cuda/device/dropout.h"
#include "backend/cuda/dnn_attention.h"
#include "backend/cuda/launch.h"

namespace pd::cuda {
namespace {

static_assert(kScoreTile == kAttentionDropoutAlignment && kScoreTile == kDropoutBlock);

// An absent tensor has no rows, and so reads as zeros.
Heads heads_of(const Tensor& x) {
  if (!x) return {};
  return {address(x), x.stride(0), x.stride(1), x.stride(2), x.size(1), x.size(2), x.size(3)};
}

AttentionArguments describe_attention(TensorSpan operands, const AttentionOptions& options,
                                      const Tensor& result, const Tensor& normalizers) {
  return {.query = heads_of(operands[0]),
          .key = heads_of(operands[1]),
          .value = heads_of(operands[2]),
          .bias = heads_of(operands[3]),
          .result = heads_of(result),
          .normalizers = address<float>(normalizers),
          .diagonal = options.diagonal.value_or(operands[1].size(2)),
          .scale = static_cast<float>(options.scale),
          .dropout_key = address<uint64_t>(options.dropout_key),
          .threshold = dropout_threshold(options.dropout),
          .kept_scale = static_cast<float>(options.kept_scale())};
}

// With a block for each tile of the rows of `x`.
void launch_over(const Tensor& x, const char* function, const AttentionArguments& arguments) {
  const int chunks = ceil_div(std::max(arguments.query.width, arguments.value.width), kScoreTile);
  launch(x.device(), {"attention", instance(function, x.dtype(), chunks)},
         {x.size(0) * x.size(1) * ceil_div(x.size(2), kScoreTile)}, arguments);
}

void attention(TensorSpan operands, const AttentionOptions& options, const Tensor& result,
               const Tensor& normalizers) {
  if (attend_by_cudnn(operands, options, result, normalizers)) return;
  launch_over(result, "attention", describe_attention(operands, options, result, normalizers));
}

void attention_grad(TensorSpan operands, const AttentionOptions& options, const Tensor& result,
                    const Tensor& normalizers, const Tensor& grad, TensorSpan grads) {
  if (attention_grad_by_cudnn(operands, options, result, normalizers, grad, grads)) return;
  const Tensor means = Tensor::empty(result.shape().first(3), DType::Float32, result.device());
  AttentionArguments arguments = describe_attention(operands, options, result, normalizers);
  arguments.of_result = heads_of(grad);
  arguments.of_query = heads_of(grads[0]);
  arguments.of_key = heads_of(grads[1]);
  arguments.of_value = heads_of(grads[2]);
  arguments.means = address<float>(means);
  launch_over(grads[0], "attention_query_grad", arguments);
  launch_over(grads[1], "attention_key_grad", arguments);
}

PD_PROVIDE(CUDA, attention);
PD_PROVIDE(CUDA, attention_grad);

}  // namespace
}  // namespace pd::cuda
