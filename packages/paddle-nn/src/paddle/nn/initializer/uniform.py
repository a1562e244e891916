"""Uniformly distributed values."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import invalid_argument
from paddle.nn.initializer.initializer import Initializer, uniform_like

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["Uniform", "UniformInitializer"]


class UniformInitializer(Initializer):
    """`Uniform` with a seed of its own and an optional diagonal.

    Args:
        low: The lower bound.
        high: The upper bound.
        seed: Unless 0, seeds a generator that is used in place of the global one.
        diag_num: How many elements to set to `diag_val`.
        diag_step: How many elements lie between two of those, in row-major order.
        diag_val: Their value.

    Examples:
        >>> identity = nn.initializer.UniformInitializer(0.0, 0.0, diag_num=2, diag_step=2)
        >>> nn.Linear(2, 2, identity).weight.tolist()
        [[1.0, 0.0], [0.0, 1.0]]
    """

    def __init__(
        self,
        low: float = -1.0,
        high: float = 1.0,
        seed: int = 0,
        diag_num: int = 0,
        diag_step: int = 0,
        diag_val: float = 1.0,
    ) -> None:
        if low is None or high is None or not low <= high:
            raise AssertionError(f"low must not exceed high, but they are {low} and {high}.")
        self._low, self._high, self._seed = low, high, seed
        self._diag_num, self._diag_step, self._diag_val = diag_num, diag_step, diag_val

    def _values(self, var: Tensor) -> Tensor:
        values = uniform_like(var, self._low, self._high, self._seed)
        if self._diag_num > 0:
            line = _C.view(values, [-1])[:: self._diag_step + 1]
            if len(line) < self._diag_num:
                raise invalid_argument(
                    f"diag_num is {self._diag_num}, but the diagonal has {len(line)} elements."
                )
            line[: self._diag_num] = self._diag_val
        return values


class Uniform(UniformInitializer):
    """Draws each element uniformly from an interval.

    Args:
        low: The lower bound.
        high: The upper bound.

    Examples:
        >>> weight = nn.Linear(4, 4, nn.initializer.Uniform(2.0, 3.0)).weight
        >>> bool(weight.min() >= 2 and weight.max() <= 3)
        True
    """

    def __init__(self, low: float = -1.0, high: float = 1.0, name: str | None = None) -> None:
        super().__init__(low, high)
