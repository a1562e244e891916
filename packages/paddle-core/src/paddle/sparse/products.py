"""Matrix products with a sparse operand or a sparse result."""

from __future__ import annotations

from math import prod
from typing import overload

import paddle
from paddle import _C
from paddle._arguments import check_rank, integer
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle.sparse._pattern import Pattern, ranges
from paddle.sparse.binary import add
from paddle.sparse.layouts import SparseTensor, check_sparse
from paddle.sparse.manipulation import transpose
from paddle.sparse.unary import Sparse
from paddle.tensor._operands import tensor

__all__ = ["addmm", "masked_matmul", "matmul", "mv", "pca_lowrank"]

_DEFAULT_RANK = 6


def _product_shape(call: str, x: SparseTensor | Tensor, y: SparseTensor | Tensor) -> list[int]:
    for name, operand in (("x", x), ("y", y)):
        if not isinstance(operand, SparseTensor):
            tensor(operand, name)
    if min(x.ndim, y.ndim) < 2 or x.shape[:-2] != y.shape[:-2] or x.shape[-1] != y.shape[-2]:
        raise invalid_argument(
            f"{call}: expected shapes [..., m, k] and [..., k, n], but got {list(x.shape)} and "
            f"{list(y.shape)}."
        )
    return [*x.shape[:-1], y.shape[-1]]


def _rows_and_columns(pattern: Pattern) -> tuple[Tensor, Tensor]:
    """The entries of a batch of matrices, as those of one block-diagonal matrix."""
    *batch, row, column = range(len(pattern.sizes))
    return pattern.project([*batch, row]).keys(), pattern.project([*batch, column]).keys()


def _stacked_rows(x: Tensor) -> Tensor:
    return _C.view(x, [prod(x.shape[:-1]), 1, x.shape[-1]])


def _matrix_transpose(x: Sparse) -> Sparse:
    return transpose(x, [*range(x.ndim - 2), -1, -2])


def _times_dense(x: SparseTensor, y: Tensor) -> Tensor:
    pattern, values = x._with_sparse_dim(x.ndim)
    rows, columns = _rows_and_columns(pattern)
    sums = _C.edge_sum(_stacked_rows(y), _C.unsqueeze(values, 1), columns, rows, prod(x.shape[:-1]))
    return _C.view(sums, [*x.shape[:-1], y.shape[-1]])


def _times_sparse(x: Sparse, y: SparseTensor, shape: list[int]) -> Sparse:
    # Each entry of x meets one row of y, which is a range once y is sorted.
    left, values = x._with_sparse_dim(x.ndim)
    right = y.to_sparse_coo(y.ndim).coalesce()
    wanted, rows = _rows_and_columns(left)[1], _rows_and_columns(right._pattern)[0]
    starts = _C.searchsorted(rows, wanted, False)
    ours, theirs = ranges(starts, _C.searchsorted(rows, wanted, True) - starts)
    coordinates = [along[ours] for along in left.coordinates[:-1]]
    pattern = left.changed([*coordinates, right._pattern.coordinates[-1][theirs]], shape)
    return type(x)(pattern, values[ours] * right.values()[theirs])._coalesced()


@overload
def matmul(x: Sparse, y: SparseTensor, name: str | None = None) -> Sparse: ...
@overload
def matmul(x: SparseTensor, y: Tensor, name: str | None = None) -> Tensor: ...
@overload
def matmul(x: Tensor, y: SparseTensor, name: str | None = None) -> Tensor: ...
def matmul(
    x: SparseTensor | Tensor, y: SparseTensor | Tensor, name: str | None = None
) -> SparseTensor | Tensor:
    """The matrix product: dense if an operand is, and otherwise in the layout of `x`.

    Args:
        x: Shape [..., m, k].
        y: Shape [..., k, n], with the same leading sizes. At least one of the two is sparse.

    Examples:
        >>> x = paddle.to_tensor([[0.0, 2.0], [3.0, 0.0]]).to_sparse_csr()
        >>> paddle.sparse.matmul(x, paddle.to_tensor([[1.0], [10.0]])).tolist()
        [[20.0], [3.0]]
    """
    shape = _product_shape("matmul", x, y)
    if isinstance(x, SparseTensor):
        return _times_sparse(x, y, shape) if isinstance(y, SparseTensor) else _times_dense(x, y)
    check_sparse("matmul", "x or y", y)
    return _times_dense(_matrix_transpose(y.to_sparse_coo(y.ndim)), x.mT).mT


def mv(x: SparseTensor, vec: Tensor, name: str | None = None) -> Tensor:
    """The product of a sparse matrix and a dense vector.

    Args:
        x: Shape [m, n].
        vec: Shape [n].

    Examples:
        >>> x = paddle.to_tensor([[0.0, 2.0], [3.0, 0.0]]).to_sparse_csr()
        >>> paddle.sparse.mv(x, paddle.to_tensor([1.0, 10.0])).tolist()
        [20.0, 3.0]
    """
    check_sparse("mv", "x", x)
    check_rank(vec, "vec", 1)
    column = _C.unsqueeze(vec, 1)
    _product_shape("mv", x, column)
    return _C.squeeze(_times_dense(x, column), 1)


def addmm(
    input: SparseTensor | Tensor,
    x: SparseTensor,
    y: SparseTensor | Tensor,
    beta: float = 1.0,
    alpha: float = 1.0,
    name: str | None = None,
) -> SparseTensor | Tensor:
    """`beta * input + alpha * (x @ y)`: sparse if all three are, and otherwise dense.

    Args:
        input: Of the product's shape, or broadcasting to it if dense.
        x, y: As in `matmul`.
        beta, alpha: The factors of the two terms.

    Examples:
        >>> x, ones = paddle.eye(2).to_sparse_csr(), paddle.ones([2, 1])
        >>> paddle.sparse.addmm(ones, x, ones, beta=10.0).tolist()
        [[11.0], [11.0]]
    """
    first, second = input * beta, (x @ y) * alpha
    if isinstance(first, SparseTensor) and isinstance(second, SparseTensor):
        return add(first, second)
    return _C.broadcast_to(first.to_dense(), second.shape) + second.to_dense()


def masked_matmul(x: Tensor, y: Tensor, mask: Sparse, name: str | None = None) -> Sparse:
    """The product of two dense matrices, computed only where `mask` stores an entry.

    Args:
        x: Shape [..., m, k].
        y: Shape [..., k, n].
        mask: A sparse tensor of shape [..., m, n], whose values do not matter.

    Examples:
        >>> x, mask = paddle.to_tensor([[1.0], [2.0]]), paddle.eye(2).to_sparse_csr()
        >>> paddle.sparse.masked_matmul(x, x.T, mask).to_dense().tolist()
        [[1.0, 0.0], [0.0, 4.0]]
    """
    check_sparse("masked_matmul", "mask", mask)
    shape = _product_shape("masked_matmul", tensor(x), tensor(y, "y"))
    if mask.shape != shape:
        raise invalid_argument(
            f"masked_matmul: mask must have shape {shape}, but has {list(mask.shape)}."
        )
    pattern, _ = mask._with_sparse_dim(mask.ndim)
    dots = _C.edge_dot(_stacked_rows(x), _stacked_rows(y.mT), *_rows_and_columns(pattern))
    return type(mask)(pattern, _C.squeeze(dots, 1))


def pca_lowrank(
    x: SparseTensor,
    q: int | None = None,
    center: bool = True,
    niter: int = 2,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Estimate the leading principal components, without forming the centred matrix.

    Args:
        x: A real sparse matrix, [samples, features].
        q, center, niter: As in `paddle.linalg.pca_lowrank`.

    Returns:
        Dense `U`, `S` and `V`. The columns of `V` are the components.

    Examples:
        >>> x = paddle.to_tensor([[0.0, 5.0], [3.0, 5.0]]).to_sparse_coo(2)
        >>> paddle.sparse.pca_lowrank(x, q=1)[2].abs().round().tolist()
        [[1.0], [0.0]]
    """
    check_sparse("pca_lowrank", "x", x)
    if x.ndim != 2 or x.dtype not in (paddle.float32, paddle.float64):
        raise invalid_argument(
            f"pca_lowrank: x must be a float32 or float64 matrix, but is {x.dtype.label} with "
            f"shape {list(x.shape)}."
        )
    q = min(_DEFAULT_RANK, *x.shape) if q is None else integer(q, "q")
    if not 0 <= q <= min(x.shape) or integer(niter, "niter") < 0:
        raise invalid_argument(
            f"pca_lowrank: q must be from 0 to {min(x.shape)} and niter at least 0, but they are "
            f"{q} and {niter}."
        )
    transposed = _matrix_transpose(x.to_sparse_coo(2))

    # Centring the columns is a symmetric projection, which can move to the dense operand.
    def centred(samples: Tensor) -> Tensor:
        return samples - _C.mean(samples, 0, True) if center else samples

    def feature_basis(samples: Tensor) -> Tensor:
        basis: Tensor = paddle.linalg.qr(matmul(transposed, centred(samples)))[0]
        return basis

    basis = feature_basis(_C.normal([len(x), q], x.dtype, 0.0, 1.0, 0, x.values()._device))
    for _ in range(niter):
        basis = feature_basis(paddle.linalg.qr(centred(matmul(x, basis)))[0])
    u, s, vh = paddle.linalg.svd(centred(matmul(x, basis)))
    return u, s, basis @ vh.T
