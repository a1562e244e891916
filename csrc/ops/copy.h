// Copies, conversions and in-place writes.
#pragma once

#include "ops/operand.h"

namespace pd {

// These return `x` itself when it is already as asked.
Tensor cast(const Tensor& x, DType dtype);
Tensor contiguous(const Tensor& x);
Tensor dense(const Tensor& x, Layout layout);
Tensor dense(const Tensor& x, DType dtype, Layout layout = Layout::RowMajor);
Tensor to_device(const Tensor& x, Device device);

Tensor clone(const Tensor& x);
Tensor detach(const Tensor& x);

// Channels-last if any operand of that rank is.
Layout common_layout(TensorSpan operands, int ndim);

// The value of a one-element tensor, as bool, int64_t or double.
template <class T>
T item(const Tensor& x);

// Broadcasts and converts `value` into `target`. Autograd follows the write, through views too.
void assign(const Tensor& target, const Operand& value);
// The same write, hidden from autograd and from its check for changed tensors.
void set_value(const Tensor& target, const Operand& value);
// Makes `target` the same tensor as `value`, with its storage and its history.
void rebind(const Tensor& target, const Tensor& value);
// `assign` where shape and dtype agree, and `rebind` otherwise.
void overwrite(const Tensor& target, const Tensor& value, bool may_reshape);
// Gives `target` the elements of `source`, and leaves it the same parameter.
void set_data(const Tensor& target, const Tensor& source);

// Refuses a target whose elements share memory with each other.
void check_writable(const Tensor& target);
// In grad mode, a parameter must stay a leaf.
void refuse_trainable_leaf(const Tensor& target);

}  // namespace pd
