"""The files of a `Model`: its weights, and all else that an interrupted `fit` needs."""

from __future__ import annotations

import os
import random
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import paddle
from paddle import _C
from paddle._errors import invalid_argument
from paddle.optimizer.lr import LRScheduler

if TYPE_CHECKING:
    from paddle.amp import GradScaler
    from paddle.hapi.callbacks import Callback
    from paddle.io import DataLoader
    from paddle.nn import Layer
    from paddle.optimizer import Optimizer

RESUME_FILE = "last.pdresume"


def load_weights(network: Layer, path: str, skip_mismatch: bool) -> None:
    """Load all of the network's state, or with `skip_mismatch` the part that fits."""
    _set_weights(network, paddle.load(path), path, skip_mismatch)


def _set_weights(network: Layer, saved: dict[str, Any], path: str, skip_mismatch: bool) -> None:
    state = dict(network.state_dict())
    for key, current in state.items():
        if key not in saved:
            problem = f"{key} is not found in {path}."
        elif list(saved[key].shape) != list(current.shape):
            problem = (
                f"{key} has shape {list(saved[key].shape)} in {path}, not {list(current.shape)}."
            )
        else:
            state[key] = saved[key]
            continue
        if not skip_mismatch:
            raise invalid_argument(f"{problem} Pass skip_mismatch=True to load the rest.")
        warnings.warn(f"{problem} It keeps its present value.", stacklevel=4)
    network.set_state_dict(state)


class ResumePoint:
    """The state of `fit` between two epochs, kept in one file so that it is never half updated."""

    def __init__(
        self,
        directory: str | os.PathLike[str],
        network: Layer,
        optimizer: Optimizer,
        loaders: Sequence[DataLoader | None],
        callbacks: Sequence[Callback],
        scaler: GradScaler,
    ) -> None:
        self.path = os.path.join(directory, RESUME_FILE)
        self.network = network
        self.optimizer = optimizer
        self.samplers: list[Any] = [getattr(loader, "batch_sampler", None) for loader in loaders]
        self.callbacks = callbacks
        self.scaler = scaler

    def save(self, epochs_done: int, steps_done: int, stopped: bool) -> None:
        algorithm, key, *rest = np.random.get_state(legacy=True)
        plain = {
            "progress": (epochs_done, steps_done, stopped),
            "learning_rate": self.optimizer.get_lr(),
            "scaler": self.scaler.state_dict(),
            "random": (
                _C.get_rng_state(),
                (algorithm, np.asarray(key).tolist(), *rest),
                random.getstate(),
            ),
            "sampler_epochs": [getattr(sampler, "epoch", None) for sampler in self.samplers],
            "callbacks": [(type(c).__name__, c.state_dict()) for c in self.callbacks],
        }
        tensors = {"network": self.network.state_dict(), "optimizer": self.optimizer.state_dict()}
        paddle.save(plain | tensors, self.path)

    def restore(self) -> tuple[int, int, bool]:
        """Go back to the saved point, if any, and return the arguments that `save` was given."""
        if not os.path.exists(self.path):
            return 0, 0, False
        state = paddle.load(self.path)
        _set_weights(self.network, state["network"], self.path, skip_mismatch=False)
        self.optimizer.set_state_dict(state["optimizer"])
        self.scaler.load_state_dict(state["scaler"])
        if not isinstance(self.optimizer._learning_rate, LRScheduler):
            self.optimizer.set_lr(state["learning_rate"])
        for sampler, epoch in zip(self.samplers, state["sampler_epochs"], strict=True):
            if epoch is not None and hasattr(sampler, "set_epoch"):
                sampler.set_epoch(epoch)
        waiting = list(self.callbacks)
        for kind, remembered in state["callbacks"]:
            if match := next((c for c in waiting if type(c).__name__ == kind), None):
                waiting.remove(match)
                match.set_state_dict(remembered)
        paddle_state, numpy_state, python_state = state["random"]
        _C.set_rng_state(paddle_state)
        np.random.set_state(numpy_state)
        random.setstate(python_state)
        epochs_done, steps_done, stopped = state["progress"]
        return epochs_done, steps_done, stopped
