"""The beta distribution."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import paddle
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    broadcast,
    operand,
    require_instance,
)
from paddle.distribution.dirichlet import Dirichlet
from paddle.distribution.distribution import Distribution
from paddle.distribution.exponential_family import ExponentialFamily

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["Beta"]


class Beta(ExponentialFamily):
    """The distribution with a density proportional to `x ** (alpha - 1) * (1 - x) ** (beta - 1)`.

    Args:
        alpha, beta: Positive weights that pull towards 1 and towards 0.

    Examples:
        >>> paddle.distribution.Beta(1.0, 3.0).mean.item()
        0.25
    """

    def __init__(self, alpha: Values, beta: Values) -> None:
        self.alpha, self.beta = broadcast(alpha=alpha, beta=beta)
        super().__init__(self.alpha.shape)

    @property
    def _dirichlet(self) -> Dirichlet:
        return Dirichlet(paddle.stack([self.alpha, self.beta], -1))

    @property
    def mean(self) -> Tensor:
        return self.alpha / (self.alpha + self.beta)

    @property
    def variance(self) -> Tensor:
        total = self.alpha + self.beta
        return self.alpha * self.beta / (total.square() * (total + 1))

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self._dirichlet.rsample(shape)[..., 0]

    def entropy(self) -> Tensor:
        return self._dirichlet.entropy()

    def log_prob(self, value: Tensor) -> Tensor:
        value = operand(value, self.alpha)
        return self._dirichlet.log_prob(paddle.stack([value, 1 - value], -1))

    def kl_divergence(self, other: Distribution) -> Tensor:
        return self._dirichlet.kl_divergence(require_instance(other, Beta, "other")._dirichlet)
