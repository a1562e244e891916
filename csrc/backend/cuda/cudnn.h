// Convolution by cuDNN.
#pragma once

#include "fused/kernels.h"

namespace pd::cuda {

// Which of the three tensors of a convolution to compute from the other two.
enum class Unknown { Output, Input, Weight };

struct Convolution {
  Tensor input, weight, output;  // As the kernels take them.
  ConvGeometry geometry;
  Unknown unknown;
};

// False if cuDNN declines.
bool convolve_by_cudnn(const Convolution& convolution);

}  // namespace pd::cuda
