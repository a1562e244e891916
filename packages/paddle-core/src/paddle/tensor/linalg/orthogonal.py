"""The QR factorization, and products of Householder reflections."""

from __future__ import annotations

from typing import Literal, overload

from paddle import _C
from paddle._arguments import one_of
from paddle._errors import failed_assertion, invalid_argument
from paddle._op import op
from paddle._tensor import Tensor
from paddle.tensor.linalg._matrices import (
    adjoint,
    as_column,
    check_factorable,
    check_matrices,
    check_tensor,
    identity,
)
from paddle.tensor.linalg.triangular import divide_by_adjoint, hermitian_from_lower, substitute

__all__ = ["householder_product", "ormqr", "qr"]


@overload
def qr(
    x: Tensor, mode: Literal["reduced", "complete"] = ..., name: str | None = ...
) -> tuple[Tensor, Tensor]: ...
@overload
def qr(x: Tensor, mode: Literal["r"], name: str | None = ...) -> Tensor: ...
@op(spellings={"A": "x"})
def qr(x: Tensor, mode: str = "reduced", name: str | None = None) -> tuple[Tensor, Tensor] | Tensor:
    """Factor each matrix into `Q`, with orthonormal columns, and an upper triangular `R`.

    Args:
        x: Shape [..., m, n].
        mode: "reduced" for a `Q` with `min(m, n)` columns; "complete" for a square `Q`, which has
            no gradient if `m > n`; "r" to return the reduced `R` alone.

    Examples:
        >>> q, r = paddle.linalg.qr(paddle.to_tensor([[3.0], [4.0]]))
        >>> r.tolist()
        [[-5.0]]
    """
    check_factorable(x, "x")
    one_of(mode, ("reduced", "complete", "r"), "mode")
    factors = list(_C.qr(x, mode == "complete"))
    q, r = _C.attach_gradient("qr", [x], factors, factors, _qr_gradient)
    return r if mode == "r" else (q, r)


def _qr_gradient(grads: list[Tensor], saved: list[Tensor]) -> list[Tensor]:
    # Liao et al., "Differentiable programming tensor networks" (2019).
    (q_grad, r_grad), (q, r) = grads, saved
    size, columns = r.shape[-2:]
    if size > columns:
        raise invalid_argument(
            f"qr has no gradient in mode 'complete' for {size} rows and only {columns} columns, "
            "since the last columns of Q are arbitrary; use mode 'reduced'."
        )
    square, rest_grad = r[..., :size], r_grad[..., size:]
    q_grad = q_grad + q @ (r[..., size:] @ adjoint(rest_grad))
    middle = hermitian_from_lower(square @ adjoint(r_grad[..., :size]) - adjoint(q_grad) @ q)
    block = divide_by_adjoint(q_grad + q @ middle, square, upper=True)
    return [_C.concat([block, q @ rest_grad], -1)]


def _check_reflections(x: Tensor, tau: Tensor) -> None:
    check_factorable(x, "x", failed_assertion)
    check_tensor(tau, "tau")
    if tau.dtype != x.dtype:
        raise failed_assertion(
            f"x and tau must have one dtype, but are {x.dtype.label} and {tau.dtype.label}."
        )
    if (
        tau.ndim == 0
        or tau.shape[:-1] != x.shape[:-2]
        or not x.shape[-2] >= x.shape[-1] >= tau.shape[-1]
    ):
        raise failed_assertion(
            "x and tau must have shapes [..., m, n] and [..., k] with m >= n >= k, "
            f"but have {list(x.shape)} and {list(tau.shape)}."
        )


def _reflections(x: Tensor, tau: Tensor, columns: int) -> Tensor:
    """The first `columns` columns of the product of the reflections."""
    # Schreiber and Van Loan's compact form, `I - V T V'`, needs no loop over the reflections.
    rows, count = x.shape[-2], tau.shape[-1]
    vectors = x[..., :count].tril(-1) + identity(rows, count, x)
    scaled = as_column(tau) * adjoint(vectors)
    weights = substitute(scaled @ vectors, scaled[..., :columns], upper=True, unit=True)
    return identity(rows, columns, x) - vectors @ weights


@op
def householder_product(x: Tensor, tau: Tensor, name: str | None = None) -> Tensor:
    """The first n columns of the product of the reflections `I - tau[i] * v[i] @ adjoint(v[i])`.

    Args:
        x: Shape [..., m, n], with `m >= n`. Column i holds `v[i]` below the diagonal; on the
            diagonal `v[i]` is 1, and above it 0.
        tau: Shape [..., k], with `k <= n`.

    Examples:
        >>> x = paddle.to_tensor([[0.0], [1.0]])
        >>> paddle.linalg.householder_product(x, paddle.to_tensor([1.0])).tolist()
        [[0.0], [-1.0]]
    """
    _check_reflections(x, tau)
    return _reflections(x, tau, x.shape[-1])


@op
def ormqr(
    x: Tensor,
    tau: Tensor,
    y: Tensor,
    left: bool = True,
    transpose: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiply `y` by `Q = householder_product(x, tau)`.

    Args:
        x: The reflections' vectors, shape [..., m, n].
        tau: Their scales, shape [..., k].
        y: The matrices to multiply. If they fit only a square `Q`, all m columns of it are used.
        left: Whether `Q` is the left factor.
        transpose: Whether to use the conjugate transpose of `Q`.

    Examples:
        >>> x, y = paddle.to_tensor([[0.0], [1.0]]), paddle.to_tensor([[1.0], [2.0]])
        >>> paddle.linalg.ormqr(x, paddle.to_tensor([1.0]), y).tolist()
        [[-2.0], [-1.0]]
    """
    _check_reflections(x, tau)
    check_matrices(y, "y", failed_assertion)
    rows, columns = x.shape[-2:]
    inner = y.shape[-2 if left else -1]
    meets_columns = bool(left) != bool(transpose)
    if inner != rows and not (meets_columns and inner == columns):
        raise failed_assertion(
            f"y of shape {list(y.shape)} does not fit x of shape {list(x.shape)}."
        )
    q = _reflections(x, tau, inner if meets_columns else columns)
    if transpose:
        q = adjoint(q)
    return q @ y if left else y @ q
