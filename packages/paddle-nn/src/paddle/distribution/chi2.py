"""The chi-squared distribution."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle.distribution._shared import (
    parameters,
    require_positive,
)
from paddle.distribution.gamma import Gamma

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["Chi2"]


class Chi2(Gamma):
    """The distribution of a sum of squared standard normal values.

    Args:
        df: The degrees of freedom, which must be positive.

    Examples:
        >>> paddle.distribution.Chi2(3.0).variance.item()
        6.0
    """

    def __init__(self, df: Values) -> None:
        (self.df,) = parameters(df=df)
        require_positive(self.df, "df")
        super().__init__(self.df / 2, 0.5)
