"""What the shifted and stretched copies of one standard distribution share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle._tensor import Tensor
from paddle.distribution._shared import (
    broadcast,
    operand,
    unit_uniform,
)
from paddle.distribution.distribution import Distribution

if TYPE_CHECKING:
    from paddle.distribution._shared import Values


class LocationScale(Distribution):
    """The distribution of `loc + scale * z`. Subclasses describe `z`."""

    _standard_entropy: float

    def __init__(self, loc: Values, scale: Values) -> None:
        self.loc, self.scale = broadcast(loc=loc, scale=scale)
        self.dtype = self.loc.dtype
        super().__init__(self.loc.shape)

    def _standard_log_prob(self, z: Tensor) -> Tensor:
        raise NotImplementedError

    def _standard_cdf(self, z: Tensor) -> Tensor:
        raise NotImplementedError

    def _standard_icdf(self, level: Tensor) -> Tensor:
        raise NotImplementedError

    def _standardize(self, value: Tensor) -> Tensor:
        return (operand(value, self.loc) - self.loc) / self.scale

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self.icdf(unit_uniform(self._extend_shape(shape), self.loc))

    def entropy(self) -> Tensor:
        return self.scale.log() + self._standard_entropy

    def log_prob(self, value: Tensor) -> Tensor:
        return self._standard_log_prob(self._standardize(value)) - self.scale.log()

    def cdf(self, value: Tensor) -> Tensor:
        """The probability of an outcome of at most `value`."""
        return self._standard_cdf(self._standardize(value))

    def icdf(self, value: Tensor) -> Tensor:
        """The outcome at which `cdf` reaches `value`."""
        return self.loc + self.scale * self._standard_icdf(operand(value, self.loc))
