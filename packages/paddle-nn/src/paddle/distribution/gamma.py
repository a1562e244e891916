"""The gamma distribution, and its differentiable sampler."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import paddle
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    broadcast,
    operand,
    require_instance,
    spread,
    xlogy,
    zero_mass,
)
from paddle.distribution.distribution import Distribution
from paddle.distribution.exponential_family import ExponentialFamily

if TYPE_CHECKING:
    from paddle.distribution._shared import Values


__all__ = ["Gamma"]


def _log_slope(shape: Tensor, x: Tensor) -> Tensor:
    """d log(x) / d shape while the quantile of `x` stays fixed (Figurnov et al., 2018)."""
    shape, x = shape.astype("float64"), x.astype("float64")
    step = 1e-5 * paddle.minimum(shape, shape.sqrt())
    # Difference the smaller tail, which keeps its relative precision.
    lower = paddle.gammainc(shape - step, x) - paddle.gammainc(shape + step, x)
    upper = paddle.gammaincc(shape + step, x) - paddle.gammaincc(shape - step, x)
    density_of_log = (shape * x.log() - x - shape.lgamma()).exp()
    return paddle.where(x < shape, lower, upper) / (2 * step * density_of_log)


def standard_gamma(concentration: Tensor, sizes: Sequence[int]) -> Tensor:
    """Positive draws with rate 1, which have first derivatives in `concentration`."""
    fixed = spread(concentration.detach(), sizes)
    x = paddle.standard_gamma(fixed).clip(min=paddle.finfo(fixed.dtype).tiny)
    if concentration.stop_gradient or not paddle.is_grad_enabled():
        return x
    return x * (1 + _log_slope(fixed, x).astype(x.dtype) * (concentration - fixed))


class Gamma(ExponentialFamily):
    """The distribution with a density proportional to `x ** (concentration - 1) * exp(-rate * x)`.

    Args:
        concentration: The shape parameter.
        rate: The reciprocal of the scale.

    Examples:
        >>> paddle.distribution.Gamma(3.0, 2.0).mean.item()
        1.5
    """

    def __init__(self, concentration: Values, rate: Values) -> None:
        self.concentration, self.rate = broadcast(concentration=concentration, rate=rate)
        self.dtype = self.rate.dtype
        super().__init__(self.rate.shape)

    @property
    def mean(self) -> Tensor:
        return self.concentration / self.rate

    @property
    def variance(self) -> Tensor:
        return self.mean / self.rate

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return standard_gamma(self.concentration, self._extend_shape(shape)) / self.rate

    def entropy(self) -> Tensor:
        a = self.concentration
        return a - self.rate.log() + a.lgamma() + (1 - a) * a.digamma()

    def log_prob(self, value: Tensor) -> Tensor:
        a, x = self.concentration, operand(value, self.rate)
        return zero_mass(
            x < 0, xlogy(a - 1, x) - self.rate * x + (a * self.rate.log() - a.lgamma())
        )

    def kl_divergence(self, other: Distribution) -> Tensor:
        other = require_instance(other, Gamma, "other")
        a, b, ratio = self.concentration, other.concentration, other.rate / self.rate
        return (a - b) * a.digamma() - a.lgamma() + b.lgamma() - b * ratio.log() + a * (ratio - 1)
