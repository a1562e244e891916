"""Student's t-distribution."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import paddle
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    broadcast,
    log_beta,
    operand,
    require_positive,
    unit_normal,
)
from paddle.distribution.distribution import Distribution
from paddle.distribution.gamma import standard_gamma

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["StudentT"]


class StudentT(Distribution):
    """Student's t-distribution. A moment that does not exist is NaN, or infinite.

    Gradients flow through `sample` as well as through `rsample`.

    Args:
        df: The degrees of freedom, which must be positive.
        loc: The median.
        scale: The spread, which must be positive.

    Examples:
        >>> paddle.distribution.StudentT([2.0, 4.0], 0.0, 1.0).variance.tolist()
        [inf, 2.0]
    """

    def __init__(self, df: Values, loc: Values, scale: Values, name: str | None = None) -> None:
        self.df, self.loc, self.scale = broadcast(df=df, loc=loc, scale=scale)
        require_positive(self.df, "df")
        require_positive(self.scale, "scale")
        self.name = name or "StudentT"
        super().__init__(self.df.shape)

    @property
    def mean(self) -> Tensor:
        return paddle.where(self.df > 1, self.loc, math.nan)

    @property
    def variance(self) -> Tensor:
        finite = self.scale.square() * self.df / paddle.where(self.df > 2, self.df - 2, 1.0)
        return paddle.where(self.df > 1, paddle.where(self.df > 2, finite, math.inf), math.nan)

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        return self.rsample(shape)

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        sizes, half = self._extend_shape(shape), self.df / 2
        z = unit_normal(sizes, self.loc)
        return self.loc + self.scale * z * (standard_gamma(half, sizes) / half).rsqrt()

    def _log_normalizer(self) -> Tensor:
        df = self.df.astype("float64")  # The log-gammas of a large df nearly cancel.
        standard = df.log() / 2 + log_beta(df / 2, paddle.full_like(df, 0.5))
        return standard.astype(self.df.dtype) + self.scale.log()

    def entropy(self) -> Tensor:
        half = self.df.astype("float64") / 2
        energy = (half + 0.5) * ((half + 0.5).digamma() - half.digamma())
        return energy.astype(self.df.dtype) + self._log_normalizer()

    def log_prob(self, value: Tensor) -> Tensor:
        z = (operand(value, self.loc) - self.loc) / self.scale
        return -(self.df + 1) / 2 * (z.square() / self.df).log1p() - self._log_normalizer()
