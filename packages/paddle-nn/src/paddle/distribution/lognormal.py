"""The log-normal distribution."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle._tensor import Tensor
from paddle.distribution._shared import (
    operand,
    parameters,
    require_instance,
    zero_mass,
)
from paddle.distribution.distribution import Distribution
from paddle.distribution.normal import Normal
from paddle.distribution.transform import ExpTransform
from paddle.distribution.transformed_distribution import TransformedDistribution

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["LogNormal"]


class LogNormal(TransformedDistribution):
    """The distribution of `exp(x)` for a normal `x`.

    Args:
        loc, scale: The mean and the standard deviation of `x`.

    Examples:
        >>> round(paddle.distribution.LogNormal(0.0, 1.0).mean.item(), 4)
        1.6487
    """

    def __init__(self, loc: Values, scale: Values) -> None:
        self.loc, self.scale = parameters(loc=loc, scale=scale)
        super().__init__(Normal(self.loc, self.scale), [ExpTransform()])

    @property
    def mean(self) -> Tensor:
        return (self.loc + self.scale.square() / 2).exp()

    @property
    def variance(self) -> Tensor:
        return self.scale.square().expm1() * self.mean.square()

    def entropy(self) -> Tensor:
        return self._base.entropy() + self.loc

    def log_prob(self, value: Tensor) -> Tensor:
        value = operand(value, self.loc)
        return zero_mass(value <= 0, super().log_prob(value))

    def kl_divergence(self, other: Distribution) -> Tensor:
        return self._base.kl_divergence(require_instance(other, LogNormal, "other")._base)
