#include "fused/quantized.h"

#include "ops/copy.h"
#include "ops/creation.h"

namespace pd {

Tensor quantized_matmul(const Tensor& x, const Tensor& weight, const Tensor& scales,
                        int64_t group_size) {
  PD_CHECK_AS(InvalidType, weight.dtype() == DType::Int8, "the weight must be int8, but is ",
              weight.dtype(), ".");
  const bool fits = x.ndim() == 2 && weight.ndim() == 2 && scales.ndim() == 2 && group_size > 0 &&
                    weight.size(1) == x.size(1) &&
                    (scales.size(1) == weight.size(0) || scales.size(1) == 2 * weight.size(0)) &&
                    scales.size(0) == std::max<int64_t>((x.size(1) - 1) / group_size + 1, 1);
  PD_CHECK(fits, "an input of shape ", x.shape(), ", a weight of shape ", weight.shape(),
           " and scales of shape ", scales.shape(), " do not fit together.");
  const Dims shape{x.size(0), scales.size(1)};
  const Device device = common_device({x, weight, scales});
  if (x.numel() == 0 || weight.numel() == 0) return zeros(shape, DType::Float32, device);
  const Tensor result = Tensor::empty(shape, DType::Float32, device);
  kernels::quantized_matmul(dense(x.alias(), DType::Float32), contiguous(weight),
                            dense(scales.alias(), DType::Float32), group_size, result);
  return result;
}

}  // namespace pd
