// Reductions. No axes means all of them, and the result has the dtype of the operand.
#pragma once

#include <functional>

#include "ops/kernels.h"

namespace pd {

Tensor reduce(Reduction reduction, const Tensor& x, const Dims& axes, bool keepdim);
// The first position of the Max or Min. NaN counts as the extreme.
Tensor arg_reduce(Reduction reduction, const Tensor& x, int64_t axis, bool keepdim);

Tensor sum(const Tensor& x, const Dims& axes = {}, bool keepdim = false);
Tensor mean(const Tensor& x, const Dims& axes = {}, bool keepdim = false);
Tensor all(const Tensor& x, const Dims& axes = {}, bool keepdim = false);
Tensor any(const Tensor& x, const Dims& axes = {}, bool keepdim = false);

// Undoes broadcasting from `shape` by summing.
Tensor sum_to(const Tensor& x, const Dims& shape);

// For each factor of a product, the product of the others: exact where factors are zero, which
// dividing is not. `multiply` and `add` reduce a tensor shaped like the factors, and spread the
// result back over them.
using GroupReduction = std::function<Tensor(const Tensor&)>;
Tensor product_of_others(const Tensor& factors, const GroupReduction& multiply,
                         const GroupReduction& add);

}  // namespace pd
