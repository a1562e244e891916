"""Tests of whether values lie in a set."""

from __future__ import annotations

from paddle._errors import unimplemented
from paddle._tensor import Tensor

__all__ = ["Constraint", "Positive", "Range", "Real", "Simplex", "positive", "real", "simplex"]


class Constraint:
    """A set of values. Calling it tells which entries of a tensor belong to it."""

    def __call__(self, value: Tensor) -> Tensor:
        raise unimplemented(f"{type(self).__name__} does not define __call__.")

    def check(self, value: Tensor) -> Tensor:
        """The same as calling the constraint."""
        return self(value)


class Real(Constraint):
    """Everything but NaN."""

    def __call__(self, value: Tensor) -> Tensor:
        return ~value.isnan()


class Range(Constraint):
    """The numbers from `lower` to `upper`, both included."""

    def __init__(self, lower: float | Tensor, upper: float | Tensor) -> None:
        self._lower, self._upper = lower, upper

    def __call__(self, value: Tensor) -> Tensor:
        return (value >= self._lower) & (value <= self._upper)


class Positive(Constraint):
    """Zero and the numbers above it."""

    def __call__(self, value: Tensor) -> Tensor:
        return value >= 0


class Simplex(Constraint):
    """Vectors with no negative entry that sum to one."""

    def __call__(self, value: Tensor) -> Tensor:
        return (value >= 0).all(-1) & ((value.sum(-1) - 1).abs() < 1e-6)


real, positive, simplex = Real(), Positive(), Simplex()
