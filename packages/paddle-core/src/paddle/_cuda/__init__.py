"""Starts the CUDA back end when a program first asks about a GPU, and not before."""

from __future__ import annotations

import os
import threading

from paddle import _C, _job

in_use: set[str] = set()
"""The names of the GPUs, and of pinned memory, that this process has asked for."""

is_configured = False

_lock = threading.RLock()
_outcome: tuple[int, str] | None = None


def _cache_folder() -> str:
    home = os.path.expanduser(os.environ.get("PADDLE_CACHE_HOME") or "~/.cache/paddle")
    return os.environ.get("PADDLE_CUDA_CACHE", os.path.join(home, "kernels"))


def _configure() -> None:
    from paddle._cuda import libraries
    from paddle.framework import flags

    global is_configured
    driver, major = libraries.find_driver()
    nvrtc, blas, dnn = libraries.find([libraries.NVRTC, libraries.BLAS, libraries.DNN], major)
    libraries.preload_builtins(nvrtc)
    _C.cuda_configure(
        os.fsencode(driver),
        os.fsencode(nvrtc),
        os.fsencode(blas),
        os.fsencode(dnn),
        os.fsencode(libraries.find_beside(nvrtc, libraries.SOLVER)),
        os.fsencode(libraries.find_beside(nvrtc, libraries.FOURIER)),
        os.fsencode(_cache_folder()),
        os.environ.get("PADDLE_CUDA_ARCH", ""),
    )
    flags.apply_to_cuda()
    is_configured = True


def _start() -> tuple[int, str]:
    from paddle._cuda.libraries import Missing

    try:
        if not is_configured:
            _configure()
        count = _C.cuda_device_count()
    except (Missing, RuntimeError) as error:
        return 0, str(error).rstrip(".")
    return (
        count,
        "" if count else "the driver finds no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES",
    )


def _probe() -> tuple[int, str]:
    global _outcome
    with _lock:
        _outcome = _outcome or _start()
        return _outcome


def _forget() -> None:
    """A forked child cannot use its parent's driver; asking again finds that out."""
    global _lock, _outcome
    _lock, _outcome = threading.RLock(), None
    in_use.clear()


os.register_at_fork(after_in_child=_forget)


def device_count() -> int:
    """The number of usable GPUs: 0 without the driver or one of the libraries."""
    return (_outcome or _probe())[0]


def reason_for_none() -> str:
    """What is missing for a GPU to be used, and how to get it; empty if nothing is."""
    return _probe()[1]


def absence(request: str) -> str:
    """The message for a request that needs a GPU, when there is none."""
    return f"{request} is not available: {reason_for_none()}."


def own_index() -> int:
    """The GPU that this process takes unless it names one. Each rank of a job has its own."""
    chosen = os.environ.get("FLAGS_selected_gpus", "").partition(",")[0].strip()  # noqa: SIM112
    return int(chosen) if chosen.isdecimal() else _job.local_rank() % max(device_count(), 1)
