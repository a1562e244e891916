#pragma once

#include "fused/kernels.h"

namespace pd {

using SharedWindows = std::shared_ptr<const Windows>;

// The values, and their int32 positions within the flattened spatial axes.
std::pair<Tensor, Tensor> max_pool(const Tensor& x, const SharedWindows& windows);
Tensor avg_pool(const Tensor& x, const SharedWindows& windows);
// The mean of each float32 image on the CPU, from one float32 sum that takes the pixels in order.
// It is less exact than `avg_pool`, and has no gradient.
Tensor running_mean(const Tensor& x);

}  // namespace pd
