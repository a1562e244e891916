#pragma once

#include "core/tensor.h"

namespace pd::cuda {

// As `kernels::matmul`, without an epilogue. It can add to what the result holds.
void multiply(const Tensor& a, const Tensor& b, const Tensor& bias, bool adds,
              const Tensor& result);

}  // namespace pd::cuda
