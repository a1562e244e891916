// Between Python objects and the core's values. Each conversion raises an error that says what it
// expected and what it got.
#pragma once

#include <pybind11/pybind11.h>

#include "ops/operand.h"

namespace pd::python {

namespace py = pybind11;

struct TensorObject {
  PyObject base;
  Tensor tensor;
};

// The classes and helpers that are written in Python. `paddle._tensor` hands them over.
struct PythonSide {
  PyTypeObject* tensor_base;
  PyTypeObject* tensor_class;
  PyTypeObject* size_class;
  PyObject* dtypes[kDTypeCount];
  PyObject* as_dtype;
  PyObject* array_class;
  PyObject* numpy_scalar_class;
};
inline PythonSide python_side;

inline bool is_tensor(py::handle object) {
  return Py_TYPE(object.ptr()) == python_side.tensor_class ||
         PyObject_TypeCheck(object.ptr(), python_side.tensor_base);
}
inline const Tensor& unwrap(py::handle tensor) {
  return reinterpret_cast<TensorObject*>(tensor.ptr())->tensor;
}
// An absent tensor becomes None.
py::object wrap(Tensor tensor);

// Takes over a new reference from the C API, where null means that an exception is set.
py::object checked(PyObject* result);
const char* type_name(py::handle object);

Tensor to_tensor(py::handle object);
// Absent for an object that is no tensor, number or array.
Operand try_operand(py::handle object);
Operand to_operand(py::handle object);
int64_t to_integer(py::handle object);
double to_double(py::handle object);
// From an integer, a tensor, a sequence of either, or None for no values.
Dims to_dims(py::handle object);
DType to_dtype(py::handle object);

py::object to_list(const Dims& dims, PyTypeObject* list_class = &PyList_Type);
py::object to_number(const Tensor& x);

Tensor from_array(py::handle array, bool copy);
py::object to_array(const Tensor& x, bool copy);
// A copy whose memory returns to the allocator of tensors.
py::object to_recycled_array(const Tensor& x);

// Keeps an object alive from native code that may let go of it on any thread.
std::shared_ptr<py::object> share(py::object object);

}  // namespace pd::python
