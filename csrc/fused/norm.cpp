#include "fused/norm.h"

#include "fused/kernels.h"
#include "fused/support.h"
#include "ops/copy.h"
#include "ops/creation.h"
#include "ops/elementwise.h"
#include "ops/reduce.h"
#include "ops/view.h"

namespace pd {
namespace {

constexpr Layout kLayout = Layout::ChannelsLast;

// A dense vector, if the operand is there and has the right number of elements.
Tensor checked_vector(const Tensor& operand, const char* name, int64_t size, DType dtype) {
  if (!operand) return operand;
  PD_CHECK(operand.numel() == size, name, " must have ", size,
           " elements to match the input, but has shape ", operand.shape(), ".");
  return dense(operand.ndim() == 1 ? operand : view(operand, {size}), dtype);
}

Tensor affine(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  const Tensor scaled = weight ? x * weight : x;
  return bias ? scaled + bias : scaled;
}

struct Moments {
  Tensor mean, variance;
};

Moments decomposed_moments(const Tensor& x) {
  const Dims axes = join({0}, all_axes(x.ndim()).from(2));
  const Tensor centre = mean(x, axes);
  return {centre, mean(fn::square(x - along_channels(centre, x)), axes)};
}

Moments batch_moments(const Tensor& x) {
  if (x.dtype() == DType::Float64) return decomposed_moments(x);
  const auto vector = [&] { return Tensor::empty({x.size(1)}, DType::Float32, x.device()); };
  const Moments moments{vector(), vector()};
  kernels::channel_moments(x, moments.mean, moments.variance);
  return moments;
}

Tensor decomposed_batch_norm(const Tensors& inputs, const Tensor& mean, const Tensor& inv_std) {
  const Tensor& x = inputs[0];
  const auto spread = [&](const Tensor& vector) {
    return vector ? along_channels(vector, x) : vector;
  };
  return affine((x - spread(mean)) * spread(inv_std), spread(inputs[1]), spread(inputs[2]));
}

Tensor fused_batch_norm(const Tensors& inputs, const Moments& moments, bool is_from_batch,
                        double epsilon) {
  const Tensor &x = inputs[0], &weight = inputs[1], &bias = inputs[2];
  const Tensor inv_std = fn::rsqrt(moments.variance.alias() + epsilon);
  const Tensor scale = weight ? inv_std * weight.alias() : inv_std;
  Tensor result = Tensor::empty(x.shape(), x.dtype(), common_device({x, scale, bias}), kLayout);
  kernels::batch_norm(x, {moments.mean, scale, bias ? bias : zeros_like(scale)}, result);
  if (!any_needs_grad(inputs)) return result;

  const auto rule = [=](const GradContext& c) {
    const Tensor &mean = c.saved[3], &inv_std = c.saved[4], &scale = c.saved[5];
    if (grad_enabled()) {
      const auto decomposition = [&](const Tensors& in) {
        if (!is_from_batch) return decomposed_batch_norm(in, mean, inv_std);
        const Moments again = decomposed_moments(in[0]);
        return decomposed_batch_norm(in, again.mean, fn::rsqrt(again.variance + epsilon));
      };
      return differentiate(decomposition, c);
    }
    const Tensor x = dense(c.saved[0], kLayout);
    const auto vector = [&] { return Tensor::empty(scale.shape(), scale.dtype(), x.device()); };
    Tensors grads{c.needs[0] ? Tensor::empty(x.shape(), x.dtype(), x.device(), kLayout) : Tensor(),
                  vector(), vector()};
    kernels::batch_norm_grad(dense(c.grad(), kLayout), x, mean, inv_std, scale, is_from_batch,
                             grads[0], grads[1], grads[2]);
    return grads;
  };
  // The running mean is copied, since a later training step changes it.
  const Tensor mean = is_from_batch ? moments.mean : clone(moments.mean.alias());
  record("batch_norm", inputs, {result}, {x, weight, bias, mean, inv_std, scale}, rule);
  return result;
}

Tensor decomposed_layer_norm(const Tensors& inputs, double epsilon, bool is_centred) {
  const Tensor x = is_centred ? inputs[0] - mean(inputs[0], {1}, true) : inputs[0];
  return affine(x * fn::rsqrt(mean(fn::square(x), {1}, true) + epsilon), inputs[1], inputs[2]);
}

Tensor fused_layer_norm(const Tensors& inputs, double epsilon, bool is_centred) {
  const Tensor &x = inputs[0], &weight = inputs[1], &bias = inputs[2];
  Tensor result = Tensor::empty(x.shape(), x.dtype(), common_device(inputs));
  const Tensor moments = Tensor::empty({x.size(0), 2}, DType::Float32, result.device());
  kernels::layer_norm(x, weight, bias, epsilon, is_centred, result, moments);
  if (!any_needs_grad(inputs)) return result;
  record("layer_norm", inputs, {result}, {x, weight, bias, moments}, [=](const GradContext& c) {
    if (grad_enabled()) {
      return differentiate(
          [&](const Tensors& in) { return decomposed_layer_norm(in, epsilon, is_centred); }, c);
    }
    const Tensor& x = c.saved[0];
    const auto vector = [&] { return Tensor::empty({x.size(1)}, DType::Float32, x.device()); };
    Tensors grads{Tensor::empty(x.shape(), x.dtype(), x.device()), vector(), vector()};
    kernels::layer_norm_grad(contiguous(c.grad()), x, c.saved[1], c.saved[3], is_centred, grads[0],
                             grads[1], grads[2]);
    return grads;
  });
  return result;
}

}  // namespace

Tensor batch_norm(const Tensor& input, const Tensor& weight, const Tensor& bias,
                  const Tensor& running_mean, const Tensor& running_variance, bool use_batch_stats,
                  double momentum, double epsilon) {
  PD_CHECK(input.ndim() >= 2, "the input needs a batch and a channel axis, but has shape ",
           input.shape(), ".");
  const DType dtype = computing_dtype(input);
  const auto vector = [&](const Tensor& operand, const char* name) {
    return checked_vector(operand, name, input.size(1), dtype);
  };
  const Tensor x = dense(input, kernel_dtype(input), kLayout);
  const Tensors inputs{x, vector(weight, "weight"), vector(bias, "bias")};
  Moments moments{vector(running_mean, "running_mean"), vector(running_variance, "running_var")};
  // An empty batch has no statistics, and must not spoil the running ones.
  const bool is_from_batch = use_batch_stats && x.numel() > 0;
  if (is_from_batch) {
    moments = batch_moments(x);
    const auto blend = [&](const Tensor& running, const Tensor& batch) {
      if (batch.device().is_meta()) return;
      const GradMode off(false);
      set_value(running,
                fn::multiply_add(running, momentum, view(batch * (1 - momentum), running.shape())));
    };
    blend(running_mean, moments.mean);
    blend(running_variance, moments.variance);
  }
  return as_result(
      dtype == DType::Float32 && x.numel() > 0
          ? fused_batch_norm(inputs, moments, is_from_batch, epsilon)
          : decomposed_batch_norm(inputs, moments.mean, fn::rsqrt(moments.variance + epsilon)),
      input.dtype());
}

Tensor layer_norm(const Tensor& x, const Tensor& weight, const Tensor& bias, int64_t axes_count,
                  double epsilon, bool is_centred) {
  PD_CHECK(axes_count >= 1 && axes_count <= x.ndim(), "cannot normalise the last ", axes_count,
           " axes of shape ", x.shape(), ".");
  const DType dtype = computing_dtype(x);
  const int first = x.ndim() - static_cast<int>(axes_count);
  const int64_t rows = x.shape().first(first).product(), length = x.shape().from(first).product();
  const Tensors inputs{view(dense(x, kernel_dtype(x)), {rows, length}),
                       checked_vector(weight, "weight", length, dtype),
                       checked_vector(bias, "bias", length, dtype)};
  const bool fuses = dtype == DType::Float32 && x.numel() > 0;
  const Tensor result =
      (fuses ? fused_layer_norm : decomposed_layer_norm)(inputs, epsilon, is_centred);
  return cast(view(result, x.shape()), x.dtype());
}

}  // namespace pd
