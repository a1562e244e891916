"""Operators that copy elements several times."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from paddle import _C
from paddle._arguments import check_rank, integers
from paddle._errors import invalid_argument, invalid_type
from paddle._op import op
from paddle._tensor import Tensor
from paddle.tensor._operands import holds_anywhere, tensor
from paddle.tensor._positions import (
    at_least,
    broadcast_together,
    check_index,
    flat,
    lanes,
    positions,
    tensor_list,
    with_size,
)

if TYPE_CHECKING:
    from paddle._typing import IntLike, ShapeLike

__all__ = [
    "broadcast_tensors",
    "broadcast_to",
    "cartesian_prod",
    "combinations",
    "expand",
    "expand_as",
    "repeat",
    "repeat_interleave",
    "tile",
]


@op(variadic="shape")
def expand(x: Tensor, shape: ShapeLike, name: str | None = None) -> Tensor:
    """Copy `x` to a larger shape, repeating it along axes of size 1 and new leading axes.

    Args:
        x: Any tensor.
        shape: The new sizes; -1 keeps the size of an existing axis.

    Examples:
        >>> paddle.expand(paddle.arange(2), [2, -1]).tolist()
        [[0, 1], [0, 1]]
    """
    tensor(x)
    sizes = integers(shape)
    added = len(sizes) - x.ndim
    if added < 0 or -1 in sizes[:added]:
        raise invalid_argument(f"cannot broadcast shape {list(x.shape)} to {sizes}.")
    for axis, size in enumerate(x.shape, added):
        if sizes[axis] == -1:
            sizes[axis] = size
    return _C.clone(_C.broadcast_to(x, sizes))


@op
def broadcast_to(x: Tensor, shape: ShapeLike, name: str | None = None) -> Tensor:
    """NumPy's name for `expand`. Here too the result is a copy.

    Args:
        x: Any tensor.
        shape: The new sizes; -1 keeps the size of an existing axis.

    Examples:
        >>> paddle.broadcast_to(paddle.to_tensor(7), [3]).tolist()
        [7, 7, 7]
    """
    return expand(x, shape)


@op
def expand_as(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Copy `x` to the shape of `y` by broadcasting.

    Args:
        x: Any tensor.
        y: The tensor whose shape to take.

    Examples:
        >>> paddle.expand_as(paddle.to_tensor([7]), paddle.ones([3])).tolist()
        [7, 7, 7]
    """
    return expand(x, y.shape)


@op
def broadcast_tensors(input: Sequence[Tensor], name: str | None = None) -> list[Tensor]:
    """Copy tensors to their common shape by broadcasting.

    Args:
        input: The tensors.

    Examples:
        >>> rows, columns = paddle.broadcast_tensors([paddle.ones([2, 1]), paddle.ones([3])])
        >>> list(rows.shape), list(columns.shape)
        ([2, 3], [2, 3])
    """
    return [_C.clone(each) for each in broadcast_together(tensor_list(input, "input"))]


@op(spellings={"dims": "repeat_times"}, variadic="repeat_times")
def tile(x: Tensor, repeat_times: ShapeLike, name: str | None = None) -> Tensor:
    """Lay copies of `x` side by side.

    Args:
        x: Any tensor.
        repeat_times: The number of copies along each axis. This list and the shape are aligned
            at their ends, and the shorter is padded with ones.

    Examples:
        >>> paddle.tile(paddle.arange(2), [2, 2]).tolist()
        [[0, 1, 0, 1], [0, 1, 0, 1]]
    """
    tensor(x)
    times = [at_least(count, 0, "repeat_times") for count in integers(repeat_times)]
    shape = [1] * (len(times) - x.ndim) + list(x.shape)
    pairs = list(zip([1] * (x.ndim - len(times)) + times, shape, strict=True))
    # Each axis gets one before it to broadcast along. Sizes of 1 are left out to keep the rank low.
    small, large = [], []
    for count, size in pairs:
        if count != 1:
            small.append(1)
            large.append(count)
        if size != 1:
            small.append(size)
            large.append(size)
    copies = _C.clone(_C.broadcast_to(_C.view(x, small), large))
    return _C.view(copies, [count * size for count, size in pairs])


@op(variadic="repeats")
def repeat(input: Tensor, repeats: ShapeLike) -> Tensor:
    """PyTorch's name for `tile`.

    Args:
        input: Any tensor.
        repeats: The number of copies along each axis.

    Examples:
        >>> paddle.arange(2).repeat(2, 1).tolist()
        [[0, 1], [0, 1]]
    """
    return tile(input, repeats)


@op
def repeat_interleave(
    x: Tensor,
    repeats: IntLike,
    axis: int | None = None,
    name: str | None = None,
    *,
    output_size: int | None = None,
) -> Tensor:
    """Repeat each element before going on to the next.

    Args:
        x: Any tensor.
        repeats: The count for all elements, or a tensor with one for each position of the axis.
        axis: The axis to lengthen. By default `x` is flattened.
        output_size: The length that the axis will have, as a check.

    Examples:
        >>> paddle.repeat_interleave(paddle.arange(3), paddle.to_tensor([2, 0, 1])).tolist()
        [0, 0, 2]
    """
    x, axis = lanes(x, axis)
    length = x.shape[axis]
    if isinstance(repeats, Tensor) and repeats._numel != 1:
        origins = _repeated_positions(repeats, length)
    else:
        count = at_least(repeats, 0, "repeats")
        origins = _C.broadcast_to(_C.unsqueeze(positions(length, x), 1), [length, count])
    result = _C.view(_C.gather(x, axis, [origins]), with_size(x.shape, axis, origins._numel))
    if output_size not in (None, -1, result.shape[axis]):
        raise invalid_argument(f"output_size is {output_size}, but should be {result.shape[axis]}.")
    return result


def _repeated_positions(repeats: Tensor, length: int) -> Tensor:
    check_index(repeats, "repeats")
    if repeats.shape != [length]:
        raise invalid_argument(
            f"repeats must have shape [{length}], but has {list(repeats.shape)}."
        )
    if holds_anywhere(repeats < 0):
        raise invalid_argument(f"repeats must be at least 0, but holds {int(_C.min(repeats))}.")
    ends = _C.cumsum(_C.cast(repeats, "int64"), 0)
    return _C.searchsorted(ends, positions(int(ends[-1]) if length else 0, ends), True)


@op
def cartesian_prod(x: Sequence[Tensor], name: str | None = None) -> Tensor:
    """Every way to pick one element from each tensor, one way per row.

    Args:
        x: 1-d tensors of one dtype. A single one is returned as a 1-d copy.

    Examples:
        >>> paddle.cartesian_prod([paddle.to_tensor([1, 2]), paddle.to_tensor([5, 6])]).tolist()
        [[1, 5], [1, 6], [2, 5], [2, 6]]
    """
    for each in tensor_list(x):
        check_rank(each, "each item of x", 1)
    count = len(x)
    axes = [_C.view(each, [len(each)] + [1] * (count - at)) for at, each in enumerate(x)]
    grid = _C.concat(broadcast_together(axes), count)
    return _C.view(grid, [grid._numel // count, count]) if count > 1 else flat(grid)


@op
def combinations(
    x: Tensor, r: int = 2, with_replacement: bool = False, name: str | None = None
) -> Tensor:
    """Every way to pick `r` elements regardless of order, one way per row.

    Args:
        x: A 1-d tensor.
        r: How many elements to pick; 0 gives an empty 1-d tensor.
        with_replacement: Whether an element may be picked more than once.

    Examples:
        >>> paddle.combinations(paddle.to_tensor([1, 2, 3])).tolist()
        [[1, 2], [1, 3], [2, 3]]
    """
    if x.ndim != 1:
        raise invalid_type(f"x must have 1 axis, but has shape {list(x.shape)}.")
    if at_least(r, 0, "r") == 0:
        return _C.clone(_C.slice(x, 0, 0, 0))
    choose = itertools.combinations_with_replacement if with_replacement else itertools.combinations
    # Knowing the count up front turns an impossible request into an error at once.
    count = math.comb(len(x) + r - 1 if with_replacement else len(x), r)
    picks = np.fromiter(
        itertools.chain.from_iterable(choose(range(len(x)), r)), np.int64, count * r
    )
    return _C.gather(x, 0, [_C.to_device(_C.from_array(picks.reshape(count, r)), x._device)])
