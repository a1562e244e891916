// Elementwise work on one GPU, for the other kernels to build on.
#pragma once

#include "backend/cuda/launch.h"
#include "ops/chain.h"

namespace pd::cuda {

// Computes in `dtype`; an empty chain copies its operand. Operands broadcast, and are on the
// result's device unless they have one element.
void apply_chain(const Chain& chain, DType dtype, TensorSpan operands, const Tensor& result);

inline void copy_within(const Tensor& source, const Tensor& result) {
  apply_chain({}, source.dtype(), {&source, 1}, result);
}

Tensor dense_copy(const Tensor& x, Layout layout = Layout::RowMajor);

// A view with the last two axes swapped, which autograd does not see.
inline Tensor transposed(const Tensor& x) {
  Dims axes = all_axes(x.ndim());
  std::swap(axes[x.ndim() - 2], axes[x.ndim() - 1]);
  return x.alias(permuted(x.geometry(), axes));
}

// The real and the imaginary part of each element, along one more axis.
Tensor parts_of(const Tensor& complex);

// Adds the optional bias and applies the epilogue. x and the result, which may be one tensor, are
// dense with their channels adjacent.
void finish(const Tensor& x, const Tensor& bias, const Epilogue& epilogue, int64_t channels,
            const Tensor& result);

}  // namespace pd::cuda
