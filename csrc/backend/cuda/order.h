#pragma once

#include "core/tensor.h"

namespace pd::cuda {

// As `kernels::argsort`. The result may be x.
void argsort(const Tensor& x, bool is_descending, const Tensor& result);

}  // namespace pd::cuda
