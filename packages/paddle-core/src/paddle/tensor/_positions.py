"""What the operators that move, select and count elements share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import integer, one_axis
from paddle._errors import invalid_argument, precondition_not_met
from paddle._tensor import Tensor
from paddle.framework.dtype import as_dtype, dtype
from paddle.tensor._operands import tensor

if TYPE_CHECKING:
    from paddle._typing import DTypeLike, IntLike, Operand

INDEX_DTYPES = (dtype.INT32, dtype.INT64)


def check_index(index: Tensor, name: str = "index") -> None:
    """Refuse anything but a tensor of positions."""
    tensor(index, name)
    if index.dtype not in INDEX_DTYPES:
        raise invalid_argument(f"{name} must be int32 or int64, but is {index.dtype}.")


def check_same_dtype(x: Tensor, other: Tensor, name: str) -> None:
    """Refuse an operand that would have to be converted to the dtype of `x`."""
    tensor(other, name)
    if other.dtype != x.dtype:
        raise invalid_argument(f"{name} must have dtype {x.dtype}, but has {other.dtype}.")


def tensor_list(tensors: Sequence[Tensor], name: str = "x") -> Sequence[Tensor]:
    """`tensors`, if it is a list or tuple of at least one tensor."""
    if not isinstance(tensors, (list, tuple)):
        kind = type(tensors).__name__
        raise invalid_argument(f"{name} must be a list of tensors, but is a {kind}.")
    if not tensors:
        raise invalid_argument(f"{name} must hold at least one tensor, but is empty.")
    for item in tensors:
        tensor(item, f"each item of {name}")
    return tensors


def index_list(index: Tensor) -> Tensor:
    """A 0-d, 1-d or one-column tensor of positions, without the column's axis."""
    check_index(index)
    if index.ndim <= 1:
        return index
    if index.ndim > 2 or index.shape[1] != 1:
        raise invalid_argument(
            f"index must have shape [], [n] or [n, 1], but has {list(index.shape)}."
        )
    return _C.squeeze(index, 1)


def index_dtype(wanted: DTypeLike) -> dtype:
    """The dtype that the caller asks positions to have."""
    if wanted is None or as_dtype(wanted) not in INDEX_DTYPES:
        raise invalid_argument(f"dtype must be int32 or int64, but is {wanted!r}.")
    return as_dtype(wanted)


def at_least(value: IntLike, lowest: int, name: str) -> int:
    """`value` as an int, if it is not below `lowest`."""
    number = integer(value, name)
    if number < lowest:
        raise invalid_argument(f"{name} must be at least {lowest}, but is {number}.")
    return number


def existing_axis(x: Tensor, axis: IntLike) -> int:
    """`axis` counted from the front, for the calls that have no meaning on a 0-d tensor."""
    tensor(x)
    if x.ndim == 0:
        raise invalid_argument(f"a 0-d tensor has no axis {axis}.")
    return one_axis(axis, x.ndim)


def lanes(x: Tensor, axis: IntLike | None) -> tuple[Tensor, int]:
    """`x` and the axis to work along; None, and a 0-d tensor, give one flat lane."""
    tensor(x)
    position = 0 if axis is None else one_axis(axis, x.ndim)
    return (flat(x) if axis is None or x.ndim == 0 else x), position


def flat(x: Tensor) -> Tensor:
    """The elements of `x` along one axis, in row-major order."""
    return _C.view(x, [x._numel])


def with_size(shape: Sequence[int], axis: int, *sizes: int) -> list[int]:
    """`shape` with any number of sizes in the place of one axis."""
    return [*shape[:axis], *sizes, *shape[axis + 1 :]]


def positions(count: int, like: Tensor) -> Tensor:
    """0, 1, ..., `count` - 1 on the device of `like`."""
    return _C.arange(0, 1, count, dtype.INT64, like._device)


def tensor_like(value: Operand, like: Tensor) -> Tensor:
    """A number, array or tensor as a tensor with the dtype and device of `like`."""
    if isinstance(value, Tensor):
        return _C.cast(value, like.dtype)
    result = _C.empty(getattr(value, "shape", ()), like.dtype, like._device)
    _C.assign(result, value)
    return result


def broadcast_together(tensors: Sequence[Tensor]) -> list[Tensor]:
    """Read-only views of `tensors` that all have their common shape."""
    rank = max(each.ndim for each in tensors)
    common = [1] * rank
    for each in tensors:
        for axis, size in enumerate(each.shape, rank - each.ndim):
            if common[axis] == 1:
                common[axis] = size
            elif size not in (1, common[axis]):
                shapes = " and ".join(str(list(each.shape)) for each in tensors)
                raise invalid_argument(f"shapes {shapes} cannot be broadcast together.")
    return [_C.broadcast_to(each, common) for each in tensors]


def coordinates(x: Tensor, index: Tensor) -> list[Tensor]:
    """The last axis of `index` as one tensor per axis of `x[None]`.

    The added axis lets an index with no coordinates at all select the whole of `x`.
    """
    tensor(x)
    check_index(index)
    if index.ndim == 0 or index.shape[-1] > x.ndim:
        raise invalid_argument(
            f"the last axis of index must hold at most {x.ndim} coordinates, but index has shape "
            f"{list(index.shape)}."
        )
    origin = _C.broadcast_to(tensor_like(0, index), index.shape[:-1])
    return [origin, *_C.unbind(index, -1)]


def check_lane_indices(arr: Tensor, indices: Tensor) -> None:
    """Refuse `indices` unless it holds positions and has the axes of `arr`."""
    tensor(arr, "arr")
    check_index(indices, "indices")
    if indices.ndim != arr.ndim:
        raise invalid_argument(
            f"indices must have {arr.ndim} axes, but has shape {list(indices.shape)}."
        )


def check_lanes_fit(indices: Tensor, other: Tensor, name: str, free_axis: int = -1) -> None:
    """Refuse `indices` if it is longer than `other` along any axis but the free one."""
    for axis, (size, limit) in enumerate(zip(indices.shape, other.shape, strict=True)):
        if size > limit and axis != free_axis:
            raise precondition_not_met(
                f"indices of shape {list(indices.shape)} is longer along axis {axis} than {name} "
                f"of shape {list(other.shape)}."
            )
