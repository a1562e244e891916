#include "ops/reduce.h"

#include "ops/copy.h"
#include "ops/elementwise.h"
#include "ops/tape.h"
#include "ops/view.h"

namespace pd {
namespace {

bool is_extreme(Reduction reduction) {
  return reduction == Reduction::Max || reduction == Reduction::Min;
}

Dims reduced_shape(const Dims& shape, const Dims& axes, bool keepdim) {
  Dims result;
  for (int i = 0; i < shape.size(); ++i) {
    if (keepdim || !axes.contains(i)) result.push_back(axes.contains(i) ? 1 : shape[i]);
  }
  return result;
}

DType kernel_dtype(const Tensor& x) {
  if (is_integer(x.dtype())) return DType::Int64;
  return is_complex(x.dtype()) ? DType::Complex128 : stored_dtype(x.dtype(), x.device());
}

void check_has_extreme(const Tensor& x, const Dims& axes) {
  PD_CHECK_AS(InvalidType, !is_complex(x.dtype()), "complex numbers have no order.");
  for (int64_t axis : axes) {
    PD_CHECK(x.size(axis) > 0, "axis ", axis, " of shape ", x.shape(),
             " is empty, so it has no largest or smallest element.");
  }
}

Tensor compute(Reduction reduction, const Tensor& x, const Dims& axes, bool keepdim) {
  const DType dtype = kernel_dtype(x);
  const Tensor result = Tensor::empty(reduced_shape(x.shape(), axes, keepdim), dtype, x.device());
  if (dtype == x.dtype()) {
    kernels::reduce(reduction, x, axes, result);
    return result;
  }
  kernels::reduce(reduction, cast(x.alias(), dtype), axes, result);
  return cast(result, x.dtype());
}

Tensor reduction_gradient(Reduction reduction, const Dims& shape, const Dims& axes,
                          const GradContext& c) {
  const Dims kept = reduced_shape(shape, axes, true);
  const Tensor grad = view(c.grad(), kept);
  switch (reduction) {
    case Reduction::Sum:
      return broadcast_to(grad, shape);
    case Reduction::Mean:
      return broadcast_to(grad / (shape.product() / std::max<int64_t>(kept.product(), 1)), shape);
    case Reduction::Prod:
      return grad * fn::conj(product_of_others(
                        c.saved[0],
                        [&](const Tensor& t) { return reduce(Reduction::Prod, t, axes, true); },
                        [&](const Tensor& t) { return sum(t, axes, true); }));
    default: {
      const Tensor& x = c.saved[0];
      const Tensor wins = fn::logical_or(fn::equal(x, view(c.saved[1], kept)), fn::isnan(x));
      return fn::where(wins, grad / sum(cast(wins, DType::Int64), axes, true), 0);
    }
  }
}

}  // namespace

Tensor reduce(Reduction reduction, const Tensor& x, const Dims& requested, bool keepdim) {
  const Dims axes = wrap_axes(requested, x.ndim());
  if (is_extreme(reduction)) check_has_extreme(x, axes);
  Tensor result = compute(reduction, x, axes, keepdim);
  if (needs_grad(x)) {
    Tensors saved;
    if (reduction == Reduction::Prod) saved = {x};
    if (is_extreme(reduction)) saved = {x, result};
    constexpr const char* kNames[] = {"sum", "mean", "prod", "max", "min"};
    record(kNames[static_cast<int>(reduction)], {x}, {result}, saved,
           [=, shape = x.shape()](const GradContext& c) {
             return Tensors{reduction_gradient(reduction, shape, axes, c)};
           });
  }
  return result;
}

Tensor arg_reduce(Reduction reduction, const Tensor& x, int64_t axis, bool keepdim) {
  const Dims axes = wrap_axes({axis}, x.ndim());
  check_has_extreme(x, axes);
  const Tensor rows = x.ndim() ? move_axis(x.alias(), axis, -1) : view(x.alias(), {1});
  Tensor result = Tensor::empty(reduced_shape(x.shape(), axes, keepdim), DType::Int64, x.device());
  kernels::arg_reduce(reduction, dense(rows, kernel_dtype(x)), result);
  return result;
}

Tensor sum(const Tensor& x, const Dims& axes, bool keepdim) {
  return reduce(Reduction::Sum, x, axes, keepdim);
}

Tensor mean(const Tensor& x, const Dims& axes, bool keepdim) {
  return reduce(Reduction::Mean, x, axes, keepdim);
}

// On bool, a product is a conjunction and a sum is a disjunction.
Tensor all(const Tensor& x, const Dims& axes, bool keepdim) {
  return reduce(Reduction::Prod, cast(x.alias(), DType::Bool), axes, keepdim);
}

Tensor any(const Tensor& x, const Dims& axes, bool keepdim) {
  return sum(cast(x.alias(), DType::Bool), axes, keepdim);
}

Tensor sum_to(const Tensor& x, const Dims& shape) {
  if (x.shape() == shape) return x;
  const int added = x.ndim() - shape.size();
  PD_CHECK(added >= 0 && broadcast_shapes(x.shape(), shape) == x.shape(), "shape ", x.shape(),
           " cannot be summed to ", shape, ".");
  Dims axes;
  for (int i = 0; i < x.ndim(); ++i) {
    if (i < added || x.size(i) != shape[i - added]) axes.push_back(i);
  }
  Tensor total = sum(x, axes, added == 0);
  return total.shape() == shape ? total : view(total, shape);
}

Tensor product_of_others(const Tensor& factors, const GroupReduction& multiply,
                         const GroupReduction& add) {
  const Tensor is_zero = fn::equal(factors, 0);
  const Tensor nonzero = fn::where(is_zero, 1, factors);
  const Tensor own_zero = cast(is_zero, DType::Int64);
  const Tensor other_zeros = add(own_zero) - own_zero;
  // A single other zero stays in the formula, so that the second derivative sees it.
  const Tensor zero_values = fn::where(is_zero, factors, 0);
  const Tensor zero_part = fn::where(fn::equal(other_zeros, 1), add(zero_values) - zero_values,
                                     fn::equal(other_zeros, 0));
  return multiply(nonzero) / nonzero * zero_part;
}

}  // namespace pd
