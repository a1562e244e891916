"""Views that give the same elements, in the same order, another shape."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from paddle import _C
from paddle._arguments import integers, one_axis
from paddle._errors import invalid_argument
from paddle._op import inplace, op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype
from paddle.tensor._operands import tensor
from paddle.tensor._positions import existing_axis, with_size
from paddle.tensor.creation import to_tensor

if TYPE_CHECKING:
    from paddle._typing import Axes, DTypeLike, Operand, ShapeLike

__all__ = [
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "flatten",
    "flatten_",
    "ravel",
    "reshape",
    "reshape_",
    "squeeze",
    "squeeze_",
    "unflatten",
    "unsqueeze",
    "unsqueeze_",
    "view",
    "view_as",
]


@op(variadic="shape")
def reshape(x: Tensor, shape: ShapeLike, name: str | None = None) -> Tensor:
    """Give `x` another shape, sharing its storage if the strides allow.

    Args:
        x: Any tensor. It is returned itself if `shape` spells out its shape.
        shape: The new sizes. One may be -1, to be inferred; a 0 keeps the size of that axis.

    Examples:
        >>> list(paddle.reshape(paddle.ones([2, 3, 4]), [0, -1]).shape)
        [2, 12]
    """
    sizes = integers(shape)
    result = _C.reshape(x, sizes)
    return x if list.__eq__(sizes, x.shape) else result


@op(spellings={"size": "shape_or_dtype", "dtype": "shape_or_dtype"}, variadic="shape_or_dtype")
def view(x: Tensor, shape_or_dtype: ShapeLike | DTypeLike, name: str | None = None) -> Tensor:
    """See the storage of `x` with another shape or another dtype.

    Args:
        x: Any tensor. It is copied if its strides cannot express the new shape.
        shape_or_dtype: The new sizes, of which one may be -1; or a dtype to read the same bytes
            as, which scales the last axis by the ratio of the element sizes.

    Examples:
        >>> paddle.view(paddle.arange(4), [2, 2]).tolist()
        [[0, 1], [2, 3]]
        >>> hex(paddle.view(paddle.ones([1]), "int32").item())
        '0x3f800000'
    """
    sizes: Any = shape_or_dtype
    if isinstance(sizes, list) and len(sizes) == 1 and _names_dtype(sizes[0]):
        sizes = sizes[0]  # A lone argument was taken for a spread shape.
    return _C.view_dtype(x, sizes) if _names_dtype(sizes) else _C.view(x, sizes)


def _names_dtype(value: object) -> bool:
    return isinstance(value, str | type | dtype | np.dtype)


@op
def view_as(x: Tensor, other: Tensor, name: str | None = None) -> Tensor:
    """See the storage of `x` with the shape of `other`.

    Args:
        x: Any tensor.
        other: A tensor with as many elements.

    Examples:
        >>> paddle.view_as(paddle.arange(2), paddle.ones([2, 1])).tolist()
        [[0], [1]]
    """
    return _C.view(x, other.shape)


@op(spellings={"start_dim": "start_axis", "end_dim": "stop_axis"})
def flatten(x: Tensor, start_axis: int = 0, stop_axis: int = -1, name: str | None = None) -> Tensor:
    """Merge a run of axes into one.

    Args:
        x: Any tensor; a 0-d one gives shape [1].
        start_axis: The first axis of the run.
        stop_axis: Its last axis.

    Examples:
        >>> list(paddle.flatten(paddle.ones([2, 3, 4]), 1).shape)
        [2, 12]
    """
    return _C.flatten(tensor(x), start_axis, stop_axis)


@op
def ravel(input: Tensor) -> Tensor:
    """Merge all axes into one.

    Args:
        input: Any tensor.

    Examples:
        >>> paddle.ravel(paddle.to_tensor([[1, 2], [3, 4]])).tolist()
        [1, 2, 3, 4]
    """
    return flatten(input)


@op(spellings={"sizes": "shape"})
def unflatten(x: Tensor, axis: int, shape: ShapeLike, name: str | None = None) -> Tensor:
    """Divide one axis into several.

    Args:
        x: A tensor with at least one axis.
        axis: The axis to divide.
        shape: The sizes that replace it. One may be -1.

    Examples:
        >>> list(paddle.unflatten(paddle.ones([2, 6]), 1, [3, -1]).shape)
        [2, 3, 2]
    """
    axis = existing_axis(x, axis)
    sizes, length = integers(shape), x.shape[axis]
    if sizes.count(-1) == 1 and 0 not in sizes:
        sizes[sizes.index(-1)] = length // -prod(sizes)
    if prod(sizes) != length:
        raise invalid_argument(f"axis {axis} of size {length} cannot take shape {integers(shape)}.")
    return _C.view(x, with_size(x.shape, axis, *sizes))


@op(variadic="axis")
def squeeze(x: Tensor, axis: Axes | None = None, name: str | None = None) -> Tensor:
    """Drop axes of size 1.

    Args:
        x: Any tensor.
        axis: The axes to drop, by default all that can be. Those of another size are kept.

    Examples:
        >>> list(paddle.squeeze(paddle.ones([1, 2, 1]), 0).shape)
        [2, 1]
    """
    tensor(x)
    shape, rank = x.shape, x.ndim
    chosen = [] if axis is None else [one_axis(each, rank) for each in integers(axis)]
    kept = [size for at, size in enumerate(shape) if size != 1 or (chosen and at not in chosen)]
    return _C.view(x, kept)


@op
def unsqueeze(x: Tensor, axis: Axes, name: str | None = None) -> Tensor:
    """Insert axes of size 1.

    Args:
        x: Any tensor.
        axis: Where to insert. Several are inserted in turn, each counted in the shape so far.

    Examples:
        >>> list(paddle.unsqueeze(paddle.ones([2, 3]), [0, -1]).shape)
        [1, 2, 3, 1]
    """
    axes = integers(axis)
    for each in axes:
        x = _C.unsqueeze(x, each)
    return x if axes else _C.view(x, x.shape)


def _raise_rank(inputs: Sequence[Any], additions: Sequence[list[int]]) -> Tensor | list[Tensor]:
    """Insert the axes `additions[ndim]` into each input that has too few."""
    listed = inputs[0] if len(inputs) == 1 and isinstance(inputs[0], list | tuple) else ()
    if listed and all(isinstance(item, Tensor) for item in listed):
        inputs = listed
    tensors = [item if isinstance(item, Tensor) else to_tensor(item) for item in inputs]
    raised = [unsqueeze(x, additions[x.ndim]) if x.ndim < len(additions) else x for x in tensors]
    return raised[0] if len(raised) == 1 else raised


@overload
def atleast_1d(only: Operand, /, *, name: str | None = None) -> Tensor: ...
@overload
def atleast_1d(*inputs: Operand, name: str | None = None) -> Tensor | list[Tensor]: ...
@op
def atleast_1d(*inputs: Operand, name: str | None = None) -> Tensor | list[Tensor]:
    """Give each 0-d input shape [1].

    Args:
        *inputs: Tensors, or data for `to_tensor`.

    Returns:
        One tensor for one input, else a list.

    Examples:
        >>> paddle.atleast_1d(paddle.to_tensor(3)).tolist()
        [3]
    """
    return _raise_rank(inputs, [[0]])


@overload
def atleast_2d(only: Operand, /, *, name: str | None = None) -> Tensor: ...
@overload
def atleast_2d(*inputs: Operand, name: str | None = None) -> Tensor | list[Tensor]: ...
@op
def atleast_2d(*inputs: Operand, name: str | None = None) -> Tensor | list[Tensor]:
    """Add leading axes to each input until it has two.

    Args:
        *inputs: Tensors, or data for `to_tensor`.

    Returns:
        One tensor for one input, else a list.

    Examples:
        >>> paddle.atleast_2d(paddle.arange(2)).tolist()
        [[0, 1]]
    """
    return _raise_rank(inputs, [[0, 0], [0]])


@overload
def atleast_3d(only: Operand, /, *, name: str | None = None) -> Tensor: ...
@overload
def atleast_3d(*inputs: Operand, name: str | None = None) -> Tensor | list[Tensor]: ...
@op
def atleast_3d(*inputs: Operand, name: str | None = None) -> Tensor | list[Tensor]:
    """Give each input three axes: [n] becomes [1, n, 1], and [m, n] becomes [m, n, 1].

    Args:
        *inputs: Tensors, or data for `to_tensor`.

    Returns:
        One tensor for one input, else a list.

    Examples:
        >>> paddle.atleast_3d(paddle.arange(2)).tolist()
        [[[0], [1]]]
    """
    return _raise_rank(inputs, [[0, 0, 0], [0, 2], [2]])


reshape_ = inplace(reshape, reshapes=True)
flatten_ = inplace(flatten, reshapes=True)
squeeze_ = inplace(squeeze, reshapes=True)
unsqueeze_ = inplace(unsqueeze, reshapes=True)
