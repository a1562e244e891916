"""Differences and integrals of sampled values."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import one_axis
from paddle._errors import invalid_argument, invalid_type, out_of_range
from paddle._op import op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype as DType
from paddle.tensor._operands import (
    is_inexact,
    tensor,
)
from paddle.tensor._positions import at_least
from paddle.tensor.scan import cumsum

if TYPE_CHECKING:
    from paddle._typing import (
        FloatLike,
    )

__all__ = ["cumulative_trapezoid", "diff", "trapezoid"]


def _neighbours(x: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """All but the last, and all but the first, along an axis."""
    if x.ndim == 0:
        raise out_of_range("a 0-d tensor has no neighbouring elements.")
    return _C.slice(x, axis, None, -1), _C.slice(x, axis, 1, None)


def _areas(y: Tensor, x: Tensor | None, dx: FloatLike | None, axis: int) -> Tensor:
    """The area under each segment of a sampled curve."""
    if x is not None and dx is not None:
        raise invalid_argument("pass either x or dx, but not both.")
    for label, values in (("y", tensor(y, "y")), ("x", x)):
        if values is not None and not is_inexact(tensor(values, label).dtype):
            raise invalid_type(f"{label} must be floating-point, but is {values.dtype}.")
    if isinstance(dx, Tensor) and dx.ndim > 1:
        raise invalid_argument(f"dx must be a number, but has shape {list(dx.shape)}.")
    left, right = _neighbours(y, axis)
    if x is None:
        return (left + right) * ((1.0 if dx is None else dx) / 2)
    axis = one_axis(axis, y.ndim) - y.ndim
    if x.ndim == 1:
        x = _C.view(x, [x._numel] + [1] * (-1 - axis))
    before, after = _neighbours(x, axis)
    if x.shape[axis] != y.shape[axis]:
        raise invalid_argument(f"x has {x.shape[axis]} points, but y has {y.shape[axis]}.")
    return (left + right) * ((after - before) / 2)


@op
def diff(
    x: Tensor,
    n: int = 1,
    axis: int = -1,
    prepend: Tensor | None = None,
    append: Tensor | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The differences between neighbours along an axis; for bools, whether they differ.

    Args:
        x: A tensor with at least one axis.
        n: How many times to take differences.
        axis: The axis.
        prepend: Values to join before `x` first.
        append: Values to join after `x` first.

    Examples:
        >>> paddle.diff(paddle.to_tensor([1, 4, 9, 16])).tolist()
        [3, 5, 7]
    """
    parts = [part for part in (prepend, tensor(x), append) if part is not None]
    if len(parts) > 1:
        x = _C.concat(parts, axis)
    for _ in range(at_least(n, 1, "n")):
        before, after = _neighbours(x, axis)
        x = after != before if x.dtype is DType.BOOL else after - before
        if x.shape[axis] == 0:
            break
    return x


@op
def trapezoid(
    y: Tensor,
    x: Tensor | None = None,
    dx: FloatLike | None = None,
    axis: int = -1,
    name: str | None = None,
) -> Tensor:
    """The integral of sampled values by the trapezoidal rule.

    Args:
        y: The samples of the function.
        x: Where they were taken: a vector, or a tensor that broadcasts with `y`.
        dx: Their even spacing, instead of `x`. With neither, the spacing is 1.
        axis: The axis to integrate along.

    Examples:
        >>> paddle.trapezoid(paddle.to_tensor([1.0, 2.0, 4.0])).tolist()
        4.5
    """
    return _C.sum(_areas(y, x, dx, axis), axis)


@op
def cumulative_trapezoid(
    y: Tensor,
    x: Tensor | None = None,
    dx: FloatLike | None = None,
    axis: int = -1,
    name: str | None = None,
) -> Tensor:
    """The integral by the trapezoidal rule from the first sample to each later one.

    Args:
        y: The samples of the function.
        x: Where they were taken: a vector, or a tensor that broadcasts with `y`.
        dx: Their even spacing, instead of `x`. With neither, the spacing is 1.
        axis: The axis to integrate along.

    Examples:
        >>> paddle.cumulative_trapezoid(paddle.to_tensor([1.0, 2.0, 4.0])).tolist()
        [1.5, 4.5]
    """
    return cumsum(_areas(y, x, dx, axis), axis)
