#pragma once

#include "core/tensor.h"

namespace pd {

// Zeroes each element with probability p, and multiplies the others by `scale`.
Tensor dropout(const Tensor& x, double p, double scale);
// The same with a given `philox_key`, for a dtype that the kernel takes. The mask follows the order
// that the elements have in `layout`.
Tensor keyed_dropout(const Tensor& x, Layout layout, const Tensor& key, double p, double scale);
// What `dropout` would multiply by.
Tensor dropout_mask(const Dims& shape, double p, double scale, DType dtype, Device device);

}  // namespace pd
