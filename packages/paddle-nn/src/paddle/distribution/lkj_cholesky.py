"""Random correlation matrices (Lewandowski, Kurowicka and Joe, 2009)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import paddle
from paddle._arguments import integer, one_of
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    clip_probability,
    operand,
    parameters,
    require_positive,
    spread,
    unit_normal,
    xlogy,
)
from paddle.distribution.beta import Beta
from paddle.distribution.distribution import Distribution

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["LKJCholesky"]


class LKJCholesky(Distribution):
    """Lower Cholesky factors of correlation matrices `C`, weighted by `det(C) ** (η - 1)`.

    Args:
        dim: The size of the matrices, at least 2.
        concentration: η, which must be positive. Above 1, it favours weak correlations.
        sample_method: "onion" or "cvine": two ways to draw from the same distribution.

    Examples:
        >>> factor = paddle.distribution.LKJCholesky(3).sample()
        >>> bool(paddle.allclose((factor @ factor.T).diagonal(), paddle.ones([3])))
        True
    """

    def __init__(
        self, dim: int = 2, concentration: Values = 1.0, sample_method: str = "onion"
    ) -> None:
        self.dim = integer(dim, "dim")
        if self.dim < 2:
            raise invalid_argument(f"dim must be at least 2, but is {dim}.")
        (self.concentration,) = parameters(concentration=concentration)
        require_positive(self.concentration, "concentration")
        self.sample_method = one_of(sample_method, ("onion", "cvine"), "sample_method")
        self.dtype = self.concentration.dtype
        super().__init__(self.concentration.shape, (self.dim, self.dim))

    def _rows(self) -> tuple[Tensor, Tensor]:
        """For each row `i` but the first, `i / 2` and `η + (dim - 1 - i) / 2`."""
        halves = operand([row / 2 for row in range(1, self.dim)], self.concentration)
        return halves, self.concentration.unsqueeze(-1) + ((self.dim - 1) / 2 - halves)

    def _onion(self, shape: Sequence[int]) -> Tensor:
        """Each row is a random direction, with a length that leaves room for the diagonal."""
        halves, weights = self._rows()
        room = Beta(weights, halves).sample(shape).unsqueeze(-1)
        direction = unit_normal([*room.shape[:-1], self.dim], room).tril()
        direction = direction / direction.square().sum(-1, keepdim=True).sqrt()
        identity = paddle.eye(self.dim, dtype=self.dtype, device=room.place)
        rows = direction * (1 - room).sqrt() + identity[1:] * room.sqrt()
        return paddle.concat([paddle.zeros_like(rows[..., :1, :]) + identity[0], rows], -2)

    def _cvine(self, shape: Sequence[int]) -> Tensor:
        """Each entry is a partial correlation, times the length that its row has left."""
        weights = self._rows()[1].unsqueeze(-2)
        weights = spread(weights, [*self.batch_shape, self.dim, self.dim - 1])
        partial = clip_probability(Beta(weights, weights).sample(shape)) * 2 - 1
        partial = partial.tril(-1)
        ones = paddle.ones_like(partial[..., :1])
        left = paddle.concat([ones, ((1 - partial) * (1 + partial)).cumprod(-1).sqrt()], -1)
        identity = paddle.eye(self.dim, dtype=self.dtype, device=ones.place)
        return (paddle.concat([partial, 0 * ones], -1) + identity) * left

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        with paddle.no_grad():
            return (self._onion if self.sample_method == "onion" else self._cvine)(sample_shape)

    def log_prob(self, value: Tensor) -> Tensor:
        value = operand(value, self.concentration)
        if tuple(value.shape[-2:]) != self.event_shape:
            raise invalid_argument(
                f"value must end in the axes {self.event_shape}, but has shape {list(value.shape)}."
            )
        halves, weights = self._rows()
        normalizers = halves * math.log(math.pi) + weights.lgamma() - (weights + halves).lgamma()
        return (xlogy(2 * weights - 2, value.diagonal(0, -2, -1)[..., 1:]) - normalizers).sum(-1)
