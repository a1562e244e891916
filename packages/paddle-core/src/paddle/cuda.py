"""`paddle.device.cuda` under PyTorch's name, which programs use to ask whether there is a GPU."""

from __future__ import annotations

from typing import Any

import paddle
from paddle.device import cuda
from paddle.device.cuda import device_count as device_count
from paddle.device.cuda import empty_cache as empty_cache


def is_available() -> bool:
    """Whether a CUDA device can be used.

    Examples:
        >>> paddle.cuda.is_available()
        False
    """
    return device_count() > 0


is_initialized = is_available


def manual_seed_all(seed: int) -> None:
    """The same as `paddle.seed`, since one generator serves all devices.

    Args:
        seed: Any integer.

    Examples:
        >>> paddle.cuda.manual_seed_all(1)
    """
    paddle.seed(seed)


manual_seed = manual_seed_all


def __getattr__(name: str) -> Any:
    if name.startswith("_") or not hasattr(cuda, name):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(cuda, name)
