// Python functions as gradient hooks.
#pragma once

#include "python/objects.h"

namespace pd::python {

// Gradients inside the engine share memory freely, and Python code may write to what it is given.
Tensor for_python(const Tensor& grad);

// The garbage collector's slots of `TensorBase`. A hook often refers to the model that owns its
// tensor, and the collector must see that cycle to free it.
int traverse_hooks(PyObject* tensor, visitproc visit, void* arg);
int clear_hooks(PyObject* tensor);

}  // namespace pd::python
