#include "ops/join.h"

#include "ops/copy.h"
#include "ops/creation.h"
#include "ops/elementwise.h"
#include "ops/kernels.h"
#include "ops/tape.h"
#include "ops/view.h"

namespace pd {
namespace {

Tensor run_of(const Tensor& x, int axis, int64_t start, int64_t size) {
  return x.alias(sliced(x.geometry(), axis, {start, start + size}));
}

}  // namespace

void copy_in_turn(TensorSpan parts, int axis, const Tensor& result) {
  int64_t start = 0;
  for (const Tensor& part : parts) {
    kernels::copy(part, run_of(result, axis, start, part.size(axis)));
    start += part.size(axis);
  }
}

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
  kernels::concat(parts, at, result);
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

Tensor pad(const Tensor& x, const Dims& before, const Dims& after, const Operand& value) {
  PD_CHECK(before.size() == x.ndim() && after.size() == x.ndim(), "the margins ", before, " and ",
           after, " do not suit shape ", x.shape(), ".");
  Dims shape = x.shape(), crop_before = before, crop_after = after;
  for (int i = 0; i < x.ndim(); ++i) {
    PD_CHECK(!__builtin_add_overflow(shape[i], before[i], &shape[i]) &&
                 !__builtin_add_overflow(shape[i], after[i], &shape[i]) && shape[i] >= 0,
             "axis ", i, " of shape ", x.shape(), " cannot take the margins ", before[i], " and ",
             after[i], ".");
    crop_before[i] = -before[i], crop_after[i] = -after[i];
  }
  const Tensor result = Tensor::empty(shape, x.dtype(), x.device(), x.layout());
  Geometry from = x.geometry(), to = result.geometry();
  for (int i = 0; i < x.ndim(); ++i) {
    const int64_t skipped = std::max<int64_t>(-before[i], 0),
                  start = std::max<int64_t>(before[i], 0);
    const int64_t kept = std::min(x.size(i) - skipped, shape[i] - start);
    from.shape[i] = to.shape[i] = std::max<int64_t>(kept, 0);
    if (kept > 0) from.offset += skipped * x.stride(i), to.offset += start * result.stride(i);
  }
  if (to.shape != shape) set_value(result, value);
  kernels::copy(x.alias(from), result.alias(to));
  if (needs_grad(x, value) && kind_of(x.dtype()) >= Kind::Float) {
    record("pad", {x, value}, {result}, {},
           [before, after, crop_before, crop_after, inner = x.shape()](const GradContext& c) {
             const Tensor& g = c.grad();
             const auto margins = [&] {
               return pad(zeros(inner, DType::Bool, g.device()), before, after, true);
             };
             return Tensors{c.needs[0] ? pad(g, crop_before, crop_after, 0) : Tensor(),
                            c.needs[1] ? fn::where(margins(), g, 0) : Tensor()};
           });
  }
  return result;
}

}  // namespace pd
