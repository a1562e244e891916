"""Spectral normalisation of a weight."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING

from paddle._arguments import may_match, one_axis
from paddle._errors import invalid_argument
from paddle.nn.initializer import Normal
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import DTypeLike

__all__ = ["SpectralNorm"]


class SpectralNorm(Layer):
    """Divides a weight by its greatest singular value, as estimated by power iteration.

    Every call starts from the same random vectors, `weight_u` and `weight_v`.

    Args:
        weight_shape: The shape of the weight.
        dim: The axis that gives the rows of the matrix; all others give its columns.
        power_iters: The number of iterations.
        eps: Added to each norm that is divided by.
        dtype: That of the vectors.

    Examples:
        >>> weight = paddle.to_tensor([[4.0, 0.0], [0.0, 1.0]])
        >>> round(nn.SpectralNorm([2, 2], power_iters=20)(weight)[1, 1].item(), 3)
        0.25
    """

    def __init__(
        self,
        weight_shape: Sequence[int],
        dim: int = 0,
        power_iters: int = 1,
        eps: float = 1e-12,
        dtype: DTypeLike = "float32",
    ) -> None:
        super().__init__(dtype=dtype)
        if min(weight_shape, default=0) < 1 or power_iters < 0:
            raise invalid_argument(
                "weight_shape must hold positive sizes and power_iters must not be negative, "
                f"but they are {list(weight_shape)} and {power_iters}."
            )
        self._weight_shape = list(weight_shape)
        self._dim = one_axis(dim, len(weight_shape))
        self._power_iters = power_iters
        self._eps = eps
        rows = weight_shape[self._dim]
        self.weight_u = self._random_vector(rows)
        self.weight_v = self._random_vector(prod(weight_shape) // rows)

    def _random_vector(self, size: int) -> Tensor:
        vector: Tensor = self.create_parameter([size], None, self._dtype, False, Normal(0.0, 1.0))
        vector.stop_gradient = True
        return vector

    def _unit(self, vector: Tensor) -> Tensor:
        return vector / ((vector @ vector).sqrt() + self._eps)

    def forward(self, x: Tensor) -> Tensor:
        if not may_match(x.shape, self._weight_shape):
            raise invalid_argument(
                f"x must have shape {self._weight_shape}, but has {list(x.shape)}."
            )
        others = [axis for axis in range(x.ndim) if axis != self._dim]
        matrix = x.transpose([self._dim, *others]).reshape([self._weight_shape[self._dim], -1])
        fixed, u, v = matrix.detach(), self.weight_u, self.weight_v
        for _ in range(self._power_iters):
            v = self._unit(u @ fixed)
            u = self._unit(fixed @ v)
        return x / (u @ matrix @ v)
