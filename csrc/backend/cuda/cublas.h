// Matrix products by cuBLASLt.
#pragma once

#include "backend/cuda/device/matmul.h"
#include "core/tensor.h"

namespace pd::cuda {

// Each operand has a stride of 1 along one axis, and no overlaps within a matrix. The bias is
// optional. False if cuBLASLt declines.
bool multiply_by_cublas(const MatmulArguments& product, int64_t batch, const void* bias,
                        DType dtype, Device device);

}  // namespace pd::cuda
