"""The shapes of tensors, and arithmetic on shapes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from paddle import _C
from paddle._arguments import integers
from paddle._errors import invalid_argument, invalid_type
from paddle._op import op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype as DType
from paddle.tensor._operands import (
    tensor,
)

if TYPE_CHECKING:
    from collections.abc import Sequence

    from paddle._typing import (
        ShapeLike,
    )

__all__ = [
    "broadcast_shape",
    "broadcast_shapes",
    "check_shape",
    "is_empty",
    "numel",
    "rank",
    "shape",
]


@op
def shape(input: Tensor) -> Tensor:
    """The sizes of the axes, as an int64 tensor.

    Args:
        input: The tensor to measure.

    Examples:
        >>> paddle.shape(paddle.ones([2, 3])).tolist()
        [2, 3]
    """
    return _C.from_array(np.array(tensor(input, "input").shape, np.int64))


@op
def rank(input: Tensor) -> Tensor:
    """The number of axes, as a 0-d int32 tensor.

    Args:
        input: The tensor to measure.

    Examples:
        >>> paddle.rank(paddle.ones([2, 3])).tolist()
        2
    """
    return _C.full([], tensor(input, "input").ndim, DType.INT32)


@op
def numel(x: Tensor, name: str | None = None) -> Tensor:
    """The number of elements, as a 0-d int64 tensor. `x.size` gives it as an int.

    Args:
        x: The tensor to measure.

    Examples:
        >>> paddle.numel(paddle.ones([2, 3])).tolist()
        6
    """
    return _C.full([], tensor(x)._numel, DType.INT64)


@op
def is_empty(x: Tensor, name: str | None = None) -> Tensor:
    """Whether there are no elements, as a 0-d bool tensor.

    Args:
        x: The tensor to measure.

    Examples:
        >>> paddle.is_empty(paddle.ones([2, 0])).tolist()
        True
    """
    return _C.full([], tensor(x)._numel == 0, DType.BOOL)


def _broadcast_size(a: int, b: int) -> int | None:
    if a == b or b == 1:
        return a
    if a == 1:
        return b
    if -1 in (a, b):
        return max(a, b)
    return None


def broadcast_shape(x_shape: Sequence[int] | Tensor, y_shape: Sequence[int] | Tensor) -> list[int]:
    """The shape that tensors of two shapes broadcast to.

    Args:
        x_shape: A shape, in which -1 stands for an unknown size.
        y_shape: Another.

    Examples:
        >>> paddle.broadcast_shape([2, 1, 3], [4, 1])
        [2, 4, 3]
    """
    x, y = integers(x_shape), integers(y_shape)
    extra = len(x) - len(y)
    result = []
    for a, b in zip([1] * -extra + x, [1] * extra + y, strict=True):
        size = _broadcast_size(a, b)
        if size is None:
            raise invalid_argument(f"shapes {x} and {y} do not broadcast: {a} meets {b}.")
        result.append(size)
    return result


def broadcast_shapes(*shapes: Sequence[int] | Tensor) -> list[int]:
    """The shape that tensors of all the given shapes broadcast to.

    Args:
        shapes: Any number of shapes.

    Examples:
        >>> paddle.broadcast_shapes([2, 1], [3], [1, 1, 1])
        [1, 2, 3]
    """
    result: list[int] = []
    for sizes in shapes:
        result = broadcast_shape(result, sizes)
    return result


def check_shape(
    shape: ShapeLike,
    op_name: str,
    expected_shape_type: tuple[type, ...] = (list, tuple, Tensor),
    expected_element_type: tuple[type, ...] = (int, np.integer, Tensor),
    expected_tensor_dtype: Sequence[str] = ("int32", "int64"),
) -> None:
    """Raise a `TypeError` unless `shape` is fit to be a shape argument.

    Args:
        shape: The argument to check.
        op_name: The call to name in the error.
        expected_shape_type: The types that `shape` may have.
        expected_element_type: The types that its items may have.
        expected_tensor_dtype: The dtypes that tensors in it may have.

    Examples:
        >>> paddle.check_shape([2, 3], "zeros") is None
        True
    """
    if not isinstance(shape, expected_shape_type):
        raise invalid_type(f"{op_name}: shape cannot be a {type(shape).__name__}.")
    for size in shape if isinstance(shape, list | tuple) else [shape]:
        if isinstance(size, Tensor) and size.dtype.label not in expected_tensor_dtype:
            raise invalid_type(f"{op_name}: shape cannot hold a tensor of {size.dtype}.")
        if size is not shape and not isinstance(size, expected_element_type):
            raise invalid_type(f"{op_name}: shape cannot hold {size!r}.")
