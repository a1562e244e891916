"""The distinct elements or slices of a tensor, found as the runs of equal neighbours."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING, Any

from paddle import _C
from paddle._op import op
from paddle._tensor import Tensor
from paddle.tensor._positions import flat, index_dtype, lanes, positions, with_size

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

__all__ = ["unique", "unique_consecutive"]


def _as_rows(x: Tensor, axis: int) -> Tensor:
    """A matrix with a row for each slice along `axis`."""
    moved = _C.permute(x, [axis, *with_size(range(x.ndim), axis)])
    return _C.view(moved, [len(moved), prod(moved.shape[1:])])


def _lexical_order(rows: Tensor) -> Tensor:
    """Stable sorts from the last column to the first leave the rows in dictionary order."""
    order = None
    for column in reversed(_C.unbind(rows, 1)):
        order = _C.argsort(column, 0) if order is None else order[_C.argsort(column[order], 0)]
    return positions(len(rows), rows) if order is None else order


class _Runs:
    """The runs of equal rows in a matrix."""

    def __init__(self, rows: Tensor) -> None:
        self.begins = _C.full([len(rows)], True, "bool", rows._device)
        changes = rows[1:] != rows[:-1]
        self.begins[1:] = changes[:, 0] if rows.shape[1] == 1 else _C.any(changes, 1)
        self.starts = flat(_C.nonzero(self.begins))

    def numbers(self) -> Tensor:
        """The run that each row belongs to."""
        return _C.cumsum(_C.cast(self.begins, "int64"), 0) - 1

    def lengths(self) -> Tensor:
        ends = _C.full(self.starts.shape, len(self.begins), "int64", self.starts._device)
        ends[:-1] = self.starts[1:]
        return ends - self.starts


@op
def unique(
    x: Tensor,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    dtype: DTypeLike = "int64",
    sorted: bool = True,
    name: str | None = None,
) -> Any:
    """The distinct elements in ascending order. NaNs come last, and each is distinct.

    Args:
        x: A real tensor. No gradient flows back to it.
        return_index: Also give the position where each first occurs.
        return_inverse: Also give, for each element of `x` in row-major order, its place among them.
        return_counts: Also give how often each occurs.
        axis: Compare whole slices along this axis, instead of single elements.
        dtype: The dtype of positions and counts, int32 or int64.
        sorted: False would allow any order; the result is sorted all the same.

    Returns:
        The distinct elements; or, if more is asked for, a tuple in the order of the arguments.

    Examples:
        >>> values, counts = paddle.unique(paddle.to_tensor([3, 1, 3]), return_counts=True)
        >>> values.tolist(), counts.tolist()
        ([1, 3], [1, 2])
    """
    wanted = index_dtype(dtype)
    x, axis = lanes(_C.detach(x), axis)
    rows = _as_rows(x, axis)
    order = _lexical_order(rows)
    runs = _Runs(rows[order])
    firsts = order[runs.starts]
    extras = [firsts] if return_index else []
    if return_inverse:
        extras.append(_C.scatter(order, 0, [order], runs.numbers(), "assign"))
    if return_counts:
        extras.append(runs.lengths())
    values = _C.gather(x, axis, [firsts])
    return (values, *(_C.cast(extra, wanted) for extra in extras)) if extras else values


@op
def unique_consecutive(
    x: Tensor,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    dtype: DTypeLike = "int64",
    name: str | None = None,
) -> Any:
    """The first element of each run of equal neighbours.

    Args:
        x: Any tensor. No gradient flows back to it.
        return_inverse: Also give, for each element of `x` in row-major order, its run's number.
        return_counts: Also give the length of each run.
        axis: Compare whole slices along this axis, instead of single elements.
        dtype: The dtype of numbers and lengths, int32 or int64.

    Returns:
        The first elements; or, if more is asked for, a tuple in the order of the arguments.

    Examples:
        >>> paddle.unique_consecutive(paddle.to_tensor([1, 1, 2, 1])).tolist()
        [1, 2, 1]
    """
    wanted = index_dtype(dtype)
    x, axis = lanes(_C.detach(x), axis)
    runs = _Runs(_as_rows(x, axis))
    extras = [runs.numbers()] if return_inverse else []
    if return_counts:
        extras.append(runs.lengths())
    values = _C.gather(x, axis, [runs.starts])
    return (values, *(_C.cast(extra, wanted) for extra in extras)) if extras else values
