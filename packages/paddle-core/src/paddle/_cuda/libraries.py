"""Finds NVIDIA's libraries: in `PADDLE_CUDA_LIBRARY_PATH`, in its wheels, then on the system."""

from __future__ import annotations

import ctypes
import functools
import glob
import importlib.util
import os
from collections.abc import Iterator
from typing import NamedTuple

SEARCH_PATH = "PADDLE_CUDA_LIBRARY_PATH"


class Missing(Exception):
    """Something that the GPU needs is absent. The message says what, and how to get it."""


class Library(NamedTuple):
    """A shared library. In each text, `{}` stands for the major version of CUDA."""

    title: str
    file: str
    folders: tuple[str, ...]
    """Where NVIDIA's wheels keep it, under the package `nvidia`."""
    lag: int = 0
    """How far the version in the file's name is behind that of CUDA."""

    def for_cuda(self, major: int) -> tuple[str, list[str]]:
        """Its file and its folders."""
        return self.file.format(major - self.lag), [name.format(major) for name in self.folders]


NVRTC = Library("NVRTC", "libnvrtc.so.{}", ("cu{}", "cuda_nvrtc"))
BLAS = Library("cuBLASLt", "libcublasLt.so.{}", ("cu{}", "cublas"))
DNN = Library("cuDNN", "libcudnn.so.9", ("cudnn",))
NCCL = Library("NCCL", "libnccl.so.2", ("nccl",))
SOLVER = Library("cuSOLVER", "libcusolver.so.{}", ("cu{}", "cusolver"), lag=1)
FOURIER = Library("cuFFT", "libcufft.so.{}", ("cu{}", "cufft"), lag=1)

_DRIVER = "libcuda.so.1"
_INSTALL = {
    13: 'pip install "paddle-core[cuda]"',
    12: "pip install nvidia-cuda-nvrtc-cu12 nvidia-cublas-cu12 nvidia-cudnn-cu12 "
    "nvidia-cusolver-cu12 nvidia-cufft-cu12 nvidia-nccl-cu12",
}


def _folders(in_wheels: list[str]) -> Iterator[str]:
    yield from filter(None, os.environ.get(SEARCH_PATH, "").split(os.pathsep))
    spec = importlib.util.find_spec("nvidia") if in_wheels else None
    for root in (spec.submodule_search_locations or ()) if spec else ():
        yield from (os.path.join(root, folder, "lib") for folder in in_wheels)


def _in_folders(file: str, in_wheels: list[str]) -> str | None:
    paths = (os.path.join(folder, file) for folder in _folders(in_wheels))
    return next(map(os.path.abspath, filter(os.path.isfile, paths)), None)


def _locate(file: str, in_wheels: list[str]) -> str:
    """What to give `dlopen`. Raises `OSError` if the system's loader is asked, and fails."""
    if (path := _in_folders(file, in_wheels)) is None:
        ctypes.CDLL(file)  # The loader answers no question but by loading.
    return path or file


def find_driver() -> tuple[str, int]:
    """The driver's library, and the newest major version of CUDA that both it and we support."""
    version = ctypes.c_int()
    try:
        path = _locate(_DRIVER, [])
        ctypes.CDLL(path).cuDriverGetVersion(ctypes.byref(version))
    except (OSError, AttributeError) as error:
        raise Missing(
            f"NVIDIA's driver cannot be loaded ({error}). A GPU needs that driver on Linux, and "
            f"the libraries from `{_INSTALL[13]}`"
        ) from None
    major, minor = divmod(version.value // 10, 100)
    if major < min(_INSTALL):
        raise Missing(
            f"NVIDIA's driver supports only CUDA {major}.{minor}. Install one for CUDA "
            f"{min(_INSTALL)} or later"
        )
    return path, min(major, max(_INSTALL))


def find(libraries: list[Library], major: int) -> list[str]:
    """The libraries for one version of CUDA: `major`, or else an older one that is complete."""
    first_absent: list[str] = []
    for version in range(major, min(_INSTALL) - 1, -1):
        paths, absent = [], []
        for library in libraries:
            file, folders = library.for_cuda(version)
            try:
                paths.append(_locate(file, folders))
            except OSError:
                absent.append(f"{library.title} ({file})")
        if not absent:
            return paths
        first_absent = first_absent or absent
    raise Missing(
        f"{', '.join(first_absent)} cannot be found. Run `{_INSTALL[major]}`, or list the "
        f"folders of NVIDIA's libraries in {SEARCH_PATH}"
    )


def find_beside(nvrtc: str, library: Library) -> str:
    """What to give `dlopen` for an optional library of NVRTC's version. Nothing is loaded yet."""
    file, folders = library.for_cuda(int(nvrtc.rpartition(".")[2]))
    return _in_folders(file, folders) or file


def preload_builtins(nvrtc: str) -> None:
    """NVRTC asks the system's loader for its other half, which does not look in a wheel."""
    folder, file = os.path.split(nvrtc)
    pattern = f"libnvrtc-builtins.so.{file.rpartition('.')[2]}.*"
    for path in glob.glob(os.path.join(glob.escape(folder), pattern)) if folder else ():
        try:
            ctypes.CDLL(path)
        except OSError as error:
            raise Missing(f"a part of NVRTC cannot be loaded ({error}). Install it again") from None


@functools.cache
def load_nccl() -> ctypes.CDLL:
    """NCCL, which only jobs of several processes need."""
    (path,) = find([NCCL], find_driver()[1])
    try:
        return ctypes.CDLL(path)
    except OSError as error:
        raise Missing(f"NCCL cannot be loaded ({error}). Install it again") from None
