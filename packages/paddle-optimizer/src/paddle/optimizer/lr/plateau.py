"""A schedule that watches a metric."""

from __future__ import annotations

from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from paddle._arguments import one_of
from paddle._tensor import Tensor
from paddle.optimizer.lr.scheduler import LRScheduler, check_rate, check_shrinks

if TYPE_CHECKING:
    from paddle._typing import Array

__all__ = ["ReduceOnPlateau"]


def _number(metrics: float | Tensor | Array) -> float:
    if isinstance(metrics, Tensor | np.ndarray):
        if metrics.size != 1:
            raise AssertionError(f"metrics must have one element, not shape {list(metrics.shape)}.")
        return float(metrics.item())
    if not isinstance(metrics, Real):
        raise TypeError(f"metrics must be a number, an array or a Tensor, but is {metrics!r}.")
    return float(metrics)


class ReduceOnPlateau(LRScheduler):
    """Multiplies the rate by `factor` when a metric has stopped improving.

    Args:
        learning_rate: The first rate.
        mode: Whether a better metric is lower (`"min"`) or higher (`"max"`).
        factor: The factor, below 1.
        patience: How many epochs without improvement are tolerated.
        threshold: The least change that counts as an improvement.
        threshold_mode: Whether that is relative to the best value (`"rel"`) or absolute (`"abs"`).
        cooldown: How many epochs to ignore after each reduction.
        min_lr: The lowest rate.
        epsilon: Reductions no larger than this are not made.
        verbose: Whether to print each new rate.

    Examples:
        >>> schedule = paddle.optimizer.lr.ReduceOnPlateau(1.0, patience=1)
        >>> [schedule.step(loss) or schedule() for loss in (3.0, 2.0, 2.0, 2.0)]
        [1.0, 1.0, 1.0, 0.1]
    """

    def __init__(
        self,
        learning_rate: float,
        mode: str = "min",
        factor: float = 0.1,
        patience: int = 10,
        threshold: float = 0.0001,
        threshold_mode: str = "rel",
        cooldown: int = 0,
        min_lr: float = 0,
        epsilon: float = 1e-08,
        verbose: bool = False,
    ) -> None:
        # The base constructor makes a first step, for which there is no metric yet.
        self.base_lr = self.last_lr = float(check_rate("learning_rate", learning_rate))
        self.last_epoch, self.verbose = 0, verbose
        self.mode = one_of(str(mode).lower(), ("min", "max"), "mode")
        self.threshold_mode = one_of(str(threshold_mode).lower(), ("rel", "abs"), "threshold_mode")
        self.factor = check_shrinks("factor", factor)
        self.patience, self.threshold, self.cooldown = patience, threshold, cooldown
        self.min_lr, self.epsilon = min_lr, epsilon
        self.cooldown_counter = self.num_bad_epochs = 0
        self.best: float | None = None

    def state_keys(self) -> None:
        """Save the best value and the counters too."""
        self.keys = ["cooldown_counter", "best", "num_bad_epochs", "last_epoch", "last_lr"]

    def get_lr(self) -> float:
        """The present rate, which only `step` changes."""
        return self.last_lr

    def _is_better(self, current: float, best: float) -> bool:
        margin = self.threshold * (best if self.threshold_mode == "rel" else 1)
        return current < best - margin if self.mode == "min" else current > best + margin

    def step(self, metrics: float | Tensor | Array, epoch: int | None = None) -> None:  # type: ignore[override]
        """Record the metric of an epoch.

        Args:
            metrics: One number, such as the validation loss.
            epoch: The epoch's number; by default, the next.
        """
        current = _number(metrics)
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        if self.cooldown_counter > 0:
            self.cooldown_counter -= 1
            return
        if self.best is None or self._is_better(current, self.best):
            self.best, self.num_bad_epochs = current, 0
        else:
            self.num_bad_epochs += 1
        if self.num_bad_epochs > self.patience:
            self.cooldown_counter, self.num_bad_epochs = self.cooldown, 0
            reduced = max(self.last_lr * self.factor, self.min_lr)
            if self.last_lr - reduced > self.epsilon:
                self._set_rate(reduced)
