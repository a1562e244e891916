"""Callbacks that send scores to experiment trackers, each through its own optional package."""

from __future__ import annotations

import importlib
import os
from typing import Any

from paddle.hapi.callbacks.base import Callback, Logs, scalars

__all__ = ["VisualDL", "WandbCallback"]


def _import_tracker(package: str) -> Any:
    try:
        return importlib.import_module(package)
    except ModuleNotFoundError as error:
        if error.name != package:
            raise
        raise ImportError(f"this callback needs {package}: `pip install {package}`.") from None


class _Tracker(Callback):
    """Counts training steps and evaluations, and hands each one's scores to `_write`."""

    def __init__(self) -> None:
        super().__init__()
        self.train_step = self.epoch = 0
        self._is_fitting = False

    def _write(self, mode: str, step: int, scores: dict[str, float]) -> None:
        raise NotImplementedError

    def _close(self) -> None:
        raise NotImplementedError

    def on_train_begin(self, logs: Logs | None = None) -> None:
        self.train_step = 0
        self._is_fitting = True

    def on_epoch_begin(self, epoch: int, logs: Logs | None = None) -> None:
        self.epoch = epoch

    def on_train_batch_end(self, step: int, logs: Logs | None = None) -> None:
        self.train_step += 1
        self._write("train", self.train_step, scalars(logs, self.params["metrics"]))

    def on_eval_end(self, logs: Logs | None = None) -> None:
        self._write("eval", self.epoch, scalars(logs, self.params["metrics"]))
        if not self._is_fitting:
            self._close()

    def on_train_end(self, logs: Logs | None = None) -> None:
        self._is_fitting = False
        self._close()

    def state_dict(self) -> dict[str, Any]:
        return {"train_step": self.train_step}


class VisualDL(_Tracker):
    """Writes "train/NAME" for each step and "eval/NAME" for each epoch; needs `visualdl`.

    Args:
        log_dir: The directory to write to.

    Examples:
        >>> tracker = paddle.callbacks.VisualDL("logs")
    """

    def __init__(self, log_dir: str | os.PathLike[str]) -> None:
        super().__init__()
        self.log_dir = log_dir
        self.writer: Any = None

    def _write(self, mode: str, step: int, scores: dict[str, float]) -> None:
        if self.writer is None:
            self.writer = _import_tracker("visualdl").LogWriter(os.fspath(self.log_dir))
        for name, value in scores.items():
            self.writer.add_scalar(tag=f"{mode}/{name}", value=value, step=step)

    def _close(self) -> None:
        if self.writer is not None:
            self.writer.close()
            self.writer = None


class WandbCallback(_Tracker):
    """Logs "train/NAME" and "eval/NAME" to Weights & Biases; needs `wandb`.

    It joins the run that is already open, if there is one, and then leaves it open.

    Args:
        project: The project that the run belongs to.
        entity: The user or team that owns it.
        name: The run's name.
        dir: Where its files are kept.
        mode: "online", "offline" or "disabled".
        job_type: A label for grouping runs.
        **kwargs: Further arguments of `wandb.init`.

    Examples:
        >>> tracker = paddle.callbacks.WandbCallback("digits", mode="offline")  # doctest: +SKIP
    """

    def __init__(
        self,
        project: str | None = None,
        entity: str | None = None,
        name: str | None = None,
        dir: str | None = None,
        mode: str | None = None,
        job_type: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__()
        self.wandb = _import_tracker("wandb")
        self.wandb_args = dict(
            project=project,
            entity=entity,
            name=name,
            dir=dir,
            mode=mode,
            job_type=job_type,
            **kwargs,
        )
        self._run: Any = None
        self._owns_run = False

    @property
    def run(self) -> Any:
        """The run, which starts on first use."""
        if self._run is None:
            self._owns_run = self.wandb.run is None
            self._run = self.wandb.init(**self.wandb_args) if self._owns_run else self.wandb.run
            for mode in ("train", "eval"):
                self._run.define_metric(f"{mode}/*", step_metric=f"{mode}/step")
        return self._run

    def _write(self, mode: str, step: int, scores: dict[str, float]) -> None:
        entries = {**scores, "step": step}
        self.run.log({f"{mode}/{name}": value for name, value in entries.items()})

    def _close(self) -> None:
        if self._run is not None and self._owns_run:
            self._run.finish()
        self._run = None
