"""What this build of the native core can run on."""

from __future__ import annotations

import importlib.util
from collections.abc import Callable

from paddle import _C, _cuda

__all__ = [
    "device_count",
    "get_all_custom_device_type",
    "get_all_device_type",
    "get_available_custom_device",
    "get_available_device",
    "get_cudnn_version",
    "is_available",
    "is_compiled_with_cinn",
    "is_compiled_with_cuda",
    "is_compiled_with_custom_device",
    "is_compiled_with_distribute",
    "is_compiled_with_ipu",
    "is_compiled_with_rocm",
    "is_compiled_with_xpu",
]


def _absent_back_end(key: str, title: str) -> Callable[[], bool]:
    def query() -> bool:
        return False

    query.__name__ = query.__qualname__ = f"is_compiled_with_{key}"
    query.__doc__ = f"""Whether this build has a back end for {title}.

    Examples:
        >>> paddle.device.is_compiled_with_{key}()
        False
    """
    return query


is_compiled_with_rocm = _absent_back_end("rocm", "AMD GPUs")
is_compiled_with_xpu = _absent_back_end("xpu", "XPUs")
is_compiled_with_ipu = _absent_back_end("ipu", "IPUs")
is_compiled_with_cinn = _absent_back_end("cinn", "the CINN compiler")


def is_compiled_with_cuda() -> bool:
    """Whether a CUDA device can be used: there is one, with NVIDIA's driver and libraries.

    Examples:
        >>> place = paddle.set_device("gpu" if paddle.is_compiled_with_cuda() else "cpu")
        >>> place = paddle.set_device("cpu")
    """
    return _cuda.device_count() > 0


def is_compiled_with_custom_device(device_type: str) -> bool:
    """Whether a plug-in provides a kind of device.

    Args:
        device_type: The kind, such as "npu".

    Examples:
        >>> paddle.device.is_compiled_with_custom_device("npu")
        False
    """
    return device_type in get_all_custom_device_type()


def is_compiled_with_distribute() -> bool:
    """Whether `paddle.distributed` is installed.

    Examples:
        >>> isinstance(paddle.device.is_compiled_with_distribute(), bool)
        True
    """
    try:
        return importlib.util.find_spec("paddle.distributed") is not None
    except ModuleNotFoundError:
        return False


def get_all_device_type() -> list[str]:
    """The kinds of accelerator that can be used.

    Examples:
        >>> paddle.device.get_all_device_type() in ([], ["gpu"])
        True
    """
    return ["gpu"] if is_compiled_with_cuda() else []


def get_all_custom_device_type() -> list[str]:
    """The kinds of device that plug-ins provide. No plug-ins are loaded, so there are none.

    Examples:
        >>> paddle.device.get_all_custom_device_type()
        []
    """
    return []


def get_available_device() -> list[str]:
    """The names of the accelerators that can be used.

    Examples:
        >>> all(name.startswith("gpu:") for name in paddle.device.get_available_device())
        True
    """
    return [f"gpu:{number}" for number in range(_cuda.device_count())]


def get_available_custom_device() -> list[str]:
    """The names of the usable devices that plug-ins provide.

    Examples:
        >>> paddle.device.get_available_custom_device()
        []
    """
    kinds = tuple(get_all_custom_device_type())
    return [name for name in get_available_device() if name.startswith(kinds)]


def device_count() -> int:
    """The number of accelerators that can be used.

    Examples:
        >>> paddle.device.device_count() == len(paddle.device.get_available_device())
        True
    """
    return len(get_available_device())


def is_available() -> bool:
    """Whether any accelerator can be used.

    Examples:
        >>> paddle.device.is_available() == paddle.is_compiled_with_cuda()
        True
    """
    return device_count() > 0


def get_cudnn_version() -> int | None:
    """The version of cuDNN in use, or None if there is none.

    Examples:
        >>> (paddle.device.get_cudnn_version() or 90000) >= 90000
        True
    """
    return _C.cuda_version("dnn") if is_compiled_with_cuda() else None
