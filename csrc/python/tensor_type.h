#pragma once

#include "python/objects.h"

namespace pd::python {

// `TensorBase`: a plain CPython type, so that operators and indexing are slots.
PyTypeObject* make_tensor_type();

}  // namespace pd::python
