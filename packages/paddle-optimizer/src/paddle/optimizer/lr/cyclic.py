"""Schedules that rise and fall."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable

from paddle._arguments import one_of
from paddle.optimizer.lr.scheduler import LRScheduler, check_count, check_rate

__all__ = ["CosineAnnealingDecay", "CosineAnnealingWarmRestarts", "CyclicLR", "OneCycleLR"]


def _cosine(start: float, stop: float, progress: float) -> float:
    return stop + (start - stop) * (1 + math.cos(math.pi * progress)) / 2


def _linear(start: float, stop: float, progress: float) -> float:
    return start + (stop - start) * progress


_SHAPES = {"cos": _cosine, "linear": _linear}


class CosineAnnealingDecay(LRScheduler):
    """Falls along half a cosine to `eta_min`, and would rise again after that.

    Args:
        learning_rate: The first rate.
        T_max: The epochs that the fall takes.
        eta_min: The lowest rate.
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.CosineAnnealingDecay(1.0, T_max=2)
        >>> [schedule.step(epoch) or round(schedule(), 4) for epoch in range(3)]
        [1.0, 0.5, 0.0]
    """

    def __init__(
        self,
        learning_rate: float,
        T_max: int,
        eta_min: float = 0,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        if not isinstance(eta_min, int | float):
            raise TypeError(f"eta_min must be a float, but is {eta_min!r}.")
        self.T_max, self.eta_min = check_count("T_max", T_max, AssertionError), float(eta_min)
        super().__init__(learning_rate, last_epoch, verbose)

    def _get_closed_form_lr(self) -> float:
        return _cosine(self.base_lr, self.eta_min, self.last_epoch / self.T_max)

    def get_lr(self) -> float:
        """The rate for the epoch `last_epoch`, from the one before."""
        epoch = self.last_epoch
        if epoch == 0:
            return self.base_lr
        if (epoch - 1 - self.T_max) % (2 * self.T_max) == 0:  # Just past a minimum.
            return self.last_lr + _cosine(0, self.base_lr - self.eta_min, 1 / self.T_max)
        ratio = _cosine(1, 0, epoch / self.T_max) / _cosine(1, 0, (epoch - 1) / self.T_max)
        return self.eta_min + (self.last_lr - self.eta_min) * ratio


class CosineAnnealingWarmRestarts(LRScheduler):
    """Falls along half a cosine, and jumps back up at the end of each period.

    Args:
        learning_rate: The rate at the start of each period.
        T_0: The length of the first period.
        T_mult: The factor by which each period is longer than the last.
        eta_min: The lowest rate.
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.CosineAnnealingWarmRestarts(1.0, T_0=2)
        >>> [schedule.step(epoch) or round(schedule(), 4) for epoch in range(4)]
        [1.0, 0.5, 1.0, 0.5]
    """

    def __init__(
        self,
        learning_rate: float,
        T_0: int,
        T_mult: int = 1,
        eta_min: float = 0,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        self.T_0 = self.T_i = check_count("T_0", T_0, ValueError, ValueError)
        self.T_mult = check_count("T_mult", T_mult, ValueError, ValueError)
        self.eta_min = eta_min
        self.T_cur: float = last_epoch
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        """The rate at the position `T_cur` of a period of length `T_i`."""
        return _cosine(self.base_lr, self.eta_min, self.T_cur / self.T_i)

    def _locate(self, epoch: float) -> None:
        self.T_cur, self.T_i = epoch % self.T_0 if self.T_mult == 1 else epoch, self.T_0
        while self.T_cur >= self.T_i:
            self.T_cur, self.T_i = self.T_cur - self.T_i, self.T_i * self.T_mult

    def step(self, epoch: float | None = None) -> None:
        """Go on to the next epoch.

        Args:
            epoch: An epoch to jump to instead, which may be fractional.
        """
        if epoch is None:
            epoch = max(self.last_epoch + 1 + self.T_cur % 1, 0)
        elif not 0 <= epoch < math.inf:
            raise ValueError(f"epoch must be finite and not negative, but is {epoch}.")
        self.last_epoch = math.floor(epoch)
        self._locate(epoch)
        self._set_rate(self.get_lr())


class OneCycleLR(LRScheduler):
    """Rises to a peak once, and then falls far below its start (Smith and Topin, 2019).

    Args:
        max_learning_rate: The peak.
        total_steps: The length of the whole schedule; stepping further is an error.
        divide_factor: The peak divided by the first rate.
        end_learning_rate: The last rate.
        phase_pct: The share of the steps that the rise takes.
        anneal_strategy: The shape of each phase, `"cos"` or `"linear"`.
        three_phase: Whether to fall back to the first rate as fast as it rose, before going on.
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.OneCycleLR(1.0, 4, 10.0, 0.0, phase_pct=0.5)
        >>> [schedule.step(epoch) or round(schedule(), 4) for epoch in range(4)]
        [0.1, 1.0, 0.5, 0.0]
    """

    def __init__(
        self,
        max_learning_rate: float,
        total_steps: int,
        divide_factor: float = 25.0,
        end_learning_rate: float = 0.0001,
        phase_pct: float = 0.3,
        anneal_strategy: str = "cos",
        three_phase: bool = False,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        peak = check_rate("max_learning_rate", max_learning_rate)
        end = check_rate("end_learning_rate", end_learning_rate)
        self.total_steps = check_count("total_steps", total_steps, ValueError)
        if not isinstance(phase_pct, float):
            raise TypeError(f"phase_pct must be a float, but is {phase_pct!r}.")
        if not (0 <= phase_pct < 0.5 if three_phase else 0 <= phase_pct <= 1):
            raise ValueError(
                f"phase_pct must be in [0, 1], and below 0.5 with three_phase: {phase_pct}."
            )
        if not check_rate("divide_factor", divide_factor):
            raise ValueError("divide_factor must be positive, but is 0.")
        self._anneal = _SHAPES[one_of(anneal_strategy, _SHAPES, "anneal_strategy")]
        first, rise = peak / divide_factor, phase_pct * total_steps - 1
        middle = [(2 * rise, first)] if three_phase else []
        self._corners = [(0.0, first), (rise, peak), *middle, (total_steps - 1, end)]
        super().__init__(first, last_epoch, verbose)

    def get_lr(self) -> float:
        """The rate for the epoch `last_epoch`."""
        epoch = self.last_epoch
        if epoch > self.total_steps:
            raise ValueError(
                f"cannot go on to step {epoch}, since total_steps is {self.total_steps}."
            )
        phases = list(itertools.pairwise(self._corners))
        (begin, start), (end, stop) = next((p for p in phases if epoch <= p[1][0]), phases[-1])
        return self._anneal(start, stop, (epoch - begin) / (end - begin)) if end != begin else stop


class CyclicLR(LRScheduler):
    """Rises and falls in straight lines, over and over (Smith, 2017).

    Args:
        base_learning_rate: The rate at the foot of each cycle.
        max_learning_rate: The rate at its peak, before scaling.
        step_size_up: The steps of a rise.
        step_size_down: The steps of a fall; by default, as many.
        mode: How the height is scaled: not at all (`"triangular"`), by a half per cycle
            (`"triangular2"`), or by `exp_gamma` per step (`"exp_range"`).
        exp_gamma: The factor of `"exp_range"`.
        scale_fn: Gives the factor on the height, in place of `mode`.
        scale_mode: What `scale_fn` is given: the `"cycle"`, from 1, or the `"iterations"`.
        last_epoch: The epoch before the first one; set it to resume.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.CyclicLR(0.0, 1.0, step_size_up=2)
        >>> [schedule.step(epoch) or round(schedule(), 4) for epoch in range(5)]
        [0.0, 0.5, 1.0, 0.5, 0.0]
    """

    def __init__(
        self,
        base_learning_rate: float,
        max_learning_rate: float,
        step_size_up: int,
        step_size_down: int | None = None,
        mode: str = "triangular",
        exp_gamma: float = 1.0,
        scale_fn: Callable[[float], float] | None = None,
        scale_mode: str = "cycle",
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        self.amplitude = check_rate("max_learning_rate", max_learning_rate) - check_rate(
            "base_learning_rate", base_learning_rate
        )
        up = check_count("step_size_up", step_size_up, ValueError)
        down = up if step_size_down is None else step_size_down
        self.cycle_size = up + check_count("step_size_down", down, ValueError)
        self.step_up_pct = up / self.cycle_size
        if not isinstance(exp_gamma, float):
            raise TypeError(f"exp_gamma must be a float, but is {exp_gamma!r}.")
        if scale_fn is None:
            one_of(mode, ("triangular", "triangular2", "exp_range"), "mode")
        self.mode, self.gamma, self.scale_fn = mode, exp_gamma, scale_fn
        self.scale_mode = one_of(scale_mode, ("cycle", "iterations"), "scale_mode")
        super().__init__(base_learning_rate, last_epoch, verbose)

    def _scale(self, cycle: int) -> float:
        if self.scale_fn is not None:
            return self.scale_fn(cycle if self.scale_mode == "cycle" else self.last_epoch)
        if self.mode == "exp_range":
            return self.gamma**self.last_epoch
        return 0.5 ** (cycle - 1) if self.mode == "triangular2" else 1.0

    def get_lr(self) -> float:
        """The rate for the epoch `last_epoch`."""
        finished, position = divmod(self.last_epoch, self.cycle_size)
        progress = position / self.cycle_size
        height = min(progress / self.step_up_pct, (1 - progress) / (1 - self.step_up_pct))
        return self.base_lr + self.amplitude * height * self._scale(finished + 1)
