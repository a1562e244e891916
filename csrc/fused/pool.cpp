#include "fused/pool.h"

#include "fused/support.h"
#include "ops/copy.h"
#include "ops/creation.h"
#include "ops/elementwise.h"
#include "ops/gather.h"
#include "ops/view.h"

namespace pd {
namespace {

constexpr Layout kLayout = Layout::ChannelsLast;

Dims pooled_shape(const Tensor& x, const Windows& windows) {
  check_image(x);
  PD_CHECK(std::ssize(windows.axes) == x.ndim() - 2, "pooling over ", windows.axes.size(),
           " axes does not suit an input of shape ", x.shape(), ".");
  Dims shape = x.shape().first(2);
  for (const std::vector<Window>& axis : windows.axes) {
    for (const Window& window : axis) {
      PD_CHECK(window.begin >= 0 && window.end <= x.size(shape.size()), "the window [",
               window.begin, ", ", window.end, ") reaches outside an input of shape ", x.shape(),
               ".");
    }
    shape.push_back(std::ssize(axis));
  }
  return shape;
}

Tensor max_pool_gradient(const Tensor& grad, const Tensor& positions, const Dims& shape) {
  if (!needs_grad(grad)) {
    Tensor result = Tensor::empty(shape, grad.dtype(), grad.device(), kLayout);
    kernels::max_pool_grad(dense(grad, kLayout), positions, result);
    return result;
  }
  const auto flat = [](const Tensor& x) {
    return view(contiguous(x), {x.size(0), x.size(1), x.shape().from(2).product()});
  };
  const Tensor values = fn::where(fn::greater_equal(positions, 0), grad, 0);
  const Tensor empty = flat(zeros(shape, grad.dtype(), grad.device()));
  return view(put_along_axis(empty, flat(positions), flat(values), 2, Combine::Add), shape);
}

// Then a reduction does the work, in any layout and on all threads.
bool is_whole_image(const Windows& windows, const Tensor& x) {
  for (int axis = 2; axis < x.ndim(); ++axis) {
    const std::vector<Window>& along = windows.axes[axis - 2];
    if (along.size() != 1 || along[0] != Window{0, x.size(axis), x.size(axis)}) return false;
  }
  return x.numel() > 0;
}

// Averaging and its adjoint are linear, and each is the other's gradient.
Tensor average(bool is_adjoint, const Tensor& input, const SharedWindows& windows,
               const Dims& shape) {
  const bool reduces = !is_adjoint && is_whole_image(*windows, input);
  const Tensor x = reduces ? input : dense(input, kLayout);
  Tensor result = Tensor::empty(shape, x.dtype(), x.device(), reduces ? Layout::RowMajor : kLayout);
  if (reduces) {
    kernels::reduce(Reduction::Mean, x, all_axes(x.ndim()).from(2), result);
  } else {
    if (is_adjoint) set_value(result, 0);
    (is_adjoint ? kernels::avg_pool_grad : kernels::avg_pool)(x, *windows, result);
  }
  if (needs_grad(x)) {
    record("avg_pool", {x}, {result}, {}, [=, shape = x.shape()](const GradContext& c) {
      return Tensors{average(!is_adjoint, c.grad(), windows, shape)};
    });
  }
  return result;
}

}  // namespace

std::pair<Tensor, Tensor> max_pool(const Tensor& input, const SharedWindows& windows) {
  const Dims shape = pooled_shape(input, *windows);
  PD_CHECK(input.shape().from(2).product() <= INT32_MAX, "an image of shape ", input.shape(),
           " has too many pixels for int32 positions.");
  const Tensor x = dense(input, kernel_dtype(input), kLayout);
  const Tensor result = Tensor::empty(shape, x.dtype(), x.device(), kLayout);
  const Tensor positions = Tensor::empty(shape, DType::Int32, x.device(), kLayout);
  kernels::max_pool(x, *windows, result, positions);
  if (needs_grad(x)) {
    record("max_pool", {x}, {result}, {positions}, [shape = x.shape()](const GradContext& c) {
      return Tensors{max_pool_gradient(c.grad(), dense(c.saved[0], kLayout), shape)};
    });
  }
  return {as_result(result, input.dtype()), as_result(positions, DType::Int32)};
}

Tensor avg_pool(const Tensor& x, const SharedWindows& windows) {
  const Dims shape = pooled_shape(x, *windows);
  return as_result(average(false, cast(x, kernel_dtype(x)), windows, shape), x.dtype());
}

Tensor running_mean(const Tensor& x) {
  check_image(x);
  PD_CHECK(x.dtype() == DType::Float32 && x.device().is_cpu() && x.numel() > 0 && !needs_grad(x),
           "x must be float32 on the CPU, not empty, and without a gradient.");
  Dims shape(x.ndim(), 1);
  shape[0] = x.size(0), shape[1] = x.size(1);
  const Tensor result = Tensor::empty(shape, x.dtype(), x.device());
  kernels::running_mean(dense(x, kLayout), result);
  return result;
}

}  // namespace pd
