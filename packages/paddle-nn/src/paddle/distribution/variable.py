"""The domains and codomains of transforms."""

from __future__ import annotations

from collections.abc import Sequence

import paddle
from paddle._errors import unimplemented
from paddle._tensor import Tensor
from paddle.distribution import constraint as sets
from paddle.distribution._shared import (
    require_axes,
)

__all__ = ["Independent", "Positive", "Real", "Stack", "Variable", "positive", "real"]


class Variable:
    """The values that a random variable can take.

    Args:
        is_discrete: Whether they are countable.
        event_rank: How many trailing axes make up one value.
        constraint: The test that they pass.
    """

    def __init__(
        self,
        is_discrete: bool = False,
        event_rank: int = 0,
        constraint: sets.Constraint | None = None,
    ) -> None:
        self.is_discrete, self.event_rank, self._constraint = is_discrete, event_rank, constraint

    def constraint(self, value: Tensor) -> Tensor:
        """Which of the values in `value` are possible."""
        if self._constraint is None:
            raise unimplemented("this variable was given no constraint.")
        return self._constraint(value)


class Real(Variable):
    """Any real number."""

    def __init__(self, event_rank: int = 0) -> None:
        super().__init__(False, event_rank, sets.real)


class Positive(Variable):
    """Any number that is not negative."""

    def __init__(self, event_rank: int = 0) -> None:
        super().__init__(False, event_rank, sets.positive)


class Independent(Variable):
    """An array of values of `base`, with `reinterpreted_batch_rank` further axes."""

    def __init__(self, base: Variable, reinterpreted_batch_rank: int) -> None:
        super().__init__(base.is_discrete, base.event_rank + reinterpreted_batch_rank)
        self._base, self._rank = base, reinterpreted_batch_rank

    def constraint(self, value: Tensor) -> Tensor:
        passed = self._base.constraint(value)
        require_axes(passed.shape, self._rank, "value")
        return passed.all(list(range(-self._rank, 0))) if self._rank else passed


class Stack(Variable):
    """One variable of `vars` for each slice along `axis`."""

    def __init__(self, vars: Sequence[Variable], axis: int = 0) -> None:
        super().__init__(any(v.is_discrete for v in vars), max(v.event_rank for v in vars))
        self._vars, self._axis = vars, axis

    def constraint(self, value: Tensor) -> Tensor:
        slices = zip(self._vars, value.unbind(self._axis), strict=True)
        return paddle.stack([v.constraint(part) for v, part in slices], self._axis % value.ndim)


real, positive = Real(), Positive()
