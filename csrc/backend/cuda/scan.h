#pragma once

#include "ops/scan.h"

namespace pd::cuda {

// As `kernels::scan`. The result may be x.
void scan(Scan kind, const Tensor& x, const Tensor& factors, int axis, const Tensor& result);

}  // namespace pd::cuda
