// Reading and writing at integer positions. `indices` broadcast together and address consecutive
// axes from `axis` on; their shape takes the place of those axes. Negative indices wrap around.
#pragma once

#include "ops/kernels.h"
#include "ops/operand.h"

namespace pd {

// `refusal` is what an index out of range raises. A plan or a GPU finds one after the call has
// returned, so the caller cannot translate the error.
Tensor gather(const Tensor& x, int64_t axis, const Tensors& indices,
              ErrorKind refusal = ErrorKind::OutOfRange);
// Under Assign, the last of several values for one position wins.
Tensor scatter(const Tensor& x, int64_t axis, const Tensors& indices, const Operand& values,
               Combine combine, ErrorKind refusal = ErrorKind::OutOfRange);
void scatter_into(const Tensor& target, int64_t axis, const Tensors& indices, const Operand& values,
                  Combine combine);

// `index` has the rank of `x`, and gives the position along `axis` only.
Tensor take_along_axis(const Tensor& x, const Tensor& index, int64_t axis);
Tensor put_along_axis(const Tensor& x, const Tensor& index, const Operand& values, int64_t axis,
                      Combine combine);

// The coordinates of the nonzero elements, as [count, ndim].
Tensor nonzero(const Tensor& x);

}  // namespace pd
