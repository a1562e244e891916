"""The device that new tensors go to."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from paddle import _C, _cuda
from paddle._errors import invalid_argument
from paddle.framework.place import (
    Device,
    Place,
    default,
    device_name,
    is_gpu,
    is_pinned,
    numbered_device_name,
    place_of,
)

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import PlaceLike

__all__ = ["device_guard", "get_default_device", "get_device", "set_device", "synchronize"]


def _as_default(device: PlaceLike) -> str:
    if (name := device_name(device)) == "meta" or is_pinned(device):
        raise invalid_argument(f"set_device: {device!r} cannot be the default device.")
    return name


def set_device(device: PlaceLike) -> Place:
    """Choose where new tensors go, and return that place. At first they go to the CPU.

    Args:
        device: A place, or a name such as "cpu", "gpu" or "gpu:1". If it cannot be used, the error
            says what is missing.

    Examples:
        >>> paddle.set_device("cpu")
        Place(cpu)
    """
    name = _as_default(device)
    if "name" in vars(default):  # Inside `device_guard`, whose end undoes this.
        default.name = name
    else:
        type(default).name = name
    return place_of(name)


def get_device(input: Tensor | None = None) -> str | int:
    """The name of the device that new tensors go to.

    Args:
        input: A tensor, to get the number of its device instead; the host is -1.

    Examples:
        >>> paddle.get_device()
        'cpu'
    """
    return device_name(None) if input is None else input.get_device()


def get_default_device() -> Device:
    """The device that new tensors go to, as PyTorch spells it.

    Examples:
        >>> paddle.get_default_device().type
        'cpu'
    """
    return Device(device_name(None))


@contextlib.contextmanager
def device_guard(device: PlaceLike) -> Iterator[None]:
    """Choose where this thread's new tensors go inside a `with` block.

    Args:
        device: What `set_device` takes.

    Examples:
        >>> with paddle.device.device_guard("cpu"):
        ...     paddle.ones([1]).place
        Place(cpu)
    """
    outer = vars(default).get("name")
    default.name = _as_default(device)
    try:
        yield
    finally:
        if outer is None:
            del default.name
        else:
            default.name = outer


def synchronize(device: PlaceLike | int | None = None) -> None:
    """Wait until a device has finished its work. CPU operators finish before they return.

    Args:
        device: By default, the current device; if that is the CPU, every GPU in use.

    Examples:
        >>> paddle.device.synchronize()
    """
    name = numbered_device_name(device)
    for each in sorted(_cuda.in_use) if device is None and name == "cpu" else [name]:
        if is_gpu(each):
            _C.cuda_synchronize(each)
