"""What a GPU is."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from paddle import _C
from paddle.framework.place import gpu_name

if TYPE_CHECKING:
    from paddle._typing import PlaceLike

__all__ = ["get_device_capability", "get_device_name", "get_device_properties"]


class DeviceProperties(NamedTuple):
    """A GPU's name, compute capability, bytes of memory and number of multiprocessors."""

    name: str
    major: int
    minor: int
    total_memory: int
    multi_processor_count: int


def _properties(device: PlaceLike | int | None, call: str) -> DeviceProperties:
    name = gpu_name(device, call)
    return DeviceProperties(*_C.cuda_properties(name))


def get_device_properties(device: PlaceLike | int | None = None) -> DeviceProperties:
    """A GPU's `name`, `major`, `minor`, `total_memory` and `multi_processor_count`.

    Args:
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     assert paddle.device.cuda.get_device_properties().total_memory > 0
    """
    return _properties(device, "get_device_properties")


def get_device_name(device: PlaceLike | int | None = None) -> str:
    """The name of a GPU's model.

    Args:
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     name = paddle.device.cuda.get_device_name(0)
    """
    return _properties(device, "get_device_name").name


def get_device_capability(device: PlaceLike | int | None = None) -> tuple[int, int]:
    """The major and the minor number of a GPU's compute capability.

    Args:
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     major, minor = paddle.device.cuda.get_device_capability()
    """
    found = _properties(device, "get_device_capability")
    return found.major, found.minor
