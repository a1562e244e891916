"""Regular parts of a tensor: slices, windows and diagonals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import integer, integers
from paddle._errors import failed_assertion, invalid_argument, out_of_range
from paddle._op import op
from paddle._tensor import Tensor
from paddle.tensor._operands import tensor
from paddle.tensor._positions import (
    at_least,
    lanes,
    with_size,
)

if TYPE_CHECKING:
    from paddle._typing import Axes, IntLike, ShapeLike

__all__ = ["as_strided", "crop", "diagonal", "narrow", "slice", "strided_slice", "unfold"]


@op
def slice(input: Tensor, axes: Sequence[int], starts: Axes, ends: Axes) -> Tensor:
    """A range along each of some axes, sharing storage.

    Args:
        input: Any tensor.
        axes: The axes to cut.
        starts: Where each range begins. As in Python, bounds may be negative or out of range.
        ends: The position after each range.

    Examples:
        >>> paddle.slice(paddle.arange(5), [0], [1], [-1]).tolist()
        [1, 2, 3]
    """
    return strided_slice(input, axes, starts, ends, [1] * len(integers(axes)))


@op
def strided_slice(
    x: Tensor, axes: Sequence[int], starts: Axes, ends: Axes, strides: Axes, name: str | None = None
) -> Tensor:
    """A range with a step along each of some axes, sharing storage.

    Args:
        x: Any tensor.
        axes: The axes to cut.
        starts: Where each range begins. As in Python, bounds may be negative or out of range.
        ends: The position after each range.
        strides: The step of each range; a negative one goes backwards.

    Examples:
        >>> paddle.strided_slice(paddle.arange(5), [0], [4], [0], [-2]).tolist()
        [4, 2]
    """
    chosen, *bounds = (integers(each) for each in (axes, starts, ends, strides))
    if not chosen:
        raise invalid_argument("axes must name at least one axis, but is empty.")
    for label, values in zip(("starts", "ends", "strides"), bounds, strict=True):
        if len(values) != len(chosen):
            raise invalid_argument(f"{label} {values} must hold one number per axis of {chosen}.")
    for axis, start, end, step in zip(chosen, *bounds, strict=True):
        x = _C.slice(x, axis, start, end, step)
    return x


@op
def narrow(input: Tensor, dim: int, start: IntLike, length: int) -> Tensor:
    """`length` consecutive positions of one axis, sharing storage.

    Args:
        input: A tensor with at least one axis.
        dim: The axis to cut.
        start: The first position; a negative one counts from the end.
        length: The number of positions, which must all exist.

    Examples:
        >>> paddle.narrow(paddle.arange(5), 0, 1, 2).tolist()
        [1, 2]
    """
    if not -input.ndim <= dim < input.ndim:
        raise out_of_range(f"dim {dim} is out of range for shape {list(input.shape)}.")
    size, first, length = input.shape[dim], integer(start, "start"), integer(length, "length")
    first += size if first < 0 else 0
    if not 0 <= first <= first + length <= size:
        raise failed_assertion(f"{length} positions from {int(start)} do not fit in size {size}.")
    return _C.slice(input, dim, first, first + length)


@op
def crop(
    x: Tensor, shape: ShapeLike | None = None, offsets: Axes | None = None, name: str | None = None
) -> Tensor:
    """Copy a box out of `x`.

    Args:
        x: Any tensor.
        shape: The size of the box along each axis; -1 reaches to the end. By default that of `x`.
        offsets: The corner of the box, by default the origin.

    Examples:
        >>> paddle.crop(paddle.arange(9).reshape([3, 3]), [2, -1], [1, 1]).tolist()
        [[4, 5], [7, 8]]
    """
    sizes = integers(x.shape if shape is None else shape)
    corner = [0] * x.ndim if offsets is None else integers(offsets)
    if not len(sizes) == len(corner) == x.ndim:
        raise invalid_argument(f"shape {sizes} and offsets {corner} must hold {x.ndim} numbers.")
    box = x
    for axis, (start, size, limit) in enumerate(zip(corner, sizes, x.shape, strict=True)):
        end = limit if size == -1 else start + size
        if not 0 <= start <= end <= limit:
            raise invalid_argument(f"shape {sizes} at {corner} does not fit in {list(x.shape)}.")
        box = _C.slice(box, axis, start, end)
    return _C.clone(box)


@op(spellings={"dimension": "axis"})
def unfold(x: Tensor, axis: int, size: int, step: int, name: str | None = None) -> Tensor:
    """Sliding windows along one axis, sharing storage.

    Args:
        x: Any tensor.
        axis: The axis to slide along; in the result it counts the windows.
        size: The length of a window, which becomes a new last axis.
        step: The distance between windows.

    Examples:
        >>> paddle.unfold(paddle.arange(5), 0, 3, 2).tolist()
        [[0, 1, 2], [2, 3, 4]]
    """
    source, axis = lanes(x, axis)
    size, step = at_least(size, 0, "size"), at_least(step, 1, "step")
    length, stride = source.shape[axis], source.strides[axis]
    if size > length:
        raise invalid_argument(f"size {size} exceeds the length {length} of axis {axis}.")
    shape = [*with_size(source.shape, axis, (length - size) // step + 1), size]
    strides = [*with_size(source.strides, axis, stride * min(step, length)), stride]
    windows = _C.as_strided(source, shape, strides, source._offset)
    return windows if x.ndim else _C.select(windows, 0, 0)


@op(spellings={"dim1": "axis1", "dim2": "axis2"})
def diagonal(
    x: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1, name: str | None = None
) -> Tensor:
    """A diagonal of the matrices that two axes span, as a new last axis that shares storage.

    Args:
        x: A tensor with at least two axes.
        offset: How far above the main diagonal to go; negative is below.
        axis1: The axis of the rows.
        axis2: The axis of the columns.

    Examples:
        >>> paddle.diagonal(paddle.arange(6).reshape([2, 3]), 1).tolist()
        [1, 5]
    """
    tensor(x)
    if not (-x.ndim <= axis1 < x.ndim and -x.ndim <= axis2 < x.ndim):
        raise out_of_range(f"axes {axis1} and {axis2} are out of range for shape {list(x.shape)}.")
    rows, columns, offset = axis1 % x.ndim, axis2 % x.ndim, integer(offset, "offset")
    if rows == columns:
        raise invalid_argument(f"axis1 and axis2 must differ, but both are axis {rows}.")
    if offset:
        x = _C.slice(x, columns if offset > 0 else rows, abs(offset), None)
    shape, strides = x.shape, x.strides
    others = [axis for axis in range(x.ndim) if axis not in (rows, columns)]
    return _C.as_strided(
        x,
        [*(shape[axis] for axis in others), min(shape[rows], shape[columns])],
        [*(strides[axis] for axis in others), strides[rows] + strides[columns]],
        x._offset,
    )


@op
def as_strided(
    x: Tensor, shape: Sequence[int], stride: Sequence[int], offset: int = 0, name: str | None = None
) -> Tensor:
    """See the storage of `x` with any shape and strides that stay inside it.

    Args:
        x: Any tensor.
        shape: The sizes of the view.
        stride: The step along each axis, in elements.
        offset: Where the view begins, in bytes from the start of the storage.

    Examples:
        >>> paddle.as_strided(paddle.arange(4), [3, 2], [1, 1]).tolist()
        [[0, 1], [1, 2], [2, 3]]
    """
    first, rest = divmod(at_least(offset, 0, "offset"), x.element_size())
    if rest:
        raise invalid_argument(f"offset counts bytes, and {offset} falls inside an element.")
    return _C.as_strided(x, shape, stride, first)
