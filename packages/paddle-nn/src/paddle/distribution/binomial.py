"""The binomial distribution."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import paddle
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    broadcast,
    operand,
    require_instance,
    spread,
    xlog1py,
    xlogy,
    zero_mass,
)
from paddle.distribution.distribution import Distribution

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["Binomial"]


class Binomial(Distribution):
    """The number of successes in a fixed number of trials.

    Args:
        total_count: The number of trials.
        probs: The chance of success in each.

    Examples:
        >>> paddle.distribution.Binomial(10, 0.5).variance.item()
        2.5
    """

    probs: Tensor  # type: ignore[assignment]

    def __init__(self, total_count: Values, probs: Values) -> None:
        self.total_count, self.probs = broadcast(total_count=total_count, probs=probs)
        self.dtype = self.probs.dtype
        super().__init__(self.probs.shape)

    @property
    def mean(self) -> Tensor:
        return self.total_count * self.probs

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.probs)

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        sizes = self._extend_shape(shape)
        count, chance = (spread(x.detach(), sizes) for x in (self.total_count, self.probs))
        return paddle.binomial(count, chance).astype(self.dtype)

    def _log_mass(self, k: Tensor) -> Tensor:
        """In float64, since the terms nearly cancel."""
        k, n, p = (x.astype("float64") for x in (k, self.total_count, self.probs))
        ways = (n + 1).lgamma() - (k + 1).lgamma() - (n - k + 1).lgamma()
        return zero_mass((k < 0) | (k > n), ways + xlogy(k, p) + xlog1py(n - k, -p))

    def _expectation(self, function: Callable[[Tensor], Tensor], rank: int = 0) -> Tensor:
        """The mean of `function`, which broadcasts counts to at most `rank` further batch axes."""
        # Ten deviations from the mean hold all the mass, so the cost grows as sqrt(total_count).
        variances = self.variance.detach().nan_to_num(0.0, 0.0, 0.0).flatten()
        widest = paddle.concat([variances, variances.new_zeros([1])]).max().astype("float64")
        reach = (10 * widest.sqrt()).floor() + 20
        offsets = paddle.arange(-reach, reach + 1, dtype="float64", device=self.probs.place)
        offsets = offsets.reshape([-1] + [1] * max(rank, self.probs.ndim))
        counts = self.mean.detach().astype("float64").round() + offsets
        possible = paddle.minimum(counts.clip(min=0), self.total_count.detach().astype("float64"))
        mass = self._log_mass(possible).exp() * (counts == possible).astype("float64")
        return (mass * paddle.where(mass > 0, function(possible), 0.0)).sum(0)

    def entropy(self) -> Tensor:
        return -self._expectation(self._log_mass).astype(self.dtype)

    def log_prob(self, value: Tensor) -> Tensor:
        return self._log_mass(operand(value, self.probs)).astype(self.dtype)

    def kl_divergence(self, other: Distribution) -> Tensor:
        q = require_instance(other, Binomial, "other")
        mean = self._expectation(lambda k: self._log_mass(k) - q._log_mass(k), q.probs.ndim)
        sticks_out = (self.total_count > q.total_count) & (self.probs > 0)
        return paddle.where(sticks_out, math.inf, mean.astype(self.dtype))
