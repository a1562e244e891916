"""Operators that find the positions of elements, or choose by a condition."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, overload

from paddle import _C
from paddle._arguments import check_rank, one_of
from paddle._errors import invalid_argument, invalid_type, precondition_not_met
from paddle._op import op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype as DType
from paddle.tensor._operands import tensor
from paddle.tensor._positions import (
    check_index,
    existing_axis,
    flat,
    index_dtype,
    lanes,
)

if TYPE_CHECKING:
    from paddle._typing import DTypeLike, IntLike, Operand

__all__ = [
    "argmax",
    "argmin",
    "argwhere",
    "bucketize",
    "isin",
    "nonzero",
    "searchsorted",
    "where",
    "where_",
]


def _extreme_position(
    find: Callable[[Tensor, int, bool], Tensor],
    x: Tensor,
    axis: IntLike | None,
    keepdim: bool,
    dtype: DTypeLike,
) -> Tensor:
    source, along = lanes(x, axis)
    found = find(source, along, bool(keepdim))
    if keepdim and source is not x:
        found = _C.view(found, [1] * x.ndim)
    return found if dtype == "int64" else _C.cast(found, index_dtype(dtype))


@op
def argmax(
    x: Tensor,
    axis: IntLike | None = None,
    keepdim: bool = False,
    dtype: DTypeLike = "int64",
    name: str | None = None,
) -> Tensor:
    """The position of the first largest element along an axis.

    Args:
        x: A real tensor.
        axis: The axis, which must not be empty. By default `x` is flattened.
        keepdim: Whether the axis stays, with size 1.
        dtype: int32 or int64.

    Examples:
        >>> paddle.argmax(paddle.to_tensor([[1, 5], [7, 2]]), axis=1).tolist()
        [1, 0]
    """
    return _extreme_position(_C.argmax, x, axis, keepdim, dtype)


@op
def argmin(
    x: Tensor,
    axis: IntLike | None = None,
    keepdim: bool = False,
    dtype: DTypeLike = "int64",
    name: str | None = None,
) -> Tensor:
    """The position of the first smallest element along an axis.

    Args:
        x: A real tensor.
        axis: The axis, which must not be empty. By default `x` is flattened.
        keepdim: Whether the axis stays, with size 1.
        dtype: int32 or int64.

    Examples:
        >>> paddle.argmin(paddle.to_tensor([[4, 5], [7, 2]])).item()
        3
    """
    return _extreme_position(_C.argmin, x, axis, keepdim, dtype)


@overload
def nonzero(
    x: Tensor, as_tuple: Literal[False] = False, *, out: Tensor | None = None
) -> Tensor: ...
@overload
def nonzero(x: Tensor, as_tuple: Literal[True]) -> tuple[Tensor, ...]: ...
@op
def nonzero(
    x: Tensor, as_tuple: bool = False, *, out: Tensor | None = None
) -> Tensor | tuple[Tensor, ...]:
    """The int64 coordinates of the elements that are not zero, one element per row.

    Args:
        x: Any tensor.
        as_tuple: Whether to give a 1-d tensor for each axis instead, ready for indexing.

    Examples:
        >>> paddle.nonzero(paddle.to_tensor([[0, 5], [7, 0]])).tolist()
        [[0, 1], [1, 0]]
    """
    existing_axis(x, 0)
    found = _C.nonzero(x)
    return tuple(_C.clone(column) for column in _C.unbind(found, 1)) if as_tuple else found


@op
def argwhere(input: Tensor) -> Tensor:
    """NumPy's name for `nonzero`.

    Args:
        input: Any tensor.

    Examples:
        >>> paddle.argwhere(paddle.to_tensor([0, 5, 7])).tolist()
        [[1], [2]]
    """
    return nonzero(input)


@overload
def where(condition: Tensor) -> tuple[Tensor, ...]: ...
@overload
def where(
    condition: Tensor, x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None
) -> Tensor: ...
@op
def where(
    condition: Tensor,
    x: Operand | None = None,
    y: Operand | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor | tuple[Tensor, ...]:
    """Choose from `x` where `condition` is true, and from `y` elsewhere.

    Without `x` and `y`, this is `nonzero(condition, as_tuple=True)`.

    Args:
        condition: A boolean tensor. All three are broadcast together.
        x: A tensor or a number.
        y: A tensor or a number.

    Examples:
        >>> paddle.where(paddle.to_tensor([True, False]), 1, paddle.to_tensor([5, 6])).tolist()
        [1, 6]
    """
    if x is None and y is None:
        return nonzero(condition, True)
    if x is None or y is None:
        raise invalid_argument("pass both x and y, or neither.")
    tensor(condition, "condition")
    if condition.dtype != DType.BOOL:
        raise invalid_argument(f"condition must be bool, but is {condition.dtype}.")
    return _C.where(condition, x, y)


@op
def where_(
    condition: Tensor, x: Tensor | None = None, y: Operand | None = None, name: str | None = None
) -> Tensor:
    """Like `where`, but write the result into `x` and return it.

    Args:
        condition: A boolean tensor.
        x: The tensor to change where `condition` is false.
        y: What to write there.

    Examples:
        >>> paddle.where_(paddle.to_tensor([True, False]), paddle.arange(2), 9).tolist()
        [0, 9]
    """
    if not isinstance(x, Tensor) or y is None:
        raise invalid_argument("x must be a Tensor, and y must be given.")
    _C.overwrite(x, where(condition, x, y), may_reshape=False)
    return x


def _common_dtype(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    # As lanes, neither yields to the other the way a 0-d operand would.
    common = _C.result_type([_C.unsqueeze(first, 0), _C.unsqueeze(second, 0)])
    return _C.cast(first, common), _C.cast(second, common)


@op(spellings={"input": "values"})
def searchsorted(
    sorted_sequence: Tensor,
    values: Tensor,
    out_int32: bool = False,
    right: bool = False,
    name: str | None = None,
    *,
    side: Literal["left", "right"] | None = None,
    out: Tensor | None = None,
    sorter: Tensor | None = None,
) -> Tensor:
    """Where each value would have to be inserted to keep a sequence in ascending order.

    Args:
        sorted_sequence: One sequence, or one along the last axis for each lane of `values`.
        values: What to look for. NaN counts as the largest value.
        out_int32: Whether the result is int32 instead of int64.
        right: Whether to insert after equal elements instead of before them.
        side: "right" is another way to set `right`.
        sorter: The positions that sort the sequence, if it is not sorted itself.

    Examples:
        >>> paddle.searchsorted(paddle.to_tensor([1, 3, 5]), paddle.to_tensor([3, 4])).tolist()
        [1, 2]
    """
    tensor(values, "values")
    existing_axis(sorted_sequence, 0)
    right = one_of(side, (None, "left", "right"), "side") == "right" or bool(right)
    if sorted_sequence.ndim > 1 and sorted_sequence.shape[:-1] != values.shape[:-1]:
        raise precondition_not_met(
            f"sorted_sequence of shape {list(sorted_sequence.shape)} and values of shape "
            f"{list(values.shape)} must agree on all axes but the last."
        )
    if sorter is not None:
        check_index(sorter, "sorter")
        if sorter.shape != sorted_sequence.shape:
            raise invalid_argument(
                f"sorter must have shape {list(sorted_sequence.shape)}, not {list(sorter.shape)}."
            )
        sorted_sequence = _C.take_along_axis(sorted_sequence, sorter, -1)
    found = _C.searchsorted(*_common_dtype(sorted_sequence, values), right)
    return _C.cast(found, "int32") if out_int32 else found


@op(spellings={"boundaries": "sorted_sequence"})
def bucketize(
    x: Tensor,
    sorted_sequence: Tensor,
    out_int32: bool = False,
    right: bool = False,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """The number of the bucket that each element falls into.

    Args:
        x: A real tensor.
        sorted_sequence: The 1-d boundaries between buckets, in ascending order.
        out_int32: Whether the result is int32 instead of int64.
        right: Whether an element on a boundary goes to the bucket above it.

    Examples:
        >>> paddle.bucketize(paddle.to_tensor([0, 3, 9]), paddle.to_tensor([1, 5])).tolist()
        [0, 1, 2]
    """
    check_rank(sorted_sequence, "sorted_sequence", 1)
    return searchsorted(sorted_sequence, x, out_int32, right)


@op
def isin(
    x: Tensor,
    test_x: Tensor,
    assume_unique: bool = False,
    invert: bool = False,
    name: str | None = None,
) -> Tensor:
    """Whether each element of `x` occurs in `test_x`. NaN occurs nowhere.

    Args:
        x: A real tensor.
        test_x: The elements to look for, in any shape.
        assume_unique: A hint that neither has duplicates; the result does not depend on it.
        invert: Whether to ask for absence instead.

    Examples:
        >>> paddle.isin(paddle.arange(3), paddle.to_tensor([2, 0])).tolist()
        [True, False, True]
    """
    for value in (x, test_x):
        if not isinstance(value, Tensor):
            raise invalid_type(
                f"x and test_x must be tensors, but one is a {type(value).__name__}."
            )
    if test_x._numel == 0:
        return _C.full(x.shape, bool(invert), "bool", x._device)
    x, members = _common_dtype(x, flat(test_x))
    members = members[_C.argsort(members, 0)]
    nearest = _C.gather(members, 0, [_C.searchsorted(members[:-1], x, False)])
    return nearest != x if invert else nearest == x
