#include "ops/factorize.h"

#include "ops/copy.h"
#include "ops/creation.h"

namespace pd {
namespace {

Dims batch_of(const Tensor& x) { return x.shape().first(x.ndim() - 2); }

void check_matrices(const Tensor& x) {
  PD_CHECK(x.ndim() >= 2, "a matrix needs 2 axes, but the shape is ", x.shape(), ".");
}

void check_square(const Tensor& x) {
  check_matrices(x);
  PD_CHECK(x.size(-1) == x.size(-2), "the matrices must be square, but the shape is ", x.shape(),
           ".");
}

Tensor scratch_copy(const Tensor& x) {
  Tensor copy = Tensor::empty(x.shape(), x.dtype(), x.device());
  kernels::copy(x, copy);
  return copy;
}

// A result of this shape for each matrix of `x`.
Tensor per_matrix(const Tensor& x, const Dims& shape, DType dtype) {
  return zeros(join(batch_of(x), shape), dtype, x.device());
}

}  // namespace

Tensor cholesky(const Tensor& x) {
  check_square(x);
  Tensor factor = scratch_copy(x);
  kernels::cholesky(factor);
  return factor;
}

std::tuple<Tensor, Tensor, Tensor> lu(const Tensor& x, bool must_invert) {
  check_matrices(x);
  const Tensor factors = scratch_copy(x);
  const Tensor pivots = per_matrix(x, {std::min(x.size(-2), x.size(-1))}, DType::Int32);
  const Tensor infos = per_matrix(x, {}, DType::Int32);
  kernels::lu(must_invert, factors, pivots, infos);
  return {factors, pivots, infos};
}

Tensor pivot_order(const Tensor& pivots, int64_t rows, bool undo) {
  PD_CHECK(is_integer(pivots.dtype()) && pivots.ndim() > 0 && pivots.size(-1) <= rows,
           "the pivots must be at most ", rows, " integers for each matrix, but are ",
           pivots.dtype(), " of shape ", pivots.shape(), ".");
  Tensor order =
      Tensor::empty(pivots.shape().with(pivots.ndim() - 1, rows), DType::Int64, pivots.device());
  kernels::pivot_order(dense(pivots.alias(), DType::Int64), undo, order);
  return order;
}

Tensor triangular_solve(const Tensor& a, const Tensor& b, bool upper, bool unit_diagonal) {
  check_square(a);
  check_matrices(b);
  PD_CHECK(a.dtype() == b.dtype() && batch_of(a) == batch_of(b) && a.size(-1) == b.size(-2), "a ",
           a.dtype(), " system of shape ", a.shape(), " does not fit ", b.dtype(),
           " right-hand sides of shape ", b.shape(), ".");
  Tensor solution = scratch_copy(b);
  kernels::triangular_solve(contiguous(a.alias()), upper, unit_diagonal, solution);
  return solution;
}

std::tuple<Tensor, Tensor> qr(const Tensor& x, bool complete) {
  check_matrices(x);
  const int64_t rows = x.size(-2), columns = x.size(-1);
  const int64_t inner = complete ? rows : std::min(rows, columns);
  const Tensor q = per_matrix(x, {rows, inner}, x.dtype());
  const Tensor r = per_matrix(x, {inner, columns}, x.dtype());
  kernels::qr(scratch_copy(x), q, r);
  return {q, r};
}

std::tuple<Tensor, Tensor, Tensor> svd(const Tensor& x, bool with_vectors, bool complete) {
  check_matrices(x);
  const int64_t rows = x.size(-2), columns = x.size(-1), count = std::min(rows, columns);
  const auto vectors = [&](int64_t length) {
    return !with_vectors ? 0 : complete ? length : count;
  };
  const Tensor u = per_matrix(x, {rows, vectors(rows)}, x.dtype());
  const Tensor s = per_matrix(x, {count}, real_dtype(x.dtype()));
  const Tensor vh = per_matrix(x, {vectors(columns), columns}, x.dtype());
  kernels::svd(scratch_copy(x), u, s, vh);
  return {u, s, vh};
}

std::tuple<Tensor, Tensor> eigh(const Tensor& x, bool upper, bool with_vectors) {
  check_square(x);
  const int64_t size = x.size(-1);
  const Tensor values = per_matrix(x, {size}, real_dtype(x.dtype()));
  const Tensor vectors = per_matrix(x, {size, with_vectors ? size : 0}, x.dtype());
  kernels::eigh(scratch_copy(x), upper, values, vectors);
  return {values, vectors};
}

std::tuple<Tensor, Tensor> eig(const Tensor& x, bool with_vectors) {
  check_square(x);
  const int64_t size = x.size(-1);
  const Tensor values = per_matrix(x, {size}, complex_dtype(x.dtype()));
  const Tensor vectors = per_matrix(x, {size, with_vectors ? size : 0}, values.dtype());
  kernels::eig(scratch_copy(x), values, vectors);
  return {values, vectors};
}

}  // namespace pd
