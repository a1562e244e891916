#pragma once

#include "fused/kernels.h"

namespace pd {

// x is [N, C, ...] and the weight [out, C / groups, ...]. The bias may be absent.
Tensor conv(const Tensor& x, const Tensor& weight, const Tensor& bias, const ConvGeometry& geometry,
            const Dims& pads_after);

// The adjoint of `conv` in x. The weight is [C, out / groups, ...].
Tensor conv_transpose(const Tensor& x, const Tensor& weight, const Tensor& bias,
                      const ConvGeometry& geometry, const Dims& output_size);

}  // namespace pd
