"""The optimizers, with the arguments that they had in Paddle 1."""

from __future__ import annotations

from typing import Any

from paddle import optimizer

__all__ = [
    "AdadeltaOptimizer",
    "AdagradOptimizer",
    "AdamOptimizer",
    "AdamaxOptimizer",
    "LambOptimizer",
    "MomentumOptimizer",
    "RMSPropOptimizer",
    "SGDOptimizer",
]

_RENAMED = {"parameter_list": "parameters", "regularization": "weight_decay"}


def _respelt(kwargs: dict[str, Any]) -> dict[str, Any]:
    return {_RENAMED.get(name, name): value for name, value in kwargs.items()}


class _EarlySpellings(optimizer.Optimizer):
    """Takes `parameter_list` for `parameters`, and `regularization` for `weight_decay`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **_respelt(kwargs))

    def minimize(self, *args: Any, **kwargs: Any) -> Any:
        return super().minimize(*args, **_respelt(kwargs))

    def current_step_lr(self) -> float:
        return self.get_lr()

    def set_dict(self, state_dict: dict[str, Any]) -> None:
        self.set_state_dict(state_dict)


class SGDOptimizer(_EarlySpellings, optimizer.SGD):
    """`paddle.optimizer.SGD`, which also takes `parameter_list` and `regularization`."""


class MomentumOptimizer(_EarlySpellings, optimizer.Momentum):
    """`paddle.optimizer.Momentum`, which also takes `parameter_list` and `regularization`."""


class AdagradOptimizer(_EarlySpellings, optimizer.Adagrad):
    """`paddle.optimizer.Adagrad`, which also takes `parameter_list` and `regularization`."""


class AdadeltaOptimizer(_EarlySpellings, optimizer.Adadelta):
    """`paddle.optimizer.Adadelta`, which also takes `parameter_list` and `regularization`."""


class AdamOptimizer(_EarlySpellings, optimizer.Adam):
    """`paddle.optimizer.Adam`, which also takes `parameter_list` and `regularization`."""


class AdamaxOptimizer(_EarlySpellings, optimizer.Adamax):
    """`paddle.optimizer.Adamax`, which also takes `parameter_list` and `regularization`."""


class LambOptimizer(_EarlySpellings, optimizer.Lamb):
    """`paddle.optimizer.Lamb`, which also takes `parameter_list` and `regularization`."""


class RMSPropOptimizer(_EarlySpellings, optimizer.RMSProp):
    """`paddle.optimizer.RMSProp`, which also takes `parameter_list` and `regularization`."""


SGD = SGDOptimizer
Momentum = MomentumOptimizer
Adagrad = AdagradOptimizer
Adadelta = AdadeltaOptimizer
Adam = AdamOptimizer
Adamax = AdamaxOptimizer
Lamb = LambOptimizer
RMSProp = RMSPropOptimizer
