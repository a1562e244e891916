#include "ops/copy.h"

#include "core/dispatch.h"
#include "ops/kernels.h"
#include "ops/tape.h"
#include "ops/view.h"

namespace pd {
namespace {

Tensor copy_as(const Tensor& x, DType dtype, Device device, Layout layout) {
  Tensor result = Tensor::empty(x.shape(), dtype, device, layout);
  kernels::copy(x, result);
  // Rounding to an integer has no useful gradient.
  const bool rounds = kind_of(dtype) < Kind::Float && dtype != x.dtype();
  if (needs_grad(x) && !rounds) record("copy", {x}, {result}, {}, pass_through);
  return result;
}

bool is_trainable_leaf(const Tensor& x) { return requires_grad(x) && is_leaf(x); }

// The tensor whose history a write to `target` changes, if that is not `target` alone.
Tensor written_base(const Tensor& target) {
  const Tensor base(target.history().base);
  // A parameter stays a leaf, whatever is written through its views.
  return base && base.storage() == target.storage() && !is_trainable_leaf(base) ? base : Tensor();
}

void record_write_through_view(const Tensor& base, const Tensor& target, const Tensor& value) {
  const auto rule = [whole = base.geometry(), part = target.geometry()](const GradContext& c) {
    const Tensor grad = embed(c.grad(), whole, whole);
    const Tensor window =
        as_strided(grad, part.shape, part.strides, part.offset - extent_of(whole).begin);
    const Tensor value_grad = c.needs[1] ? clone(window) : Tensor();
    assign(window, 0);
    return Tensors{
        as_strided(grad, whole.shape, whole.strides, whole.offset - extent_of(whole).begin),
        value_grad};
  };
  record("assign", {base, value}, {base}, {}, rule);
  ++base.history().rewrites;
}

}  // namespace

Tensor cast(const Tensor& x, DType dtype) {
  return x.dtype() == dtype && !x.is_literal() ? x : copy_as(x, dtype, x.device(), x.layout());
}

Tensor dense(const Tensor& x, DType dtype, Layout layout) {
  if (!x || (x.dtype() == dtype && x.is_dense(layout))) return x;
  return copy_as(x, dtype, x.device(), layout);
}

Tensor dense(const Tensor& x, Layout layout) { return dense(x, x.dtype(), layout); }
Tensor contiguous(const Tensor& x) { return dense(x, Layout::RowMajor); }
Tensor clone(const Tensor& x) { return copy_as(x, x.dtype(), x.device(), x.layout()); }

Tensor to_device(const Tensor& x, Device device) {
  if (x.device() == device) return x;
  PD_CHECK(!x.device().is_meta(), "a tensor without storage has no elements to move.");
  return copy_as(x, x.dtype(), device, x.layout());
}

Tensor detach(const Tensor& x) {
  Tensor same = x.alias();
  x.impl()->has_aliases = same.impl()->has_aliases = true;
  return same;
}

Layout common_layout(TensorSpan operands, int ndim) {
  for (const Tensor& operand : operands) {
    if (operand.ndim() == ndim && operand.layout() != Layout::RowMajor) return operand.layout();
  }
  return Layout::RowMajor;
}

template <class T>
T item(const Tensor& x) {
  PD_CHECK(x.numel() == 1, "expected one element, but the tensor has shape ", x.shape(), ".");
  const Tensor host = to_device(x, {});
  return dispatch_all(x.dtype(), [&]<class From>() { return convert<T>(*host.data<From>()); });
}

template bool item(const Tensor&);
template int64_t item(const Tensor&);
template double item(const Tensor&);

void refuse_trainable_leaf(const Tensor& target) {
  PD_CHECK(!grad_enabled() || !is_trainable_leaf(target),
           "a leaf tensor that does not stop gradient cannot be changed inplace. Write under "
           "paddle.no_grad(), or to a clone.");
}

void check_writable(const Tensor& target) {
  for (int i = 0; i < target.ndim() && target.numel() > 0; ++i) {
    PD_CHECK(target.stride(i) != 0 || target.size(i) == 1, "cannot write to a broadcast view: the ",
             target.size(i), " elements along axis ", i, " share their memory. Clone it first.");
  }
}

void set_value(const Tensor& target, const Operand& value) {
  check_writable(target);
  broadcast_strides(value, target.shape());
  PD_CHECK(target.device().is_meta() || !value.device().is_meta(),
           "a tensor without storage has no elements to write.");
  const GradMode off(false);
  kernels::copy(may_overlap(target, value) ? clone(value) : Tensor(value), target);
}

void assign(const Tensor& target, const Operand& value) {
  refuse_trainable_leaf(target);
  const bool records = needs_grad(target, value) && kind_of(target.dtype()) >= Kind::Float;
  set_value(target, value);
  ++target.storage()->version;
  if (!records) return;
  if (const Tensor base = written_base(target)) {
    record_write_through_view(base, target, value);
  } else {
    record("assign", {value}, {target}, {}, pass_through);
    target.history().base = nullptr;
    ++target.history().rewrites;
  }
}

void overwrite(const Tensor& target, const Tensor& value, bool may_reshape) {
  if (target.impl() == value.impl()) return;
  const bool same_shape = target.shape() == value.shape();
  if (same_shape && target.dtype() == value.dtype()) return assign(target, value);
  PD_CHECK(same_shape || may_reshape, "the result has shape ", value.shape(),
           ", so it cannot be written inplace to a tensor of shape ", target.shape(), ".");
  rebind(target, value);
}

void rebind(const Tensor& target, const Tensor& value) {
  if (target.impl() == value.impl()) return;
  refuse_trainable_leaf(target);
  if (is_trainable_leaf(target)) return set_data(target, value);
  requires_grad(value);
  History history = value.history();
  if (history.base == target.impl()) history.base = nullptr;
  if (!history.base) history.rewrites = target.history().rewrites;
  target.impl()->elements = value.impl()->elements;
  target.impl()->has_aliases = value.impl()->has_aliases = true;
  target.history() = std::move(history);
}

void set_data(const Tensor& target, const Tensor& source) {
  const bool records = requires_grad(target);
  History& history = target.history();
  const bool same_form = target.shape() == source.shape() && target.dtype() == source.dtype() &&
                         target.device() == source.device();
  target.impl()->elements = source.impl()->elements;
  target.impl()->has_aliases = source.impl()->has_aliases = true;
  history.base = nullptr;
  if (same_form || !history.edge.node) return;
  if (!history.edge.node->is_leaf) {
    history = {};
    return set_stop_gradient(target, !records);
  }
  Node::Output& output = history.edge.node->outputs[0];
  const bool keeps_grad = output.grad && output.shape == source.shape();
  output.grad = keeps_grad ? copy_as(output.grad, source.dtype(), source.device(), {}) : Tensor();
  output.shape = source.shape();
  output.dtype = source.dtype();
  output.device = source.device();
}

}  // namespace pd
