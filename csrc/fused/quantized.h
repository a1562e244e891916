#pragma once

#include "ops/kernels.h"

namespace pd {

// x [rows, depth] times a weight that stays small in memory, transposed. The weight is int8: either
// [columns, depth], or [columns / 2, depth] with two rows in the low and high four bits. The scales
// are [groups, columns], each for `group_size` terms. No gradient is recorded.
Tensor quantized_matmul(const Tensor& x, const Tensor& weight, const Tensor& scales,
                        int64_t group_size);

namespace kernels {
// Dense and not empty; x and the scales are float32.
inline Kernel<In, In /*weight*/, In /*scales*/, int64_t /*group size*/, Out> quantized_matmul{
    "quantized_matmul"};
}  // namespace kernels
}  // namespace pd
