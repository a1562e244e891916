"""The device that new tensors go to."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from paddle._errors import invalid_argument
from paddle.framework.place import CPUPlace, Device, Place, device_name

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import PlaceLike

__all__ = ["device_guard", "get_default_device", "get_device", "set_device", "synchronize"]


def set_device(device: PlaceLike) -> Place:
    """Choose where new tensors go, and return that place.

    Args:
        device: A place, or a name such as "cpu". One without a back end in this build is refused.

    Examples:
        >>> paddle.set_device("cpu")
        Place(cpu)
    """
    if device_name(device) != "cpu":
        raise invalid_argument(f"set_device: {device!r} cannot be the default device.")
    return CPUPlace()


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
    """Choose where new tensors go inside a `with` block.

    Args:
        device: What `set_device` takes.

    Examples:
        >>> with paddle.device.device_guard("cpu"):
        ...     paddle.ones([1]).place
        Place(cpu)
    """
    previous = device_name(None)
    set_device(device)
    try:
        yield
    finally:
        set_device(previous)


def synchronize(device: PlaceLike | None = None) -> None:
    """Wait until a device has finished its work. CPU operators finish before they return.

    Args:
        device: By default, the current device.

    Examples:
        >>> paddle.device.synchronize()
    """
    device_name(device)
