"""Operators that reorder axes, or the elements along them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, overload

from paddle import _C
from paddle._arguments import integer, integers, one_axis
from paddle._errors import failed_assertion, invalid_argument, invalid_type
from paddle._op import inplace, op
from paddle._tensor import Tensor
from paddle.tensor._operands import tensor
from paddle.tensor._overloads import torch_form
from paddle.tensor._positions import existing_axis, flat, lanes

if TYPE_CHECKING:
    from paddle._typing import Axes

__all__ = [
    "flip",
    "moveaxis",
    "permute",
    "reverse",
    "roll",
    "rot90",
    "swapaxes",
    "swapdims",
    "transpose",
    "transpose_",
]


def _swap(*args: Any, **kwargs: Any) -> tuple[Tensor, list[int]]:
    """From PyTorch's arguments to `transpose`: the tensor, and the order with two axes swapped."""
    if kwargs:
        names = ("input", "x", "dim0", "axis0", "dim1", "axis1")
        args = (*args, *(kwargs.pop(name) for name in names if name in kwargs))
    if len(args) != 3 or kwargs.keys() - {"name"}:
        given = [*args[1:], *kwargs]
        raise invalid_type(f"expected a list of axes or two axes, but got {given}.")
    x = args[0]
    order = list(range(x.ndim))
    first, second = one_axis(args[1], x.ndim), one_axis(args[2], x.ndim)
    if order:
        order[first], order[second] = second, first
    return x, order


def _torch_transpose(*args: Any, **kwargs: Any) -> Tensor:
    return transpose(*_swap(*args, **kwargs))


def _torch_transpose_(*args: Any, **kwargs: Any) -> Tensor:
    return transpose_(*_swap(*args, **kwargs))


@overload
def transpose(x: Tensor, perm: Sequence[int], name: str | None = None) -> Tensor: ...
@overload
def transpose(x: Tensor, dim0: int, dim1: int, /) -> Tensor: ...
@torch_form(_torch_transpose, "dim0", "axis0")
@op
def transpose(x: Tensor, perm: Any, name: Any = None) -> Tensor:
    """Reorder the axes, sharing storage. `transpose(x, a, b)` exchanges two of them.

    Args:
        x: Any tensor.
        perm: For each axis of the result, the axis of `x` that it comes from. Axes beyond the
            length of the list stay where they are.

    Examples:
        >>> list(paddle.transpose(paddle.ones([2, 3, 4]), [2, 0, 1]).shape)
        [4, 2, 3]
        >>> list(paddle.transpose(paddle.ones([2, 3, 4]), 0, -1).shape)
        [4, 3, 2]
    """
    order = integers(perm)
    if len(order) < x.ndim and sorted(order) == list(range(len(order))):
        order += range(len(order), x.ndim)
    return _C.permute(x, order)


@op(variadic="dims")
def permute(input: Tensor, dims: Axes) -> Tensor:
    """Reorder the axes, sharing storage.

    Args:
        input: Any tensor.
        dims: For each axis of the result, the axis that it comes from.

    Examples:
        >>> list(paddle.ones([2, 3, 4]).permute(2, 0, 1).shape)
        [4, 2, 3]
    """
    return _C.permute(input, dims)


@op
def moveaxis(x: Tensor, source: Axes, destination: Axes, name: str | None = None) -> Tensor:
    """Move some axes, keeping the others in their order and sharing storage.

    Args:
        x: Any tensor.
        source: The axes to move.
        destination: Where each one ends up.

    Examples:
        >>> list(paddle.moveaxis(paddle.ones([2, 3, 4]), 0, -1).shape)
        [3, 4, 2]
    """
    origins, targets, rank = integers(source), integers(destination), x.ndim
    if len(origins) != len(targets):
        raise failed_assertion(f"source {origins} and destination {targets} differ in length.")
    for axis in (*origins, *targets):
        if not -rank <= axis < rank:
            raise failed_assertion(f"axis {axis} is out of range for {rank} axes.")
    origins, targets = _listed_axes(x, origins), _listed_axes(x, targets)
    order = [axis for axis in range(rank) if axis not in origins]
    for target, origin in sorted(zip(targets, origins, strict=True)):
        order.insert(target, origin)
    return _C.permute(x, order)


def _listed_axes(x: Tensor, axes: Axes) -> list[int]:
    """Distinct axes in the order given; the empty list means none."""
    listed = [existing_axis(x, axis) for axis in integers(axes)]
    if len(set(listed)) != len(listed):
        raise invalid_argument(f"axes must be distinct, but are {integers(axes)}.")
    return listed


@op(variadic="axis")
def flip(x: Tensor, axis: Axes, name: str | None = None) -> Tensor:
    """Copy `x` with the elements along some axes in reverse order.

    Args:
        x: Any tensor.
        axis: The axes to reverse.

    Examples:
        >>> paddle.flip(paddle.to_tensor([[1, 2], [3, 4]]), 1).tolist()
        [[2, 1], [4, 3]]
    """
    for each in _listed_axes(x, axis):
        x = _C.slice(x, each, None, None, -1)
    return _C.clone(x)


@op
def roll(x: Tensor, shifts: Axes, axis: Axes | None = None, name: str | None = None) -> Tensor:
    """Shift the elements along some axes; those that leave one end enter at the other.

    Args:
        x: Any tensor.
        shifts: How far to shift along each axis.
        axis: The axes. By default the elements are shifted as one flat sequence.

    Examples:
        >>> paddle.roll(paddle.arange(4), 1).tolist()
        [3, 0, 1, 2]
    """
    tensor(x)
    distances, axes = integers(shifts), [] if axis is None else integers(axis)
    if len(distances) != max(len(axes), 1):
        raise invalid_argument(f"shifts {distances} must hold one number per axis of {axes}.")
    rolled = x if axes else flat(x)
    for distance, each in zip(distances, axes or [0], strict=True):
        rolled, each = lanes(rolled, each)
        cut = -distance % max(rolled.shape[each], 1)
        rolled = _C.concat(
            [_C.slice(rolled, each, cut, None), _C.slice(rolled, each, 0, cut)], each
        )
    return _C.view(rolled, x.shape)


@op
def rot90(x: Tensor, k: int = 1, axes: Sequence[int] = (0, 1), name: str | None = None) -> Tensor:
    """Turn `x` by quarter turns, from the first of two axes towards the second.

    Args:
        x: A tensor with at least two axes. It is returned itself after whole turns.
        k: The number of quarter turns.
        axes: The two axes of the plane.

    Examples:
        >>> paddle.rot90(paddle.to_tensor([[1, 2], [3, 4]])).tolist()
        [[2, 4], [1, 3]]
    """
    plane = _listed_axes(x, axes)
    if len(plane) != 2:
        raise invalid_argument(f"axes must name two axes, but is {axes}.")
    turns = integer(k, "k") % 4
    if turns == 0:
        return x
    if turns == 2:
        return flip(x, plane)
    return flip(_C.transpose(x, plane[0], plane[1]), plane[turns // 2])


reverse = flip
swapaxes = swapdims = transpose
transpose_ = torch_form(_torch_transpose_, "dim0", "axis0")(inplace(transpose, reshapes=True))
