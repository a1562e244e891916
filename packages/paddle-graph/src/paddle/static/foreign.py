"""The calls for IPUs and XPUs, which say that there is no back end for them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from paddle._errors import precondition_not_met
from paddle.framework.place import missing_back_end

__all__ = ["IpuCompiledProgram", "IpuStrategy", "ipu_shard_guard", "set_ipu_shard", "xpu_places"]


def _refuse(kind: str, name: str) -> NoReturn:
    raise precondition_not_met(missing_back_end(kind, f"paddle.static.{name}"))


class IpuStrategy:
    """The options of an IPU. Making one raises `RuntimeError`."""

    def __init__(self) -> None:
        _refuse("IPU", "IpuStrategy")


class IpuCompiledProgram:
    """A program for an IPU. Making one raises `RuntimeError`."""

    def __init__(self, program: Any = None, scope: Any = None, ipu_strategy: Any = None) -> None:
        _refuse("IPU", "IpuCompiledProgram")


def ipu_shard_guard(index: int = -1, stage: int = -1) -> NoReturn:
    """Would put calls on one IPU. Raises `RuntimeError`."""
    _refuse("IPU", "ipu_shard_guard")


def set_ipu_shard(call_func: Callable[..., Any], index: int = -1, stage: int = -1) -> NoReturn:
    """Would put a function on one IPU. Raises `RuntimeError`."""
    _refuse("IPU", "set_ipu_shard")


def xpu_places(device_ids: Sequence[int] | None = None) -> NoReturn:
    """Would list XPU places. Raises `RuntimeError`."""
    _refuse("XPU", "xpu_places")
