// Sorting and searching. NaN counts as the largest value, and the two zeros as equal.
#pragma once

#include <optional>

#include "ops/kernels.h"

namespace pd {

// The positions that sort each lane along `axis`, or the first `count` of them. Equal elements
// keep their order.
Tensor argsort(const Tensor& x, int64_t axis, bool descending, std::optional<int64_t> count = {});

// For each value, how many elements of an ascending sequence lie below it or, if `right`, not
// above it. `sorted` is one sequence, or has one along its last axis for each lane of `values`.
Tensor searchsorted(const Tensor& sorted, const Tensor& values, bool right);

namespace kernels {

// Both work along the last axis of dense int32, int64, float32 or float64 operands. A lane of
// 32-bit elements is shorter than 2^32.
inline Kernel<In, bool /*descending*/, Out> argsort{"argsort"};
inline Kernel<In /*sorted*/, In /*values*/, bool /*right*/, Out> searchsorted{"searchsorted"};

}  // namespace kernels
}  // namespace pd
