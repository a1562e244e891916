"""Progress, as a bar on a terminal and as plain lines anywhere else."""

from __future__ import annotations

import shutil
import sys
from datetime import timedelta
from time import monotonic

import numpy as np

from paddle._errors import invalid_argument
from paddle.hapi.callbacks.base import Callback, Logs

__all__ = ["ProgBarLogger"]

_BAR_WIDTH = 20
_REDRAW_SECONDS = 0.1
_LOG_FILE_SECONDS = 10.0


def _format(value: object) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        return " ".join(map(_format, np.ravel(value) if isinstance(value, np.ndarray) else value))
    if isinstance(value, float | np.floating):
        return f"{value:.4e}" if 0 < abs(float(value)) < 1e-3 else f"{value:.4f}"
    return str(value)


class _Progress:
    """The report on one pass over the data."""

    def __init__(self, steps: int | None, names: list[str], verbose: int, log_freq: int) -> None:
        self.steps, self.names, self.verbose, self.log_freq = steps, names, verbose, log_freq
        self.done = self.shown = self.samples = 0
        self.started = self.last_shown = monotonic()
        self.redraws = verbose == 1 and sys.stdout.isatty()

    def advance(self, logs: Logs | None) -> None:
        self.done += 1
        self.samples += (logs or {}).get("batch_size", 1)
        if not self.verbose or self.done % self.log_freq or self.done == self.steps:
            return
        pause = _REDRAW_SECONDS if self.redraws else _LOG_FILE_SECONDS
        if self.verbose > 1 or monotonic() - self.last_shown >= pause:
            self._show(logs or {})

    def finish(self, logs: Logs | None) -> None:
        if self.verbose and self.shown != self.done:
            self._show(logs or {})
        if self.redraws and self.done:
            print(flush=True)

    def _show(self, logs: Logs) -> None:
        self.shown, self.last_shown = self.done, monotonic()
        elapsed = max(self.last_shown - self.started, 1e-9)
        pace = elapsed / self.done
        parts = [f"step {self.done}/{self.steps}" if self.steps else f"step {self.done}"]
        if self.verbose == 1 and self.steps:
            filled = min(_BAR_WIDTH * self.done // self.steps, _BAR_WIDTH)
            parts[0] += f" [{'=' * filled:.<{_BAR_WIDTH}}]"
        parts += [f"{name}: {_format(logs[name])}" for name in self.names if name in logs]
        parts.append(f"{pace:.1f}s/step" if pace >= 1 else f"{pace * 1e3:.3g}ms/step")
        parts.append(f"{self.samples / elapsed:.1f} samples/s")
        if self.steps and self.done < self.steps:
            parts.append(f"ETA: {timedelta(seconds=round(pace * (self.steps - self.done)))}")
        line = " - ".join(parts)
        if self.redraws:  # A line that wraps cannot be drawn over.
            width = shutil.get_terminal_size().columns - 1
            print("\r" + (line if self.done == self.steps else line[:width]).ljust(width), end="")
            sys.stdout.flush()
        else:
            print(line, flush=True)


class ProgBarLogger(Callback):
    """Prints the loss, the metrics, the rate and the time left. `Model` adds one by itself.

    Args:
        log_freq: The number of steps between reports.
        verbose: 0 is silent; 1 redraws a bar on a terminal, and writes a line every ten seconds
            to a file; 2 writes a line for each report.

    Examples:
        >>> logger = paddle.callbacks.ProgBarLogger(log_freq=2)
        >>> _ = paddle.Model(nn.ReLU()).predict(np.ones((3, 2), "float32"), callbacks=[logger])
        ... # doctest: +ELLIPSIS
        Predict begin...
        step 2/3 - ...s/step - ... samples/s - ETA: 0:00:...
        step 3/3 - ...s/step - ... samples/s
        Predict samples: 3
    """

    def __init__(self, log_freq: int = 1, verbose: int = 2) -> None:
        super().__init__()
        if log_freq < 1:
            raise invalid_argument(f"log_freq must be positive, but is {log_freq}.")
        self.log_freq = log_freq
        self.verbose = verbose

    def _begin(self, title: str, settings: Logs | None) -> None:
        if self.verbose:
            print(title, flush=True)
        steps, names = (settings or {}).get("steps"), (settings or {}).get("metrics", [])
        self._progress = _Progress(steps, names, self.verbose, self.log_freq)

    def _end(self, title: str, logs: Logs | None) -> None:
        self._progress.finish(logs)
        if self.verbose:
            print(f"{title} samples: {self._progress.samples}", flush=True)

    def on_epoch_begin(self, epoch: int, logs: Logs | None = None) -> None:
        self._begin(f"Epoch {epoch + 1}/{self.params['epochs']}", self.params)

    def on_epoch_end(self, epoch: int, logs: Logs | None = None) -> None:
        self._progress.finish(logs)

    def on_eval_begin(self, logs: Logs | None = None) -> None:
        self._begin("Eval begin...", logs)

    def on_eval_end(self, logs: Logs | None = None) -> None:
        self._end("Eval", logs)

    def on_predict_begin(self, logs: Logs | None = None) -> None:
        self._begin("Predict begin...", logs)

    def on_predict_end(self, logs: Logs | None = None) -> None:
        self._end("Predict", logs)

    def on_train_batch_end(self, step: int, logs: Logs | None = None) -> None:
        self._progress.advance(logs)

    on_eval_batch_end = on_predict_batch_end = on_train_batch_end
