"""Checks of hyperparameters, and the types that the optimizers' signatures share."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import FloatLike
    from paddle.optimizer.lr import LRScheduler
    from paddle.regularizer import WeightDecayRegularizer

    Pair: TypeAlias = tuple[Tensor, Tensor]
    Group: TypeAlias = dict[str, Any]
    Parameters: TypeAlias = Iterable[Tensor] | Iterable[Group] | None
    Rate: TypeAlias = float | LRScheduler
    Decay: TypeAlias = float | WeightDecayRegularizer | None
    Clip: TypeAlias = Callable[[list[Pair]], list[Pair]] | None


def _check_range(values: dict[str, FloatLike], limit: float, wanted: str) -> None:
    for name, value in values.items():
        if value is None or not 0 <= float(value) < limit:
            raise ValueError(f"{name} must be {wanted}, but is {value}.")


def not_negative(**values: FloatLike) -> None:
    """Refuse a negative, infinite or missing value."""
    _check_range(values, math.inf, "a number that is not negative")


def fraction(**values: FloatLike) -> None:
    """Refuse a value outside [0, 1)."""
    _check_range(values, 1, "in [0, 1)")
