"""Batch axes seen as event axes."""

from __future__ import annotations

from collections.abc import Sequence

from paddle._arguments import integer
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    require_instance,
    sum_last,
)
from paddle.distribution.distribution import Distribution

__all__ = ["Independent"]


class Independent(Distribution):
    """The joint distribution of the last batch axes of another.

    Args:
        base: The distribution of the components.
        reinterpreted_batch_rank: How many of its batch axes become event axes.

    Examples:
        >>> normal = paddle.distribution.Normal(paddle.zeros([5, 3]), 1.0)
        >>> joint = paddle.distribution.Independent(normal, 1)
        >>> joint.batch_shape, joint.event_shape
        ((5,), (3,))
    """

    def __init__(self, base: Distribution, reinterpreted_batch_rank: int) -> None:
        self._base = require_instance(base, Distribution, "base")
        rank = integer(reinterpreted_batch_rank, "reinterpreted_batch_rank")
        if not 0 < rank <= len(base.batch_shape):
            raise invalid_argument(
                "reinterpreted_batch_rank must be between 1 and the length of the batch shape "
                f"{base.batch_shape}, but is {rank}."
            )
        self._reinterpreted_batch_rank = rank
        super().__init__(base.batch_shape[:-rank], base.batch_shape[-rank:] + base.event_shape)

    @property
    def mean(self) -> Tensor:
        return self._base.mean

    @property
    def variance(self) -> Tensor:
        return self._base.variance

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        return self._base.sample(shape)

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self._base.rsample(shape)

    def entropy(self) -> Tensor:
        return sum_last(self._base.entropy(), self._reinterpreted_batch_rank)

    def log_prob(self, value: Tensor) -> Tensor:
        return sum_last(self._base.log_prob(value), self._reinterpreted_batch_rank)
