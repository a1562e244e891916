"""The API level that programs test for, and the versions of the installed distributions."""

from __future__ import annotations

from collections.abc import Callable

from paddle import _C, __git_commit__, __version__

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


cuda = _absent("cuda", "CUDA", "False")
cudnn = _absent("cudnn", "cuDNN", "False")
nccl = _absent("nccl", "NCCL", "0")
tensorrt = _absent("tensorrt", "TensorRT", "None")
xpu = _absent("xpu", "the XPU toolkit", "False")
xpu_xccl = _absent("xpu_xccl", "the XPU collectives", "False")
xpu_xhpc = _absent("xpu_xhpc", "the XPU kernels", "False")
xpu_xre = _absent("xpu_xre", "the XPU runtime", "False")
cinn = _absent("cinn", "the CINN compiler", "False")
mkl = _absent("mkl", "MKL", with_mkl)


def cuda_archs() -> list[int]:
    """The CUDA compute capabilities that this build has kernels for.

    Examples:
        >>> paddle.version.cuda_archs()
        []
    """
    return []


def show() -> None:
    """Print the API level, the version of each installed distribution, and the back ends.

    Examples:
        >>> paddle.version.show()  # doctest: +ELLIPSIS
        full_version: 3.3.1
        ...
    """
    import contextlib
    from importlib import metadata

    from paddle._lazy import OWNERS

    facts = {"full_version": full_version, "major": major, "minor": minor, "patch": patch, "rc": rc}
    for distribution in dict.fromkeys([*OWNERS.values(), "paddle-all"]):
        with contextlib.suppress(metadata.PackageNotFoundError):
            facts[distribution] = metadata.version(distribution)
    facts |= {"cpu": _C.instruction_set(), "cuda": cuda(), "cudnn": cudnn(), "nccl": nccl()}
    for name, value in facts.items():
        print(f"{name}: {value}")
