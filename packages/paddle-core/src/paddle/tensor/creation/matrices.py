"""Matrices with a structure: identity, triangular, diagonal and Vandermonde."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from paddle import _C
from paddle._arguments import check_rank, integer, one_axis
from paddle._errors import invalid_argument, invalid_type
from paddle._op import inplace, op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype as DType
from paddle.framework.place import device_name
from paddle.tensor._operands import (
    dtype_or,
    fresh,
    number,
    tensor,
    widened,
)
from paddle.tensor._positions import at_least
from paddle.tensor.creation.conversion import assign

if TYPE_CHECKING:
    from collections.abc import Sequence

    from paddle._typing import (
        Array,
        DTypeLike,
        IntLike,
        Number,
        PlaceLike,
    )

__all__ = [
    "diag",
    "diag_embed",
    "diagflat",
    "eye",
    "tril",
    "tril_",
    "tril_indices",
    "triu",
    "triu_",
    "triu_indices",
    "vander",
]


def _count(value: IntLike, name: str) -> int:
    count = integer(value, name)
    if count < 0:
        raise invalid_type(f"{name} must be a non-negative integer, but is {count}.")
    return count


def _indices(start: int, count: int, device: str) -> Tensor:
    return _C.arange(start, 1, count, DType.INT64, device)


def _triangle(rows: int, columns: int, offset: IntLike, device: str, upper: bool) -> Tensor:
    """The mask of the elements on one side of a diagonal, and on it."""
    shift = min(max(integer(offset, "the diagonal's offset"), -rows), columns)
    return _C.triangle(rows, columns, shift, upper, device)


def _keep_triangle(x: Tensor, offset: IntLike, upper: bool) -> Tensor:
    if tensor(x).ndim < 2:
        raise invalid_argument(f"x must have at least 2 axes, but has shape {list(x.shape)}.")
    return _C.where(_triangle(x.shape[-2], x.shape[-1], offset, x._device, upper), x, False)


def _triangle_indices(
    row: int, col: int | None, offset: int, dtype: DTypeLike, upper: bool
) -> Tensor:
    rows, columns = _count(row, "row"), _count(row if col is None else col, "col")
    pairs = _C.nonzero(_triangle(rows, columns, offset, device_name(None), upper))
    return _C.cast(_C.contiguous(_C.transpose(pairs, 0, 1)), dtype)


def _diagonal_indices(offset: int, length: int, device: str) -> list[Tensor]:
    return [_indices(max(-offset, 0), length, device), _indices(max(offset, 0), length, device)]


def _on_diagonal(x: Tensor, offset: int, padding: Number = 0) -> Tensor:
    """Square matrices with the last axis of `x` on a diagonal."""
    *batch, length = x.shape
    side = length + abs(integer(offset, "offset"))
    matrices = _C.full([*batch, side, side], padding, x.dtype, x._device)
    indices = _diagonal_indices(offset, length, x._device)
    return _C.scatter(matrices, len(batch), indices, x, "assign")


@op(spellings={"n": "num_rows", "m": "num_columns"})
def eye(
    num_rows: IntLike,
    num_columns: IntLike | None = None,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A matrix with ones on its diagonal and zeros elsewhere.

    Args:
        num_rows: The number of rows.
        num_columns: The number of columns. If None, the matrix is square.
        dtype: If None, the default floating-point dtype.

    Examples:
        >>> paddle.eye(2, 3).tolist()
        [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]
    """
    rows = _count(num_rows, "num_rows")
    columns = rows if num_columns is None else _count(num_columns, "num_columns")
    matrix = _C.full([rows, columns], 0, dtype_or(dtype), device_name(device))
    _C.set_value(_C.as_strided(matrix, [min(rows, columns)], [columns + 1], 0), 1)
    return fresh(matrix, requires_grad, device, pin_memory)


@op
def tril(
    x: Tensor, diagonal: int = 0, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """The lower triangle of each matrix, with zeros above it.

    Args:
        x: Matrices in the last two axes.
        diagonal: The last diagonal to keep. 0 is the main diagonal, and positive ones lie above it.

    Examples:
        >>> paddle.tril(paddle.to_tensor([[1, 2], [3, 4]])).tolist()
        [[1, 0], [3, 4]]
    """
    return _keep_triangle(x, diagonal, upper=False)


@op
def tril_indices(row: int, col: int | None, offset: int = 0, dtype: DTypeLike = "int64") -> Tensor:
    """The positions in a matrix's lower triangle, row by row.

    Args:
        row: The number of rows.
        col: The number of columns. If None, the matrix is square.
        offset: The last diagonal to include. 0 is the main diagonal, and positive ones lie above
            it.
        dtype: The dtype of the result.

    Returns:
        A tensor of shape [2, count]: the rows, then the columns.

    Examples:
        >>> paddle.tril_indices(2, 2).tolist()
        [[0, 1, 1], [0, 0, 1]]
    """
    return _triangle_indices(row, col, offset, dtype, upper=False)


@op
def triu(
    x: Tensor, diagonal: int = 0, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """The upper triangle of each matrix, with zeros below it.

    Args:
        x: Matrices in the last two axes.
        diagonal: The last diagonal to keep. 0 is the main diagonal, and positive ones lie above it.

    Examples:
        >>> paddle.triu(paddle.to_tensor([[1, 2], [3, 4]])).tolist()
        [[1, 2], [0, 4]]
    """
    return _keep_triangle(x, diagonal, upper=True)


@op
def triu_indices(
    row: int, col: int | None = None, offset: int = 0, dtype: DTypeLike = "int64"
) -> Tensor:
    """The positions in a matrix's upper triangle, row by row.

    Args:
        row: The number of rows.
        col: The number of columns. If None, the matrix is square.
        offset: The last diagonal to include. 0 is the main diagonal, and positive ones lie above
            it.
        dtype: The dtype of the result.

    Returns:
        A tensor of shape [2, count]: the rows, then the columns.

    Examples:
        >>> paddle.triu_indices(2, 2).tolist()
        [[0, 0, 1], [0, 1, 1]]
    """
    return _triangle_indices(row, col, offset, dtype, upper=True)


@op(spellings={"diagonal": "offset"})
def diag(x: Tensor, offset: int = 0, padding_value: float = 0, name: str | None = None) -> Tensor:
    """A matrix with a vector on its diagonal, or the diagonal of a matrix.

    Args:
        x: A vector to place, or a matrix to read.
        offset: Which diagonal. 0 is the main diagonal, and positive ones lie above it.
        padding_value: The value off the diagonal, when `x` is a vector.

    Examples:
        >>> paddle.diag(paddle.to_tensor([1, 2])).tolist()
        [[1, 0], [0, 2]]
    """
    check_rank(x, "x", 0, 1, 2)
    if x.ndim < 2:
        return _on_diagonal(_C.view(x, [x._numel]), offset, number(padding_value, "padding_value"))
    rows, columns = x.shape
    length = max(min(rows + min(integer(offset, "offset"), 0), columns - max(offset, 0)), 0)
    return _C.gather(x, 0, _diagonal_indices(offset, length, x._device))


@op
def diagflat(x: Tensor, offset: int = 0, name: str | None = None) -> Tensor:
    """A square matrix with all the elements of `x` on a diagonal.

    Args:
        x: A tensor of any shape.
        offset: Which diagonal. 0 is the main diagonal, and positive ones lie above it.

    Examples:
        >>> paddle.diagflat(paddle.to_tensor([[1], [2]])).tolist()
        [[1, 0], [0, 2]]
    """
    return _on_diagonal(_C.view(x, [tensor(x)._numel]), offset)


@op
def diag_embed(
    input: Tensor | Array | Sequence[Any], offset: int = 0, dim1: int = -2, dim2: int = -1
) -> Tensor:
    """Square matrices, each with one vector of a batch on a diagonal.

    Args:
        input: Vectors in the last axis.
        offset: Which diagonal. 0 is the main diagonal, and positive ones lie above it.
        dim1: The result's axis for the rows.
        dim2: The result's axis for the columns.

    Examples:
        >>> paddle.diag_embed(paddle.to_tensor([[1, 2], [3, 4]])).tolist()
        [[[1, 0], [0, 2]], [[3, 0], [0, 4]]]
    """
    vectors = input if isinstance(input, Tensor) else assign(input)
    if vectors.ndim == 0:
        raise invalid_argument("input must have at least 1 axis, but is 0-d.")
    ndim = vectors.ndim + 1
    places = [one_axis(dim1, ndim), one_axis(dim2, ndim)]
    if places[0] == places[1]:
        raise invalid_argument(f"dim1 and dim2 must differ, but are {dim1} and {dim2}.")
    order = [axis for axis in range(ndim) if axis not in places] + places
    matrices = _on_diagonal(vectors, offset)
    return _C.contiguous(_C.permute(matrices, [order.index(axis) for axis in range(ndim)]))


@op
def vander(
    x: Tensor, n: int | None = None, increasing: bool = False, name: str | None = None
) -> Tensor:
    """The Vandermonde matrix, whose columns are powers of `x`.

    Args:
        x: A vector.
        n: The number of columns. If None, the matrix is square.
        increasing: Whether the powers rise from 0, rather than fall to it.

    Examples:
        >>> paddle.vander(paddle.to_tensor([2, 3]), 3).tolist()
        [[4, 2, 1], [9, 3, 1]]
    """
    check_rank(x, "x", 1)
    count = x.shape[0] if n is None else at_least(n, 0, "n")
    base = _C.unsqueeze(widened(x), 1)
    # Products, unlike `pow`, are exact for complex zeros and have every derivative at zero.
    powers = [_C.full(base.shape, 1, base.dtype, x._device)]
    while len(powers) < count:
        powers.append(powers[-1] * base)
    matrix = _C.concat(powers if increasing else powers[::-1], 1)
    return _C.cast(_C.slice(matrix, 1, 0, count), x.dtype)


tril_ = inplace(tril)
triu_ = inplace(triu)
