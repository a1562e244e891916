"""The calls that only graphs have. They take blocks, which reach them as plain functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from paddle import _C, Tensor


def if_(condition: Tensor, on_true: Callable[[], Any], on_false: Callable[[], Any]) -> Any:
    """The results of one of two blocks without parameters."""
    return on_true() if condition else on_false()


def while_(
    condition: Tensor, body: Callable[..., Sequence[Any]], state: Sequence[Any]
) -> list[Any]:
    """The final state. `body` maps the state to the next condition, followed by the state."""
    while condition:
        condition, *state = body(*state)
    return list(state)


def set_stop_gradient(x: Tensor, stop: bool) -> None:
    x.stop_gradient = stop


def overwrite(target: Tensor, value: Tensor) -> None:
    """What `out=` does."""
    _C.overwrite(target, value)


def set_data(target: Tensor, value: Tensor) -> None:
    target.data = value
