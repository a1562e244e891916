#pragma once

#include "core/tensor.h"

namespace pd {

Tensor concat(const Tensors& parts, int64_t axis);
Tensor stack(const Tensors& parts, int64_t axis);
// Copies of consecutive runs along `axis`, whose sizes must add up to it.
Tensors split(const Tensor& x, const Dims& sizes, int64_t axis);

}  // namespace pd
