"""Operators that read the elements at given positions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from paddle import _C
from paddle._arguments import check_rank, one_axis, one_of
from paddle._errors import invalid_argument, invalid_type
from paddle._op import op
from paddle._tensor import Tensor
from paddle.tensor._operands import holds_anywhere, tensor
from paddle.tensor._overloads import torch_form
from paddle.tensor._positions import (
    INDEX_DTYPES,
    at_least,
    check_index,
    check_lane_indices,
    check_lanes_fit,
    coordinates,
    existing_axis,
    flat,
    index_list,
    positions,
    tensor_like,
    with_size,
)

if TYPE_CHECKING:
    from paddle._typing import IntLike

__all__ = [
    "gather",
    "gather_nd",
    "index_sample",
    "index_select",
    "shard_index",
    "take",
    "take_along_axis",
    "take_along_dim",
]


def _torch_gather(input: Tensor, dim: int, index: Tensor, out: Tensor | None = None) -> Tensor:
    return take_along_axis(input, index, dim, broadcast=False, out=out)


@torch_form(_torch_gather, "dim")
@op
def gather(
    x: Tensor,
    index: Tensor,
    axis: IntLike | None = None,
    name: str | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """Pick whole slices along an axis.

    PyTorch's form, `gather(input, dim, index)`, picks single elements like `take_along_axis`.

    Args:
        x: A tensor with at least one axis.
        index: The positions, with shape [n] or [n, 1]. A 0-d tensor removes the axis.
        axis: The axis, by default the first.

    Examples:
        >>> paddle.gather(paddle.to_tensor([[1, 2], [3, 4]]), paddle.to_tensor([1, 1])).tolist()
        [[3, 4], [3, 4]]
    """
    return _C.gather(x, existing_axis(x, 0 if axis is None else axis), [index_list(index)])


@op
def gather_nd(x: Tensor, index: Tensor, name: str | None = None) -> Tensor:
    """Pick elements or slices by their coordinates.

    Args:
        x: Any tensor.
        index: Its last axis holds coordinates along the leading axes of `x`.

    Returns:
        A tensor with the leading axes of `index`, then the axes of `x` that were not indexed.

    Examples:
        >>> x = paddle.to_tensor([[1, 2], [3, 4]])
        >>> paddle.gather_nd(x, paddle.to_tensor([[1, 0]])).tolist()
        [3]
    """
    return _C.gather(_C.unsqueeze(x, 0), 0, coordinates(x, index), as_value_error=True)


def _torch_index_select(input: Tensor, dim: int, index: Tensor, **options: Any) -> Tensor:
    return index_select(input, tensor(index, "index"), dim, **options)


@torch_form(_torch_index_select)
@op
def index_select(
    x: Tensor, index: Tensor, axis: int = 0, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Pick whole slices along an axis. PyTorch's order, `(input, dim, index)`, works too.

    Args:
        x: A tensor with at least one axis.
        index: The positions, with shape [n] or [n, 1].
        axis: The axis.

    Examples:
        >>> paddle.index_select(paddle.to_tensor([[1, 2, 3]]), paddle.to_tensor([2, 0]), 1).tolist()
        [[3, 1]]
    """
    axis, index = existing_axis(x, axis), index_list(index)
    return _C.gather(x, axis, [index if index.ndim else flat(index)], True)


@op
def index_sample(x: Tensor, index: Tensor) -> Tensor:
    """Pick elements from each row by that row's own positions.

    Args:
        x: A matrix.
        index: A matrix of positions with as many rows.

    Examples:
        >>> x = paddle.to_tensor([[1, 2], [3, 4]])
        >>> paddle.index_sample(x, paddle.to_tensor([[1], [0]])).tolist()
        [[2], [3]]
    """
    check_rank(x, "x", 2)
    check_rank(index, "index", 2)
    check_index(index)
    if len(index) != len(x):
        raise invalid_argument(f"index must have {len(x)} rows, but has shape {list(index.shape)}.")
    return _C.gather(x, 0, [_C.unsqueeze(positions(len(x), x), 1), index], as_value_error=True)


@op
def take(
    x: Tensor,
    index: Tensor,
    mode: Literal["raise", "wrap", "clip"] = "raise",
    name: str | None = None,
) -> Tensor:
    """Pick elements by their positions in row-major order.

    Args:
        x: Any tensor.
        index: The positions; the result has their shape.
        mode: What becomes of a position out of range: an error, its remainder, or the nearest
            end. Under "clip", negative positions are out of range.

    Examples:
        >>> x = paddle.to_tensor([[1, 2], [3, 4]])
        >>> paddle.take(x, paddle.to_tensor([-1, 5]), "wrap").tolist()
        [4, 2]
    """
    one_of(mode, ("raise", "wrap", "clip"), "mode")
    if not isinstance(index, Tensor) or index.dtype not in INDEX_DTYPES:
        kind = index.dtype if isinstance(index, Tensor) else type(index).__name__
        raise invalid_type(f"index must be an int32 or int64 tensor, but is {kind}.")
    if mode != "raise" and (count := x._numel):
        index = _C.cast(index, "int64")
        index = index % count if mode == "wrap" else _C.clip(index, 0, count - 1)
    return _C.gather(flat(x), 0, [index], as_value_error=True)


@op
def take_along_axis(
    arr: Tensor, indices: Tensor, axis: int, broadcast: bool = True, *, out: Tensor | None = None
) -> Tensor:
    """Pick elements from each lane along an axis by that lane's own positions.

    Args:
        arr: Any tensor.
        indices: Positions along the axis, in a tensor with as many axes as `arr`.
        axis: The axis.
        broadcast: Whether the other axes of the two are broadcast together. If not, those of
            `indices` may be shorter, and the rest of `arr` is left out.

    Examples:
        >>> x = paddle.to_tensor([[3, 1, 2]])
        >>> paddle.take_along_axis(x, x.argsort(), 1).tolist()
        [[1, 2, 3]]
    """
    check_lane_indices(arr, indices)
    if arr.ndim == 0:
        return _C.squeeze(take_along_axis(flat(arr), flat(indices), axis), 0)
    axis = one_axis(axis, arr.ndim)
    others = with_size(arr.shape, axis, 1)
    if not broadcast:
        check_lanes_fit(indices, arr, "arr", axis)
    elif others != with_size(indices.shape, axis, 1):
        common = [
            mine if size == 1 else size for size, mine in zip(others, indices.shape, strict=True)
        ]
        indices = _C.broadcast_to(indices, common)
        arr = _C.broadcast_to(arr, with_size(common, axis, arr.shape[axis]))
    return _C.take_along_axis(arr, indices, axis)


@op
def shard_index(
    input: Tensor, index_num: int, nshards: int, shard_id: int, ignore_value: int = -1
) -> Tensor:
    """Renumber ids for one shard of a table that is divided evenly among several.

    Args:
        input: Ids below `index_num`, with at least two axes of which the last has size 1.
        index_num: The size of the whole table.
        nshards: The number of shards.
        shard_id: The shard to renumber for.
        ignore_value: What the ids of other shards become.

    Examples:
        >>> paddle.shard_index(paddle.to_tensor([[16], [1]]), 20, 2, 1).tolist()
        [[6], [-1]]
    """
    check_index(input, "input")
    if input.ndim < 2 or input.shape[-1] != 1:
        raise invalid_argument(f"input must have shape [..., n, 1], but has {list(input.shape)}.")
    if not 0 <= shard_id < nshards:
        raise invalid_argument(f"shard_id must be in [0, {nshards}), but is {shard_id}.")
    if holds_anywhere(stray := (input < 0) | (input >= at_least(index_num, 1, "index_num"))):
        raise invalid_argument(
            f"ids must be in [0, {index_num}), but one is {int(input[stray][0])}."
        )
    size = -(-index_num // nshards)
    return _C.where(input // size == shard_id, input % size, tensor_like(ignore_value, input))


take_along_dim = take_along_axis
