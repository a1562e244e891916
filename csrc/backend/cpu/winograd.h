// Winograd's F(4 x 4, 3 x 3): a 3 x 3 convolution at stride 1 in a quarter of the multiplications.
// Tiles and filters move to a basis of 36 points, where the convolution is 36 matrix products.
#pragma once

#include "backend/cpu/epilogue.h"
#include "fused/kernels.h"

namespace pd::cpu::winograd {

// Whether it applies, and saves more than the changes of basis cost.
bool pays(const Tensor& weight, const ConvGeometry& geometry, const Tensor& output);

void conv(bool is_transposed, const Tensor& x, const Tensor& weight, const Tensor& bias,
          const ConvGeometry& geometry, const Finisher* finisher, const Tensor& result);
void conv_weight_grad(const Tensor& x, const Tensor& grad, const ConvGeometry& geometry,
                      const Tensor& result);

}  // namespace pd::cpu::winograd
