"""What the matrix operators share: argument checks and the vocabulary of their formulas."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import invalid_argument, invalid_type, precondition_not_met
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype

if TYPE_CHECKING:
    from paddle._typing import Operand

    Refusal = Callable[[str], Exception]

EPSILON = {
    dtype.FLOAT32: 2.0**-23,
    dtype.FLOAT64: 2.0**-52,
    dtype.COMPLEX64: 2.0**-23,
    dtype.COMPLEX128: 2.0**-52,
}
"""The gap between 1 and the next number, for each dtype that LAPACK computes in."""


def check_tensor(x: Tensor, name: str) -> None:
    """Refuse anything but a tensor."""
    if not isinstance(x, Tensor):
        raise invalid_argument(f"{name} must be a Tensor, but is a {type(x).__name__}.")


def check_matrices(x: Tensor, name: str, refusal: Refusal = invalid_argument) -> None:
    """Refuse anything but a matrix, or a batch of them."""
    check_tensor(x, name)
    if x.ndim < 2:
        raise refusal(f"{name} must have at least 2 axes, but has shape {list(x.shape)}.")


def check_factorable(x: Tensor, name: str, refusal: Refusal = invalid_argument) -> None:
    """Refuse anything but matrices of a dtype that LAPACK computes in."""
    check_matrices(x, name, refusal)
    if x.dtype not in EPSILON:
        raise invalid_type(
            f"{name} must be float32, float64, complex64 or complex128, but is {x.dtype.label}."
        )


def check_square(x: Tensor, name: str, refusal: Refusal = invalid_argument) -> None:
    """Like `check_factorable`, for square matrices."""
    check_factorable(x, name, refusal)
    if x.shape[-1] != x.shape[-2]:
        raise refusal(f"{name} must hold square matrices, but has shape {list(x.shape)}.")


def check_system(matrix: Tensor, right_side: Tensor, matrix_name: str, right_name: str) -> None:
    """Refuse right-hand sides that do not fit the matrices of a linear system."""
    check_matrices(right_side, right_name)
    if right_side.dtype != matrix.dtype:
        raise invalid_argument(
            f"{matrix_name} and {right_name} must have one dtype, "
            f"but are {matrix.dtype.label} and {right_side.dtype.label}."
        )
    if right_side.shape[-2] != matrix.shape[-2]:
        raise invalid_argument(
            f"{matrix_name} and {right_name} must have as many rows, "
            f"but have shapes {list(matrix.shape)} and {list(right_side.shape)}."
        )


def broadcast_batches(x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """Views of two batches of matrices with the same leading axes."""
    first, second = x.shape[:-2], y.shape[:-2]
    if first == second:
        return x, y
    rank = max(len(first), len(second))
    pairs = list(
        zip([1] * (rank - len(first)) + first, [1] * (rank - len(second)) + second, strict=True)
    )
    if any(a != b and 1 not in (a, b) for a, b in pairs):
        raise precondition_not_met(
            f"the leading axes of shapes {list(x.shape)} and {list(y.shape)} do not broadcast."
        )
    batch = [b if a == 1 else a for a, b in pairs]
    return _C.broadcast_to(x, batch + x.shape[-2:]), _C.broadcast_to(y, batch + y.shape[-2:])


def conjugate(x: Tensor) -> Tensor:
    """The complex conjugate, at no cost for real tensors."""
    return _C.conj(x) if x.dtype.is_complex else x


def real_part(x: Tensor) -> Tensor:
    """The real part, at no cost for real tensors."""
    return _C.real(x) if x.dtype.is_complex else x


def adjoint(x: Tensor) -> Tensor:
    """The conjugate transpose of each matrix."""
    return conjugate(_C.transpose(x, -1, -2))


def as_row(x: Tensor) -> Tensor:
    """Each vector as a matrix of one row; multiplying by it scales columns."""
    return _C.unsqueeze(x, -2)


def as_column(x: Tensor) -> Tensor:
    """Each vector as a matrix of one column; multiplying by it scales rows."""
    return _C.unsqueeze(x, -1)


def main_diagonal(x: Tensor) -> Tensor:
    """The main diagonal of each matrix."""
    return x.diagonal(0, -2, -1)


def positions(count: int, like: Tensor) -> Tensor:
    """0 to `count - 1`, on the device of `like`."""
    return _C.arange(0, 1, count, dtype.INT64, like._device)


def identity(rows: int, columns: int, like: Tensor) -> Tensor:
    """An identity matrix with the dtype and device of `like`."""
    return _C.cast(as_column(positions(rows, like)) == positions(columns, like), like.dtype)


def zeros(shape: list[int], like: Tensor) -> Tensor:
    """Zeros with the dtype and device of `like`."""
    return _C.full(shape, 0, like.dtype, like._device)


def divide_or_zero(x: Operand, y: Tensor) -> Tensor:
    """`x / y`, but zero, with a zero gradient, where `y` is zero."""
    is_zero = y == 0
    return _C.where(is_zero, 0, _C.divide(x, _C.where(is_zero, 1, y)))
