#include "ops/subscript.h"

#include "ops/copy.h"
#include "ops/gather.h"

namespace pd {
namespace {

using Subscripts = std::span<const Subscript>;

int axes_consumed(const Subscript& subscript) {
  if (const auto* tensor = std::get_if<Tensor>(&subscript)) {
    return tensor->dtype() == DType::Bool ? tensor->ndim() : 1;
  }
  return std::holds_alternative<int64_t>(subscript) || std::holds_alternative<Slice>(subscript);
}

// The number of axes that an ellipsis stands for.
int spare_axes(const Tensor& x, Subscripts subscripts) {
  int consumed = 0, ellipses = 0;
  for (const Subscript& subscript : subscripts) {
    consumed += axes_consumed(subscript);
    ellipses += std::holds_alternative<Ellipsis>(subscript);
  }
  PD_CHECK(ellipses <= 1, "an index can have only one ellipsis.");
  PD_CHECK_AS(OutOfRange, consumed <= x.ndim(), "too many indices: ", consumed, " for shape ",
              x.shape(), ".");
  return x.ndim() - consumed;
}

// Applies all but the tensors, and lists the axis of the result at which each tensor starts.
Geometry apply_basic(Geometry geometry, Subscripts subscripts, int spare, Dims& tensor_axes) {
  tensor_axes = {};
  int axis = 0, original_axis = 0;
  for (const Subscript& subscript : subscripts) {
    if (const auto* index = std::get_if<int64_t>(&subscript)) {
      geometry = selected(geometry, axis, wrap_index(*index, geometry.shape[axis], original_axis));
    } else if (const auto* slice = std::get_if<Slice>(&subscript)) {
      geometry = sliced(geometry, axis++, *slice);
    } else if (const auto* added = std::get_if<NewAxis>(&subscript)) {
      geometry.shape.insert(axis, added->size);
      geometry.strides.insert(axis++, 1);
    } else if (std::holds_alternative<Ellipsis>(subscript)) {
      axis += spare;
      original_axis += spare;
    } else {
      tensor_axes.push_back(axis);
      axis += axes_consumed(subscript);
    }
    original_axis += axes_consumed(subscript);
  }
  return geometry;
}

// A view, and the integer indices that are left to apply to it from `axis` on.
struct Resolved {
  Tensor view;
  int axis = 0;
  Tensors indices;
};

Resolved resolve(const Tensor& x, Subscripts subscripts) {
  const int spare = spare_axes(x, subscripts);
  Dims tensor_axes;
  Resolved result{subview(x, [&](const Geometry& whole) {
    return apply_basic(whole, subscripts, spare, tensor_axes);
  })};
  if (tensor_axes.empty()) return result;

  Dims axes;
  const int64_t* start = tensor_axes.begin();
  for (const Subscript& subscript : subscripts) {
    const auto* index = std::get_if<Tensor>(&subscript);
    if (!index) continue;
    const int axis = static_cast<int>(*start++);
    for (int i = 0; i < axes_consumed(subscript); ++i) axes.push_back(axis + i);
    if (index->dtype() != DType::Bool) {
      result.indices.push_back(*index);
      continue;
    }
    const Dims masked = result.view.shape().from(axis).first(index->ndim());
    PD_CHECK_AS(OutOfRange, index->shape() == masked, "a mask of shape ", index->shape(),
                " does not match the indexed axes, of shape ", masked, ".");
    for (const Tensor& column : unbind(nonzero(*index), 1)) result.indices.push_back(column);
  }
  if (axes.back() - axes[0] + 1 == axes.size()) {
    result.axis = static_cast<int>(axes[0]);
    return result;
  }
  // Tensors with a slice between them put their shape first.
  for (int i = 0; i < result.view.ndim(); ++i) {
    if (!axes.contains(i)) axes.push_back(i);
  }
  result.view = permute(result.view, axes);
  return result;
}

}  // namespace

Tensor getitem(const Tensor& x, Subscripts subscripts) {
  const Resolved at = resolve(x, subscripts);
  return at.indices.empty() ? at.view : gather(at.view, at.axis, at.indices);
}

void setitem(const Tensor& x, Subscripts subscripts, const Operand& value) {
  refuse_trainable_leaf(x);
  const Resolved at = resolve(x, subscripts);
  int rank = at.view.ndim() - static_cast<int>(at.indices.size()), index_rank = 0;
  for (const Tensor& index : at.indices) index_rank = std::max(index_rank, index.ndim());
  Tensor source = value;
  while (source.ndim() > rank + index_rank && source.size(0) == 1) source = squeeze(source, 0);
  if (at.indices.empty()) return assign(at.view, source);
  scatter_into(at.view, at.axis, at.indices, source, Combine::Assign);
}

}  // namespace pd
