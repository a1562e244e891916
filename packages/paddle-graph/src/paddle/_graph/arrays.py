"""The calls of a graph on tensor arrays: lists that grow as it runs."""

from __future__ import annotations

import paddle
from paddle import Tensor
from paddle._errors import out_of_range


def create_array() -> list[Tensor]:
    return []


def array_write_(array: list[Tensor], x: Tensor, index: Tensor | int) -> list[Tensor]:
    """Replace an item, or append one."""
    at = _position(index, len(array) + 1)
    array[at : at + 1] = [x]
    return array


def array_read(array: list[Tensor], index: Tensor | int) -> Tensor:
    return array[_position(index, len(array))]


def array_length(array: list[Tensor]) -> Tensor:
    return paddle.full([1], len(array), "int64")


def array_to_tensor(array: list[Tensor], axis: int, use_stack: bool) -> list[Tensor]:
    """The items joined, and the size of each along `axis`."""
    sizes = [x.shape[axis] if -x.ndim <= axis < x.ndim else 1 for x in array]
    joined = paddle.stack(array, axis) if use_stack else paddle.concat(array, axis)
    return [joined, paddle.to_tensor(sizes, "int32")]


def _position(index: Tensor | int, limit: int) -> int:
    if not 0 <= (at := int(index)) < limit:
        raise out_of_range(f"the position in the array must be in [0, {limit}), but is {at}.")
    return at
