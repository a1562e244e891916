"""The Cauchy distribution."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import paddle
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle.distribution._location_scale import LocationScale
from paddle.distribution._shared import (
    require_instance,
)
from paddle.distribution.distribution import Distribution

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["Cauchy"]


class Cauchy(LocationScale):
    """The Cauchy distribution, whose tails are so heavy that it has no mean and no variance.

    Args:
        loc: The median.
        scale: The distance from it to either quartile.

    Examples:
        >>> paddle.distribution.Cauchy(0.0, 2.0).cdf(paddle.to_tensor(2.0)).item()
        0.75
    """

    _standard_entropy = math.log(4 * math.pi)

    def __init__(self, loc: Values, scale: Values, name: str | None = None) -> None:
        super().__init__(loc, scale)
        self.name = name or "Cauchy"

    @property
    def mean(self) -> Tensor:
        raise invalid_argument("a Cauchy distribution has no mean.")

    @property
    def variance(self) -> Tensor:
        raise invalid_argument("a Cauchy distribution has no variance and no stddev.")

    def sample(self, shape: Sequence[int] = (), name: str | None = None) -> Tensor:
        return super().sample(shape)

    def rsample(self, shape: Sequence[int] = (), name: str | None = None) -> Tensor:
        return super().rsample(shape)

    def _standard_log_prob(self, z: Tensor) -> Tensor:
        return -z.square().log1p() - math.log(math.pi)

    def _standard_cdf(self, z: Tensor) -> Tensor:
        return paddle.atan2(paddle.ones_like(z), -z) / math.pi

    def _standard_icdf(self, level: Tensor) -> Tensor:
        return -1 / (math.pi * level).tan()

    def kl_divergence(self, other: Distribution) -> Tensor:
        other = require_instance(other, Cauchy, "other")
        gap = (self.scale - other.scale).square() + (self.loc - other.loc).square()
        return (gap / (4 * self.scale * other.scale)).log1p()
