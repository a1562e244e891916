"""The multinomial distribution."""

from __future__ import annotations

import math
from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING

import paddle
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    operand,
    parameters,
    require_axes,
    resolved,
    xlogy,
)
from paddle.distribution.binomial import Binomial
from paddle.distribution.distribution import Distribution

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["Multinomial"]


def _share_out(total: Tensor, weights: Tensor) -> Tensor:
    """Split each total among categories by halving, in a time that does not depend on it."""
    size = weights.shape[-1]
    if size == 1:
        return total
    if size % 2:
        weights = paddle.concat([weights, paddle.zeros_like(weights[..., :1])], -1)
    first, pairs = weights[..., ::2], weights[..., ::2] + weights[..., 1::2]
    counts = _share_out(total, pairs)
    chosen = Binomial(counts, first / paddle.where(pairs == 0, 1.0, pairs)).sample()
    return paddle.stack([chosen, counts - chosen], -1).flatten(-2)[..., :size]


class Multinomial(Distribution):
    """How often each category comes up in a fixed number of draws.

    Args:
        total_count: The number of draws.
        probs: A weight for each category, along the last axis. They are divided by their sum.

    Examples:
        >>> paddle.distribution.Multinomial(8, paddle.to_tensor([1.0, 3.0])).mean.tolist()
        [2.0, 6.0]
    """

    probs: Tensor  # type: ignore[assignment]

    def __init__(self, total_count: int, probs: Values) -> None:
        if not (isinstance(total_count, int | Integral) and total_count >= 1):
            raise invalid_argument(f"total_count must be a positive int, but is {total_count!r}.")
        (weights,) = parameters(probs=probs)
        require_axes(weights.shape, 1, "probs")
        if weights.shape[-1] == 0:
            raise invalid_argument("probs must hold at least one category.")
        self.total_count, self.probs = int(total_count), weights / weights.sum(-1, keepdim=True)
        super().__init__(weights.shape[:-1], weights.shape[-1:])

    @property
    def mean(self) -> Tensor:
        return self.total_count * self.probs

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.probs)

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        sizes = [*resolved(self._extend_shape(shape), self.probs)[:-1], 1]
        total = paddle.full(sizes, self.total_count, "float64", device=self.probs.place)
        return _share_out(total, self.probs.detach().astype("float64")).astype(self.probs.dtype)

    def entropy(self) -> Tensor:
        n, p = self.total_count, self.probs.astype("float64")
        log_factorials = Binomial(n, p)._expectation(lambda k: (k + 1).lgamma())
        entropy = (log_factorials - n * xlogy(p, p)).sum(-1) - math.lgamma(n + 1)
        return entropy.astype(self.probs.dtype)

    def log_prob(self, value: Tensor) -> Tensor:
        counts = operand(value, self.probs).astype("float64")
        terms = xlogy(counts, self.probs.astype("float64")) - (counts + 1).lgamma()
        return ((counts.sum(-1) + 1).lgamma() + terms.sum(-1)).astype(self.probs.dtype)
