"""The continuous Bernoulli distribution (Loaiza-Ganem and Cunningham, 2019)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import paddle
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    clip_probability,
    operand,
    parameters,
    require_instance,
    unit_uniform,
)
from paddle.distribution.distribution import Distribution

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["ContinuousBernoulli"]


class ContinuousBernoulli(Distribution):
    """The distribution on [0, 1] with a density proportional to `p ** x * (1 - p) ** (1 - x)`.

    Args:
        probs: `p`, which is clipped as in `Bernoulli`. A number makes a batch of one.
        lims: The range around 1/2 in which Taylor series replace formulas that become 0 / 0.

    Examples:
        >>> paddle.distribution.ContinuousBernoulli(0.5).mean.tolist()
        [0.5]
    """

    probs: Tensor  # type: ignore[assignment]

    def __init__(self, probs: Values, lims: Sequence[float] = (0.499, 0.501)) -> None:
        if len(lims) != 2 or not lims[0] <= 0.5 <= lims[1]:
            raise invalid_argument(f"lims must be two numbers around 0.5, but is {lims!r}.")
        given = [probs] if isinstance(probs, int | float) else probs
        self.probs = clip_probability(*parameters(probs=given))
        self.lims, self.dtype = operand(lims, self.probs), self.probs.dtype
        super().__init__(self.probs.shape)

    def _of_logit(
        self, formula: Callable[[Tensor], Tensor], series: Callable[[Tensor], Tensor]
    ) -> Tensor:
        """A function of the logit, in float64 because the formulas cancel badly near `lims`."""
        logit = paddle.logit(self.probs.astype("float64"))
        is_central = (self.lims[0] <= self.probs) & (self.probs <= self.lims[1])
        exact = formula(paddle.where(is_central, 1.0, logit))
        return paddle.where(is_central, series(logit), exact).astype(self.dtype)

    @property
    def mean(self) -> Tensor:
        return self._of_logit(
            lambda t: -1 / (-t).expm1() - 1 / t, lambda t: 0.5 + t / 12 - t**3 / 720
        )

    @property
    def variance(self) -> Tensor:
        return self._of_logit(
            lambda t: t**-2 - (2 * (t / 2).sinh()) ** -2,
            lambda t: 1 / 12 - t**2 / 240 + t**4 / 6048,
        )

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self.icdf(unit_uniform(self._extend_shape(shape), self.probs))

    def entropy(self) -> Tensor:
        return -self.log_prob(self.mean)  # The log-density is linear.

    def log_prob(self, value: Tensor) -> Tensor:
        log_normalizer = self._of_logit(
            lambda t: (t.expm1() / t).log(), lambda t: t / 2 + t**2 / 24 - t**4 / 2880
        )
        return paddle.logit(self.probs) * operand(value, self.probs) - log_normalizer

    def cdf(self, value: Tensor) -> Tensor:
        """The probability of an outcome of at most `value`."""
        x = operand(value, self.probs).clip(0, 1)
        return self._of_logit(
            lambda t: (t * x).expm1() / t.expm1(),
            lambda t: x + t * x * (x - 1) * (0.5 + t * (2 * x - 1) / 12),
        )

    def icdf(self, value: Tensor) -> Tensor:
        """The outcome at which `cdf` reaches `value`."""
        u = operand(value, self.probs)
        return self._of_logit(
            lambda t: (u * t.expm1()).log1p() / t,
            lambda t: u + t * u * (1 - u) * (0.5 + t * (1 - 2 * u) / 6),
        )

    def kl_divergence(self, other: Distribution) -> Tensor:
        other, mean = require_instance(other, ContinuousBernoulli, "other"), self.mean
        return self.log_prob(mean) - other.log_prob(mean)
