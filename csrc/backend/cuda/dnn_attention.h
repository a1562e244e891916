// cuDNN's flash attention, which runs on tensor cores. The arguments are those of the kernels, and
// either pass may follow the other pass of our own. Each is false if it has done nothing.
#pragma once

#include "fused/attention.h"

namespace pd::cuda {

bool attend_by_cudnn(TensorSpan operands, const AttentionOptions& options, const Tensor& result,
                     const Tensor& normalizers);
bool attention_grad_by_cudnn(TensorSpan operands, const AttentionOptions& options,
                             const Tensor& result, const Tensor& normalizers, const Tensor& grad,
                             TensorSpan grads);

}  // namespace pd::cuda
