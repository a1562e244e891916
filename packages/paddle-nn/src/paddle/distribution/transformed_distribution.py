"""The distribution of a function of a random variable."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from paddle._tensor import Tensor
from paddle.distribution._shared import (
    require_axes,
    require_instance,
    sum_last,
)
from paddle.distribution.distribution import Distribution
from paddle.distribution.transform import ChainTransform, Transform

__all__ = ["TransformedDistribution"]


class TransformedDistribution(Distribution):
    """The distribution of draws from `base` that have passed through `transforms`.

    Args:
        base: The distribution to draw from.
        transforms: What to apply, first to last. `log_prob` needs each to be injective.

    Examples:
        >>> from paddle.distribution import Normal, TanhTransform, TransformedDistribution
        >>> action = TransformedDistribution(Normal(0.0, 1.0), [TanhTransform()])
        >>> round(action.log_prob(paddle.to_tensor(0.5)).item(), 4)
        -0.7821
    """

    def __init__(self, base: Distribution, transforms: Sequence[Transform]) -> None:
        self._base = require_instance(base, Distribution, "base")
        self._chain = chain = ChainTransform(transforms)
        self._transforms = chain.transforms
        inner, needed = base.batch_shape + base.event_shape, chain._domain.event_rank
        require_axes(inner, needed, "a draw from base")
        self._base_rank = max(needed, len(base.event_shape))
        outer = tuple(chain.forward_shape(inner))
        split = len(outer) - (self._base_rank + chain._codomain.event_rank - needed)
        super().__init__(outer[:split], outer[split:])

    def _push(self, draw: Callable[[Sequence[int]], Tensor], shape: Sequence[int]) -> Tensor:
        """Transform draws. Where a transform widens the batch, each copy gets its own draw."""
        leading = self._extend_shape(shape)[: len(shape)]
        inner = self._base.batch_shape + self._base.event_shape
        own = inner[: len(inner) - self._base_rank]
        padded = (1,) * (len(self.batch_shape) - len(own)) + own
        widened = [axis for axis, size in enumerate(self.batch_shape) if size != padded[axis]]
        x = draw([*leading, *(self.batch_shape[axis] for axis in widened)])
        if own != self.batch_shape:
            kept = [size for axis, size in enumerate(padded) if axis not in widened]
            start = len(leading)
            x = x.reshape([*x.shape[: start + len(widened)], *kept, *inner[len(own) :]])
            if widened:
                sources = list(range(start, start + len(widened)))
                x = x.moveaxis(sources, [start + axis for axis in widened])
        return self._chain.forward(x)

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        return self._push(self._base.sample, shape)

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self._push(self._base.rsample, shape)

    def log_prob(self, value: Tensor) -> Tensor:
        if not self._chain._is_injective():
            raise self._lacks("log_prob, since one of its transforms is not injective")
        y, rank = value, len(self.event_shape)
        stretch: Tensor | float = 0.0
        for transform in reversed(self._transforms):
            y = transform.inverse(y)
            rank += transform._domain.event_rank - transform._codomain.event_rank
            stretch = stretch + transform._log_stretch(y, rank)
        return sum_last(self._base.log_prob(y), rank - len(self._base.event_shape)) - stretch
