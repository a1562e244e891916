"""The API level that programs test for, and the versions of the installed distributions."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from paddle import _C, __git_commit__, __version__, _cuda

__all__ = [
    "cuda",
    "cuda_archs",
    "cudnn",
    "nccl",
    "show",
    "tensorrt",
    "xpu",
    "xpu_xccl",
    "xpu_xhpc",
    "xpu_xre",
]

full_version = __version__
major, minor, patch = full_version.split(".")
rc = "0"
commit = __git_commit__
is_tagged = True
hip = None
with_mkl = "OFF"


def _absent(name: str, library: str, answer: str) -> Callable[[], str]:
    def version() -> str:
        return answer

    version.__name__ = version.__qualname__ = name
    version.__doc__ = f"""The version of {library} in this build, or {answer!r} since it has none.

    Examples:
        >>> paddle.version.{name}()
        {answer!r}
    """
    return version


tensorrt = _absent("tensorrt", "TensorRT", "None")
xpu = _absent("xpu", "the XPU toolkit", "False")
xpu_xccl = _absent("xpu_xccl", "the XPU collectives", "False")
xpu_xhpc = _absent("xpu_xhpc", "the XPU kernels", "False")
xpu_xre = _absent("xpu_xre", "the XPU runtime", "False")
cinn = _absent("cinn", "the CINN compiler", "False")
mkl = _absent("mkl", "MKL", with_mkl)


def cuda() -> str:
    """The version of CUDA that compiles the kernels, such as "13.0"; "False" without a GPU.

    Examples:
        >>> (paddle.version.cuda() != "False") == paddle.is_compiled_with_cuda()
        True
    """
    if not _cuda.device_count():
        return "False"
    number = _C.cuda_version("nvrtc")
    return f"{number // 1000}.{number % 1000 // 10}"


def cudnn() -> str:
    """The version of cuDNN in use, such as "9.24.0"; "False" without a GPU.

    Examples:
        >>> (paddle.version.cudnn() != "False") == paddle.is_compiled_with_cuda()
        True
    """
    if not _cuda.device_count():
        return "False"
    number = _C.cuda_version("dnn")
    return f"{number // 10000}.{number // 100 % 100}.{number % 100}"


def nccl() -> str:
    """The version of NCCL as one number, such as "23007"; "0" without it or without a GPU.

    Examples:
        >>> paddle.version.nccl().isdigit()
        True
    """
    import ctypes

    from paddle._cuda import libraries

    number = ctypes.c_int()
    if _cuda.device_count():
        with contextlib.suppress(libraries.Missing):
            libraries.load_nccl().ncclGetVersion(ctypes.byref(number))
    return str(number.value)


def cuda_archs() -> list[int]:
    """The compute capabilities that kernels are compiled for: those of the GPUs, such as 90.

    Examples:
        >>> bool(paddle.version.cuda_archs()) == paddle.is_compiled_with_cuda()
        True
    """
    found = (_C.cuda_properties(f"gpu:{number}") for number in range(_cuda.device_count()))
    return sorted({10 * properties[1] + properties[2] for properties in found})


def show() -> None:
    """Print the API level, the version of each installed distribution, and the back ends.

    Examples:
        >>> paddle.version.show()  # doctest: +ELLIPSIS
        full_version: 3.3.1
        ...
    """
    from importlib import metadata

    from paddle._lazy import OWNERS

    facts = {"full_version": full_version, "major": major, "minor": minor, "patch": patch, "rc": rc}
    for distribution in dict.fromkeys([*OWNERS.values(), "paddle-all"]):
        with contextlib.suppress(metadata.PackageNotFoundError):
            facts[distribution] = metadata.version(distribution)
    facts |= {"cpu": _C.instruction_set(), "cuda": cuda(), "cudnn": cudnn(), "nccl": nccl()}
    for name, value in facts.items():
        print(f"{name}: {value}")
