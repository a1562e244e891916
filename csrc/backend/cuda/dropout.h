#pragma once

#include "core/tensor.h"

namespace pd::cuda {

// The `dropout` kernel. An absent `x` counts as all ones, which gives the mask.
void drop(const Tensor& x, const Tensor& key, double p, double scale, const Tensor& result);

}  // namespace pd::cuda
