"""The normal distribution, real or complex."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import paddle
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    operand,
    parameters,
    require_instance,
    resolved,
    spread,
)
from paddle.distribution.distribution import Distribution
from paddle.tensor.random import gaussian

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["Normal"]


LOG_SQRT_TWO_PI = math.log(2 * math.pi) / 2


class Normal(Distribution):
    """The normal distribution. With a complex `loc`, the circularly symmetric complex one.

    Gradients flow through `sample` as well as through `rsample`.

    Args:
        loc: The mean.
        scale: The standard deviation.

    Examples:
        >>> normal = paddle.distribution.Normal(0.0, 2.0)
        >>> round(normal.log_prob(paddle.to_tensor(1.0)).item(), 4)
        -1.7371
    """

    def __init__(self, loc: Values | complex, scale: Values, name: str | None = None) -> None:
        # Tensors are kept as given, so the distribution follows an optimizer's updates to them.
        self.loc, self.scale = parameters(loc=loc, scale=scale, complex_ok="loc")
        self.name, self.dtype = name or "Normal", self.loc.dtype
        super().__init__(paddle.broadcast_shape(self.loc.shape, self.scale.shape))

    @property
    def mean(self) -> Tensor:
        return spread(self.loc, self.batch_shape, self.scale)

    @property
    def variance(self) -> Tensor:
        return spread(self.scale.square(), self.batch_shape, self.loc)

    def sample(self, shape: Sequence[int] = (), seed: int = 0) -> Tensor:
        """Draw outcomes; a `seed` other than 0 replaces the global generator for this call."""
        sizes = resolved(self._extend_shape(shape), self.loc, self.scale)
        noise = gaussian(sizes, seed=seed, dtype=self.dtype, device=self.loc.place)
        return self.loc + self.scale * noise

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self.sample(shape)

    def entropy(self) -> Tensor:
        if self.dtype.is_complex:
            return 1 + (math.pi * self.variance).log()
        return spread(self.scale.log() + (0.5 + LOG_SQRT_TWO_PI), self.batch_shape, self.loc)

    def log_prob(self, value: Tensor) -> Tensor:
        z = (operand(value, self.loc).astype(self.dtype) - self.loc) / self.scale
        if self.dtype.is_complex:
            return -(z * z.conj()) - (math.pi * self.variance).log()
        return -0.5 * z.square() - (self.scale.log() + LOG_SQRT_TWO_PI)

    def kl_divergence(self, other: Distribution) -> Tensor:
        other = require_instance(other, Normal, "other")
        if self.dtype.is_complex != other.dtype.is_complex:
            raise invalid_argument("a real and a complex Normal have no KL divergence.")
        ratio, z = self.scale / other.scale, (self.loc - other.loc) / other.scale
        if self.dtype.is_complex:
            return z * z.conj() + (ratio.square() - 1 - 2 * ratio.log())
        return 0.5 * (z.square() + ratio.square() - 1) - ratio.log()
