"""`paddle.device.cuda` under PyTorch's names."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import paddle
from paddle import _cuda
from paddle.device import StreamContext as StreamContext
from paddle.device import device_guard, get_device_capability
from paddle.device import set_stream as set_stream
from paddle.device.cuda import *  # noqa: F403
from paddle.framework.place import gpu_name, is_gpu, place_of
from paddle.framework.random import Generator, GeneratorState

if TYPE_CHECKING:
    from paddle._typing import PlaceLike

stream = StreamContext


def is_available() -> bool:
    """Whether a CUDA device can be used.

    Examples:
        >>> paddle.cuda.is_available() == paddle.is_compiled_with_cuda()
        True
    """
    return _cuda.device_count() > 0


def is_initialized() -> bool:
    """Whether this process has asked for a GPU yet.

    Examples:
        >>> paddle.cuda.is_initialized() <= paddle.cuda.is_available()
        True
    """
    return any(map(is_gpu, _cuda.in_use))


def is_bf16_supported(including_emulation: bool = True) -> bool:
    """Whether there is a GPU that takes bfloat16.

    Args:
        including_emulation: False asks for hardware support, from compute capability 8 on.

    Examples:
        >>> dtype = "bfloat16" if paddle.cuda.is_bf16_supported() else "float32"
    """
    return is_available() and (including_emulation or get_device_capability()[0] >= 8)


def current_device() -> int:
    """The number of the current GPU.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     number = paddle.cuda.current_device()
    """
    return place_of(gpu_name(None, "current_device")).gpu_device_id()


def set_device(device: PlaceLike | int) -> None:
    """Make a GPU the device that new tensors go to.

    Args:
        device: A GPU or its number.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     paddle.cuda.set_device(0)
        ...     place = paddle.set_device("cpu")
    """
    paddle.set_device(gpu_name(device, "set_device"))


def device(device: PlaceLike | int | None = None) -> AbstractContextManager[None]:
    """`set_device` for a `with` block.

    Args:
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     with paddle.cuda.device(0):
        ...         x = paddle.ones([2])
    """
    return device_guard(gpu_name(device, "paddle.cuda.device"))


def get_rng_state(device: PlaceLike | int | None = None) -> GeneratorState:
    """The state of a GPU's generator.

    Args:
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     state = paddle.cuda.get_rng_state()
    """
    return Generator(gpu_name(device, "get_rng_state")).get_state()


def set_rng_state(new_state: GeneratorState, device: PlaceLike | int | None = None) -> None:
    """Put a GPU's generator back to where `get_rng_state` found it.

    Args:
        new_state: A result of `get_rng_state`.
        device: A GPU or its number; by default the current one.

    Examples:
        >>> if paddle.is_compiled_with_cuda():
        ...     paddle.cuda.set_rng_state(paddle.cuda.get_rng_state())
    """
    Generator(gpu_name(device, "set_rng_state")).set_state(new_state)


def manual_seed_all(seed: int) -> None:
    """The same as `paddle.seed`, since one generator serves all devices.

    Args:
        seed: Any integer.

    Examples:
        >>> paddle.cuda.manual_seed_all(1)
    """
    paddle.seed(seed)


manual_seed = manual_seed_all
