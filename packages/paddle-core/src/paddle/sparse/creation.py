"""Sparse tensors from their parts."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import paddle
from paddle import _C
from paddle._arguments import check_rank, integers
from paddle._errors import invalid_argument, invalid_type
from paddle._tensor import Tensor
from paddle._tensor.printing import elements
from paddle.sparse._pattern import Pattern, owners, unravel
from paddle.sparse.layouts import SparseCooTensor, SparseCsrTensor

if TYPE_CHECKING:
    from paddle._typing import DTypeLike, PlaceLike, ShapeLike

__all__ = ["sparse_coo_tensor", "sparse_csr_tensor"]


def _positions(data: Any, name: str, rank: int, place: PlaceLike | None) -> Tensor:
    positions = paddle.to_tensor(data, place=place)
    check_rank(positions, name, rank)
    if positions._numel == 0:
        return positions.astype("int64")
    if not positions.dtype.is_integer:
        raise invalid_type(f"{name} must hold integers, but is {positions.dtype.label}.")
    return positions


def _values(
    data: Any, count: int, dtype: DTypeLike | None, place: PlaceLike | None, stop_gradient: bool
) -> Tensor:
    if isinstance(data, Tensor):
        values = (_C.detach(data) if stop_gradient else data).to(place or data.place, dtype=dtype)
    else:
        values = paddle.to_tensor(data, dtype, place)
    if values.shape[:1] != [count]:
        raise invalid_argument(f"expected {count} values, but their shape is {list(values.shape)}.")
    if values.stop_gradient != stop_gradient:
        values.stop_gradient = stop_gradient
    return values


def _extent(positions: Tensor) -> int:
    return max(int(_C.max(positions)) + 1, 0) if len(positions) else 0


def _checked(positions: Tensor, size: int, name: str) -> Tensor:
    strays = positions[(positions < 0) | (positions >= size)]
    if len(strays):
        raise invalid_argument(f"{name} holds {int(strays[0])} for an axis of size {size}.")
    return positions


def _sizes(shape: ShapeLike) -> list[int]:
    sizes = integers(shape)
    if any(size < 0 for size in sizes):
        raise invalid_argument(f"shape must not hold a negative size, but is {sizes}.")
    return sizes


def _row_coordinates(crows: Tensor, sizes: list[int], count: int) -> list[Tensor]:
    """The row of each entry, after its matrix if there are several."""
    starts = _C.view(_C.cast(crows, "int64"), [math.prod(sizes[:-2]), sizes[-2] + 1])
    lengths = (starts[:, 1:] - starts[:, :-1]).flatten()
    is_valid = _C.all(starts[:, 0] == 0) and _C.all((lengths >= 0) & (lengths <= count))
    if not is_valid or int(_C.sum(lengths)) != count:
        shown = elements(crows, 0)
        raise invalid_argument(f"crows must rise from 0 to the {count} entries, but is {shown}.")
    rows = owners(lengths)
    return [rows] if len(sizes) == 2 else unravel(rows, sizes[:-1])


def sparse_coo_tensor(
    indices: Any,
    values: Any,
    shape: ShapeLike | None = None,
    dtype: DTypeLike | None = None,
    place: PlaceLike | None = None,
    stop_gradient: bool = True,
) -> SparseCooTensor:
    """A sparse tensor from coordinates and values.

    Args:
        indices: Integers, with one row for each sparse axis and one column for each entry.
        values: The entries, which may have dense axes of their own.
        shape: By default, the smallest that holds every entry.
        dtype: By default, that of `values`.
        place: Where the tensor lives.
        stop_gradient: Whether gradients stop here. If not, they reach a tensor given as `values`.

    Examples:
        >>> paddle.sparse.sparse_coo_tensor([[0, 1], [1, 0]], [5, 6]).to_dense().tolist()
        [[0, 5], [6, 0]]
    """
    place = place or getattr(values, "place", None)
    indices = _positions(indices, "indices", 2, place)
    values = _values(values, indices.shape[1], dtype, place, stop_gradient)
    rows = _C.unbind(_C.contiguous(_C.cast(indices, "int64")), 0)
    sizes = _sizes([*map(_extent, rows), *values.shape[1:]] if shape is None else shape)
    if not 1 <= len(rows) <= len(sizes) or sizes[len(rows) :] != values.shape[1:]:
        raise invalid_argument(
            f"shape {sizes} does not fit {len(rows)} sparse axes with values of shape "
            f"{list(values.shape)}."
        )
    coordinates = [_checked(row, size, "indices") for row, size in zip(rows, sizes, strict=False)]
    return SparseCooTensor(Pattern(coordinates, sizes[: len(rows)], indices.dtype), values)


def sparse_csr_tensor(
    crows: Any,
    cols: Any,
    values: Any,
    shape: ShapeLike | None = None,
    dtype: DTypeLike | None = None,
    place: PlaceLike | None = None,
    stop_gradient: bool = True,
) -> SparseCsrTensor:
    """A sparse matrix, or a batch of them, from compressed rows.

    Args:
        crows: Where each row's entries start and the last row's end, from 0 for each matrix.
        cols: The column of each entry.
        values: The entries.
        shape: 2 or 3 sizes; by default, the smallest that hold every entry.
        dtype: By default, that of `values`.
        place: Where the tensor lives.
        stop_gradient: Whether gradients stop here. If not, they reach a tensor given as `values`.

    Examples:
        >>> paddle.sparse.sparse_csr_tensor([0, 1, 2], [1, 0], [5, 6]).to_dense().tolist()
        [[0, 5], [6, 0]]
    """
    place = place or getattr(values, "place", None)
    crows, cols = _positions(crows, "crows", 1, place), _positions(cols, "cols", 1, place)
    values = _values(values, len(cols), dtype, place, stop_gradient)
    check_rank(values, "values", 1)
    if shape is None:
        # Each further matrix shows as a fall in crows.
        matrices = int(_C.sum(_C.cast(crows[1:] < crows[:-1], "int64"))) + 1
        shape = [matrices, len(crows) // matrices - 1, _extent(cols)][matrices == 1 :]
    sizes = _sizes(shape)
    if len(sizes) not in (2, 3) or len(crows) != math.prod(sizes[:-2]) * (sizes[-2] + 1):
        raise invalid_argument(f"{len(crows)} entries in crows do not fit the shape {sizes}.")
    columns = _checked(_C.cast(cols, "int64"), sizes[-1], "cols")
    coordinates = [*_row_coordinates(crows, sizes, len(cols)), columns]
    return SparseCsrTensor(Pattern(coordinates, sizes, cols.dtype), values)
