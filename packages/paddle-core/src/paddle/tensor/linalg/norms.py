"""Norms of vectors and matrices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import integers, many_axes, one_of
from paddle._errors import invalid_argument, invalid_type
from paddle._op import op
from paddle._tensor import Tensor
from paddle.tensor.linalg._matrices import (
    EPSILON,
    check_matrices,
    check_tensor,
)
from paddle.tensor.linalg.elimination import inverse
from paddle.tensor.linalg.spectral import svdvals

if TYPE_CHECKING:
    from paddle._typing import Axes, DTypeLike

__all__ = ["cond", "matrix_norm", "norm", "vector_norm"]

_INFINITY = float("inf")
_MATRIX_ORDERS = ("fro", "nuc", 1, -1, 2, -2, _INFINITY, -_INFINITY)
_SPELLINGS = {"A": "x", "ord": "p"}


@op(spellings=_SPELLINGS)
def vector_norm(
    x: Tensor,
    p: float = 2.0,
    axis: Axes | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The p-norm, `sum(abs(x) ** p) ** (1 / p)`. Its gradient at zero is zero.

    Args:
        x: A floating-point or complex tensor.
        p: Any number. 0 counts the nonzero elements; inf and -inf give the extreme magnitudes.
        axis: The axes that together make one vector; all of them by default.
        keepdim: Whether those axes remain, with size 1.
        dtype: What to cast `x` to first.

    Examples:
        >>> paddle.linalg.vector_norm(paddle.to_tensor([3.0, -4.0]), p=1).item()
        7.0
    """
    check_tensor(x, "x")
    if isinstance(p, str) or p is None:
        raise invalid_argument(f"p must be a number, but is {p!r}.")
    if dtype is not None:
        x = _C.cast(x, dtype)
    if x.dtype.is_complex:
        x = _C.abs(x)
    elif not x.dtype.is_floating_point:
        raise invalid_type(f"x must be floating-point or complex, but is {x.dtype.label}.")
    if x.dtype in EPSILON:
        return _real_norm(x, float(p), axis, keepdim)
    # Squares overflow half precision long before the norm does.
    return _C.cast(_real_norm(_C.cast(x, "float32"), float(p), axis, keepdim), x.dtype)


def _real_norm(x: Tensor, p: float, axis: Axes | None, keepdim: bool) -> Tensor:
    if p == 1 or x._numel == 0:
        return _C.sum(_C.abs(x), axis, keepdim)
    if abs(p) == _INFINITY:
        return (_C.max if p > 0 else _C.min)(_C.abs(x), axis, keepdim)
    if p == 0:
        # Unlike a comparison, `sign` keeps the result in the graph, with a gradient of zero.
        return _C.sum(_C.where(_C.isnan(x), 1, _C.abs(_C.sign(x))), axis, keepdim)
    powers = _C.square(x) if p == 2 else magnitude_power(_C.abs(x), p)
    return magnitude_power(_C.sum(powers, axis, keepdim), 1 / p)


def magnitude_power(x: Tensor, p: float) -> Tensor:
    """`x ** p` for `x >= 0`, with a gradient of zero, not infinity, at zero."""
    if p >= 1:
        return x**p
    is_zero = x == 0
    safe = _C.where(is_zero, 1, x)
    return _C.where(is_zero, 0 if p > 0 else _INFINITY, _C.sqrt(safe) if p == 0.5 else safe**p)


@op(spellings=_SPELLINGS)
def matrix_norm(
    x: Tensor,
    p: float | str = "fro",
    axis: Sequence[int] = [-2, -1],
    keepdim: bool = False,
    name: str | None = None,
) -> Tensor:
    """A norm of each matrix.

    Args:
        x: A floating-point or complex tensor.
        p: "fro" for Frobenius; "nuc" for the sum of the singular values and 2 for the largest;
            1 and inf for the largest sum of magnitudes in a column and in a row. -2, -1 and -inf
            take the smallest instead.
        axis: The axis that counts rows, and the one that counts columns.
        keepdim: Whether those axes remain, with size 1.

    Examples:
        >>> paddle.linalg.matrix_norm(paddle.to_tensor([[1.0, -2.0], [3.0, 4.0]]), p=1).item()
        6.0
    """
    check_matrices(x, "x")
    one_of(p, _MATRIX_ORDERS, "p")
    if len(integers(axis)) != 2:
        raise invalid_argument(f"axis must name 2 axes, but is {axis!r}.")
    plane = many_axes(axis, x.ndim)
    if p == "fro":
        return vector_norm(x, 2, plane, keepdim)
    matrices = _C.permute(x, [each for each in range(x.ndim) if each not in plane] + plane)
    if p in ("nuc", 2, -2):
        values = svdvals(matrices)
    else:
        values = vector_norm(matrices, 1, -2 if p in (1, -1) else -1)
    result = vector_norm(values, 1 if isinstance(p, str) else p * _INFINITY, -1)
    if keepdim:
        return _C.view(result, [1 if each in plane else size for each, size in enumerate(x.shape)])
    return result


@op(spellings=_SPELLINGS)
def norm(
    x: Tensor,
    p: float | str | None = None,
    axis: Axes | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Tensor:
    """`matrix_norm` if `axis` names two axes or `p` is "nuc", and otherwise `vector_norm`.

    Args:
        x: A floating-point or complex tensor.
        p: The order, 2 by default; over two axes that is the spectral norm, so pass "fro" for
            the Frobenius norm. Over any other number of axes, "fro" means 2.
        axis: The axes to reduce; all of them, as one vector, by default.
        keepdim: Whether those axes remain, with size 1.
        dtype: What to cast `x` to first.

    Examples:
        >>> paddle.norm(paddle.to_tensor([[3.0, 4.0], [0.0, 1.0]]), axis=1).tolist()
        [5.0, 1.0]
    """
    check_tensor(x, "x")
    if dtype is not None:
        x = _C.cast(x, dtype)
    order = 2 if p is None else p
    axes = [] if axis is None else integers(axis)
    if len(axes) == 2 or order == "nuc":
        return matrix_norm(x, order, axes or list(range(x.ndim)), keepdim)
    if isinstance(order, str) and order != "fro":
        raise invalid_argument(f"p must be a number, 'fro' or 'nuc', but is {p!r}.")
    return vector_norm(x, 2 if isinstance(order, str) else order, axes, keepdim)


@op
def cond(x: Tensor, p: float | str | None = None, name: str | None = None) -> Tensor:
    """The condition number of each matrix: its norm times the norm of its inverse.

    Args:
        x: Shape [..., m, n]; square and invertible unless `p` is 2 or -2.
        p: An order that `matrix_norm` takes, 2 by default.

    Examples:
        >>> paddle.linalg.cond(paddle.to_tensor([[4.0, 0.0], [0.0, 2.0]])).item()
        2.0
    """
    order = one_of(2 if p is None else p, _MATRIX_ORDERS, "p")
    if order not in (2, -2):
        return matrix_norm(x, order) * matrix_norm(inverse(x), order)
    values = svdvals(x)
    if values.shape[-1] == 0:
        return _C.sum(values, -1)
    largest, smallest = values[..., 0], values[..., -1]
    return largest / smallest if order == 2 else smallest / largest
