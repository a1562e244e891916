"""Random orthogonal matrices."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import paddle
from paddle import _C
from paddle.nn.initializer.initializer import Initializer, normal_like

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["Orthogonal"]


class Orthogonal(Initializer):
    """Makes the rows orthonormal, or the columns if there are fewer of those.

    The axes after the first count as one.

    Args:
        gain: A factor on the values.

    Examples:
        >>> weight = nn.Linear(2, 5, nn.initializer.Orthogonal()).weight
        >>> bool(paddle.allclose(weight @ weight.T, paddle.eye(2), atol=1e-6))
        True
    """

    def __init__(self, gain: float = 1.0, name: str | None = None) -> None:
        if gain is None:
            raise AssertionError("gain must be a number, but is None.")
        self._gain = gain

    def forward(self, param: Tensor, block: object = None) -> None:
        """Fill `param`, which needs at least two axes."""
        if param.ndim < 2:
            raise AssertionError(f"Orthogonal needs 2 or more axes, not shape {list(param.shape)}.")
        super().forward(param, block)

    def _values(self, var: Tensor) -> Tensor:
        rows, columns = var.shape[0], math.prod(var.shape[1:])
        tall = [max(rows, columns), min(rows, columns)]
        q, r = paddle.linalg.qr(_C.view(normal_like(var, 0.0, 1.0, 0), tall))
        # Fixing the signs makes the factorisation unique, and so the distribution uniform.
        q = q * _C.sign(paddle.diagonal(r)) * self._gain
        return _C.view(q.T if rows < columns else q, var.shape)
