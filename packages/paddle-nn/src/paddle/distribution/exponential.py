"""The exponential distribution."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle._tensor import Tensor
from paddle.distribution._shared import (
    operand,
    parameters,
    require_instance,
    unit_uniform,
    zero_mass,
)
from paddle.distribution.distribution import Distribution
from paddle.distribution.exponential_family import ExponentialFamily

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["Exponential"]


class Exponential(ExponentialFamily):
    """The waiting time for an event that comes at a constant rate.

    Args:
        rate: The reciprocal of the mean.

    Examples:
        >>> paddle.distribution.Exponential(4.0).mean.item()
        0.25
    """

    def __init__(self, rate: Values) -> None:
        (self.rate,) = parameters(rate=rate)
        self.dtype = self.rate.dtype
        super().__init__(self.rate.shape)

    @property
    def mean(self) -> Tensor:
        return 1 / self.rate

    @property
    def variance(self) -> Tensor:
        return self.mean.square()

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return -unit_uniform(self._extend_shape(shape), self.rate).log() / self.rate

    def entropy(self) -> Tensor:
        return 1 - self.rate.log()

    def log_prob(self, value: Tensor) -> Tensor:
        value = operand(value, self.rate)
        return zero_mass(value < 0, self.rate.log() - self.rate * value)

    def cdf(self, value: Tensor) -> Tensor:
        """The probability of an outcome of at most `value`."""
        return -(-self.rate * operand(value, self.rate).clip(min=0)).expm1()

    def icdf(self, value: Tensor) -> Tensor:
        """The outcome at which `cdf` reaches `value`."""
        return -(-operand(value, self.rate)).log1p() / self.rate

    def kl_divergence(self, other: Distribution) -> Tensor:
        ratio = require_instance(other, Exponential, "other").rate / self.rate
        return ratio - ratio.log() - 1
