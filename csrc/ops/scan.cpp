#include "ops/scan.h"

#include <limits>

#include "ops/copy.h"
#include "ops/creation.h"
#include "ops/elementwise.h"
#include "ops/join.h"
#include "ops/tape.h"
#include "ops/view.h"

namespace pd {
namespace {

Tensor compute(Scan kind, const Tensor& x, const Tensor& factors, int axis) {
  const DType dtype = is_complex(x.dtype()) ? DType::Complex128
                      : is_float(x.dtype()) ? widened(x.dtype())
                                            : DType::Int64;
  const bool gives_positions = kind >= Scan::ArgMax;
  const Tensor result =
      Tensor::empty(x.shape(), gives_positions ? DType::Int64 : dtype, x.device());
  kernels::scan(kind, dense(x.alias(), dtype), factors ? dense(factors.alias(), dtype) : Tensor(),
                axis, result);
  return gives_positions ? result : cast(result, x.dtype());
}

Tensor reversed(const Tensor& x, int axis) { return slice(x, axis, {{}, {}, -1}); }

// Each element's predecessor along the axis, and `first` for the one that has none.
Tensor previous(const Tensor& x, int axis, double first) {
  if (x.size(axis) == 0) return x;
  const Tensor start = full(x.shape().with(axis, 1), first, x.dtype(), x.device());
  return concat({start, slice(x, axis, {0, -1})}, axis);
}

Tensor recurrence(const Tensor& factors, const Tensor& terms, int axis);

// r[i] = grad[i] + conj(factors[i + 1]) * r[i + 1]: the gradient of a recurrence's terms.
Tensor adjoint(const Tensor& factors, const Tensor& grad, int axis) {
  const Tensor later = previous(reversed(fn::conj(factors), axis), axis, 0);
  return reversed(recurrence(later, reversed(grad, axis), axis), axis);
}

// h[i] = terms[i] + factors[i] * h[i - 1]. The gradients of the other scans have this form, and so
// has its own. Nothing is divided, so they are exact at zeros and to any order.
Tensor recurrence(const Tensor& factors, const Tensor& terms, int axis) {
  Tensor result = compute(Scan::Sum, terms, factors, axis);
  if (needs_grad(factors, terms)) {
    record("recurrence", {factors, terms}, {result}, {factors, result},
           [axis](const GradContext& c) {
             const Tensor grad = adjoint(c.saved[0], c.grad(), axis);
             return Tensors{grad * fn::conj(previous(c.saved[1], axis, 0)), grad};
           });
  }
  return result;
}

// exp(part) / exp(whole), where the same infinity twice gives 1.
Tensor share(const Tensor& part, const Tensor& whole) {
  const Tensor both_infinite = fn::logical_and(fn::isinf(part), fn::equal(part, whole));
  return fn::exp(fn::where(both_infinite, 0.0, part - whole));
}

Tensor scan_gradient(Scan kind, int axis, const GradContext& c) {
  if (kind == Scan::Sum) return reversed(scan(kind, reversed(c.grad(), axis), axis), axis);
  const Tensor &x = c.saved[0], &y = c.saved[1];
  if (kind == Scan::Product) return adjoint(x, c.grad(), axis) * fn::conj(previous(y, axis, 1));
  const double nothing = -std::numeric_limits<double>::infinity();
  return adjoint(share(previous(y, axis, nothing), y), c.grad(), axis) * share(x, y);
}

}  // namespace

Tensor scan(Scan kind, const Tensor& x, int64_t requested) {
  PD_CHECK(x.ndim() > 0, "a 0-d tensor has no axis to scan along.");
  const int axis = wrap_axis(requested, x.ndim());
  PD_CHECK_AS(InvalidType, kind < Scan::ArgMax || !is_complex(x.dtype()),
              "complex numbers have no order.");
  PD_CHECK_AS(InvalidType, kind != Scan::LogSumExp || is_float(x.dtype()),
              "a floating-point dtype is needed, not ", x.dtype(), ".");
  Tensor result = compute(kind, x, {}, axis);
  if (kind < Scan::ArgMax && needs_grad(x)) {
    const char* const names[] = {"cumsum", "cumprod", "logcumsumexp"};
    record(names[static_cast<int>(kind)], {x}, {result},
           kind == Scan::Sum ? Tensors{} : Tensors{x, result},
           [kind, axis](const GradContext& c) { return Tensors{scan_gradient(kind, axis, c)}; });
  }
  return result;
}

}  // namespace pd
