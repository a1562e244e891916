#pragma once

#include "core/tensor.h"
#include "ops/operand.h"

namespace pd {

Tensor concat(const Tensors& parts, int64_t axis);
// What `kernels::concat` does, with one copy for each part.
void copy_in_turn(TensorSpan parts, int axis, const Tensor& result);
Tensor stack(const Tensors& parts, int64_t axis);
// Copies of consecutive runs along `axis`, whose sizes must add up to it.
Tensors split(const Tensor& x, const Dims& sizes, int64_t axis);

// Surrounds `x` with that many of `value` along each axis. A negative number crops.
Tensor pad(const Tensor& x, const Dims& before, const Dims& after, const Operand& value);

}  // namespace pd
