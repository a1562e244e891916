// A convolution and its two gradients are the three partial derivatives of one trilinear form, so
// each is differentiated with the other two, to any order.
#include "fused/conv.h"

#include "fused/support.h"
#include "ops/copy.h"
#include "ops/reduce.h"

namespace pd {
namespace {

constexpr Layout kLayout = Layout::ChannelsLast;

Tensor weight_gradient(const Tensor& x, const Tensor& grad, const ConvGeometry& geometry,
                       const Dims& shape);

Tensor correlate(bool is_transposed, const Tensor& input, const Tensor& filter, const Tensor& bias,
                 const ConvGeometry& geometry, const Dims& shape) {
  const Tensor x = dense(input, kLayout), weight = contiguous(filter);
  Tensor result = Tensor::empty(shape, x.dtype(), common_device({x, weight, bias}), kLayout);
  (is_transposed ? kernels::conv_transpose : kernels::conv)(x, weight, bias, geometry, {}, result);
  if (!needs_grad(x, weight, bias)) return result;
  const auto rule = [=, x_shape = x.shape(), weight_shape = weight.shape()](const GradContext& c) {
    const Tensor g = dense(c.grad(), kLayout), &x = c.saved[0];
    Tensors grads(3);
    if (c.needs[1]) {
      grads[1] =
          weight_gradient(is_transposed ? g : x, is_transposed ? x : g, geometry, weight_shape);
    }
    if (c.needs[2]) grads[2] = sum(g, join({0}, all_axes(g.ndim()).from(2)));
    if (c.needs[0]) grads[0] = correlate(!is_transposed, g, c.saved[1], {}, geometry, x_shape);
    return grads;
  };
  record(is_transposed ? "conv_transpose" : "conv", {x, weight, bias}, {result},
         {requires_grad(weight) ? x : Tensor(), requires_grad(x) ? weight : Tensor()}, rule);
  return result;
}

Tensor weight_gradient(const Tensor& x, const Tensor& grad, const ConvGeometry& geometry,
                       const Dims& shape) {
  Tensor result = Tensor::empty(shape, x.dtype(), common_device({x, grad}));
  kernels::conv_weight_grad(x, grad, geometry, result);
  if (needs_grad(x, grad)) {
    record("conv_weight_grad", {x, grad}, {result}, {x, grad}, [geometry](const GradContext& c) {
      const Tensor &x = c.saved[0], &grad = c.saved[1];
      return Tensors{
          c.needs[0] ? correlate(true, grad, c.grad(), {}, geometry, x.shape()) : Tensor(),
          c.needs[1] ? correlate(false, x, c.grad(), {}, geometry, grad.shape()) : Tensor()};
    });
  }
  return result;
}

void check_per_axis(const char* name, const Dims& values, int count, int64_t least) {
  PD_CHECK(values.size() == count, name, " must have ", count, " values, but is ", values, ".");
  for (int64_t value : values) {
    PD_CHECK(value >= least && value <= INT32_MAX, name, " must be from ", least,
             " to 2^31, but is ", values, ".");
  }
}

void check_operands(const Tensor& x, const Tensor& weight, const ConvGeometry& geometry) {
  check_image(x);
  PD_CHECK(weight.ndim() == x.ndim() && !weight.shape().from(2).contains(0), "a weight of shape ",
           weight.shape(), " does not suit an input of shape ", x.shape(), ".");
  PD_CHECK(weight.dtype() == x.dtype(), "the input is ", x.dtype(), ", but the weight is ",
           weight.dtype(), ".");
  check_per_axis("stride", geometry.strides, x.ndim() - 2, 1);
  check_per_axis("dilation", geometry.dilations, x.ndim() - 2, 1);
  check_per_axis("padding", geometry.pads, x.ndim() - 2, 0);
  PD_CHECK(
      geometry.groups > 0 && geometry.groups <= INT32_MAX && weight.size(0) % geometry.groups == 0,
      "groups is ", geometry.groups,
      ", which does not divide the first axis of the weight, of shape ", weight.shape(), ".");
}

Tensor run(bool is_transposed, const Tensor& x, const Tensor& weight, const Tensor& bias,
           ConvGeometry geometry, const Dims& size) {
  geometry.is_weight_fixed = !needs_grad(weight);
  const int64_t per_group = weight.size(1) * geometry.groups;
  const int64_t inputs = is_transposed ? weight.size(0) : per_group;
  const int64_t outputs = is_transposed ? per_group : weight.size(0);
  PD_CHECK(x.size(1) == inputs, "the input has ", x.size(1), " channels, but a weight of shape ",
           weight.shape(), " with groups=", geometry.groups, " takes ", inputs, ".");
  PD_CHECK(!bias || bias.shape() == Dims{outputs}, "the bias must have shape [", outputs,
           "], but has shape ", bias.shape(), ".");
  const DType dtype = kernel_dtype(x);
  return as_result(correlate(is_transposed, dense(x, dtype, kLayout), cast(weight, dtype),
                             dense(bias, dtype), geometry, join({x.size(0), outputs}, size)),
                   x.dtype());
}

}  // namespace

Tensor conv(const Tensor& x, const Tensor& weight, const Tensor& bias, const ConvGeometry& geometry,
            const Dims& pads_after) {
  check_operands(x, weight, geometry);
  check_per_axis("padding", pads_after, x.ndim() - 2, 0);
  Dims size;
  for (int i = 0; i < pads_after.size(); ++i) {
    const int64_t padded = geometry.pads[i] + x.size(i + 2) + pads_after[i];
    const int64_t reach = (weight.size(i + 2) - 1) * geometry.dilations[i] + 1;
    PD_CHECK(padded >= reach, "the kernel spans ", reach, " along spatial axis ", i,
             ", but the input, of shape ", x.shape(), ", has only ", padded, " with its padding.");
    size.push_back((padded - reach) / geometry.strides[i] + 1);
  }
  return run(false, x, weight, bias, geometry, size);
}

Tensor conv_transpose(const Tensor& x, const Tensor& weight, const Tensor& bias,
                      const ConvGeometry& geometry, const Dims& output_size) {
  check_operands(x, weight, geometry);
  check_per_axis("the output size", output_size, x.ndim() - 2, 0);
  return run(true, x, weight, bias, geometry, output_size);
}

}  // namespace pd
