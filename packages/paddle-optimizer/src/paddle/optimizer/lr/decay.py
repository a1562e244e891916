"""Schedules that lower the rate."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Callable, Sequence

from paddle.optimizer.lr.scheduler import LRScheduler, check_count, check_shrinks

__all__ = [
    "ExponentialDecay",
    "InverseTimeDecay",
    "LambdaDecay",
    "MultiStepDecay",
    "MultiplicativeDecay",
    "NaturalExpDecay",
    "PiecewiseDecay",
    "PolynomialDecay",
    "StepDecay",
]


def _function(lr_lambda: Callable[[int], float]) -> Callable[[int], float]:
    if not callable(lr_lambda):
        raise TypeError(f"lr_lambda must be a function, but is {lr_lambda!r}.")
    return lr_lambda


class PiecewiseDecay(LRScheduler):
    """One given rate for each stretch of epochs.

    Args:
        boundaries: The epochs at which the rate changes, in ascending order.
        values: The rates: one more than there are boundaries.
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.PiecewiseDecay([1, 3], [1.0, 0.5, 0.1])
        >>> [schedule.step(epoch) or round(schedule(), 4) for epoch in range(4)]
        [1.0, 0.5, 0.5, 0.1]
    """

    def __init__(
        self,
        boundaries: Sequence[int],
        values: Sequence[float],
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        if len(boundaries) == 0 or len(values) <= len(boundaries):
            raise ValueError(
                "there must be at least one boundary, and one more value than boundaries, but "
                f"there are {len(boundaries)} and {len(values)}."
            )
        self.boundaries, self.values = boundaries, values
        super().__init__(0.1, last_epoch, verbose)

    def get_lr(self) -> float:
        """The rate for the epoch `last_epoch`."""
        for boundary, value in zip(self.boundaries, self.values, strict=False):
            if self.last_epoch < boundary:
                return value
        return self.values[-1]


class StepDecay(LRScheduler):
    """Multiplies the rate by `gamma` every `step_size` epochs.

    Args:
        learning_rate: The first rate.
        step_size: The epochs between two changes.
        gamma: The factor, below 1.
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.StepDecay(1.0, step_size=2)
        >>> [schedule.step(epoch) or round(schedule(), 4) for epoch in range(4)]
        [1.0, 1.0, 0.1, 0.1]
    """

    def __init__(
        self,
        learning_rate: float,
        step_size: int,
        gamma: float = 0.1,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        self.step_size = check_count("step_size", step_size, AssertionError)
        self.gamma = check_shrinks("gamma", gamma)
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        """The rate for the epoch `last_epoch`."""
        return self.base_lr * self.gamma ** (self.last_epoch // self.step_size)


class MultiStepDecay(LRScheduler):
    """Multiplies the rate by `gamma` at each milestone.

    Args:
        learning_rate: The first rate.
        milestones: The epochs at which the rate changes, in ascending order.
        gamma: The factor, below 1.
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.MultiStepDecay(1.0, [1, 3])
        >>> [schedule.step(epoch) or round(schedule(), 4) for epoch in range(4)]
        [1.0, 0.1, 0.1, 0.01]
    """

    def __init__(
        self,
        learning_rate: float,
        milestones: Sequence[int],
        gamma: float = 0.1,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        if not isinstance(milestones, list | tuple):
            raise TypeError(f"milestones must be a list or a tuple, but is {milestones!r}.")
        if any(a >= b for a, b in itertools.pairwise(milestones)):
            raise ValueError(f"milestones must be in ascending order, but is {milestones}.")
        self.milestones, self.gamma = milestones, check_shrinks("gamma", gamma)
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        """The rate for the epoch `last_epoch`."""
        return self.base_lr * self.gamma ** bisect.bisect_right(self.milestones, self.last_epoch)


class ExponentialDecay(LRScheduler):
    """The rate `learning_rate * gamma**epoch`.

    Args:
        learning_rate: The first rate.
        gamma: The factor per epoch, between 0 and 1.
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.ExponentialDecay(1.0, 0.5)
        >>> [schedule.step(epoch) or round(schedule(), 4) for epoch in range(3)]
        [1.0, 0.5, 0.25]
    """

    def __init__(
        self, learning_rate: float, gamma: float, last_epoch: int = -1, verbose: bool = False
    ) -> None:
        if not 0 < gamma < 1:
            raise AssertionError(f"gamma must be between 0 and 1, but is {gamma}.")
        self.gamma = gamma
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        """The rate for the epoch `last_epoch`."""
        return self.base_lr * self.gamma**self.last_epoch


class NaturalExpDecay(LRScheduler):
    """The rate `learning_rate * exp(-gamma * epoch)`.

    Args:
        learning_rate: The first rate.
        gamma: The speed of the decay, above 0.
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.NaturalExpDecay(1.0, 1.0)
        >>> [schedule.step(epoch) or round(schedule(), 4) for epoch in range(3)]
        [1.0, 0.3679, 0.1353]
    """

    def __init__(
        self, learning_rate: float, gamma: float, last_epoch: int = -1, verbose: bool = False
    ) -> None:
        if not gamma > 0:
            raise AssertionError(f"gamma must be positive, but is {gamma}.")
        self.gamma = gamma
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        """The rate for the epoch `last_epoch`."""
        return self.base_lr * math.exp(-self.gamma * self.last_epoch)


class InverseTimeDecay(LRScheduler):
    """The rate `learning_rate / (1 + gamma * epoch)`.

    Args:
        learning_rate: The first rate.
        gamma: The speed of the decay.
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.InverseTimeDecay(1.0, 1.0)
        >>> [schedule.step(epoch) or round(schedule(), 4) for epoch in range(3)]
        [1.0, 0.5, 0.3333]
    """

    def __init__(
        self, learning_rate: float, gamma: float, last_epoch: int = -1, verbose: bool = False
    ) -> None:
        self.gamma = gamma
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        """The rate for the epoch `last_epoch`."""
        return self.base_lr / (1 + self.gamma * self.last_epoch)


class PolynomialDecay(LRScheduler):
    """Falls to `end_lr` in proportion to `(1 - epoch / decay_steps) ** power`.

    Args:
        learning_rate: The first rate.
        decay_steps: The epochs that the fall takes.
        end_lr: The last rate.
        power: The exponent; 1 gives a straight line.
        cycle: Whether to rise again at the end, by extending the fall by `decay_steps`.
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.PolynomialDecay(1.0, 2, end_lr=0.0)
        >>> [schedule.step(epoch) or round(schedule(), 4) for epoch in range(4)]
        [1.0, 0.5, 0.0, 0.0]
    """

    def __init__(
        self,
        learning_rate: float,
        decay_steps: int,
        end_lr: float = 0.0001,
        power: float = 1.0,
        cycle: bool = False,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        if not power > 0:
            raise AssertionError(f"power must be positive, but is {power}.")
        self.decay_steps = check_count("decay_steps", decay_steps, AssertionError, AssertionError)
        self.end_lr, self.power, self.cycle = end_lr, power, cycle
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        """The rate for the epoch `last_epoch`."""
        span = self.decay_steps
        if self.cycle:
            span *= max(math.ceil(self.last_epoch / span), 1)
        left = 1 - min(self.last_epoch, span) / span
        return (self.base_lr - self.end_lr) * math.pow(left, self.power) + self.end_lr


class LambdaDecay(LRScheduler):
    """The rate `learning_rate * lr_lambda(epoch)`.

    Args:
        learning_rate: The base rate.
        lr_lambda: Maps an epoch to a factor on the base rate.
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.LambdaDecay(1.0, lambda epoch: 1 / (epoch + 1))
        >>> [schedule.step(epoch) or round(schedule(), 4) for epoch in range(3)]
        [1.0, 0.5, 0.3333]
    """

    def __init__(
        self,
        learning_rate: float,
        lr_lambda: Callable[[int], float],
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        self.lr_lambda = _function(lr_lambda)
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        """The rate for the epoch `last_epoch`."""
        return self.base_lr * self.lr_lambda(self.last_epoch)


class MultiplicativeDecay(LRScheduler):
    """Multiplies the rate by `lr_lambda(epoch)` at each epoch from 1 on.

    Args:
        learning_rate: The first rate.
        lr_lambda: Maps an epoch to a factor on the rate before it.
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.MultiplicativeDecay(1.0, lambda epoch: 0.5)
        >>> [schedule.step(epoch) or round(schedule(), 4) for epoch in range(3)]
        [1.0, 0.5, 0.25]
    """

    def __init__(
        self,
        learning_rate: float,
        lr_lambda: Callable[[int], float],
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        self.lr_lambda = _function(lr_lambda)
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        """The rate for the epoch `last_epoch`."""
        return math.prod(map(self.lr_lambda, range(1, self.last_epoch + 1)), start=self.base_lr)
