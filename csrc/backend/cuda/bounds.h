#pragma once

#include "core/tensor.h"

namespace pd::cuda {

// Refuses an integer zero: at once on the host, and at the next wait on a GPU.
void check_divisor(const Tensor& divisor);

}  // namespace pd::cuda
