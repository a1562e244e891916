"""Operators that replace a regular part of a tensor: a slice or a diagonal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import failed_assertion, invalid_argument, precondition_not_met
from paddle._op import inplace, op
from paddle._tensor import Tensor
from paddle.tensor.manipulation.slicing import diagonal, strided_slice

if TYPE_CHECKING:
    from paddle._typing import Axes

__all__ = [
    "diagonal_scatter",
    "fill_diagonal_",
    "fill_diagonal_tensor",
    "fill_diagonal_tensor_",
    "select_scatter",
    "slice_scatter",
]


@op
def slice_scatter(
    x: Tensor,
    value: Tensor,
    axes: Sequence[int],
    starts: Axes,
    ends: Axes,
    strides: Axes,
    name: str | None = None,
) -> Tensor:
    """Copy `x` with `value` in the place of a strided slice.

    Args:
        x: Any tensor.
        value: Broadcast to the shape of the slice.
        axes: The axes that the slice cuts.
        starts: Where each range begins.
        ends: The position after each range.
        strides: The step of each range.

    Examples:
        >>> paddle.slice_scatter(paddle.zeros([4]), paddle.ones([2]), [0], [0], [4], [2]).tolist()
        [1.0, 0.0, 1.0, 0.0]
    """
    result = _C.clone(x)
    _C.assign(strided_slice(result, axes, starts, ends, strides), value)
    return result


@op
def select_scatter(
    x: Tensor, values: Tensor, axis: int, index: int, name: str | None = None
) -> Tensor:
    """Copy `x` with `values` at one position of an axis.

    Args:
        x: A tensor with at least one axis.
        values: A tensor with the shape of `x` less that axis.
        axis: The axis.
        index: The position.

    Examples:
        >>> paddle.select_scatter(paddle.zeros([2, 2]), paddle.ones([2]), 1, 0).tolist()
        [[1.0, 0.0], [1.0, 0.0]]
    """
    result = _C.clone(x)
    part = _C.select(result, axis, index)
    if values.shape != part.shape:
        raise precondition_not_met(
            f"values must have shape {list(part.shape)}, but has {list(values.shape)}."
        )
    _C.assign(part, values)
    return result


@op(spellings={"src": "y", "dim1": "axis1", "dim2": "axis2"})
def diagonal_scatter(
    x: Tensor, y: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1, name: str | None = None
) -> Tensor:
    """Copy `x` with `y` in the place of a diagonal.

    Args:
        x: A tensor with at least two axes.
        y: A tensor with the shape that `diagonal` gives.
        offset: How far above the main diagonal to go; negative is below.
        axis1: The axis of the rows.
        axis2: The axis of the columns.

    Examples:
        >>> paddle.diagonal_scatter(paddle.zeros([2, 2]), paddle.ones([2])).tolist()
        [[1.0, 0.0], [0.0, 1.0]]
    """
    result = _C.clone(x)
    part = diagonal(result, offset, axis1, axis2)
    if y.shape != part.shape:
        raise failed_assertion(f"y must have shape {list(part.shape)}, but has {list(y.shape)}.")
    _C.assign(part, y)
    return result


@op
def fill_diagonal_tensor(
    x: Tensor, y: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1, name: str | None = None
) -> Tensor:
    """Another name for `diagonal_scatter`.

    Args:
        x: A tensor with at least two axes.
        y: A tensor with the shape that `diagonal` gives.
        offset: How far above the main diagonal to go; negative is below.
        dim1: The axis of the rows.
        dim2: The axis of the columns.

    Examples:
        >>> paddle.zeros([2, 2]).fill_diagonal_tensor(paddle.ones([1]), 1).tolist()
        [[0.0, 1.0], [0.0, 0.0]]
    """
    return diagonal_scatter(x, y, offset, dim1, dim2)


@op(spellings={"fill_value": "value"})
def fill_diagonal_(
    x: Tensor, value: float, offset: int = 0, wrap: bool = False, name: str | None = None
) -> Tensor:
    """Write `value` on the main diagonal of `x`, and return `x`.

    Args:
        x: A matrix, or a tensor whose axes all have one size.
        value: The number to write.
        offset: Moves each write this far along the last axis; those that leave it are skipped.
        wrap: In a tall matrix, skip a row after the diagonal ends, and start it again.

    Examples:
        >>> paddle.zeros([4, 2], "int64").fill_diagonal_(1, wrap=True).tolist()
        [[1, 0], [0, 1], [0, 0], [1, 0]]
    """
    if x.ndim < 2 or (x.ndim > 2 and len(set(x.shape)) > 1):
        raise invalid_argument(
            f"x must be a matrix or have equal sizes, but has shape {list(x.shape)}."
        )
    height, width = x.shape[0], x.shape[-1]
    columns = range(max(0, -offset), min(width, width - offset))
    tops = range(0, height if wrap else 1, width + 1)
    rows = [top + column for top in tops for column in columns if top + column < height]
    if rows:
        last = [row % (width + 1) + offset for row in rows]
        _C.setitem(x, (*[rows] * (x.ndim - 1), last), value)
    return x


fill_diagonal_tensor_ = inplace(fill_diagonal_tensor)
