"""Gaussian elimination: the LU factorization, and the systems that it solves."""

from __future__ import annotations

from paddle import _C
from paddle._arguments import one_of
from paddle._errors import invalid_argument
from paddle._op import op
from paddle._tensor import Tensor
from paddle.tensor.linalg._matrices import (
    adjoint,
    as_column,
    broadcast_batches,
    check_factorable,
    check_matrices,
    check_square,
    check_system,
    check_tensor,
    identity,
    zeros,
)
from paddle.tensor.linalg.triangular import divide_by_adjoint, substitute

__all__ = ["inverse", "lu", "lu_solve", "lu_unpack", "solve"]


def eliminate(x: Tensor, *, must_invert: bool = False) -> tuple[Tensor, Tensor, Tensor]:
    """What `lu` returns, unchecked; with `must_invert`, a singular matrix is an error."""
    factors, pivots, infos = _C.lu(x, must_invert)

    def gradient(grads: list[Tensor], saved: list[Tensor]) -> list[Tensor]:
        return [_reorder_rows(_factors_gradient(grads[0], saved[0]), pivots, undo=True)]

    return _C.attach_gradient("lu", [x], [factors], [factors], gradient)[0], _C.clone(pivots), infos


def _factors_gradient(grad: Tensor, factors: Tensor) -> Tensor:
    rows, columns = factors.shape[-2:]
    size = min(rows, columns)
    square, square_grad = factors[..., :size, :size], grad[..., :size, :size]
    lower, upper = _triangles(square)
    # What lies beside or below the square block is a triangular solve with one of its factors.
    if rows < columns:
        rest = substitute(adjoint(lower), grad[..., size:], upper=True)
        square_grad = square_grad - (rest @ adjoint(factors[..., size:])).tril(-1)
    else:
        rest = divide_by_adjoint(grad[..., size:, :], upper, upper=True)
        square_grad = square_grad - (adjoint(factors[..., size:, :]) @ rest).triu()
    middle = (adjoint(lower) @ square_grad.tril(-1)).tril(-1) + (
        square_grad.triu() @ adjoint(upper)
    ).triu()
    block = divide_by_adjoint(substitute(adjoint(lower), middle, upper=True), upper, upper=True)
    return _C.concat([block, rest], -1 if rows < columns else -2)


def _triangles(factors: Tensor) -> tuple[Tensor, Tensor]:
    rows, columns = factors.shape[-2:]
    size = min(rows, columns)
    return factors[..., :size].tril(-1) + identity(rows, size, factors), factors[
        ..., :size, :
    ].triu()


def _reorder_rows(x: Tensor, pivots: Tensor, *, undo: bool = False) -> Tensor:
    """Make, or undo, the row swaps that `pivots` lists."""
    x, order = broadcast_batches(x, as_column(_C.pivot_order(pivots, x.shape[-2], undo)))
    return _C.take_along_axis(x, _C.broadcast_to(order, x.shape), x.ndim - 2)


def solve_factored(factors: Tensor, pivots: Tensor, right_side: Tensor) -> Tensor:
    """`lu_solve` without the checks."""
    partial = substitute(factors, _reorder_rows(right_side, pivots), upper=False, unit=True)
    return substitute(factors, partial, upper=True)


def _check_pivots(factors: Tensor, pivots: Tensor, name: str) -> None:
    check_tensor(pivots, name)
    expected = [*factors.shape[:-2], min(factors.shape[-2:])]
    if pivots.shape != expected or not pivots.dtype.is_integer:
        raise invalid_argument(
            f"{name} must hold integer pivots of shape {expected}, "
            f"but is {pivots.dtype.label} of shape {list(pivots.shape)}."
        )


@op
def lu(
    x: Tensor, pivot: bool = True, get_infos: bool = False, name: str | None = None
) -> tuple[Tensor, ...]:
    """Factor each matrix as `P @ L @ U`, in the packed form that `lu_unpack` and `lu_solve` take.

    Args:
        x: Shape [..., m, n].
        pivot: Whether rows may be swapped. The CPU requires it.
        get_infos: Whether to return a third tensor too: for each matrix 0, or the position, counted
            from 1, of the first zero on the diagonal of `U`.

    Returns:
        `L` below the diagonal with `U` on and above it, and the int32 pivots: step i swapped row i
        with row `pivots[i] - 1`.

    Examples:
        >>> factors, pivots = paddle.linalg.lu(paddle.to_tensor([[1.0, 3.0], [2.0, 4.0]]))
        >>> factors.tolist(), pivots.tolist()
        ([[2.0, 4.0], [0.5, 1.0]], [2, 2])
    """
    check_factorable(x, "x")
    if not pivot:
        raise invalid_argument("pivot must be True: the CPU has no factorization without pivoting.")
    return eliminate(x)[: 3 if get_infos else 2]


@op
def lu_unpack(
    x: Tensor,
    y: Tensor,
    unpack_ludata: bool = True,
    unpack_pivots: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """The matrices `P`, `L` and `U` of a packed factorization.

    Args:
        x: The factors that `lu` returned.
        y: The pivots that `lu` returned.
        unpack_ludata: Whether to compute `L` and `U`; if not, they are empty.
        unpack_pivots: Whether to compute `P`; if not, it is empty.

    Examples:
        >>> x = paddle.to_tensor([[1.0, 3.0], [2.0, 4.0]])
        >>> p, lower, upper = paddle.linalg.lu_unpack(*paddle.linalg.lu(x))
        >>> (p @ lower @ upper).tolist()
        [[1.0, 3.0], [2.0, 4.0]]
    """
    check_factorable(x, "x")
    lower, upper = _triangles(x) if unpack_ludata else (zeros([0], x), zeros([0], x))
    if not unpack_pivots:
        return zeros([0], x), lower, upper
    _check_pivots(x, y, "y")
    return _reorder_rows(identity(x.shape[-2], x.shape[-2], x), y, undo=True), lower, upper


@op
def lu_solve(
    b: Tensor, lu: Tensor, pivots: Tensor, trans: str = "N", name: str | None = None
) -> Tensor:
    """Solve `A @ result = b`, given the LU factorization of `A`.

    Args:
        b: Shape [..., n, k]. The leading axes broadcast.
        lu: The factors that `lu` returned, shape [..., n, n].
        pivots: The pivots that `lu` returned.
        trans: "N" to solve with `A`, "T" with its transpose, "C" with its conjugate transpose.

    Examples:
        >>> factors, pivots = paddle.linalg.lu(paddle.to_tensor([[1.0, 3.0], [2.0, 4.0]]))
        >>> paddle.linalg.lu_solve(paddle.to_tensor([[4.0], [6.0]]), factors, pivots).tolist()
        [[1.0], [1.0]]
    """
    check_square(lu, "lu")
    check_system(lu, b, "lu", "b")
    check_tensor(pivots, "pivots")
    if pivots.shape[-1:] != lu.shape[-1:]:
        _check_pivots(lu, pivots, "pivots")
    if one_of(trans, ("N", "T", "C"), "trans") == "N":
        return solve_factored(lu, pivots, b)
    flipped = adjoint(lu) if trans == "C" else _C.transpose(lu, -1, -2)
    swapped = substitute(flipped, substitute(flipped, b, upper=False), upper=True, unit=True)
    return _reorder_rows(swapped, pivots, undo=True)


@op(spellings={"A": "x", "B": "y"})
def solve(
    x: Tensor, y: Tensor, left: bool = True, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Solve `x @ result = y`. A singular matrix is an error.

    Args:
        x: Shape [..., n, n].
        y: Matrices of shape [..., n, k], whose leading axes broadcast; or vectors, of shape [n]
            or `x.shape[:-1]`.
        left: If False, solve `result @ x = y` for matrices `y` of shape [..., k, n].

    Examples:
        >>> x = paddle.to_tensor([[2.0, 1.0], [1.0, 1.0]])
        >>> paddle.linalg.solve(x, paddle.to_tensor([4.0, 3.0])).tolist()
        [1.0, 2.0]
    """
    check_square(x, "x")
    check_tensor(y, "y")
    if not left:
        check_matrices(y, "y")
        return _C.contiguous(adjoint(_solve_matrices(adjoint(x), adjoint(y))))
    if y.ndim == 1 or y.shape == x.shape[:-1]:
        return _C.squeeze(_solve_matrices(x, as_column(y)), -1)
    return _solve_matrices(x, y)


def _solve_matrices(x: Tensor, y: Tensor) -> Tensor:
    check_system(x, y, "x", "y")
    factors, pivots, _ = eliminate(x, must_invert=True)
    return solve_factored(factors, pivots, y)


@op(spellings={"A": "x"})
def inverse(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The inverse of each matrix. A singular matrix is an error.

    Args:
        x: Shape [..., n, n].

    Examples:
        >>> paddle.inverse(paddle.to_tensor([[2.0, 1.0], [1.0, 1.0]])).tolist()
        [[1.0, -1.0], [-1.0, 2.0]]
    """
    check_square(x, "x")
    result = _solve_matrices(_C.detach(x), identity(x.shape[-1], x.shape[-1], x))
    return _C.attach_gradient("inverse", [x], [result], [result], _inverse_gradient)[0]


def _inverse_gradient(grads: list[Tensor], saved: list[Tensor]) -> list[Tensor]:
    flipped = adjoint(saved[0])
    return [-(flipped @ grads[0] @ flipped)]
