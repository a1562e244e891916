"""Determinants."""

from __future__ import annotations

from paddle import _C
from paddle._op import op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype
from paddle.tensor.linalg._matrices import (
    EPSILON,
    adjoint,
    check_square,
    conjugate,
    divide_or_zero,
    identity,
    main_diagonal,
    positions,
    zeros,
)
from paddle.tensor.linalg.elimination import eliminate, solve_factored

__all__ = ["det", "slogdet"]


def _signed_diagonal(factors: Tensor, pivots: Tensor) -> Tensor:
    """Numbers whose product is the determinant: each row swap flips a sign."""
    diagonal = main_diagonal(factors)
    stays = _C.cast(pivots, dtype.INT64) == positions(factors.shape[-1], factors) + 1
    return _C.where(stays, diagonal, -diagonal)


@op(spellings={"A": "x"})
def det(x: Tensor, name: str | None = None) -> Tensor:
    """The determinant of each matrix.

    Args:
        x: Shape [..., n, n].

    Examples:
        >>> paddle.linalg.det(paddle.to_tensor([[1.0, 3.0], [2.0, 4.0]])).item()
        -2.0
    """
    check_square(x, "x")
    factors, pivots, _ = eliminate(_C.detach(x))
    result = _C.prod(_signed_diagonal(factors, pivots), -1)
    return _C.attach_gradient("det", [x], [result], [x], _det_gradient)[0]


def _det_gradient(grads: list[Tensor], saved: list[Tensor]) -> list[Tensor]:
    (x,) = saved
    if x._numel == 0:
        return [zeros(x.shape, x)]
    factors, pivots, _ = eliminate(x)
    # The gradient is the adjugate, `det * inverse`. That is a polynomial in the pivots, so moving
    # a zero pivot by a rounding error reaches the right value for singular matrices too.
    largest = _C.max(_C.abs(_C.detach(factors)), [-2, -1], True)
    nudge = _C.cast(_C.where(largest == 0, 1, largest) * EPSILON[x.dtype], x.dtype)
    eye = identity(x.shape[-1], x.shape[-1], x)
    factors = factors + _C.where(factors == 0, eye * nudge, 0)
    scale = grads[0] * conjugate(_C.prod(_signed_diagonal(factors, pivots), -1))
    return [scale[..., None, None] * adjoint(solve_factored(factors, pivots, eye))]


@op(spellings={"A": "x"})
def slogdet(x: Tensor, name: str | None = None) -> Tensor:
    """The sign of each determinant and the logarithm of its magnitude, which cannot overflow.

    Args:
        x: Shape [..., n, n].

    Returns:
        The signs stacked on the logarithms, shape [2, ...]. A singular matrix gives 0 and -inf.

    Examples:
        >>> paddle.linalg.slogdet(paddle.to_tensor([[0.0, 1.0], [1.0, 0.0]])).tolist()
        [-1.0, 0.0]
    """
    check_square(x, "x")
    factors, pivots, _ = eliminate(x)
    diagonal = _signed_diagonal(factors, pivots)
    magnitudes = _C.abs(diagonal)
    sign = _C.prod(divide_or_zero(diagonal, magnitudes), -1)
    logarithm = _C.cast(_C.sum(_C.log(magnitudes), -1), x.dtype)
    return _C.concat([sign[None], logarithm[None]], 0)
