"""Triangular systems, and the Cholesky factorization."""

from __future__ import annotations

from paddle import _C
from paddle._errors import failed_assertion
from paddle._op import op
from paddle._tensor import Tensor
from paddle.tensor.linalg._matrices import (
    adjoint,
    broadcast_batches,
    check_square,
    check_system,
    identity,
    main_diagonal,
    real_part,
)

__all__ = ["cholesky", "cholesky_inverse", "cholesky_solve", "triangular_solve"]


def substitute(matrix: Tensor, right_side: Tensor, *, upper: bool, unit: bool = False) -> Tensor:
    """`inverse(matrix) @ right_side`, reading one triangle of `matrix`, unchecked."""
    matrix, right_side = broadcast_batches(matrix, right_side)

    def gradient(grads: list[Tensor], saved: list[Tensor]) -> list[Tensor]:
        matrix, solution = saved
        right_grad = substitute(adjoint(matrix), grads[0], upper=not upper, unit=unit)
        dense = -(right_grad @ adjoint(solution))
        return [dense.triu(int(unit)) if upper else dense.tril(-int(unit)), right_grad]

    solution = _C.triangular_solve(matrix, right_side, upper, unit)
    inputs = [matrix, right_side]
    return _C.attach_gradient("triangular_solve", inputs, [solution], [matrix, solution], gradient)[
        0
    ]


def divide_by_adjoint(x: Tensor, matrix: Tensor, *, upper: bool) -> Tensor:
    """`x @ inverse(adjoint(matrix))`, for a triangular `matrix`."""
    return adjoint(substitute(matrix, adjoint(x), upper=upper))


def hermitian_from_lower(x: Tensor) -> Tensor:
    """The Hermitian matrices that have the lower triangles of `x`."""
    below = x.tril(-1)
    return below + adjoint(below) + _C.cast(real_part(main_diagonal(x)).diag_embed(), x.dtype)


@op
def triangular_solve(
    x: Tensor,
    y: Tensor,
    upper: bool = True,
    transpose: bool = False,
    unitriangular: bool = False,
    name: str | None = None,
) -> Tensor:
    """Solve `x @ result = y` for triangular `x`. A zero on the diagonal gives inf or NaN.

    Args:
        x: Shape [..., n, n]. The other triangle is not read.
        y: Shape [..., n, k]. The leading axes broadcast.
        upper: Whether `x` is upper triangular.
        transpose: Whether to solve with the transpose of `x`.
        unitriangular: Whether to take the diagonal of `x` as ones.

    Examples:
        >>> x = paddle.to_tensor([[1.0, 1.0], [0.0, 2.0]])
        >>> paddle.linalg.triangular_solve(x, paddle.to_tensor([[5.0], [4.0]])).tolist()
        [[3.0], [2.0]]
    """
    check_square(x, "x")
    check_system(x, y, "x", "y")
    if transpose:
        x, upper = _C.transpose(x, -1, -2), not upper
    return substitute(x, y, upper=bool(upper), unit=bool(unitriangular))


@op
def cholesky(x: Tensor, upper: bool = False, name: str | None = None) -> Tensor:
    """The triangular factor `L` with `x = L @ adjoint(L)`.

    Args:
        x: Hermitian positive-definite matrices, shape [..., n, n]. Only the triangle that the
            result fills is read, and the gradient is Hermitian.
        upper: Whether to return `adjoint(L)` instead.

    Examples:
        >>> paddle.linalg.cholesky(paddle.to_tensor([[4.0, 2.0], [2.0, 5.0]])).tolist()
        [[2.0, 0.0], [1.0, 2.0]]
    """
    check_square(x, "x", failed_assertion)
    if upper:
        return _C.contiguous(adjoint(cholesky(adjoint(x))))
    lower = _C.cholesky(x)
    return _C.attach_gradient("cholesky", [x], [lower], [lower], _cholesky_gradient)[0]


def _cholesky_gradient(grads: list[Tensor], saved: list[Tensor]) -> list[Tensor]:
    # Murray, "Differentiation of the Cholesky decomposition" (2016).
    upper = adjoint(saved[0])
    middle = hermitian_from_lower(upper @ grads[0]) / 2
    return [divide_by_adjoint(substitute(upper, middle, upper=True), upper, upper=True)]


@op
def cholesky_solve(x: Tensor, y: Tensor, upper: bool = False, name: str | None = None) -> Tensor:
    """Solve `A @ result = x`, given the Cholesky factor of `A`.

    Args:
        x: The right-hand sides, shape [..., n, k].
        y: The factor, shape [..., n, n]. The leading axes broadcast.
        upper: Whether the factor is the upper one.

    Examples:
        >>> factor = paddle.to_tensor([[2.0, 0.0], [1.0, 2.0]])
        >>> paddle.linalg.cholesky_solve(paddle.to_tensor([[6.0], [7.0]]), factor).tolist()
        [[1.0], [1.0]]
    """
    check_square(y, "y")
    check_system(y, x, "y", "x")
    lower = adjoint(y) if upper else y
    return substitute(adjoint(lower), substitute(lower, x, upper=False), upper=True)


@op
def cholesky_inverse(x: Tensor, upper: bool = False, name: str | None = None) -> Tensor:
    """The inverse of a matrix, given its Cholesky factor.

    Args:
        x: The factor, shape [..., n, n]. The other triangle is not read.
        upper: Whether the factor is the upper one.

    Examples:
        >>> paddle.linalg.cholesky_inverse(paddle.to_tensor([[2.0]])).tolist()
        [[0.25]]
    """
    check_square(x, "x")
    return cholesky_solve(identity(x.shape[-1], x.shape[-1], x), x, upper)
