"""Schedules that begin by raising the rate."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from paddle.optimizer.lr.scheduler import LRScheduler, check_count, check_rate

__all__ = ["LinearLR", "LinearWarmup", "NoamDecay"]

_FOLLOWER = "LinearWarmup_LR"


class LinearWarmup(LRScheduler):
    """Rises in a straight line, and then hands over to a constant rate or another schedule.

    Args:
        learning_rate: What follows the warm-up. A schedule starts there, at its epoch 0.
        warmup_steps: The epochs that the rise takes.
        start_lr: The first rate.
        end_lr: The rate that the line is aimed at.
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.LinearWarmup(1.0, 2, start_lr=0.0, end_lr=1.0)
        >>> [schedule.step(epoch) or round(schedule(), 4) for epoch in range(4)]
        [0.0, 0.5, 1.0, 1.0]
    """

    def __init__(
        self,
        learning_rate: float | LRScheduler,
        warmup_steps: int,
        start_lr: float,
        end_lr: float,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        if not isinstance(learning_rate, LRScheduler):
            check_rate("learning_rate", learning_rate)
        self.warmup_steps = check_count(
            "warmup_steps", warmup_steps, AssertionError, AssertionError
        )
        if not end_lr > start_lr:
            raise AssertionError(f"end_lr must exceed start_lr, but they are {end_lr}, {start_lr}.")
        self.learning_rate, self.start_lr, self.end_lr = learning_rate, start_lr, end_lr
        super().__init__(start_lr, last_epoch, verbose)

    def get_lr(self) -> float:
        """The rate for the epoch `last_epoch`."""
        if self.last_epoch < self.warmup_steps:
            rise = (self.end_lr - self.start_lr) * self.last_epoch / self.warmup_steps
            return self.start_lr + rise
        if not isinstance(self.learning_rate, LRScheduler):
            return self.learning_rate
        self.learning_rate.step(self.last_epoch - self.warmup_steps)
        return self.learning_rate()

    def state_dict(self) -> dict[str, Any]:
        """What is needed to resume this schedule and the one that follows it."""
        state = super().state_dict()
        if isinstance(self.learning_rate, LRScheduler):
            state[_FOLLOWER] = self.learning_rate.state_dict()
        return state

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Resume from a `state_dict`.

        Args:
            state_dict: The saved state.
        """
        if isinstance(self.learning_rate, LRScheduler):
            self.learning_rate.set_state_dict(state_dict[_FOLLOWER])
        super().set_state_dict({key: x for key, x in state_dict.items() if key != _FOLLOWER})


class NoamDecay(LRScheduler):
    """The Transformer's schedule: a straight rise, then a fall as `1 / sqrt(epoch)`.

    Args:
        d_model: The model's width; the rate is divided by its root.
        warmup_steps: The epochs that the rise takes.
        learning_rate: A factor on the whole schedule.
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.NoamDecay(d_model=4, warmup_steps=1)
        >>> [schedule.step(epoch) or round(schedule(), 4) for epoch in range(3)]
        [0.0, 0.5, 0.3536]
    """

    def __init__(
        self,
        d_model: int,
        warmup_steps: int,
        learning_rate: float = 1.0,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        if not (d_model > 0 and warmup_steps > 0):
            raise ValueError(
                f"d_model and warmup_steps must be positive: {d_model}, {warmup_steps}."
            )
        self.d_model, self.warmup_steps = d_model, warmup_steps
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        """The rate for the epoch `last_epoch`."""
        rise = self.last_epoch * math.pow(self.warmup_steps, -1.5)
        fall = 1 / math.sqrt(self.last_epoch) if self.last_epoch else 1.0
        return self.base_lr / math.sqrt(self.d_model) * min(rise, fall)


class LinearLR(LRScheduler):
    """Moves a factor on the rate in a straight line, and then holds it.

    Args:
        learning_rate: The base rate.
        total_steps: The epochs that the move takes.
        start_factor: The first factor, in (0, 1].
        end_factor: The last factor, in [0, 1].
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.LinearLR(1.0, 2, start_factor=0.5)
        >>> [schedule.step(epoch) or round(schedule(), 4) for epoch in range(4)]
        [0.5, 0.75, 1.0, 1.0]
    """

    def __init__(
        self,
        learning_rate: float,
        total_steps: int,
        start_factor: float = 1 / 3,
        end_factor: float = 1.0,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        if not (0 < start_factor <= 1 and 0 <= end_factor <= 1 and total_steps > 0):
            raise ValueError(
                "start_factor must be in (0, 1], end_factor in [0, 1] and total_steps positive, "
                f"but they are {start_factor}, {end_factor} and {total_steps}."
            )
        self.start_factor, self.end_factor, self.total_steps = start_factor, end_factor, total_steps
        super().__init__(learning_rate, last_epoch, verbose)

    def _factor(self, epoch: int) -> float:
        progress = min(epoch / self.total_steps, 1)
        return self.start_factor + (self.end_factor - self.start_factor) * progress

    def _get_closed_form_lr(self) -> float:
        return self.base_lr * self._factor(self.last_epoch)

    def get_lr(self) -> float:
        """The rate for the epoch `last_epoch`, from the one before."""
        if self.last_epoch == 0:
            return self._get_closed_form_lr()
        if self.last_epoch > self.total_steps:
            return self.last_lr
        return self.last_lr * self._factor(self.last_epoch) / self._factor(self.last_epoch - 1)
