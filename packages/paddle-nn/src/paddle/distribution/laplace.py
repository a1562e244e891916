"""The Laplace distribution."""

from __future__ import annotations

import math

import paddle
from paddle._tensor import Tensor
from paddle.distribution._location_scale import LocationScale
from paddle.distribution._shared import (
    require_instance,
)
from paddle.distribution.distribution import Distribution

__all__ = ["Laplace"]


class Laplace(LocationScale):
    """The double exponential distribution, with density `exp(-|x - loc| / scale) / (2 scale)`.

    Args:
        loc: The mean.
        scale: The mean distance from it.

    Examples:
        >>> paddle.distribution.Laplace(1.0, 3.0).variance.item()
        18.0
    """

    _standard_entropy = 1 + math.log(2)

    @property
    def mean(self) -> Tensor:
        return self.loc

    @property
    def variance(self) -> Tensor:
        return 2 * self.scale.square()

    def _standard_log_prob(self, z: Tensor) -> Tensor:
        return -z.abs() - math.log(2)

    # These two choose a side with `where`, since `abs` would lose the gradient at the median.

    def _standard_cdf(self, z: Tensor) -> Tensor:
        tail = paddle.where(z < 0, z, -z).exp() / 2
        return paddle.where(z < 0, tail, 1 - tail)

    def _standard_icdf(self, level: Tensor) -> Tensor:
        z = (2 * paddle.where(level < 0.5, level, 1 - level)).log()
        return paddle.where(level < 0.5, z, -z)

    def kl_divergence(self, other: Distribution) -> Tensor:
        other = require_instance(other, Laplace, "other")
        ratio, gap = self.scale / other.scale, (self.loc - other.loc).abs()
        return ratio * (-gap / self.scale).exp() + gap / other.scale - ratio.log() - 1
