"""The base class of all distributions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import paddle
from paddle._arguments import integer
from paddle._errors import invalid_argument, invalid_type, unimplemented
from paddle._tensor import Tensor

__all__ = ["Distribution"]


class Distribution:
    """A batch of probability distributions, and the base class for new kinds.

    A draw has the shape `shape + batch_shape + event_shape`; its density has no event axes.

    Args:
        batch_shape: The axes that index independent distributions.
        event_shape: The axes of one outcome.

    Examples:
        >>> coins = paddle.distribution.Bernoulli([0.2, 0.5, 0.9])
        >>> coins.batch_shape, coins.event_shape, coins.sample([10]).shape
        ((3,), (), paddle.Size([10, 3]))
    """

    def __init__(self, batch_shape: Sequence[int] = (), event_shape: Sequence[int] = ()) -> None:
        self._batch_shape = tuple(batch_shape)
        self._event_shape = tuple(event_shape)

    def __repr__(self) -> str:
        shapes = f"batch_shape={self.batch_shape}, event_shape={self.event_shape}"
        return f"{type(self).__name__}({shapes})"

    @property
    def batch_shape(self) -> tuple[int, ...]:
        """The axes that index independent distributions."""
        return self._batch_shape

    @property
    def event_shape(self) -> tuple[int, ...]:
        """The axes of one outcome."""
        return self._event_shape

    @property
    def mean(self) -> Tensor:
        """The expected value."""
        raise self._lacks("mean")

    @property
    def variance(self) -> Tensor:
        """The variance of each component of an outcome."""
        raise self._lacks("variance")

    @property
    def stddev(self) -> Tensor:
        """The square root of the variance."""
        return self.variance.sqrt()

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        """Draw `shape` outcomes from each distribution of the batch."""
        with paddle.no_grad():
            return self.rsample(shape)

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        """Draw outcomes as a differentiable function of the parameters."""
        raise self._lacks("reparameterised sampler")

    def entropy(self) -> Tensor:
        """The entropy, in nats."""
        raise self._lacks("formula for its entropy")

    def log_prob(self, value: Tensor) -> Tensor:
        """The logarithm of the density, or of the mass, at `value`."""
        raise self._lacks("log_prob")

    def prob(self, value: Tensor) -> Tensor:
        """The density, or the mass, at `value`."""
        return self.log_prob(value).exp()

    def probs(self, value: Tensor) -> Tensor:
        """The same as `prob`, unless the distribution has a parameter of this name."""
        return self.prob(value)

    def kl_divergence(self, other: Distribution) -> Tensor:
        """KL(self ‖ other), in nats."""
        return paddle.distribution.kl_divergence(self, other)

    def _extend_shape(self, sample_shape: Sequence[int]) -> tuple[int, ...]:
        """The shape of `sample_shape` draws."""
        if not isinstance(sample_shape, Iterable):
            raise invalid_type(f"shape must be a sequence of sizes, but is {sample_shape!r}.")
        sizes = tuple(integer(size, "each size in shape") for size in sample_shape)
        if any(size < 0 for size in sizes):
            raise invalid_argument(f"shape must hold no negative size, but is {list(sizes)}.")
        return sizes + self.batch_shape + self.event_shape

    def _lacks(self, feature: str) -> NotImplementedError:
        return unimplemented(f"{type(self).__name__} has no {feature}.")
