"""The Poisson distribution."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import paddle
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    operand,
    parameters,
    require_instance,
    spread,
    xlogy,
    zero_mass,
)
from paddle.distribution.distribution import Distribution

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["Poisson"]


_LARGE_RATE = 100.0
"""From here on, the asymptotic series of the entropy is accurate to about 1e-10."""
_TERMS = 224
"""Below that rate, larger counts have a total probability under 1e-25."""


def _log_mass(count: Tensor, rate: Tensor) -> Tensor:
    count, rate = count.astype("float64"), rate.astype("float64")  # The terms nearly cancel.
    return xlogy(count, rate) - rate - (count + 1).lgamma()


class Poisson(Distribution):
    """The number of independent events in an interval.

    Args:
        rate: The expected number. A number makes a batch of one.

    Examples:
        >>> round(paddle.distribution.Poisson(2.0).prob(paddle.to_tensor(0.0)).item(), 4)
        0.1353
    """

    def __init__(self, rate: Values) -> None:
        (self.rate,) = parameters(rate=[rate] if isinstance(rate, int | float) else rate)
        self.dtype = self.rate.dtype
        super().__init__(self.rate.shape)

    @property
    def mean(self) -> Tensor:
        return self.rate

    @property
    def variance(self) -> Tensor:
        return self.rate

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        return paddle.poisson(spread(self.rate.detach(), self._extend_shape(shape)))

    def entropy(self) -> Tensor:
        rate = self.rate.astype("float64")
        counts = paddle.arange(_TERMS, dtype="float64", device=rate.place)
        mass = _log_mass(counts, rate.clip(max=_LARGE_RATE).unsqueeze(-1))
        summed = -(mass.exp() * mass.clip(min=-1e4)).sum(-1)
        r = 1 / rate.clip(min=_LARGE_RATE)
        correction = r / 12 + r**2 / 24 + 19 * r**3 / 360 + 9 * r**4 / 80
        series = (2 * math.pi * math.e / r).log() / 2 - correction
        return paddle.where(rate < _LARGE_RATE, summed, series).astype(self.dtype)

    def log_prob(self, value: Tensor) -> Tensor:
        value = operand(value, self.rate)
        return zero_mass(value < 0, _log_mass(value, self.rate).astype(self.dtype))

    def kl_divergence(self, other: Distribution) -> Tensor:
        p, q = self.rate, require_instance(other, Poisson, "other").rate
        return xlogy(p, p) - xlogy(p, q) + (q - p)
