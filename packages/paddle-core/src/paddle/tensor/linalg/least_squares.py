"""Rank, pseudo-inverse and least squares: what holds for matrices of any shape and rank."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import one_of
from paddle._errors import invalid_argument
from paddle._op import op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype
from paddle.tensor.linalg._matrices import (
    EPSILON,
    adjoint,
    as_column,
    as_row,
    check_factorable,
    check_system,
    positions,
    zeros,
)
from paddle.tensor.linalg.spectral import eigh, eigvalsh, svd, svdvals
from paddle.tensor.linalg.triangular import hermitian_from_lower

if TYPE_CHECKING:
    from paddle._typing import FloatLike

__all__ = ["lstsq", "matrix_rank", "pinv"]


def _largest(values: Tensor) -> Tensor:
    """The largest of each row of magnitudes, kept as a column. Rows may be empty."""
    return (_C.max if values.shape[-1] else _C.sum)(values, -1, True)


def _per_matrix(tolerance: FloatLike, like: Tensor) -> Tensor:
    if isinstance(tolerance, Tensor):
        return as_column(_C.cast(tolerance, like.dtype))
    return _C.full([], tolerance, like.dtype, like._device)


def _rounding_error(x: Tensor) -> float:
    """The share of the largest singular value below which another may be zero."""
    return EPSILON[x.dtype] * max(x.shape[-2:])


@op(spellings={"A": "x"})
def matrix_rank(
    x: Tensor,
    tol: FloatLike | None = None,
    hermitian: bool = False,
    atol: FloatLike | None = None,
    rtol: FloatLike | None = None,
    name: str | None = None,
) -> Tensor:
    """The number of singular values above `max(atol, rtol * largest)`, as int64.

    Args:
        x: Shape [..., m, n].
        tol: An absolute threshold, in place of both `atol` and `rtol`.
        hermitian: Whether `x` is Hermitian, so that its lower triangle suffices.
        atol: 0 by default. Like the others, it may be a tensor with a value for each matrix.
        rtol: By default 0 where `atol` is positive, and else `max(m, n)` rounding errors.

    Examples:
        >>> paddle.linalg.matrix_rank(paddle.ones([3, 3])).item()
        1
    """
    check_factorable(x, "x")
    if tol is not None and (atol is not None or rtol is not None):
        raise invalid_argument("pass either tol, or atol and rtol, but not both.")
    values = _C.abs(eigvalsh(_C.detach(x))) if hermitian else svdvals(_C.detach(x))
    if tol is not None:
        threshold = _per_matrix(tol, values)
    else:
        absolute = _per_matrix(0.0 if atol is None else atol, values)
        relative = _per_matrix(_rounding_error(x) if rtol is None else rtol, values)
        if rtol is None:
            relative = _C.where(absolute > 0, 0, relative)
        threshold = _C.maximum(absolute, relative * _largest(values))
    return _C.sum(_C.cast(values > threshold, dtype.INT64), -1)


@op(spellings={"A": "x"})
def pinv(
    x: Tensor, rcond: FloatLike = 1e-15, hermitian: bool = False, name: str | None = None
) -> Tensor:
    """The Moore-Penrose pseudo-inverse of each matrix.

    Args:
        x: Shape [..., m, n].
        rcond: Singular values up to this share of the largest count as zero.
        hermitian: Whether `x` is Hermitian, so that its lower triangle suffices.

    Examples:
        >>> paddle.linalg.pinv(paddle.to_tensor([[2.0, 0.0]])).tolist()
        [[0.5], [0.0]]
    """
    check_factorable(x, "x")
    if hermitian:
        values, u = eigh(_C.detach(x))
        x, vh = hermitian_from_lower(x), adjoint(u)
    else:
        u, values, vh = svd(_C.detach(x))
    magnitudes = _C.abs(values)
    is_zero = magnitudes <= _per_matrix(rcond, values) * _largest(magnitudes)
    result = _C.detach((adjoint(vh) * as_row(_C.where(is_zero, 0, 1 / values))) @ adjoint(u))
    return _C.attach_gradient("pinv", [x], [result], [x, result], _pinv_gradient)[0]


def _pinv_gradient(grads: list[Tensor], saved: list[Tensor]) -> list[Tensor]:
    # Golub and Pereyra (1973). Unlike the gradient of the SVD, it holds for equal singular values.
    x, result = saved
    flipped, grad = adjoint(result), adjoint(grads[0])
    columns, rows = grad @ (result @ flipped), (flipped @ result) @ grad
    if x.shape[-2] > x.shape[-1]:
        within = flipped @ (grads[0] @ flipped) + x @ (result @ columns) + rows @ (result @ x)
    else:
        within = flipped @ grads[0] @ flipped + x @ result @ columns + rows @ result @ x
    return [columns + rows - within]


@op(spellings={"A": "x", "B": "y"})
def lstsq(
    x: Tensor,
    y: Tensor,
    rcond: float | None = None,
    driver: str | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The shortest solution among those that bring `x @ solution` closest to `y`.

    Args:
        x: Shape [..., m, n].
        y: Shape [..., m, k].
        rcond: Singular values up to this share of the largest count as zero. The default is
            `max(m, n)` rounding errors.
        driver: "gelsy" (the default), "gels", "gelsd" or "gelss". Each solves by the singular
            value decomposition; they differ in what else they return.

    Returns:
        The solution; each column's sum of squared residuals, if `m > n`, every rank is `n` and the
        driver is not "gelsy"; the int32 ranks, unless it is "gels"; and the singular values, if it
        is "gelsd" or "gelss". What is left out is an empty tensor.

    Examples:
        >>> x, y = paddle.to_tensor([[2.0], [0.0]]), paddle.to_tensor([[4.0], [3.0]])
        >>> solution, residuals, rank, values = paddle.linalg.lstsq(x, y, driver="gelsd")
        >>> solution.tolist(), residuals.tolist()
        ([[2.0]], [9.0])
    """
    check_factorable(x, "x")
    check_system(x, y, "x", "y")
    driver = one_of(driver, (None, "gels", "gelsy", "gelsd", "gelss"), "driver") or "gelsy"
    if rcond is None or rcond < 0:
        rcond = _rounding_error(x)
    solution = pinv(x, rcond) @ y
    values = svdvals(x)
    rank = _C.sum(_C.cast(values > rcond * _largest(values), dtype.INT32), -1)
    rows, columns = x.shape[-2:]
    residuals = zeros([0], values)
    if rows > columns and (driver == "gels" or (driver != "gelsy" and _C.all(rank == columns))):
        residuals = _C.sum(_C.square(_C.abs(x @ solution - y)), -2)
    if driver == "gels":
        rank = positions(0, x)
    return solution, residuals, rank, values if driver in ("gelsd", "gelss") else zeros([0], values)
