"""How much of a GPU's memory is in use. Freed tensors leave theirs in a cache for the next."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C, _cuda
from paddle.framework.place import gpu_name, is_gpu

if TYPE_CHECKING:
    from paddle._typing import PlaceLike

__all__ = [
    "empty_cache",
    "max_memory_allocated",
    "max_memory_reserved",
    "mem_get_info",
    "memory_allocated",
    "memory_reserved",
    "reset_max_memory_allocated",
    "reset_max_memory_reserved",
    "reset_peak_memory_stats",
]


def memory_allocated(device: PlaceLike | int | None = None) -> int:
    """The bytes that tensors occupy on a GPU.

    Args:
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     in_use = paddle.device.cuda.memory_allocated()
    """
    return _C.memory_stats(gpu_name(device, "memory_allocated"))["allocated"]


def max_memory_allocated(device: PlaceLike | int | None = None) -> int:
    """The highest `memory_allocated` so far.

    Args:
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     peak = paddle.device.cuda.max_memory_allocated()
    """
    return _C.memory_stats(gpu_name(device, "max_memory_allocated"))["peak_allocated"]


def memory_reserved(device: PlaceLike | int | None = None) -> int:
    """The bytes that this process holds on a GPU, for tensors and in the cache.

    Args:
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     held = paddle.device.cuda.memory_reserved()
    """
    return _C.memory_stats(gpu_name(device, "memory_reserved"))["reserved"]


def max_memory_reserved(device: PlaceLike | int | None = None) -> int:
    """The highest `memory_reserved` so far.

    Args:
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     peak = paddle.device.cuda.max_memory_reserved()
    """
    return _C.memory_stats(gpu_name(device, "max_memory_reserved"))["peak_reserved"]


def reset_max_memory_allocated(device: PlaceLike | int | None = None) -> None:
    """Start `max_memory_allocated` again from the present value.

    Args:
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     paddle.device.cuda.reset_max_memory_allocated()
    """
    name = gpu_name(device, "reset_max_memory_allocated")
    _C.cuda_reset_peaks(name, True, False)


def reset_max_memory_reserved(device: PlaceLike | int | None = None) -> None:
    """Start `max_memory_reserved` again from the present value.

    Args:
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     paddle.device.cuda.reset_max_memory_reserved()
    """
    name = gpu_name(device, "reset_max_memory_reserved")
    _C.cuda_reset_peaks(name, False, True)


def reset_peak_memory_stats(device: PlaceLike | int | None = None) -> None:
    """Start both peaks of a GPU's memory again from the present values.

    Args:
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     paddle.device.cuda.reset_peak_memory_stats()
    """
    name = gpu_name(device, "reset_peak_memory_stats")
    _C.cuda_reset_peaks(name, True, True)


def mem_get_info(device: PlaceLike | int | None = None) -> tuple[int, int]:
    """The free and the total bytes of a GPU, as the driver counts them for all processes.

    Args:
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     free, total = paddle.device.cuda.mem_get_info()
    """
    name = gpu_name(device, "mem_get_info")
    return _C.cuda_memory_info(name)


def empty_cache() -> None:
    """Return the cached memory of every GPU in use to the driver.

    Examples:
        >>> paddle.device.cuda.empty_cache()
    """
    for name in filter(is_gpu, sorted(_cuda.in_use)):
        _C.empty_cache(name)
