"""Products of vectors and matrices, beyond those of `paddle.linalg`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank
from paddle._errors import invalid_argument, out_of_range
from paddle._op import inplace, op
from paddle.framework.dtype import dtype as DType
from paddle.tensor import manipulation
from paddle.tensor._operands import (
    tensor,
)

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["addmm", "addmm_", "baddbmm", "baddbmm_", "ger", "inner", "kron", "outer", "trace"]


def _add_product(input: Tensor, x: Tensor, y: Tensor, beta: float, alpha: float) -> Tensor:
    product = _C.matmul(x, y)
    addend = _C.broadcast_to(input, product.shape)
    if beta == 0:
        # As in BLAS, the input then does not count, even where it is NaN.
        addend = _C.where(_C.full([], False, DType.BOOL, x._device), addend, False)
    elif beta != 1:
        addend = addend * beta
    return _C.cast(_C.multiply_add(product, alpha, addend), product.dtype)


@op(spellings={"mat1": "x", "mat2": "y"})
def addmm(
    input: Tensor,
    x: Tensor,
    y: Tensor,
    beta: float = 1.0,
    alpha: float = 1.0,
    name: str | None = None,
) -> Tensor:
    """`beta * input + alpha * (x @ y)` for matrices.

    Args:
        input: A vector or matrix that broadcasts to [m, n].
        x: A matrix of shape [m, k].
        y: A matrix of shape [k, n].
        beta: The factor for `input`.
        alpha: The factor for the product.

    Examples:
        >>> paddle.addmm(paddle.ones([2, 2]), paddle.eye(2), paddle.eye(2), alpha=2.0).tolist()
        [[3.0, 1.0], [1.0, 3.0]]
    """
    check_rank(input, "input", 1, 2)
    check_rank(x, "x", 2)
    check_rank(y, "y", 2)
    return _add_product(input, x, y, beta, alpha)


@op(spellings={"batch1": "x", "batch2": "y"})
def baddbmm(
    input: Tensor,
    x: Tensor,
    y: Tensor,
    beta: float = 1.0,
    alpha: float = 1.0,
    name: str | None = None,
) -> Tensor:
    """`beta * input + alpha * (x @ y)` for batches of matrices.

    Args:
        input: A tensor with 2 or 3 axes that broadcasts to [batch, m, n].
        x: Matrices of shape [batch, m, k].
        y: Matrices of shape [batch, k, n].
        beta: The factor for `input`.
        alpha: The factor for the product.

    Examples:
        >>> x = paddle.ones([1, 2, 2])
        >>> paddle.baddbmm(paddle.ones([1, 2, 2]), x, x, beta=0.5).tolist()
        [[[2.5, 2.5], [2.5, 2.5]]]
    """
    check_rank(input, "input", 2, 3)
    check_rank(x, "x", 3)
    check_rank(y, "y", 3)
    return _add_product(input, x, y, beta, alpha)


@op
def inner(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """The sum of products over the last axes, for every pair of vectors from `x` and `y`.

    Args:
        x: Vectors in the last axis.
        y: Vectors of the same length. If either tensor has one element, it just scales the other.

    Examples:
        >>> paddle.inner(paddle.to_tensor([[1, 2], [3, 4]]), paddle.to_tensor([1, 10])).tolist()
        [21, 43]
    """
    if tensor(x)._numel == 1 or tensor(y, "y")._numel == 1:
        return _C.multiply(x, y)
    *batch, length = y.shape
    if x.shape[-1] != length:
        raise invalid_argument(
            f"the last sizes must agree, but the shapes are {list(x.shape)} and {list(y.shape)}."
        )
    columns = _C.transpose(_C.view(y, [math.prod(batch), length]), 0, 1)
    return _C.view(_C.matmul(x, columns), [*x.shape[:-1], *batch])


@op(spellings={"vec2": "y"})
def outer(x: Tensor, y: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The matrix of products of every element of `x` with every element of `y`.

    Args:
        x: The factors for the rows, flattened first.
        y: The factors for the columns, flattened first.

    Examples:
        >>> paddle.outer(paddle.to_tensor([1, 2]), paddle.to_tensor([1, 10])).tolist()
        [[1, 10], [2, 20]]
    """
    return _C.view(x, [tensor(x)._numel, 1]) * _C.view(y, [1, tensor(y, "y")._numel])


@op
def kron(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """The Kronecker product: blocks of `y`, each scaled by one element of `x`.

    Args:
        x: A tensor.
        y: Another. The one with fewer axes gains leading axes of size 1.

    Examples:
        >>> paddle.kron(paddle.to_tensor([[1, 2]]), paddle.to_tensor([[1], [10]])).tolist()
        [[1, 2], [10, 20]]
    """
    extra = tensor(x).ndim - tensor(y, "y").ndim
    pairs = list(zip([1] * -extra + x.shape, [1] * extra + y.shape, strict=True))
    blocks = _C.view(x, [size for count, _ in pairs for size in (count, 1)])
    within = _C.view(y, [size for _, count in pairs for size in (1, count)])
    return _C.view(blocks * within, [a * b for a, b in pairs])


@op
def trace(
    x: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1, name: str | None = None
) -> Tensor:
    """The sum along a diagonal of each matrix.

    Args:
        x: A tensor with at least two axes.
        offset: Which diagonal. 0 is the main one, and positive ones lie above it.
        axis1: The axis of the rows.
        axis2: The axis of the columns.

    Examples:
        >>> paddle.trace(paddle.to_tensor([[1, 2], [3, 4]])).tolist()
        5
    """
    if tensor(x).ndim < 2:
        raise out_of_range(f"x must have at least 2 axes, but has shape {list(x.shape)}.")
    return _C.sum(manipulation.diagonal(x, offset, axis1, axis2), -1)


addmm_ = inplace(addmm)
baddbmm_ = inplace(baddbmm)

ger = outer
