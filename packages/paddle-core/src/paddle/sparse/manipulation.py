"""Functions that move, select or merge entries. The result has the layout of the operand."""

from __future__ import annotations

import builtins
from math import prod
from typing import TYPE_CHECKING

import paddle
from paddle import _C
from paddle._arguments import integers, many_axes, one_axis
from paddle._errors import invalid_argument
from paddle.sparse._edges import reduce_groups
from paddle.sparse._pattern import true_positions, unravel
from paddle.sparse.layouts import SparseCooTensor, check_sparse
from paddle.sparse.unary import Sparse

if TYPE_CHECKING:
    from paddle._typing import Axes, DTypeLike, ShapeLike

__all__ = ["coalesce", "reshape", "slice", "sum", "transpose"]


def coalesce(x: SparseCooTensor, name: str | None = None) -> SparseCooTensor:
    """The same tensor with sorted, distinct coordinates; duplicates are summed.

    Args:
        x: A tensor in COO layout.

    Examples:
        >>> x = paddle.sparse.sparse_coo_tensor([[1, 0, 1]], [1, 2, 3])
        >>> paddle.sparse.coalesce(x).values().tolist()
        [2, 4]
    """
    check_sparse("coalesce", "x", x, SparseCooTensor)
    return x.coalesce()


def transpose(x: Sparse, perm: Axes, name: str | None = None) -> Sparse:
    """Reorder the axes. A dense axis that comes before a sparse one becomes sparse.

    Args:
        x: A sparse tensor.
        perm: For each axis of the result, the axis of `x` that it is.

    Examples:
        >>> x = paddle.to_tensor([[0, 5]]).to_sparse_csr()
        >>> paddle.sparse.transpose(x, [1, 0]).to_dense().tolist()
        [[0], [5]]
    """
    check_sparse("transpose", "x", x)
    axes = [one_axis(axis, x.ndim) for axis in integers(perm)]
    if sorted(axes) != list(range(x.ndim)):
        raise invalid_argument(f"transpose: perm must name each of {x.ndim} axes once: {axes}.")
    rank = len(x._pattern.sizes)
    while max(axes[:rank]) >= rank:
        rank += 1
    pattern, values = x._with_sparse_dim(rank)
    values = _C.permute(values, [0, *(axis - rank + 1 for axis in axes[rank:])])
    return x._of(pattern.project(axes[:rank]), values)


def _resolved(wanted: list[int], old: list[int]) -> list[int]:
    """`wanted` without its 0 and -1. No dense tensor can stand in: it might be too large."""
    sizes = [
        old[axis] if not size and axis < len(old) else size for axis, size in enumerate(wanted)
    ]
    if sizes.count(-1) == 1 and all(sizes):
        sizes[sizes.index(-1)] = prod(old) // -prod(sizes)
    if not sizes or min(sizes) < 0 or prod(sizes) != prod(old):
        raise invalid_argument(f"reshape: the shape {list(old)} cannot become {wanted}.")
    return sizes


def reshape(x: Sparse, shape: ShapeLike, name: str | None = None) -> Sparse:
    """The same elements in another shape. Dense axes stay dense if the shape still ends in them.

    Args:
        x: A sparse tensor.
        shape: One size may be -1, and 0 copies the size of that axis.

    Examples:
        >>> x = paddle.to_tensor([0, 5, 6, 0]).to_sparse_coo(1)
        >>> paddle.sparse.reshape(x, [2, -1]).to_dense().tolist()
        [[0, 5], [6, 0]]
    """
    check_sparse("reshape", "x", x)
    sizes = _resolved(integers(shape), x.shape)
    kept = min(x.dense_dim(), len(sizes) - 1)
    while kept and (sizes[-kept:] != x.shape[-kept:] or x.size == 0):
        kept -= 1
    pattern, values = x._with_sparse_dim(x.ndim - kept)
    sizes = sizes[: len(sizes) - kept]
    coordinates = unravel(pattern.keys(), sizes)
    return x._of(pattern.changed(coordinates, sizes, pattern.is_coalesced), values)


def slice(x: Sparse, axes: Axes, starts: Axes, ends: Axes, name: str | None = None) -> Sparse:
    """A range of each of some axes.

    Args:
        x: A sparse tensor.
        axes: The axes to narrow.
        starts, ends: The bounds for each, which may be negative or out of range, as in Python.

    Examples:
        >>> x = paddle.to_tensor([0, 5, 6, 0]).to_sparse_coo(1)
        >>> paddle.sparse.slice(x, [0], [2], [9]).to_dense().tolist()
        [6, 0]
    """
    check_sparse("slice", "x", x)
    which, firsts, lasts = integers(axes), integers(starts), integers(ends)
    if not len(which) == len(firsts) == len(lasts):
        raise invalid_argument(
            f"slice: axes, starts and ends differ in length: {which}, {firsts} and {lasts}."
        )
    pattern, values = x._pattern, x._shared_values()
    coordinates, sizes = list(pattern.coordinates), list(pattern.sizes)
    for given, first, last in zip(which, firsts, lasts, strict=True):
        axis, bounds = one_axis(given, x.ndim), builtins.slice(first, last)
        if axis >= len(sizes):
            values = values[(builtins.slice(None),) * (axis - len(sizes) + 1) + (bounds,)]
            continue
        span = range(sizes[axis])[bounds]
        coordinates[axis], sizes[axis] = coordinates[axis] - span.start, len(span)
        kept = true_positions((coordinates[axis] >= 0) & (coordinates[axis] < len(span)))
        coordinates, values = [along[kept] for along in coordinates], values[kept]
    return x._of(pattern.changed(coordinates, sizes, pattern.is_coalesced), values)


def sum(
    x: Sparse,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    keepdim: bool = False,
    name: str | None = None,
) -> Sparse:
    """Sum over some axes. The result keeps one sparse axis at least, or two in CSR layout.

    Args:
        x: A sparse tensor.
        axis: The axes to sum over; by default, all.
        dtype: What to sum in; by default that of `x`, but int64 for bool and integers.
        keepdim: Whether each of the axes stays, with size 1.

    Examples:
        >>> x = paddle.to_tensor([[0, 5], [6, 1]]).to_sparse_coo(2)
        >>> paddle.sparse.sum(x, axis=1).to_dense().tolist()
        [5, 7]
    """
    check_sparse("sum", "x", x)
    axes, pattern = sorted(many_axes(axis, x.ndim)), x._pattern
    coordinates, sizes = list(pattern.coordinates), list(pattern.sizes)
    rank = len(sizes)
    # The added axis keeps an empty list of dense axes from meaning all of them.
    within = [-1, *(each - rank + 1 for each in axes if each >= rank)]
    values = paddle.sum(_C.unsqueeze(x.values(), -1), within, dtype, keepdim)
    values = _C.squeeze(values, -1) if keepdim else values
    summed = [each for each in axes if each < rank]
    for each in summed:
        coordinates[each], sizes[each] = paddle.zeros_like(coordinates[each]), 1
    dropped = [] if keepdim else summed[: rank - (2 if x.is_sparse_csr() else 1)]
    remaining = (each for each in range(rank) if each not in dropped)
    merged, places = pattern.changed(coordinates, sizes).project(remaining).distinct()
    return x._of(merged, reduce_groups(values, places, len(merged), "sum"))
