#pragma once

#include "python/objects.h"

namespace pd::python {

Tensor getitem(const Tensor& x, py::handle index);
void setitem(const Tensor& x, py::handle index, py::handle value);

}  // namespace pd::python
