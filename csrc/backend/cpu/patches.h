// A transposed convolution whose stride is its filter's size: each pixel becomes a patch, and no
// two overlap. A row of a patch is dense, so one product makes it, however few the channels are.
#pragma once

#include "backend/cpu/epilogue.h"
#include "fused/kernels.h"

namespace pd::cpu::patches {

bool pays(const Tensor& x, const Tensor& weight, const ConvGeometry& geometry,
          const Tensor& result);
void conv_transpose(const Tensor& x, const Tensor& weight, const Tensor& bias,
                    const Finisher* finisher, const Tensor& result);

}  // namespace pd::cpu::patches
