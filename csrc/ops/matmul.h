#pragma once

#include "core/tensor.h"

namespace pd {

// By NumPy's rules: vectors gain and then lose an axis, and batch axes broadcast.
Tensor matmul(const Tensor& a, const Tensor& b);
// x @ weight + bias, in one pass. The bias may be absent.
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias);

}  // namespace pd
