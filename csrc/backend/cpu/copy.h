#pragma once

#include "core/tensor.h"

namespace pd::cpu {

// The copy kernel, for other kernels to rearrange their operands with.
void copy(const Tensor& source, const Tensor& target);

}  // namespace pd::cpu
