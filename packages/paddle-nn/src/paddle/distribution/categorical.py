"""The categorical distribution."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

import paddle
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    parameters,
    require_instance,
    resolved,
)
from paddle.distribution.distribution import Distribution
from paddle.nn.functional import log_softmax, softmax
from paddle.tensor._operands import holds_anywhere

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["Categorical"]


class Categorical(Distribution):
    """A choice among categories.

    As in upstream Paddle, the methods read the parameter in two ways. `sample`, `entropy` and
    `kl_divergence` take its softmax; `probs` and `log_prob` divide it by its sum. The
    log-probability of a draw is therefore in `log_softmax(logits)`, and not given by `log_prob`.

    Args:
        logits: A score for each category, along the last axis.

    Examples:
        >>> choice = paddle.distribution.Categorical(paddle.to_tensor([1.0, 3.0]))
        >>> choice.probs(paddle.to_tensor([1])).tolist()
        [0.75]
    """

    def __init__(self, logits: Values, name: str | None = None) -> None:
        (given,) = parameters(logits=logits)
        self.logits = given if given.ndim else given.unsqueeze(0)
        self.name, self.dtype = name or "Categorical", given.dtype
        super().__init__(self.logits.shape[:-1])

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        sizes = self._extend_shape(shape)
        if 0 in sizes:
            return paddle.zeros(sizes, "int64", device=self.logits.place)
        rows = softmax(self.logits.detach()).reshape([-1, self.logits.shape[-1]])
        count = math.prod(sizes[: len(sizes) - len(self.batch_shape)])
        draws = paddle.multinomial(rows, count, replacement=True)
        return draws.t().reshape(resolved(sizes, self.logits[..., 0]))

    def _mean_of(self, values: Tensor) -> Tensor:
        chances = softmax(self.logits)  # A logit of -inf masks its category out.
        return (chances * paddle.where(chances == 0, 0.0, values)).sum(-1)

    def entropy(self) -> Tensor:
        return -self._mean_of(log_softmax(self.logits))

    def kl_divergence(self, other: Distribution) -> Tensor:
        """KL(self ‖ other), with a last axis of size 1."""
        other = require_instance(other, Categorical, "other")
        return self._mean_of(log_softmax(self.logits) - log_softmax(other.logits)).unsqueeze(-1)

    def prob(self, value: Tensor) -> Tensor:
        """The share of the categories `value` in the sum of `logits`.

        A vector of categories is looked up in every distribution of the batch. Otherwise `value`
        has as many axes as `logits`, and its last axis lists categories.
        """
        if holds_anywhere(self.logits < 0):
            warnings.warn(
                "Categorical.probs and log_prob divide logits by their sum, which gives no "
                "probability if some are negative. Use softmax(logits) or log_softmax(logits).",
                stacklevel=2,
            )
        shares = self.logits / self.logits.sum(-1, keepdim=True)
        index = value if isinstance(value, Tensor) else paddle.to_tensor(value, place=shares.place)
        if shares.ndim == 1 or index.ndim <= 1:
            chosen = paddle.gather(shares, index.flatten(), axis=-1)
            return (
                chosen.unflatten(-1, resolved(index.shape, index)) if index.ndim else chosen[..., 0]
            )
        return paddle.take_along_axis(shares, index, axis=-1)

    def log_prob(self, value: Tensor) -> Tensor:
        """The logarithm of `prob`."""
        return self.prob(value).log()
