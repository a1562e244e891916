#include "ops/matmul.h"

#include "ops/copy.h"
#include "ops/elementwise.h"
#include "ops/kernels.h"
#include "ops/tape.h"
#include "ops/view.h"

namespace pd {
namespace {

Tensor transposed(const Tensor& x) { return transpose(x, -1, -2); }

Tensor as_rows(const Tensor& x) {
  return x.ndim() == 2 ? x : view(x, {x.shape().first(x.ndim() - 1).product(), x.size(-1)});
}

Tensors product_gradients(bool b_is_shared, const GradContext& c) {
  const Tensor &g = c.grad(), &a = c.saved[0], &b = c.saved[1];
  Tensors grads{{}, {}, g};
  if (c.needs[0]) grads[0] = matmul(g, transposed(b));
  // One product over the whole batch, not one for each matrix and then a sum.
  if (c.needs[1]) {
    grads[1] = b_is_shared ? matmul(transposed(as_rows(a)), as_rows(g)) : matmul(transposed(a), g);
  }
  return grads;
}

// Both have at least two axes, and one dtype that the kernel takes.
Tensor product(const Tensor& a, const Tensor& b, const Tensor& bias) {
  const Dims batch = broadcast_shapes(a.shape().first(a.ndim() - 2), b.shape().first(b.ndim() - 2));
  const auto batched = [&](const Tensor& x) {
    const Dims shape = join(batch, x.shape().from(x.ndim() - 2));
    return x.alias({shape, broadcast_strides(x, shape), x.offset()});
  };
  const bool b_is_shared = b.ndim() == 2;
  Tensor result =
      Tensor::empty(join(batch, {a.size(-2), b.size(-1)}), a.dtype(), common_device({a, b, bias}));
  kernels::matmul(b_is_shared ? a : batched(a), b_is_shared ? b : batched(b), bias, {}, result);
  if (needs_grad(a, b, bias)) {
    record("matmul", {a, b, bias}, {result},
           {requires_grad(b) ? a : Tensor(), requires_grad(a) ? b : Tensor()},
           [b_is_shared](const GradContext& c) { return product_gradients(b_is_shared, c); });
  }
  return result;
}

Tensor complex_product(const Tensor& a, const Tensor& b) {
  const Tensor ar = fn::real(a), ai = fn::imag(a), br = fn::real(b), bi = fn::imag(b);
  return make_complex(matmul(ar, br) - matmul(ai, bi), matmul(ar, bi) + matmul(ai, br));
}

Tensor matmul_plus(const Tensor& a, const Tensor& b, const Tensor& bias) {
  PD_CHECK(a.ndim() > 0 && b.ndim() > 0, "the operands need at least one axis, but have shapes ",
           a.shape(), " and ", b.shape(), ".");
  const int64_t depth = b.size(b.ndim() == 1 ? 0 : -2);
  PD_CHECK(a.size(-1) == depth, "shapes ", a.shape(), " and ", b.shape(),
           " cannot be multiplied: the inner sizes are ", a.size(-1), " and ", depth, ".");
  if (b.ndim() == 1) return squeeze(matmul(a, unsqueeze(b, -1)), -1);
  if (a.ndim() == 1) return squeeze(matmul_plus(unsqueeze(a, 0), b, bias), -2);
  const DType dtype = promote(a.dtype(), b.dtype());
  if (is_complex(dtype)) return complex_product(cast(a, dtype), cast(b, dtype));
  const DType wide = is_float(dtype) ? stored_dtype(dtype, a.device()) : DType::Int64;
  return cast(product(cast(a, wide), cast(b, wide), dense(bias, wide)), dtype);
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b) { return matmul_plus(a, b, {}); }

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  if (!bias) return matmul(x, weight);
  const bool fuses = weight.ndim() == 2 && bias.shape() == weight.shape().from(1) &&
                     is_float(x.dtype()) && x.dtype() == weight.dtype() &&
                     x.dtype() == bias.dtype();
  return fuses ? matmul_plus(x, weight, bias) : matmul(x, weight) + bias;
}

}  // namespace pd
