"""The Dirichlet distribution."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import paddle
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    operand,
    parameters,
    require_axes,
    require_instance,
    require_positive,
    unit_uniform,
    xlogy,
    zero_mass,
)
from paddle.distribution.distribution import Distribution
from paddle.distribution.exponential_family import ExponentialFamily
from paddle.distribution.gamma import standard_gamma
from paddle.nn.functional import softmax

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["Dirichlet"]


class Dirichlet(ExponentialFamily):
    """A distribution over vectors of positive numbers that sum to one.

    Args:
        concentration: A positive weight for each component, along the last axis.

    Examples:
        >>> paddle.distribution.Dirichlet(paddle.to_tensor([1.0, 3.0])).mean.tolist()
        [0.25, 0.75]
    """

    def __init__(self, concentration: Values) -> None:
        (self.concentration,) = parameters(concentration=concentration)
        require_axes(self.concentration.shape, 1, "concentration")
        super().__init__(self.concentration.shape[:-1], self.concentration.shape[-1:])

    @property
    def mean(self) -> Tensor:
        return self.concentration / self.concentration.sum(-1, keepdim=True)

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.mean) / (self.concentration.sum(-1, keepdim=True) + 1)

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        a, sizes = self.concentration, self._extend_shape(shape)
        require_positive(a, "concentration")
        # Gamma(a) is Gamma(a + 1) * U ** (1 / a). As a logarithm, it survives a tiny a.
        logs = standard_gamma(a + 1, sizes).log() + unit_uniform(sizes, a).log() / a
        limits = paddle.finfo(a.dtype)
        return softmax(logs).clip(limits.tiny, 1 - limits.eps / 2)

    def _log_beta(self) -> Tensor:
        return self.concentration.lgamma().sum(-1) - self.concentration.sum(-1).lgamma()

    def _mean_log(self) -> Tensor:
        return self.concentration.digamma() - self.concentration.sum(-1, keepdim=True).digamma()

    def entropy(self) -> Tensor:
        return self._log_beta() - ((self.concentration - 1) * self._mean_log()).sum(-1)

    def log_prob(self, value: Tensor) -> Tensor:
        value = operand(value, self.concentration)
        log_density = xlogy(self.concentration - 1, value).sum(-1) - self._log_beta()
        return zero_mass((value < 0).any(-1), log_density)

    def kl_divergence(self, other: Distribution) -> Tensor:
        other = require_instance(other, Dirichlet, "other")
        gap = self.concentration - other.concentration
        return other._log_beta() - self._log_beta() + (gap * self._mean_log()).sum(-1)
