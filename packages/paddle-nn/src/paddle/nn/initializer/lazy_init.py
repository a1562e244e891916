"""Parameters that have a shape but, as yet, no memory."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from paddle import _C
from paddle.framework.place import device_name

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["LazyGuard"]


class _Guards(threading.local):
    depth = 0


_guards = _Guards()


class LazyGuard:
    """A context in which new parameters take no memory and draw no random numbers.

    Each gets its values from its `initialize()`, or from `Layer.set_state_dict`.

    Examples:
        >>> with paddle.LazyGuard():
        ...     layer = nn.Linear(2, 2)
        >>> layer.bias.initialize()
        >>> layer.bias.tolist()
        [0.0, 0.0]
    """

    def __enter__(self) -> None:
        _guards.depth += 1

    def __exit__(self, *exception: object) -> None:
        _guards.depth -= 1


def is_lazy() -> bool:
    """Whether this thread is inside a `LazyGuard`."""
    return _guards.depth > 0


def home_device(x: Tensor) -> str:
    """The device on which `x` lives, or will live once it has values."""
    return device_name(None) if x._device == "meta" else x._device


def store(target: Tensor, value: Tensor) -> None:
    """Copy `value` into `target`, giving it new memory if it has none of that shape and dtype."""
    value = _C.to_device(_C.detach(value), home_device(target))
    if target._device != "meta" and (target.shape, target.dtype) == (value.shape, value.dtype):
        _C.set_value(target, value)
    else:
        _C.set_data(target, _C.clone(value))
