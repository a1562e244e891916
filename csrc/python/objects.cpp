#include "python/objects.h"

#include "ops/copy.h"
#include "ops/elementwise.h"

namespace pd::python {
namespace {

bool is_instance(py::handle object, PyObject* type) {
  return PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(type));
}

Operand integer_operand(py::handle object) {
  int overflow;
  const int64_t value = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  return overflow ? Operand(to_double(object)) : Operand(value);
}

}  // namespace

py::object checked(PyObject* result) {
  if (!result) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

const char* type_name(py::handle object) { return Py_TYPE(object.ptr())->tp_name; }

py::object wrap(Tensor tensor) {
  if (!tensor) return py::none();
  PyTypeObject* type = python_side.tensor_class;
  py::object object = checked(type->tp_alloc(type, 0));
  new (&reinterpret_cast<TensorObject*>(object.ptr())->tensor) Tensor(std::move(tensor));
  return object;
}

Tensor to_tensor(py::handle object) {
  PD_CHECK(is_tensor(object), "expected a Tensor, but got ", type_name(object), ".");
  return unwrap(object);
}

Operand try_operand(py::handle object) {
  PyObject* raw = object.ptr();
  if (is_tensor(object)) return unwrap(object);
  if (PyFloat_Check(raw)) return PyFloat_AS_DOUBLE(raw);
  if (PyBool_Check(raw)) return raw == Py_True;
  if (PyLong_Check(raw)) return integer_operand(object);
  if (PyComplex_Check(raw))
    return Operand::complex(PyComplex_RealAsDouble(raw), PyComplex_ImagAsDouble(raw));
  if (is_instance(object, python_side.array_class)) return from_array(object, true);
  if (!is_instance(object, python_side.numpy_scalar_class)) return {};
  const py::object number = object.attr("item")();
  // A long double has no Python equivalent, and stays as it is.
  return is_instance(number, python_side.numpy_scalar_class) ? to_double(number)
                                                             : try_operand(number);
}

Operand to_operand(py::handle object) {
  Operand operand = try_operand(object);
  PD_CHECK(operand, "expected a Tensor or a number, but got ", type_name(object), ".");
  return operand;
}

int64_t to_integer(py::handle object) {
  if (is_tensor(object)) {
    const Tensor& x = unwrap(object);
    PD_CHECK_AS(InvalidType, kind_of(x.dtype()) < Kind::Float, "expected an integer, but got a ",
                x.dtype(), " tensor.");
    return item<int64_t>(x);
  }
  PD_CHECK_AS(InvalidType, PyIndex_Check(object.ptr()), "expected an integer, but got ",
              std::string(py::repr(object)), ".");
  int overflow;
  const int64_t value = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  if (value == -1 && PyErr_Occurred()) throw py::error_already_set();
  PD_CHECK(!overflow, std::string(py::repr(object)), " does not fit in 64 bits.");
  return value;
}

double to_double(py::handle object) {
  if (is_tensor(object)) return item<double>(unwrap(object));
  PD_CHECK_AS(InvalidType, PyNumber_Check(object.ptr()), "expected a number, but got ",
              std::string(py::repr(object)), ".");
  const double value = PyFloat_AsDouble(object.ptr());
  if (value == -1 && PyErr_Occurred()) throw py::error_already_set();
  return value;
}

Dims to_dims(py::handle object) {
  if (object.is_none()) return {};
  if (PyList_Check(object.ptr()) || PyTuple_Check(object.ptr())) {
    Dims dims;
    // The size is read each time, since an item's `__index__` can change the list.
    for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(object.ptr()); ++i) {
      dims.push_back(to_integer(
          py::reinterpret_borrow<py::object>(PySequence_Fast_GET_ITEM(object.ptr(), i))));
    }
    return dims;
  }
  if (PyLong_Check(object.ptr())) return {to_integer(object)};
  if (is_tensor(object)) return to_dims(to_array(unwrap(object), false));
  if (is_instance(object, python_side.array_class)) return to_dims(object.attr("tolist")());
  if (!PySequence_Check(object.ptr()) || PyUnicode_Check(object.ptr())) return {to_integer(object)};
  Dims dims;
  for (py::handle item : object) dims.push_back(to_integer(item));
  return dims;
}

DType to_dtype(py::handle object) {
  PyObject** found = std::ranges::find(python_side.dtypes, object.ptr());
  if (found != std::end(python_side.dtypes)) return static_cast<DType>(found - python_side.dtypes);
  return to_dtype(py::handle(python_side.as_dtype)(object));
}

py::object to_list(const Dims& dims, PyTypeObject* list_class) {
  py::object list = checked(list_class->tp_alloc(list_class, 0));
  for (int64_t value : dims) {
    if (PyList_Append(list.ptr(), py::int_(value).ptr()) < 0) throw py::error_already_set();
  }
  return list;
}

py::object to_number(const Tensor& x) {
  switch (kind_of(x.dtype())) {
    case Kind::Bool:
      return py::bool_(item<bool>(x));
    case Kind::Integer:
      return py::int_(item<int64_t>(x));
    case Kind::Float:
      return py::float_(item<double>(x));
    default: {
      const double real = item<double>(x);
      return checked(PyComplex_FromDoubles(real, item<double>(fn::imag(x.alias()))));
    }
  }
}

std::shared_ptr<py::object> share(py::object object) {
  return {new py::object(std::move(object)), [](py::object* held) {
            if (!Py_IsInitialized()) return;
            const py::gil_scoped_acquire lock;
            delete held;
          }};
}

}  // namespace pd::python
