// What the fused operators share. Each is a float32 kernel plus a decomposition into primitives,
// which serves float64, gives the higher derivatives, and is what the tests compare the kernel to.
#pragma once

#include <optional>

#include "ops/tape.h"

namespace pd {

using Decomposition = std::function<Tensor(const Tensors& inputs)>;

// The gradients of a decomposition, themselves differentiable. Its inputs must be the first
// tensors that the node saved.
Tensors differentiate(const Decomposition& decomposition, const GradContext& context);

// The dtype in which to compute on `x`, which must be floating-point.
DType computing_dtype(const Tensor& x);

// The dtype in which a fused kernel takes `x`: the same, or a half format that it can read.
DType kernel_dtype(const Tensor& x);
// [N, C, ...] with one to three spatial axes.
void check_image(const Tensor& x);
// Gives a channels-last result the dtype and the layout that users get.
Tensor as_result(const Tensor& image, DType dtype);
// A vector with one element for each channel, shaped to broadcast against `x`.
Tensor along_channels(const Tensor& vector, const Tensor& x);

// Dense int64 ids, each in [0, limit) or equal to `exempt`. `noun` names them in the error.
Tensor checked_ids(const Tensor& ids, int64_t limit, std::optional<int64_t> exempt,
                   const char* noun, ErrorKind error = ErrorKind::InvalidArgument);

}  // namespace pd
