"""Operators that make one tensor out of several."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank
from paddle._op import op
from paddle._tensor import Tensor
from paddle.tensor._positions import check_same_dtype, tensor_list
from paddle.tensor.manipulation.reshaping import atleast_1d, atleast_2d, atleast_3d

if TYPE_CHECKING:
    from paddle._typing import IntLike

__all__ = [
    "block_diag",
    "cat",
    "column_stack",
    "concat",
    "concatenate",
    "dstack",
    "hstack",
    "row_stack",
    "stack",
    "vstack",
]


@op
def concat(
    x: Sequence[Tensor], axis: IntLike = 0, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Join tensors along an existing axis.

    Args:
        x: Tensors of one dtype whose shapes agree on every other axis.
        axis: The axis to lengthen.

    Examples:
        >>> paddle.concat([paddle.arange(2), paddle.arange(3)]).tolist()
        [0, 1, 0, 1, 2]
    """
    return _C.concat(tensor_list(x), axis)


@op
def stack(
    x: Sequence[Tensor], axis: int = 0, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Join tensors along a new axis.

    Args:
        x: Tensors of one shape and dtype.
        axis: The place of the new axis in the result.

    Examples:
        >>> paddle.stack([paddle.arange(2), paddle.arange(2) + 5], axis=1).tolist()
        [[0, 5], [1, 6]]
    """
    return _C.stack(tensor_list(x), axis)


@op
def hstack(x: Sequence[Tensor], name: str | None = None) -> Tensor:
    """Join tensors along their second axis, or along the first if they have no other.

    Args:
        x: Tensors of one dtype.

    Examples:
        >>> paddle.hstack([paddle.ones([1, 1]), paddle.zeros([1, 2])]).tolist()
        [[1.0, 0.0, 0.0]]
    """
    parts = [atleast_1d(each) for each in tensor_list(x)]
    return _C.concat(parts, 0 if parts[0].ndim == 1 else 1)


@op
def vstack(x: Sequence[Tensor], name: str | None = None) -> Tensor:
    """Join tensors along their first axis, taking 1-d ones as rows.

    Args:
        x: Tensors of one dtype.

    Examples:
        >>> paddle.vstack([paddle.arange(2), paddle.arange(2) + 5]).tolist()
        [[0, 1], [5, 6]]
    """
    return _C.concat([atleast_2d(each) for each in tensor_list(x)], 0)


@op
def dstack(x: Sequence[Tensor], name: str | None = None) -> Tensor:
    """Join tensors along their third axis, after `atleast_3d`.

    Args:
        x: Tensors of one dtype.

    Examples:
        >>> paddle.dstack([paddle.arange(2), paddle.arange(2) + 5]).tolist()
        [[[0, 5], [1, 6]]]
    """
    return _C.concat([atleast_3d(each) for each in tensor_list(x)], 2)


@op
def column_stack(x: Sequence[Tensor], name: str | None = None) -> Tensor:
    """Join tensors along their second axis, taking 1-d ones as columns.

    Args:
        x: Tensors of one dtype.

    Examples:
        >>> paddle.column_stack([paddle.arange(2), paddle.arange(2) + 5]).tolist()
        [[0, 5], [1, 6]]
    """
    parts = [each if each.ndim > 1 else _C.view(each, [each._numel, 1]) for each in tensor_list(x)]
    return _C.concat(parts, 1)


@op
def block_diag(inputs: Sequence[Tensor], name: str | None = None) -> Tensor:
    """A matrix with the inputs along its diagonal and zeros elsewhere.

    Args:
        inputs: Tensors of one dtype with at most two axes; 1-d ones are rows.

    Examples:
        >>> paddle.block_diag([paddle.to_tensor([1, 2]), paddle.to_tensor(3)]).tolist()
        [[1, 2, 0], [0, 0, 3]]
    """
    for each in tensor_list(inputs, "inputs"):
        check_rank(each, "each input", 0, 1, 2)
        check_same_dtype(inputs[0], each, "each input")
    blocks = [atleast_2d(each) for each in inputs]
    width, left = sum(block.shape[1] for block in blocks), 0
    bands = []
    for block in blocks:
        band = _C.full([block.shape[0], width], 0, block.dtype, block._device)
        _C.assign(_C.slice(band, 1, left, left + block.shape[1]), block)
        bands.append(band)
        left += block.shape[1]
    return _C.concat(bands, 0)


cat = concatenate = concat
row_stack = vstack
