"""The `Callback` protocol."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np

if TYPE_CHECKING:
    from paddle.hapi.model import Model

__all__ = ["Callback"]

Logs: TypeAlias = dict[str, Any]


class Callback:
    """The base of all callbacks: override the hooks that you need.

    After a step, `logs` holds "loss" (a list, for that step), each metric (over the epoch so far),
    "step" and "batch_size". Setting `self.model.stop_training` ends `fit` after the current epoch.

    Attributes:
        model: The `Model` that is running.
        params: Its "epochs", "steps", "batch_size", "verbose" and the names of its "metrics".

    Examples:
        >>> class Announce(paddle.callbacks.Callback):
        ...     def on_predict_batch_end(self, step, logs=None):
        ...         print(step, logs["batch_size"])
        >>> rows = np.ones((3, 2), "float32")
        >>> _ = paddle.Model(nn.ReLU()).predict(rows, 2, verbose=0, callbacks=[Announce()])
        0 2
        1 1
    """

    def __init__(self) -> None:
        self.model = cast("Model", None)
        self.params: dict[str, Any] = {}

    def set_params(self, params: dict[str, Any]) -> None:
        """Receive the settings of the run that is about to start."""
        self.params = params

    def set_model(self, model: Model) -> None:
        """Receive the model that is about to run."""
        self.model = model

    def state_dict(self) -> dict[str, Any]:
        """What to remember when `fit` is interrupted: numbers, text, arrays and containers."""
        return {}

    def set_state_dict(self, state: dict[str, Any]) -> None:
        """Take back a `state_dict` when `fit` resumes, just after `on_train_begin`."""
        vars(self).update(state)

    def on_train_begin(self, logs: Logs | None = None) -> None:
        """Called before the first epoch."""

    def on_train_end(self, logs: Logs | None = None) -> None:
        """Called after the last epoch."""

    def on_epoch_begin(self, epoch: int, logs: Logs | None = None) -> None:
        """Called before each epoch, counted from 0."""

    def on_epoch_end(self, epoch: int, logs: Logs | None = None) -> None:
        """Called after each epoch's training, before its evaluation."""

    def on_train_batch_begin(self, step: int, logs: Logs | None = None) -> None:
        """Called before each training step, counted from 0 in each epoch."""

    def on_train_batch_end(self, step: int, logs: Logs | None = None) -> None:
        """Called after each training step."""

    def on_eval_begin(self, logs: Logs | None = None) -> None:
        """Called before an evaluation; `logs` holds "steps" and "metrics"."""

    def on_eval_end(self, logs: Logs | None = None) -> None:
        """Called after an evaluation, with its scores."""

    def on_eval_batch_begin(self, step: int, logs: Logs | None = None) -> None:
        """Called before each evaluation step."""

    def on_eval_batch_end(self, step: int, logs: Logs | None = None) -> None:
        """Called after each evaluation step."""

    def on_predict_begin(self, logs: Logs | None = None) -> None:
        """Called before a prediction; `logs` holds "steps"."""

    def on_predict_end(self, logs: Logs | None = None) -> None:
        """Called after a prediction."""

    def on_predict_batch_begin(self, step: int, logs: Logs | None = None) -> None:
        """Called before each prediction step."""

    def on_predict_batch_end(self, step: int, logs: Logs | None = None) -> None:
        """Called after each prediction step."""


class CallbackList(list[Callback]):
    """Callbacks that are called together, in order."""

    def hook(self, name: str) -> Callable[..., None]:
        """A function that calls the method `name` of each callback that overrides it."""
        methods = [getattr(callback, name) for callback in self]
        default = getattr(Callback, name)
        methods = [method for method in methods if getattr(method, "__func__", None) is not default]

        def call(*args: object) -> None:
            for method in methods:
                method(*args)

        return call


def scalars(logs: Logs | None, names: Iterable[str]) -> dict[str, float]:
    """The named entries of `logs` that hold numbers; a list counts as its first element."""
    values = {name: np.ravel(logs[name]) for name in names if logs and name in logs}
    return {name: float(v[0]) for name, v in values.items() if v.size and v.dtype.kind in "biuf"}
