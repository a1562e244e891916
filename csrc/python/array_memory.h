// NumPy arrays that own memory from our allocator, by the interface of NEP 49. The C library hands
// large blocks back to the system, so each new array of its own starts with page faults.
#pragma once

#include <pybind11/numpy.h>

namespace pd::python {

// Its elements are uninitialised.
pybind11::array recycled_array(const pybind11::dtype& dtype,
                               const std::vector<pybind11::ssize_t>& shape);

}  // namespace pd::python
