#include "ops/gather.h"

#include "ops/copy.h"
#include "ops/creation.h"
#include "ops/elementwise.h"
#include "ops/reduce.h"
#include "ops/tape.h"
#include "ops/view.h"

namespace pd {
namespace {

// Indices in the form that the kernels take, and the shape of what they select.
struct Selection {
  int axis;
  Tensors indices;
  Dims shape;
  Device device;
};

Selection select_from(const Tensor& x, int64_t axis, const Tensors& indices) {
  Selection selection{wrap_axis(axis, x.ndim())};
  const int end = selection.axis + static_cast<int>(indices.size());
  PD_CHECK(!indices.empty(), "at least one index tensor is needed.");
  PD_CHECK_AS(OutOfRange, end <= x.ndim(), "too many indices for shape ", x.shape(), ".");
  Dims shape;
  selection.device = x.device();
  for (const Tensor& index : indices) {
    PD_CHECK(is_integer(index.dtype()), "indices must be integers, but are ", index.dtype(), ".");
    shape = broadcast_shapes(shape, index.shape());
    if (index.device().type > selection.device.type) selection.device = index.device();
  }
  for (const Tensor& index : indices) {
    selection.indices.push_back(broadcast_to(cast(index.alias(), DType::Int64), shape));
  }
  selection.shape = join(join(x.shape().first(selection.axis), shape), x.shape().from(end));
  return selection;
}

void write(const Tensor& target, const Selection& at, const Tensor& values, Combine combine,
           ErrorKind refusal) {
  PD_CHECK_AS(InvalidType, combine < Combine::Max || !is_complex(target.dtype()),
              "complex numbers have no order.");
  Tensor source = dense(broadcast_to(values.alias(), at.shape), target.dtype());
  if (may_overlap(source, target)) source = clone(source);
  kernels::scatter(combine, source, at.axis, at.indices, refusal, target);
}

// Whether each value is the last one written to its position. Broadcasts against the values.
Tensor is_last_write(const Dims& shape, int axis, const Tensors& indices) {
  const Tensor& index = indices[0];
  const int count = static_cast<int>(indices.size());
  const Tensor order =
      view(arange(0, 1, index.numel(), DType::Int64, index.device()), index.shape());
  const Tensor last = Tensor::empty(shape.from(axis).first(count), DType::Int64, index.device());
  scatter_into(last, 0, indices, order, Combine::Assign);
  const Dims trailing(shape.size() - axis - count, 1);
  return view(fn::equal(gather(last, 0, indices), order), join(index.shape(), trailing));
}

// The indices are saved first, then x, the values and the result if the rule needs them.
Tensors scatter_gradients(Combine combine, int axis, size_t count, const GradContext& c) {
  const Tensors indices(c.saved.begin(), c.saved.begin() + count);
  const Tensor& g = c.grad();
  const auto read = [&](const Tensor& from) { return gather(from, axis, indices); };
  const auto onto = [&](double start, const Tensor& values, Combine how) {
    return scatter(full(g.shape(), start, values.dtype(), g.device()), axis, indices, values, how);
  };
  if (combine == Combine::Add) return {g, c.needs[1] ? read(g) : Tensor()};
  if (combine == Combine::Assign) {
    return {c.needs[0] ? scatter(g, axis, indices, 0, combine) : Tensor(),
            c.needs[1] ? fn::where(is_last_write(g.shape(), axis, indices), read(g), 0) : Tensor()};
  }
  const Tensor &x = c.saved[count], &values = c.saved[count + 1], &out = c.saved[count + 2];
  if (combine == Combine::Multiply) {
    const Tensor others = product_of_others(
        values, [&](const Tensor& t) { return read(onto(1, t, Combine::Multiply)); },
        [&](const Tensor& t) { return read(onto(0, t, Combine::Add)); });
    return {g * fn::conj(onto(1, values, combine)), read(g) * fn::conj(read(x) * others)};
  }
  const Tensor x_wins = cast(fn::equal(x, out), g.dtype());
  const Tensor value_wins = cast(fn::equal(values, read(out)), g.dtype());
  const Tensor share = g / fn::maximum(scatter(x_wins, axis, indices, value_wins, Combine::Add), 1);
  return {share * x_wins, read(share) * value_wins};
}

Tensors coordinates_along(const Tensor& x, const Tensor& index, int64_t axis) {
  PD_CHECK(index.ndim() == x.ndim(), "the index has shape ", index.shape(),
           ", but must have as many axes as shape ", x.shape(), ".");
  const int along = wrap_axis(axis, x.ndim());
  Tensors coordinates;
  for (int i = 0; i < x.ndim(); ++i) {
    PD_CHECK(i == along || index.size(i) <= x.size(i), "the index has shape ", index.shape(),
             ", which is larger than shape ", x.shape(), " along axis ", i, ".");
    const Dims column = Dims(x.ndim(), 1).with(i, index.size(i));
    coordinates.push_back(
        i == along ? index : view(arange(0, 1, column[i], DType::Int64, x.device()), column));
  }
  return coordinates;
}

}  // namespace

Tensor gather(const Tensor& x, int64_t axis, const Tensors& indices, ErrorKind refusal) {
  const Selection at = select_from(x, axis, indices);
  Tensor result = Tensor::empty(at.shape, x.dtype(), at.device);
  kernels::gather(x, at.axis, at.indices, refusal, result);
  if (needs_grad(x)) {
    record("gather", {x}, {result}, at.indices,
           [axis = at.axis, shape = x.shape()](const GradContext& c) {
             const Tensor grad = zeros(shape, c.grad().dtype(), c.grad().device());
             scatter_into(grad, axis, c.saved, c.grad(), Combine::Add);
             return Tensors{grad};
           });
  }
  return result;
}

Tensor scatter(const Tensor& x, int64_t axis, const Tensors& indices, const Operand& operand,
               Combine combine, ErrorKind refusal) {
  const Selection at = select_from(x, axis, indices);
  const Tensor values = broadcast_to(cast(operand, x.dtype()), at.shape);
  Tensor result =
      Tensor::empty(x.shape(), x.dtype(), values.device().is_meta() ? values.device() : at.device);
  kernels::copy(x, result);
  write(result, at, values, combine, refusal);
  if (needs_grad(x, values)) {
    Tensors saved = at.indices;
    if (combine > Combine::Add) saved.insert(saved.end(), {x, values, result});
    record("scatter", {x, values}, {result}, saved,
           [combine, axis = at.axis, count = indices.size()](const GradContext& c) {
             return scatter_gradients(combine, axis, count, c);
           });
  }
  return result;
}

void scatter_into(const Tensor& target, int64_t axis, const Tensors& indices, const Operand& values,
                  Combine combine) {
  if (needs_grad(target, values)) {
    return assign(target, scatter(target, axis, indices, values, combine));
  }
  check_writable(target);
  write(target, select_from(target, axis, indices), values, combine, ErrorKind::OutOfRange);
  ++target.storage()->version;
}

Tensor take_along_axis(const Tensor& x, const Tensor& index, int64_t axis) {
  const Tensors coordinates = coordinates_along(x, index, axis);
  return x.ndim() ? gather(x, 0, coordinates) : gather(view(x, {1}), 0, {index});
}

Tensor put_along_axis(const Tensor& x, const Tensor& index, const Operand& values, int64_t axis,
                      Combine combine) {
  const Tensors coordinates = coordinates_along(x, index, axis);
  if (x.ndim() > 0) return scatter(x, 0, coordinates, values, combine);
  return view(scatter(view(x, {1}), 0, {index}, values, combine), {});
}

Tensor nonzero(const Tensor& x) {
  PD_CHECK(!x.device().is_meta(), "the result's shape depends on elements that are not there.");
  const Tensor mask = dense(x.alias(), DType::Bool);
  const int64_t count = item<int64_t>(sum(cast(mask, DType::Int64)));
  Tensor result = Tensor::empty({count, x.ndim()}, DType::Int64, x.device());
  kernels::nonzero(mask, result);
  return result;
}

}  // namespace pd
