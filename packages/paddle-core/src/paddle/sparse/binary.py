"""Elementwise arithmetic on two tensors. The result has the layout of the first."""

from __future__ import annotations

import operator
from collections.abc import Callable

import numpy as np

from paddle import _C
from paddle._errors import invalid_argument, unimplemented
from paddle._tensor import Tensor
from paddle.sparse._edges import placed
from paddle.sparse._pattern import Pattern, unravel
from paddle.sparse.layouts import SparseTensor, check_sparse
from paddle.sparse.unary import Sparse
from paddle.tensor._operands import tensor
from paddle.tensor._positions import positions

__all__ = ["add", "divide", "is_same_shape", "mask_as", "multiply", "subtract"]

Combination = Callable[[Tensor, Tensor | float], Tensor]


def _check_shapes(call: str, x: SparseTensor | Tensor, y: SparseTensor) -> None:
    if x.shape != y.shape:
        raise invalid_argument(f"{call}: the shapes {list(x.shape)} and {list(y.shape)} differ.")


def _aligned(x: SparseTensor, y: SparseTensor) -> tuple[Pattern, Tensor, Tensor]:
    """The positions that either stores, and the values of each at them."""
    first, (second, others) = x._pattern, y._with_sparse_dim(len(x._pattern.sizes))
    if first.is_coalesced and first.equals(second):
        return first, x.values(), others
    both = [_C.concat(pair, 0) for pair in zip(first.coordinates, second.coordinates, strict=True)]
    union, places = first.changed(both, first.sizes).distinct()
    return (
        union,
        placed(x.values(), [places[: len(first)]], [len(union)]),
        placed(others, [places[len(first) :]], [len(union)]),
    )


def _shift(call: str, combine: Combination, x: Sparse, y: SparseTensor | Tensor) -> Sparse:
    check_sparse(call, "x", x)
    if isinstance(y, SparseTensor):
        _check_shapes(call, x, y)
        if x._pattern.sizes == y._pattern.sizes and x._pattern.equals(y._pattern):
            return x._holding(combine(x.values(), y.values()))
        union, first, second = _aligned(x, y)
        return x._of(union, combine(first, second))
    if not isinstance(y, Tensor) or y.ndim != 1:
        raise unimplemented(
            f"{call}: y must be sparse or a dense vector, since the result would be dense; "
            "for that, call x.to_dense() first."
        )
    return _with_dense(combine, x._coalesced(), y)


def _with_dense(combine: Combination, x: Sparse, y: Tensor | float) -> Sparse:
    if not isinstance(y, int | float | complex | np.generic) and tensor(y, "y").ndim:
        y = mask_as(_C.broadcast_to(y, x.shape), x).values()
    return x._holding(combine(x.values(), y))


def add(x: Sparse, y: SparseTensor | Tensor, name: str | None = None) -> Sparse:
    """`x + y`, stored wherever either is.

    Args:
        x: A sparse tensor.
        y: A sparse tensor of the same shape; or a dense vector along the last axis, which is added
            to the stored values only, as a bias is.

    Examples:
        >>> x, y = (paddle.to_tensor(v).to_sparse_coo(1) for v in ([1, 0, 2], [0, 0, 3]))
        >>> paddle.sparse.add(x, y).to_dense().tolist()
        [1, 0, 5]
    """
    return _shift("add", operator.add, x, y)


def subtract(x: Sparse, y: SparseTensor | Tensor, name: str | None = None) -> Sparse:
    """`x - y`, stored wherever either is.

    Args:
        x, y: As in `add`.

    Examples:
        >>> x, y = (paddle.to_tensor(v).to_sparse_coo(1) for v in ([1, 0, 2], [0, 0, 3]))
        >>> paddle.sparse.subtract(x, y).to_dense().tolist()
        [1, 0, -1]
    """
    return _shift("subtract", operator.sub, x, y)


def multiply(x: Sparse, y: SparseTensor | Tensor | float, name: str | None = None) -> Sparse:
    """`x * y`, stored wherever a sparse operand is.

    Args:
        x: A sparse tensor.
        y: A sparse tensor of the same shape, a dense one that broadcasts to it, or a number.

    Examples:
        >>> x, y = (paddle.to_tensor(v).to_sparse_coo(1) for v in ([1, 0, 2], [0, 0, 3]))
        >>> paddle.sparse.multiply(x, y).to_dense().tolist()
        [0, 0, 6]
    """
    check_sparse("multiply", "x", x)
    if not isinstance(y, SparseTensor):
        return _with_dense(operator.mul, x, y)
    _check_shapes("multiply", x, y)
    union, first, second = _aligned(x, y)
    return x._of(union, first * second)


def divide(x: Sparse, y: SparseTensor | Tensor | float, name: str | None = None) -> Sparse:
    """`x / y`. A sparse `y` gives a result that stores every element, since 0 / 0 is NaN.

    Args:
        x, y: As in `multiply`.

    Examples:
        >>> x = paddle.to_tensor([1.0, 0.0]).to_sparse_coo(1)
        >>> paddle.sparse.divide(x, 2).values().tolist()
        [0.5]
        >>> paddle.sparse.divide(x, x).values().tolist()
        [1.0, nan]
    """
    check_sparse("divide", "x", x)
    if not isinstance(y, SparseTensor):
        return _with_dense(operator.truediv, x, y)
    _check_shapes("divide", x, y)
    sizes = x._pattern.sizes
    values = (x.to_dense() / y.to_dense()).flatten(0, len(sizes) - 1)
    everywhere = unravel(positions(len(values), values), sizes)
    return x._of(x._pattern.changed(everywhere, sizes, is_coalesced=True), values)


def mask_as(x: Tensor | SparseTensor, mask: Sparse, name: str | None = None) -> Sparse:
    """The elements of `x` at the positions that `mask` stores.

    Args:
        x: A dense or a sparse tensor.
        mask: A sparse tensor of the same shape, whose values do not matter.

    Examples:
        >>> mask = paddle.to_tensor([1, 0, 1]).to_sparse_coo(1)
        >>> paddle.sparse.mask_as(paddle.to_tensor([4, 5, 6]), mask).to_dense().tolist()
        [4, 0, 6]
    """
    check_sparse("mask_as", "mask", mask)
    if not isinstance(x, SparseTensor):
        _check_shapes("mask_as", tensor(x), mask)
        return mask._holding(_C.gather(x, 0, mask._pattern.coordinates))
    _check_shapes("mask_as", x, mask)
    if x._pattern.sizes == mask._pattern.sizes and x._pattern.equals(mask._pattern):
        return mask._holding(x._shared_values())
    union, _, values = _aligned(mask.detach(), x)
    return mask._holding(values[_C.searchsorted(union.keys(), mask._pattern.keys(), False)])


def is_same_shape(x: SparseTensor | Tensor, y: SparseTensor | Tensor) -> bool:
    """Whether two tensors have the same shape.

    Args:
        x, y: Dense or sparse tensors.

    Examples:
        >>> paddle.sparse.is_same_shape(paddle.eye(2).to_sparse_csr(), paddle.ones([2, 2]))
        True
    """
    return x.shape == y.shape
