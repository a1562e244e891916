"""CUDA devices: their streams, their memory and their properties."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from paddle import _C, _cuda
from paddle._errors import precondition_not_met
from paddle.device import streams
from paddle.device._memory import (
    empty_cache,
    max_memory_allocated,
    max_memory_reserved,
    mem_get_info,
    memory_allocated,
    memory_reserved,
    reset_max_memory_allocated,
    reset_max_memory_reserved,
    reset_peak_memory_stats,
)
from paddle.device._properties import get_device_capability, get_device_name, get_device_properties
from paddle.device.streams import stream_guard
from paddle.framework.place import gpu_name, require_gpu

if TYPE_CHECKING:
    from paddle._typing import PlaceLike

__all__ = [
    "Event",
    "Stream",
    "current_stream",
    "device_count",
    "empty_cache",
    "get_device_capability",
    "get_device_name",
    "get_device_properties",
    "max_memory_allocated",
    "max_memory_reserved",
    "mem_get_info",
    "memory_allocated",
    "memory_reserved",
    "reset_max_memory_allocated",
    "reset_max_memory_reserved",
    "reset_peak_memory_stats",
    "stream_guard",
    "synchronize",
]


class Event(streams.Event):
    """A `paddle.device.Event` that marks the current GPU's stream, whatever the current device.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     paddle.device.cuda.Event().record()
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        require_gpu("paddle.device.cuda.Event", precondition_not_met)
        super().__init__(*args, **kwargs)

    def record(self, stream: streams.Stream | None = None) -> None:
        """Mark the present end of a stream's work; by default, of the current one's."""
        super().record(current_stream() if stream is None else stream)


class Stream(streams.Stream):
    """A `paddle.device.Stream` of a GPU.

    Args:
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     with paddle.device.cuda.stream_guard(paddle.device.cuda.Stream()):
        ...         x = paddle.ones([2])
    """

    def __init__(self, device: PlaceLike | int | None = None, *args: Any, **kwargs: Any) -> None:
        name = gpu_name(device, "paddle.device.cuda.Stream", precondition_not_met)
        super().__init__(name, *args, **kwargs)


def device_count() -> int:
    """The number of CUDA devices that can be used.

    Examples:
        >>> (paddle.device.cuda.device_count() > 0) == paddle.is_compiled_with_cuda()
        True
    """
    return _cuda.device_count()


def current_stream(device: PlaceLike | int | None = None) -> streams.Stream:
    """The stream that this thread's operators go to on a GPU.

    Args:
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     paddle.device.cuda.current_stream().synchronize()
    """
    return streams.current_stream(gpu_name(device, "current_stream", precondition_not_met))


def synchronize(device: PlaceLike | int | None = None) -> None:
    """Wait until a GPU has finished the work of all its streams.

    Args:
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     paddle.device.cuda.synchronize()
    """
    name = gpu_name(device, "synchronize", precondition_not_met)
    _C.cuda_synchronize(name)
