// Reads what stands between the brackets.
#include "python/indexing.h"

#include "ops/copy.h"
#include "ops/subscript.h"

namespace pd::python {
namespace {

py::object as_array(py::handle sequence) {
  return py::module_::import("numpy").attr("asarray")(sequence);
}

std::optional<int64_t> to_bound(PyObject* bound) {
  if (bound == Py_None) return std::nullopt;
  // Python lets a bound be any size.
  return PyLong_Check(bound) ? PyNumber_AsSsize_t(bound, nullptr) : to_integer(bound);
}

Subscript from_tensor(const Tensor& index) {
  PD_CHECK(kind_of(index.dtype()) < Kind::Float, "an index must hold integers or bools, not ",
           index.dtype(), ".");
  if (index.ndim() > 0 || index.device().is_meta()) return index;
  return index.dtype() == DType::Bool ? Subscript(NewAxis{item<bool>(index)})
                                      : item<int64_t>(index);
}

Subscript to_subscript(py::handle item) {
  PyObject* raw = item.ptr();
  if (PyBool_Check(raw)) return NewAxis{raw == Py_True};
  if (PyLong_Check(raw)) return int64_t{PyNumber_AsSsize_t(raw, nullptr)};
  if (PySlice_Check(raw)) {
    const auto* slice = reinterpret_cast<PySliceObject*>(raw);
    return Slice{to_bound(slice->start), to_bound(slice->stop), to_bound(slice->step).value_or(1)};
  }
  if (raw == Py_None) return NewAxis{};
  if (raw == Py_Ellipsis) return Ellipsis{};
  if (is_tensor(item)) return from_tensor(unwrap(item));

  py::object array = as_array(item);
  const std::string kind = py::str(array.attr("dtype").attr("kind"));
  const bool is_integers = kind == "i" || kind == "u" || to_integer(array.attr("size")) == 0;
  if (kind == "O" && PyIndex_Check(raw) && !py::isinstance(item, python_side.array_class))
    return to_integer(item);
  PD_CHECK(is_integers || kind == "b",
           "an index must be an integer, a slice, None, an ellipsis, or a list, array or tensor of "
           "integers or bools, but is ",
           std::string(py::repr(item)), ".");
  return from_tensor(from_array(kind == "b" ? array : array.attr("astype")("int64"), true));
}

std::vector<Subscript> to_subscripts(py::handle index) {
  std::vector<Subscript> subscripts;
  if (PyTuple_Check(index.ptr())) {
    subscripts.reserve(PyTuple_GET_SIZE(index.ptr()));
    const auto items = py::reinterpret_borrow<py::tuple>(index);
    for (py::handle item : items) subscripts.push_back(to_subscript(item));
    // True is a mask with one element. Broadcast with another mask or list, it adds no axis.
    const auto is_advanced = [](const Subscript& s) { return std::holds_alternative<Tensor>(s); };
    bool is_absorbed = std::ranges::any_of(subscripts, is_advanced);
    for (Py_ssize_t i = std::ssize(subscripts) - 1; i >= 0; --i) {
      if (PyTuple_GET_ITEM(index.ptr(), i) == Py_True && std::exchange(is_absorbed, true)) {
        subscripts.erase(subscripts.begin() + i);
      }
    }
  } else {
    subscripts.push_back(to_subscript(index));
  }
  return subscripts;
}

}  // namespace

Tensor getitem(const Tensor& x, py::handle index) { return pd::getitem(x, to_subscripts(index)); }

void setitem(const Tensor& x, py::handle index, py::handle value) {
  const bool is_sequence = PyList_Check(value.ptr()) || PyTuple_Check(value.ptr());
  pd::setitem(x, to_subscripts(index),
              is_sequence ? to_operand(as_array(value)) : to_operand(value));
}

}  // namespace pd::python
