// Factorizations of batches of matrices, in float32, float64, complex64 or complex128. They record
// nothing on the tape: `paddle.tensor.linalg` attaches their gradients.
#pragma once

#include <tuple>

#include "ops/kernels.h"

namespace pd {

// The lower factor, from the lower triangle. Raises unless `x` is positive-definite.
Tensor cholesky(const Tensor& x);
// Packed factors, int32 pivots, and the first zero pivot of each matrix; both count from 1.
std::tuple<Tensor, Tensor, Tensor> lu(const Tensor& x, bool must_invert);
// The int64 order in which the swaps `pivots` leave `rows` rows, or the order that undoes them.
Tensor pivot_order(const Tensor& pivots, int64_t rows, bool undo);
// The solution of `a @ x = b`. The operands have one batch shape.
Tensor triangular_solve(const Tensor& a, const Tensor& b, bool upper, bool unit_diagonal);
std::tuple<Tensor, Tensor> qr(const Tensor& x, bool complete);

// These three fill the results of a matrix with NaN unless it is finite. Vectors that are not
// asked for come back empty.
std::tuple<Tensor, Tensor, Tensor> svd(const Tensor& x, bool with_vectors, bool complete);
std::tuple<Tensor, Tensor> eigh(const Tensor& x, bool upper, bool with_vectors);
std::tuple<Tensor, Tensor> eig(const Tensor& x, bool with_vectors);

namespace kernels {

// Every tensor is dense. A `Scratch` holds the input, and is overwritten.
using Scratch = Out;

inline Kernel<Scratch /*becomes the factor*/> cholesky{"cholesky"};
inline Kernel<bool /*must invert*/, Scratch /*becomes the factors*/, Out /*pivots*/, Out /*infos*/>
    lu{"lu"};
inline Kernel<In /*int64 pivots*/, bool /*undo*/, Out> pivot_order{"pivot_order"};
inline Kernel<In, bool /*upper*/, bool /*unit diagonal*/, Scratch /*becomes the solution*/>
    triangular_solve{"triangular_solve"};
// The shapes of the results say which vectors are wanted.
inline Kernel<Scratch, Out /*q*/, Out /*r*/> qr{"qr"};
inline Kernel<Scratch, Out /*u*/, Out /*s*/, Out /*vh*/> svd{"svd"};
inline Kernel<Scratch, bool /*upper*/, Out /*values*/, Out /*vectors*/> eigh{"eigh"};
inline Kernel<Scratch, Out /*values*/, Out /*vectors*/> eig{"eig"};

}  // namespace kernels
}  // namespace pd
