#pragma once

#include "fused/kernels.h"

namespace pd {

using SharedWindows = std::shared_ptr<const Windows>;

// The values, and their int32 positions within the flattened spatial axes.
std::pair<Tensor, Tensor> max_pool(const Tensor& x, const SharedWindows& windows);
Tensor avg_pool(const Tensor& x, const SharedWindows& windows);

}  // namespace pd
