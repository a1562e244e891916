#include "ops/join.h"

#include "ops/copy.h"
#include "ops/kernels.h"
#include "ops/tape.h"
#include "ops/view.h"

namespace pd {
namespace {

Tensor run_of(const Tensor& x, int axis, int64_t start, int64_t size) {
  return x.alias(sliced(x.geometry(), axis, {start, start + size}));
}

}  // namespace

Tensor concat(const Tensors& parts, int64_t axis) {
  PD_CHECK(!parts.empty(), "there must be at least one tensor to join.");
  const Tensor& first = parts[0];
  PD_CHECK(first.ndim() > 0, "0-d tensors cannot be concatenated; stack them instead.");
  const int at = wrap_axis(axis, first.ndim());
  Dims shape = first.shape().with(at, 0), sizes;
  for (const Tensor& part : parts) {
    PD_CHECK(part.ndim() == first.ndim() && part.shape().with(at, shape[at]) == shape, "shapes ",
             first.shape(), " and ", part.shape(), " may differ only along axis ", at, ".");
    PD_CHECK(part.dtype() == first.dtype(), "the tensors must have one dtype, but have ",
             first.dtype(), " and ", part.dtype(), ".");
    sizes.push_back(part.size(at));
    shape[at] += part.size(at);
  }
  Tensor result =
      Tensor::empty(shape, first.dtype(), common_device(parts), common_layout(parts, shape.size()));
  int64_t start = 0;
  for (int i = 0; i < sizes.size(); start += sizes[i++]) {
    kernels::copy(parts[i], run_of(result, at, start, sizes[i]));
  }
  if (any_needs_grad(parts)) {
    record("concat", parts, {result}, {},
           [sizes, at](const GradContext& c) { return split(c.grad(), sizes, at); });
  }
  return result;
}

Tensor stack(const Tensors& parts, int64_t axis) {
  Tensors expanded;
  for (const Tensor& part : parts) {
    PD_CHECK(part.shape() == parts[0].shape(), "the tensors must have one shape, but have ",
             parts[0].shape(), " and ", part.shape(), ".");
    expanded.push_back(unsqueeze(part, axis));
  }
  return concat(expanded, axis);
}

Tensors split(const Tensor& x, const Dims& sizes, int64_t axis) {
  PD_CHECK(x.ndim() > 0, "a 0-d tensor cannot be split.");
  const int at = wrap_axis(axis, x.ndim());
  int64_t left = x.size(at);
  for (int64_t size : sizes) left = size < 0 || size > left ? -1 : left - size;
  PD_CHECK(left == 0, "the sizes ", sizes, " do not add up to axis ", at, " of shape ", x.shape(),
           ".");
  Tensors parts;
  int64_t start = 0;
  for (int i = 0; i < sizes.size(); start += sizes[i++]) {
    parts.push_back(clone(run_of(x, at, start, sizes[i])));
  }
  if (needs_grad(x) && !parts.empty()) {
    record("split", {x}, parts, {},
           [at](const GradContext& c) { return Tensors{concat(c.grads, at)}; });
  }
  return parts;
}

}  // namespace pd
