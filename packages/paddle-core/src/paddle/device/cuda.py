"""CUDA devices. This build has no CUDA back end: it counts none, and refuses to describe one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from paddle._errors import invalid_argument, precondition_not_met
from paddle.device.build import get_available_device
from paddle.device.streams import stream_guard
from paddle.framework.place import missing_back_end

if TYPE_CHECKING:
    from paddle._typing import PlaceLike

__all__ = ["Event", "Stream", "device_count", "empty_cache", "stream_guard"]

# What needs a device to answer, with the kind of error that programs expect without one.
_NEEDS_A_DEVICE: dict[str, Callable[[str], Exception]] = {
    "synchronize": precondition_not_met,
    "current_stream": precondition_not_met,
    "get_device_capability": invalid_argument,
    "get_device_name": invalid_argument,
    "get_device_properties": invalid_argument,
    "max_memory_allocated": invalid_argument,
    "max_memory_reserved": invalid_argument,
    "memory_allocated": invalid_argument,
    "memory_reserved": invalid_argument,
    "reset_max_memory_allocated": invalid_argument,
    "reset_max_memory_reserved": invalid_argument,
}


class _NeedsDevice:
    def __init__(self, *args: object, **kwargs: object) -> None:
        raise precondition_not_met(missing_back_end("CUDA", f"{__name__}.{type(self).__name__}"))


class Event(_NeedsDevice):
    """A point in a CUDA stream. Making one raises `RuntimeError`; see `paddle.device.Event`."""


class Stream(_NeedsDevice):
    """A CUDA stream. Making one raises `RuntimeError`; see `paddle.device.Stream`."""


def device_count() -> int:
    """The number of CUDA devices that can be used.

    Examples:
        >>> paddle.device.cuda.device_count()
        0
    """
    return sum(name.startswith("gpu") for name in get_available_device())


def empty_cache() -> None:
    """Return cached memory to the CUDA devices. Without any, there is nothing to return.

    Examples:
        >>> paddle.device.cuda.empty_cache()
    """


def __getattr__(name: str) -> Callable[..., NoReturn]:
    if name not in _NEEDS_A_DEVICE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def refuse(device: PlaceLike | int | None = None) -> NoReturn:
        raise _NEEDS_A_DEVICE[name](missing_back_end("CUDA", f"{__name__}.{name}"))

    return refuse
