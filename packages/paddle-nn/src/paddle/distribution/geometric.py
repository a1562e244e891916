"""The geometric distribution."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle._arguments import integer
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    operand,
    parameters,
    require_instance,
    unit_uniform,
    xlog1py,
    zero_mass,
)
from paddle.distribution.distribution import Distribution

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["Geometric"]


class Geometric(Distribution):
    """The number of failures before the first success: 0, 1, 2 and so on.

    Args:
        probs: The chance of success in each trial.

    Examples:
        >>> paddle.distribution.Geometric(0.25).mean.item()
        3.0
    """

    probs: Tensor  # type: ignore[assignment]

    def __init__(self, probs: Values) -> None:
        (self.probs,) = parameters(probs=probs)
        super().__init__(self.probs.shape)

    @property
    def mean(self) -> Tensor:
        return (1 - self.probs) / self.probs

    @property
    def variance(self) -> Tensor:
        return self.mean / self.probs

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        """Draw outcomes. They are whole numbers, so their gradient is zero."""
        noise = unit_uniform(self._extend_shape(shape), self.probs)
        return (noise.log() / (-self.probs).log1p()).floor()

    def entropy(self) -> Tensor:
        return -self.log_prob(self.mean)  # The log-mass is linear.

    def log_prob(self, value: Tensor) -> Tensor:
        value = operand(value, self.probs)
        return zero_mass(value < 0, xlog1py(value, -self.probs) + self.probs.log())

    def _count(self, k: int | Tensor) -> Tensor:
        return operand(k if isinstance(k, Tensor) else integer(k, "k"), self.probs)

    def pmf(self, k: int | Tensor) -> Tensor:
        """The probability of exactly `k` failures."""
        return self.prob(self._count(k))

    def log_pmf(self, k: int | Tensor) -> Tensor:
        """The logarithm of `pmf`."""
        return self.log_prob(self._count(k))

    def cdf(self, k: int | Tensor) -> Tensor:
        """The probability of at most `k` failures."""
        trials = (self._count(k).floor() + 1).clip(min=0)
        return -xlog1py(trials, -self.probs).expm1()

    def kl_divergence(self, other: Distribution) -> Tensor:
        other = require_instance(other, Geometric, "other")
        return -self.entropy() - other.log_prob(self.mean)
