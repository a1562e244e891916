"""XPUs, for which there is no back end."""

from __future__ import annotations

from typing import NoReturn

from paddle._errors import precondition_not_met
from paddle.framework.place import missing_back_end


def device_count() -> int:
    """The number of XPUs that can be used.

    Examples:
        >>> paddle.device.xpu.device_count()
        0
    """
    return 0


def synchronize(device: object = None) -> NoReturn:
    """Would wait for an XPU. Raises `RuntimeError`."""
    raise precondition_not_met(missing_back_end("XPU", "paddle.device.xpu.synchronize"))
