"""Variance and standard deviation."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import many_axes
from paddle._errors import invalid_argument
from paddle._op import op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype, get_default_dtype
from paddle.tensor._operands import is_inexact, tensor, widened

if TYPE_CHECKING:
    from paddle._typing import Axes

__all__ = ["std", "var"]


def _variance(x: Tensor, axis: Axes | None, keepdim: bool, correction: float) -> Tensor:
    """The variance in at least single precision, where squares of half floats cannot overflow."""
    tensor(x)
    axes = many_axes(axis, x.ndim) if x.ndim else []
    x = widened(x) if is_inexact(x.dtype) else _C.cast(x, dtype.FLOAT64)
    deviation = x - _C.mean(x, axes, True)
    squares = (
        _C.real(deviation * _C.conj(deviation)) if x.dtype.is_complex else _C.square(deviation)
    )
    freedom = max(prod(x.shape[each] for each in axes) - correction, 0)
    return _C.sum(squares, axes, keepdim) / float(freedom)


def _rounded(result: Tensor, x: Tensor) -> Tensor:
    if x.dtype.is_complex:
        return result
    return _C.cast(result, x.dtype if x.dtype.is_floating_point else get_default_dtype())


@op
def var(
    x: Tensor,
    axis: Axes | None = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    name: str | None = None,
    *,
    correction: float = 1,
    out: Tensor | None = None,
) -> Tensor:
    """The variance: the sum of squared distances from the mean, over `count - correction`.

    Args:
        x: Any tensor; integers give the default floating-point dtype.
        axis: The axes to reduce, by default all.
        unbiased: True sets `correction` to 1, and False to 0.
        keepdim: Whether the reduced axes stay, with size 1.
        correction: The degrees of freedom that are used up.

    Examples:
        >>> paddle.var(paddle.to_tensor([1.0, 3.0])).item()
        2.0
    """
    if unbiased is not None:
        if correction != 1:
            raise invalid_argument(f"pass either unbiased or correction={correction}, not both.")
        correction = int(unbiased)
    return _rounded(_variance(x, axis, keepdim, correction), x)


@op
def std(
    x: Tensor,
    axis: Axes | None = None,
    unbiased: bool = True,
    keepdim: bool = False,
    name: str | None = None,
) -> Tensor:
    """The standard deviation: the square root of `var`.

    Args:
        x: Any tensor; integers give the default floating-point dtype.
        axis: The axes to reduce, by default all.
        unbiased: Whether to divide by one less than the count.
        keepdim: Whether the reduced axes stay, with size 1.

    Examples:
        >>> paddle.std(paddle.to_tensor([1.0, 3.0]), unbiased=False).item()
        1.0
    """
    return _rounded(_C.sqrt(_variance(x, axis, keepdim, int(bool(unbiased)))), x)
