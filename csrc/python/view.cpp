#include "ops/view.h"

#include "ops/gather.h"
#include "ops/join.h"
#include "python/bindings.h"
#include "python/indexing.h"

namespace pd::python {
namespace {

Combine to_combine(std::string_view mode) {
  constexpr std::string_view kModes[] = {"assign", "add", "multiply", "max", "min"};
  const auto* found = std::ranges::find(kModes, mode);
  PD_CHECK(found != std::end(kModes),
           "the mode must be assign, add, multiply, max or min, but is '", mode, "'.");
  return static_cast<Combine>(found - kModes);
}

// Paddle reports an index out of range as a ValueError in some calls.
ErrorKind refusal(bool as_value_error) {
  return as_value_error ? ErrorKind::InvalidArgument : ErrorKind::OutOfRange;
}

}  // namespace

PD_BINDINGS(m) {
  m.def("integers", [](const Dims& values) { return values; }, "values"_a);
  m.def("wrap_axis", wrap_axis, "axis"_a, "ndim"_a);
  m.def(
      "wrap_axes", [](const Axes& axes, int ndim) { return wrap_axes(axes, ndim); }, "axes"_a,
      "ndim"_a);

  m.def("reshape", reshape, "x"_a, "shape"_a);
  m.def("view", view, "x"_a, "shape"_a);
  m.def("flatten", flatten, "x"_a, "start_axis"_a, "stop_axis"_a);
  m.def("squeeze", squeeze, "x"_a, "axis"_a);
  m.def("unsqueeze", unsqueeze, "x"_a, "axis"_a);
  m.def("permute", permute, "x"_a, "axes"_a);
  m.def("transpose", transpose, "x"_a, "first"_a, "second"_a);
  m.def("move_axis", move_axis, "x"_a, "source"_a, "destination"_a);
  m.def("broadcast_to", broadcast_to, "x"_a, "shape"_a);
  m.def(
      "slice",
      [](const Tensor& x, int64_t axis, std::optional<int64_t> start, std::optional<int64_t> stop,
         int64_t step) { return slice(x, axis, {start, stop, step}); },
      "x"_a, "axis"_a, "start"_a, "stop"_a, "step"_a = 1);
  m.def("select", static_cast<Tensor (*)(const Tensor&, int64_t, int64_t)>(select), "x"_a, "axis"_a,
        "index"_a);
  m.def("unbind", unbind, "x"_a, "axis"_a);
  m.def("as_strided", as_strided, "x"_a, "shape"_a, "strides"_a, "offset"_a);
  m.def("view_dtype", view_dtype, "x"_a, "dtype"_a);
  m.def("as_real", as_real, "x"_a);
  m.def("as_complex", as_complex, "x"_a);

  m.def("concat", concat, "tensors"_a, "axis"_a);
  m.def("stack", stack, "tensors"_a, "axis"_a);
  m.def("pad", pad, "x"_a, "before"_a, "after"_a, "value"_a);
  m.def("split", split, "x"_a, "sizes"_a, "axis"_a);

  m.def(
      "gather",
      [](const Tensor& x, int64_t axis, const Tensors& indices, bool as_value_error) {
        return gather(x, axis, indices, refusal(as_value_error));
      },
      "x"_a, "axis"_a, "indices"_a, "as_value_error"_a = false);
  m.def(
      "scatter",
      [](const Tensor& x, int64_t axis, const Tensors& indices, const Operand& values,
         std::string_view mode, bool as_value_error) {
        return scatter(x, axis, indices, values, to_combine(mode), refusal(as_value_error));
      },
      "x"_a, "axis"_a, "indices"_a, "values"_a, "mode"_a, "as_value_error"_a = false);
  m.def("take_along_axis", take_along_axis, "x"_a, "index"_a, "axis"_a);
  m.def(
      "put_along_axis",
      [](const Tensor& x, const Tensor& index, const Operand& values, int64_t axis,
         std::string_view mode) {
        return put_along_axis(x, index, values, axis, to_combine(mode));
      },
      "x"_a, "index"_a, "values"_a, "axis"_a, "mode"_a);
  m.def("nonzero", nonzero, "x"_a);
  m.def("getitem", getitem, "x"_a, "index"_a);
  m.def("setitem", setitem, "x"_a, "index"_a, "value"_a);
}

}  // namespace pd::python
