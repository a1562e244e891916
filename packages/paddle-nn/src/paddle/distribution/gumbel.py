"""The Gumbel distribution."""

from __future__ import annotations

import math

from paddle._tensor import Tensor
from paddle.distribution._location_scale import LocationScale

__all__ = ["Gumbel"]


_EULER_GAMMA = 0.5772156649015329


class Gumbel(LocationScale):
    """The distribution of maxima, with `cdf(x) = exp(-exp(-(x - loc) / scale))`.

    Args:
        loc: The mode.
        scale: The spread.

    Examples:
        >>> round(paddle.distribution.Gumbel(0.0, 1.0).mean.item(), 4)
        0.5772
    """

    _standard_entropy = 1 + _EULER_GAMMA

    @property
    def mean(self) -> Tensor:
        return self.loc + self.scale * _EULER_GAMMA

    @property
    def variance(self) -> Tensor:
        return (math.pi * self.scale).square() / 6

    def _standard_log_prob(self, z: Tensor) -> Tensor:
        return -z - (-z).exp()

    def _standard_cdf(self, z: Tensor) -> Tensor:
        return (-(-z).exp()).exp()

    def _standard_icdf(self, level: Tensor) -> Tensor:
        return -(-level.log()).log()
