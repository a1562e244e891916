"""Eigenvalues and singular values.

A matrix that holds NaN or infinity gives results full of NaN. Vectors are fixed only up to a sign
or phase, and those of equal values only up to a rotation; gradients assume that the loss depends
on neither.
"""

from __future__ import annotations

from paddle import _C
from paddle._arguments import one_of
from paddle._op import op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype
from paddle.tensor.linalg._matrices import (
    adjoint,
    as_column,
    as_row,
    check_factorable,
    check_square,
    divide_or_zero,
    main_diagonal,
)
from paddle.tensor.linalg.elimination import solve

__all__ = ["eig", "eigh", "eigvals", "eigvalsh", "svd", "svdvals"]


def _over_gaps(x: Tensor, values: Tensor) -> Tensor:
    """`x[i, j] / (values[j] - values[i])`, and zero between equal values."""
    return divide_or_zero(x, as_row(values) - as_column(values))


def _skew(x: Tensor) -> Tensor:
    return x - adjoint(x)


@op(spellings={"A": "x"})
def svd(
    x: Tensor,
    full_matrices: bool = False,
    name: str | None = None,
    *,
    out: tuple[Tensor, Tensor, Tensor] | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """The singular value decomposition, `x = U @ diag(S) @ VH`, with `S` descending.

    Args:
        x: Shape [..., m, n].
        full_matrices: Whether to complete `U` and `VH` to square matrices. The added vectors are
            arbitrary, and no gradient flows through them.

    Returns:
        `U`, `S` and `VH`, of shapes [..., m, k], [..., k] and [..., k, n] for `k = min(m, n)`.

    Examples:
        >>> u, s, vh = paddle.linalg.svd(paddle.to_tensor([[0.0, 2.0], [3.0, 0.0]]))
        >>> s.tolist()
        [3.0, 2.0]
    """
    check_factorable(x, "x")
    factors = list(_C.svd(x, True, bool(full_matrices)))
    u, s, vh = _C.attach_gradient("svd", [x], factors, factors, _svd_gradient)
    return u, s, vh


def _svd_gradient(grads: list[Tensor], saved: list[Tensor]) -> list[Tensor]:
    # Townsend, "Differentiating the singular value decomposition" (2016); for complex matrices,
    # Wan and Zhang, "Automatic differentiation for complex valued SVD" (2019).
    s, size = saved[1], saved[1].shape[-1]
    u, u_grad = saved[0][..., :size], grads[0][..., :size]
    v, v_grad = adjoint(saved[2][..., :size, :]), adjoint(grads[2][..., :size, :])
    u_turn, v_turn = adjoint(u) @ u_grad, adjoint(v) @ v_grad
    middle = _over_gaps(_skew(u_turn) * as_row(s) + as_column(s) * _skew(v_turn), s * s)
    phase = divide_or_zero(main_diagonal(_skew(u_turn)), 2 * s)
    result = u @ (middle + (grads[1] + phase).diag_embed()) @ adjoint(v)
    if u.shape[-2] > size:
        result = result + divide_or_zero(u_grad - u @ u_turn, as_row(s)) @ adjoint(v)
    if v.shape[-2] > size:
        result = result + u @ adjoint(divide_or_zero(v_grad - v @ v_turn, as_row(s)))
    return [result]


@op(spellings={"A": "x"})
def svdvals(x: Tensor, name: str | None = None) -> Tensor:
    """The singular values of each matrix, descending.

    Args:
        x: Shape [..., m, n].

    Examples:
        >>> paddle.linalg.svdvals(paddle.to_tensor([[0.0, 2.0], [3.0, 0.0]])).tolist()
        [3.0, 2.0]
    """
    check_factorable(x, "x")

    def gradient(grads: list[Tensor], saved: list[Tensor]) -> list[Tensor]:
        u, _, vh = svd(saved[0])
        return [(u * as_row(grads[0])) @ vh]

    return _C.attach_gradient("svdvals", [x], [_C.svd(x, False, False)[1]], [x], gradient)[0]


def _reads_upper(x: Tensor, triangle: str) -> bool:
    check_square(x, "x")
    return one_of(triangle, ("L", "U"), "UPLO") == "U"


@op(spellings={"A": "x"})
def eigh(x: Tensor, UPLO: str = "L", name: str | None = None) -> tuple[Tensor, Tensor]:
    """The eigenvalues, ascending, and orthonormal eigenvectors of Hermitian matrices.

    Args:
        x: Shape [..., n, n]. The gradient is Hermitian.
        UPLO: The triangle to read: "L" for the lower, "U" for the upper.

    Returns:
        The real eigenvalues, and matrices whose columns are the eigenvectors.

    Examples:
        >>> values, vectors = paddle.linalg.eigh(paddle.to_tensor([[3.0, 0.0], [0.0, 1.0]]))
        >>> values.tolist()
        [1.0, 3.0]
    """
    pairs = list(_C.eigh(x, _reads_upper(x, UPLO), True))
    values, vectors = _C.attach_gradient("eigh", [x], pairs, pairs, _eigh_gradient)
    return values, vectors


def _eigh_gradient(grads: list[Tensor], saved: list[Tensor]) -> list[Tensor]:
    values, vectors = saved
    middle = _over_gaps(_skew(adjoint(vectors) @ grads[1]) / 2, values) + grads[0].diag_embed()
    return [vectors @ middle @ adjoint(vectors)]


@op(spellings={"A": "x"})
def eigvalsh(x: Tensor, UPLO: str = "L", name: str | None = None) -> Tensor:
    """The real eigenvalues of Hermitian matrices, ascending.

    Args:
        x: Shape [..., n, n]. The gradient is Hermitian.
        UPLO: The triangle to read: "L" for the lower, "U" for the upper.

    Examples:
        >>> paddle.linalg.eigvalsh(paddle.to_tensor([[3.0, 0.0], [0.0, 1.0]])).tolist()
        [1.0, 3.0]
    """

    def gradient(grads: list[Tensor], saved: list[Tensor]) -> list[Tensor]:
        _, vectors = eigh(saved[0], UPLO)
        return [(vectors * as_row(grads[0])) @ adjoint(vectors)]

    values, _ = _C.eigh(x, _reads_upper(x, UPLO), False)
    return _C.attach_gradient("eigvalsh", [x], [values], [x], gradient)[0]


def _from_eigenbasis(middle: Tensor, vectors: Tensor, like: dtype) -> Tensor:
    """The gradient of a matrix, from that gradient in the basis of its eigenvectors."""
    result = solve(adjoint(vectors), middle @ adjoint(vectors))
    return result if like.is_complex else _C.real(result)


@op(spellings={"A": "x"})
def eig(x: Tensor, name: str | None = None) -> tuple[Tensor, Tensor]:
    """The eigenvalues and unit eigenvectors of square matrices, both complex.

    Args:
        x: Shape [..., n, n].

    Returns:
        The eigenvalues, in no set order, and matrices whose columns are the eigenvectors.

    Examples:
        >>> values, vectors = paddle.linalg.eig(paddle.to_tensor([[0.0, -1.0], [1.0, 0.0]]))
        >>> values.tolist()
        [1j, -1j]
    """
    check_square(x, "x")
    source = x.dtype

    def gradient(grads: list[Tensor], saved: list[Tensor]) -> list[Tensor]:
        # Boeddeker et al., "On the computation of complex-valued gradients" (2017).
        values, vectors = saved
        turn = adjoint(vectors) @ grads[1]
        stretch = (adjoint(vectors) @ vectors) * as_row(_C.real(main_diagonal(turn)))
        middle = _over_gaps(turn - stretch, _C.conj(values)) + grads[0].diag_embed()
        return [_from_eigenbasis(middle, vectors, source)]

    pairs = list(_C.eig(x, True))
    values, vectors = _C.attach_gradient("eig", [x], pairs, pairs, gradient)
    return values, vectors


@op(spellings={"A": "x"})
def eigvals(x: Tensor, name: str | None = None) -> Tensor:
    """The complex eigenvalues of square matrices, in no set order.

    Args:
        x: Shape [..., n, n].

    Examples:
        >>> paddle.linalg.eigvals(paddle.to_tensor([[0.0, -1.0], [1.0, 0.0]])).tolist()
        [1j, -1j]
    """
    check_square(x, "x")
    # The transpose has the same values, in the order in which Paddle programs expect them.
    x = _C.transpose(x, -1, -2)
    # LAPACK may order them differently when it skips the vectors that the gradient needs.
    return eig(x)[0] if _C.needs_grad([x]) else _C.eig(x, False)[0]
