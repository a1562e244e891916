"""Randomized low-rank decompositions, after Halko, Martinsson and Tropp (2011)."""

from __future__ import annotations

from paddle import _C
from paddle._arguments import integer
from paddle._errors import invalid_argument
from paddle._op import op
from paddle._tensor import Tensor
from paddle.tensor.linalg._matrices import (
    adjoint,
    check_factorable,
    real_part,
    zeros,
)
from paddle.tensor.linalg.orthogonal import qr
from paddle.tensor.linalg.spectral import svd

__all__ = ["pca_lowrank", "svd_lowrank"]

_DEFAULT_RANK = 6


@op
def svd_lowrank(
    x: Tensor,
    q: int | None = None,
    niter: int = 2,
    M: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Estimate the leading singular triplets, so that `x` is near `U @ diag(S) @ adjoint(V)`.

    Args:
        x: Shape [..., m, n].
        q: How many triplets to find, at most `min(m, n)`; up to 6 by default.
        niter: The number of power iterations; more of them sharpen the estimate.
        M: Subtracted from `x` first.

    Returns:
        `U`, `S` and `V`, of shapes [..., m, q], [..., q] and [..., n, q].

    Examples:
        >>> u, s, v = paddle.linalg.svd_lowrank(paddle.ones([4, 9]), q=1)
        >>> round(s.item(), 3)
        6.0
    """
    check_factorable(x, "x")
    rows, columns = x.shape[-2:]
    q = min(_DEFAULT_RANK, rows, columns) if q is None else integer(q, "q")
    if not 0 <= q <= min(rows, columns):
        raise invalid_argument(f"q must be from 0 to {min(rows, columns)}, but is {q}.")
    if integer(niter, "niter") < 0:
        raise invalid_argument(f"niter must not be negative, but is {niter}.")
    if M is not None:
        x = x - M
    real_dtype = real_part(zeros([0], x)).dtype
    probes = _C.cast(_C.normal([rows, q], real_dtype, 0.0, 1.0, 0, x._device), x.dtype)
    basis, _ = qr(adjoint(x) @ probes)
    for _step in range(niter):
        basis, _ = qr(adjoint(x) @ qr(x @ basis)[0])
    u, s, vh = svd(x @ basis)
    return u, s, basis @ adjoint(vh)


@op
def pca_lowrank(
    x: Tensor, q: int | None = None, center: bool = True, niter: int = 2, name: str | None = None
) -> tuple[Tensor, Tensor, Tensor]:
    """Estimate the leading principal components.

    Args:
        x: Shape [..., samples, features].
        q: How many components to find; up to 6 by default.
        center: Whether to subtract each feature's mean first.
        niter: The number of power iterations; more of them sharpen the estimate.

    Returns:
        `U`, `S` and `V`, as from `svd_lowrank`. The columns of `V` are the components.

    Examples:
        >>> u, s, v = paddle.linalg.pca_lowrank(paddle.to_tensor([[1.0, 5.0], [3.0, 5.0]]), q=1)
        >>> v.abs().round().tolist()
        [[1.0], [0.0]]
    """
    check_factorable(x, "x")
    return svd_lowrank(x, q, niter, _C.mean(x, -2, True) if center else None)
