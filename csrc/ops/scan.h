// Scans: each result combines the elements of its lane up to its own position.
#pragma once

#include "ops/kernels.h"

namespace pd {

// The result has the dtype of `x`. ArgMax and ArgMin give, as int64, the last position so far that
// holds the extreme; NaN counts as the extreme.
Tensor scan(Scan kind, const Tensor& x, int64_t axis);

namespace kernels {

// All are dense and of one shape; x is int64, float32, float64 or complex128. If there are factors,
// they have its dtype, and a Sum is multiplied by each before it takes in the element there.
inline Kernel<Scan, In /*x*/, In /*factors*/, int /*axis*/, Out> scan{"scan"};

}  // namespace kernels
}  // namespace pd
