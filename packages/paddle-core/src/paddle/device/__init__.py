"""Choosing a device, and asking what this build supports."""

import sys
from types import ModuleType
from typing import TYPE_CHECKING

from paddle import _lazy
from paddle.device import cuda as cuda
from paddle.device import xpu as xpu
from paddle.device._memory import *
from paddle.device._properties import *
from paddle.device.build import *
from paddle.device.selection import *
from paddle.device.streams import *
from paddle.framework.place import *
from paddle.framework.place import Device as Device

if TYPE_CHECKING:
    from paddle._typing import PlaceLike


class _CallableModule(ModuleType):
    """Lets `paddle.device("cpu")` name a device, as in PyTorch."""

    def __call__(self, type: "PlaceLike | int" = "cpu", index: int | None = None) -> Device:
        return Device(type, index)


sys.modules[__name__].__class__ = _CallableModule

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        return _lazy.early_name(__name__, name)
