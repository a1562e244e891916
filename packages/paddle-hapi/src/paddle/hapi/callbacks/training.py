"""Callbacks that steer training: checkpoints, learning rates and when to stop."""

from __future__ import annotations

import math
import os
import warnings
from typing import Any

from paddle._errors import invalid_argument
from paddle.hapi.callbacks.base import Callback, Logs, scalars
from paddle.optimizer import lr

__all__ = ["EarlyStopping", "LRScheduler", "ModelCheckpoint", "ReduceLROnPlateau"]


class ModelCheckpoint(Callback):
    """Saves the model after epochs, under their numbers, and at the end, as "final".

    `Model.fit` adds one by itself for its own `save_dir` and `save_freq`.

    Args:
        save_freq: The number of epochs between checkpoints, starting with the first.
        save_dir: Where to save; None saves nothing.

    Examples:
        >>> every_fifth_epoch = paddle.callbacks.ModelCheckpoint(5, "checkpoints")
    """

    def __init__(self, save_freq: int = 1, save_dir: str | os.PathLike[str] | None = None) -> None:
        super().__init__()
        if save_freq < 1:
            raise invalid_argument(f"save_freq must be positive, but is {save_freq}.")
        self.save_freq = save_freq
        self.save_dir = save_dir

    def on_epoch_end(self, epoch: int, logs: Logs | None = None) -> None:
        if epoch % self.save_freq == 0:
            self._save(str(epoch))

    def on_train_end(self, logs: Logs | None = None) -> None:
        self._save("final")

    def _save(self, name: str) -> None:
        if self.save_dir:
            path = os.path.join(self.save_dir, name)
            self.model.save(path)
            if self.params.get("verbose"):
                print(f"Saved the checkpoint {os.path.abspath(path)}")


class LRScheduler(Callback):
    """Advances the optimizer's schedule. `Model.fit` adds one by itself, which does so each step.

    Args:
        by_step: Whether to advance after each batch.
        by_epoch: Whether to advance after each epoch instead.

    Examples:
        >>> once_an_epoch = paddle.callbacks.LRScheduler(by_step=False, by_epoch=True)
    """

    def __init__(self, by_step: bool = True, by_epoch: bool = False) -> None:
        super().__init__()
        if by_step and by_epoch:
            raise invalid_argument("by_step and by_epoch exclude each other; set by_step=False.")
        self.by_step = by_step
        self.by_epoch = by_epoch

    def on_epoch_end(self, epoch: int, logs: Logs | None = None) -> None:
        if self.by_epoch:
            self._advance()

    def on_train_batch_end(self, step: int, logs: Logs | None = None) -> None:
        if self.by_step:
            self._advance()

    def _advance(self) -> None:
        schedule = getattr(self.model._optimizer, "_learning_rate", None)
        if isinstance(schedule, lr.LRScheduler):
            schedule.step()


class _Monitor(Callback):
    """Watches one score of each evaluation."""

    def __init__(
        self, monitor: str, mode: str, patience: int, verbose: int, min_delta: float
    ) -> None:
        super().__init__()
        if mode not in ("auto", "min", "max"):
            warnings.warn(
                f'mode must be "auto", "min" or "max"; {mode!r} means "auto".', stacklevel=3
            )
            mode = "auto"
        self.monitor = monitor
        self.mode = mode
        self.patience = patience
        self.verbose = verbose
        self.min_delta = abs(min_delta)
        self._sign = 1 if mode == "max" or (mode == "auto" and "acc" in monitor) else -1
        self._worst = -self._sign * math.inf

    def _score(self, logs: Logs | None) -> float | None:
        score = scalars(logs, [self.monitor]).get(self.monitor)
        if score is None:
            warnings.warn(
                f"{type(self).__name__} watches {self.monitor!r}, but evaluation gives only "
                f"{list(logs or ())}.",
                stacklevel=2,
            )
        return score

    def _improves(self, score: float, best: float) -> bool:
        return self._sign * score - self.min_delta > self._sign * best


class EarlyStopping(_Monitor):
    """Ends training once a score of the evaluation has stopped improving.

    Args:
        monitor: "loss", or the name of a metric.
        mode: Whether the best score is the "min" or the "max"; "auto" maximises accuracies only.
        patience: How many evaluations in a row may fail to improve.
        verbose: Whether to say so when training stops.
        min_delta: The smallest change that counts as an improvement.
        baseline: A score that has to be beaten from the start.
        save_best_model: Whether to keep "best_model" in the `save_dir` of `fit`.

    Examples:
        >>> stop = paddle.callbacks.EarlyStopping("acc", patience=3)
    """

    def __init__(
        self,
        monitor: str = "loss",
        mode: str = "auto",
        patience: int = 0,
        verbose: int = 1,
        min_delta: float = 0,
        baseline: float | None = None,
        save_best_model: bool = True,
    ) -> None:
        super().__init__(monitor, mode, patience, verbose, min_delta)
        self.baseline = baseline
        self.save_best_model = save_best_model
        self.save_dir: str | os.PathLike[str] | None = None
        self.on_train_begin()

    def on_train_begin(self, logs: Logs | None = None) -> None:
        self.wait_epoch = self.stopped_epoch = 0
        self.best_value = self._worst if self.baseline is None else self.baseline

    def on_eval_end(self, logs: Logs | None = None) -> None:
        if (score := self._score(logs)) is None:
            return
        if self._improves(score, self.best_value):
            self.best_value, self.wait_epoch = score, 0
            if self.save_best_model and self.save_dir is not None:
                self.model.save(os.path.join(self.save_dir, "best_model"))
        else:
            self.wait_epoch += 1
        self.stopped_epoch += 1
        if self.wait_epoch >= self.patience:
            self.model.stop_training = True
            if self.verbose:
                best = f"the best {self.monitor} was {self.best_value:.4g}"
                print(f"Epoch {self.stopped_epoch}: Early stopping; {best}.")

    def state_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("wait_epoch", "stopped_epoch", "best_value")}


class ReduceLROnPlateau(_Monitor):
    """Lowers a constant learning rate once a score of the evaluation has stopped improving.

    Args:
        monitor: "loss", or the name of a metric.
        factor: What the rate is multiplied by.
        patience: How many evaluations in a row may fail to improve.
        verbose: Whether to announce each new rate.
        mode: Whether the best score is the "min" or the "max"; "auto" maximises accuracies only.
        min_delta: The smallest change that counts as an improvement.
        cooldown: How many evaluations to sit out after a change.
        min_lr: The lowest rate.

    Examples:
        >>> halve = paddle.callbacks.ReduceLROnPlateau(factor=0.5, patience=2)
    """

    def __init__(
        self,
        monitor: str = "loss",
        factor: float = 0.1,
        patience: int = 10,
        verbose: int = 1,
        mode: str = "auto",
        min_delta: float = 0.0001,
        cooldown: int = 0,
        min_lr: float = 0,
    ) -> None:
        super().__init__(monitor, mode, patience, verbose, min_delta)
        if factor >= 1:
            raise invalid_argument(f"factor must be below 1, but is {factor}.")
        self.factor = factor
        self.cooldown = cooldown
        self.min_lr = min_lr
        self.on_train_begin()

    def on_train_begin(self, logs: Logs | None = None) -> None:
        self.epoch = self.wait = self.cooldown_counter = 0
        self.best = self._worst

    def on_eval_end(self, logs: Logs | None = None) -> None:
        if (score := self._score(logs)) is None:
            return
        self.epoch += 1
        if self.cooldown_counter > 0:
            self.cooldown_counter -= 1
            self.wait = 0
        if self._improves(score, self.best):
            self.best, self.wait = score, 0
        elif self.cooldown_counter == 0:
            self.wait += 1
            if self.wait >= self.patience:
                self._reduce()

    def _reduce(self) -> None:
        optimizer = self.model._optimizer
        if optimizer is None or isinstance(optimizer._learning_rate, lr.LRScheduler):
            warnings.warn("ReduceLROnPlateau needs a constant learning rate.", stacklevel=2)
        elif optimizer.get_lr() > self.min_lr:
            optimizer.set_lr(float(max(optimizer.get_lr() * self.factor, self.min_lr)))
            self.cooldown_counter, self.wait = self.cooldown, 0
            if self.verbose:
                print(f"Epoch {self.epoch}: the learning rate is now {optimizer.get_lr():.4g}.")

    def state_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("epoch", "wait", "cooldown_counter", "best")}
