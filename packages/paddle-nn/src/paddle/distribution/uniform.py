"""The continuous uniform distribution."""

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
    resolved,
)
from paddle.distribution.distribution import Distribution

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["Uniform"]


class Uniform(Distribution):
    """The uniform distribution on an interval. Its density at both ends is zero.

    Gradients flow through `sample` as well as through `rsample`.

    Args:
        low, high: The ends of the interval.

    Examples:
        >>> paddle.distribution.Uniform(0.0, 4.0).probs(paddle.to_tensor([1.0, 5.0])).tolist()
        [0.25, 0.0]
    """

    def __init__(self, low: Values, high: Values, name: str | None = None) -> None:
        self.low, self.high = parameters(low=low, high=high)
        self.name, self.dtype = name or "Uniform", self.low.dtype
        super().__init__(paddle.broadcast_shape(self.low.shape, self.high.shape))

    @property
    def mean(self) -> Tensor:
        return (self.low + self.high) / 2

    @property
    def variance(self) -> Tensor:
        return (self.high - self.low).square() / 12

    def sample(self, shape: Sequence[int] = (), seed: int = 0) -> Tensor:
        """Draw outcomes; a `seed` other than 0 replaces the global generator for this call."""
        sizes = resolved(self._extend_shape(shape), self.low, self.high)
        noise = paddle.uniform(sizes, self.dtype, 0.0, 1.0, seed, device=self.low.place)
        return self.low + (self.high - self.low) * noise

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self.sample(shape)

    def entropy(self) -> Tensor:
        return (self.high - self.low).log()

    def log_prob(self, value: Tensor) -> Tensor:
        return self._covers(value).log() - self.entropy()

    def prob(self, value: Tensor) -> Tensor:
        return self._covers(value) / (self.high - self.low)

    def kl_divergence(self, other: Distribution) -> Tensor:
        other = require_instance(other, Uniform, "other")
        sticks_out = (self.low < other.low) | (self.high > other.high)
        return paddle.where(sticks_out, math.inf, other.entropy() - self.entropy())

    def _covers(self, value: Tensor) -> Tensor:
        value = operand(value, self.low).astype(self.dtype)
        return ((self.low < value) & (value < self.high)).astype(self.dtype)
