// Operators whose result shares its storage with the operand.
#pragma once

#include <functional>
#include <optional>

#include "core/tensor.h"

namespace pd {

// One size may be -1. Copies only if no strides can give that shape.
Tensor view(const Tensor& x, const Dims& shape);
// Like `view`, and a size of 0 stands for the size of that axis of `x`.
Tensor reshape(const Tensor& x, const Dims& shape);
// Joins the axes from the first to the second, inclusive.
Tensor flatten(const Tensor& x, int64_t start_axis, int64_t stop_axis);
Tensor squeeze(const Tensor& x, int64_t axis);
Tensor unsqueeze(const Tensor& x, int64_t axis);
Tensor permute(const Tensor& x, const Dims& axes);
Tensor transpose(const Tensor& x, int64_t first, int64_t second);
Tensor move_axis(const Tensor& x, int64_t from, int64_t to);
Tensor broadcast_to(const Tensor& x, const Dims& shape);

// Python's rules: bounds may be negative, absent or out of range.
struct Slice {
  std::optional<int64_t> start, stop;
  int64_t step = 1;
};
Geometry sliced(Geometry geometry, int axis, const Slice& slice);
// The index must be in range already.
Geometry selected(Geometry geometry, int axis, int64_t index);

Tensor slice(const Tensor& x, int64_t axis, const Slice& slice);
Tensor select(const Tensor& x, int64_t axis, int64_t index);
Tensors unbind(const Tensor& x, int64_t axis);
// The part of `x` that `pick` narrows a geometry to. It must show no element twice.
Tensor subview(const Tensor& x, const std::function<Geometry(const Geometry&)>& pick);
// The offset counts from the start of the storage.
Tensor as_strided(const Tensor& x, const Dims& shape, const Dims& strides, int64_t offset);

// The adjoint of viewing: a flat tensor of zeros that spans `whole`, with `values` added at `part`.
Tensor embed(const Tensor& values, const Geometry& part, const Geometry& whole);

// The same bytes as another dtype; the last axis grows or shrinks to fit.
Tensor view_dtype(const Tensor& x, DType dtype);
Tensor as_real(const Tensor& x);
Tensor as_complex(const Tensor& x);

// Rebuilds the history of a view after a write to its base.
void refresh_view(const Tensor& x);

}  // namespace pd
