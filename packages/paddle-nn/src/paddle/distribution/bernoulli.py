"""The Bernoulli distribution."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import paddle
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    clip_probability,
    operand,
    parameters,
    require_instance,
    spread,
    unit_uniform,
)
from paddle.distribution.distribution import Distribution
from paddle.distribution.exponential_family import ExponentialFamily

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["Bernoulli"]


class Bernoulli(ExponentialFamily):
    """A coin that shows 1 or 0.

    Args:
        probs: The chance of 1. It is clipped to within the dtype's epsilon of 0 and 1.

    Examples:
        >>> paddle.distribution.Bernoulli(0.25).variance.item()
        0.1875
    """

    probs: Tensor  # type: ignore[assignment]

    def __init__(self, probs: Values, name: str | None = None) -> None:
        self.probs = clip_probability(*parameters(probs=probs))
        self.logits = paddle.logit(self.probs)
        self.name, self.dtype = name or "Bernoulli", self.probs.dtype
        super().__init__(self.probs.shape)

    @property
    def mean(self) -> Tensor:
        return self.probs

    @property
    def variance(self) -> Tensor:
        return self.probs * (1 - self.probs)

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        return paddle.bernoulli(spread(self.probs.detach(), self._extend_shape(shape)))

    def rsample(self, shape: Sequence[int] = (), temperature: float = 1.0) -> Tensor:
        """Draw the *logits* of relaxed outcomes; their sigmoid lies between 0 and 1.

        Args:
            shape: How many to draw.
            temperature: The nearer to zero, the nearer their sigmoid is to a true outcome.
        """
        if not temperature > 0:
            raise invalid_argument(f"temperature must be positive, but is {temperature}.")
        noise = paddle.logit(unit_uniform(self._extend_shape(shape), self.probs))
        return (self.logits + noise) / temperature

    def entropy(self) -> Tensor:
        return -self.log_prob(self.probs)

    def log_prob(self, value: Tensor) -> Tensor:
        value = operand(value, self.probs).astype(self.dtype)
        return value * self.probs.log() + (1 - value) * (-self.probs).log1p()

    def cdf(self, value: Tensor) -> Tensor:
        """The probability of an outcome of at most `value`."""
        value = operand(value, self.probs)
        return paddle.where(value < 0, 0.0, paddle.where(value < 1, 1 - self.probs, 1.0))

    def kl_divergence(self, other: Distribution) -> Tensor:
        other = require_instance(other, Bernoulli, "other")
        return self.log_prob(self.probs) - other.log_prob(self.probs)
