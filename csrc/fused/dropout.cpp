#include "fused/dropout.h"

#include "fused/kernels.h"
#include "fused/support.h"
#include "ops/copy.h"
#include "ops/creation.h"
#include "ops/elementwise.h"

namespace pd {

// No mask is kept: the gradient is the same operator, with the same key.
Tensor keyed_dropout(const Tensor& input, Layout layout, const Tensor& key, double p,
                     double scale) {
  const Tensor x = dense(input, layout);
  Tensor result = Tensor::empty(x.shape(), x.dtype(), x.device(), layout);
  kernels::dropout(x, key, p, scale, result);
  if (needs_grad(x)) {
    record("dropout", {x}, {result}, {}, [=](const GradContext& c) {
      return Tensors{keyed_dropout(c.grad(), layout, key, p, scale)};
    });
  }
  return result;
}

Tensor dropout(const Tensor& x, double p, double scale) {
  PD_CHECK(p >= 0 && p <= 1, "p must be between 0 and 1, but is ", p, ".");
  if (computing_dtype(x) != DType::Float32) {
    return fn::where(dropout_mask(x.shape(), p, 1, DType::Bool, x.device()), x * scale, 0);
  }
  const Tensor key = philox_key(x.device());
  return cast(keyed_dropout(cast(x, kernel_dtype(x)), x.layout(), key, p, scale), x.dtype());
}

Tensor dropout_mask(const Dims& shape, double p, double scale, DType dtype, Device device) {
  const Tensor kept = cast(dropout(full(shape, 1, DType::Float32, device), p, 1), dtype);
  return scale == 1 ? kept : kept * scale;
}

}  // namespace pd
