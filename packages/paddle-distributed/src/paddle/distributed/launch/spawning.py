"""Starting a job from Python. Each of its processes runs this file as its script."""

from __future__ import annotations

import multiprocessing.spawn
import os
import pickle
import sys
import tempfile
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from paddle import _cuda
from paddle._errors import invalid_argument, precondition_not_met
from paddle.distributed.launch.job import Job
from paddle.framework.place import device_name, is_gpu


def spawn(
    func: Callable[..., object],
    args: Sequence[Any] = (),
    nprocs: int = -1,
    join: bool = True,
    daemon: bool = False,
    **options: Any,
) -> Job:
    """Call a function in each of several new processes, which form a job.

    As with `multiprocessing`, the main module is imported again in each, so its own work must be
    under `if __name__ == "__main__"`. If one fails, all end, and `ChildProcessError` is raised.

    Args:
        func: A function that can be pickled.
        args: Its arguments.
        nprocs: How many processes; by default, one for each GPU if the current device or an
            option asks for GPUs, and otherwise `CPU_NUM` or one for each core.
        join: Whether to wait. Otherwise, call `join` on the result.
        daemon: A hint, since the processes never outlive this one.
        **options: `gpus` names the GPUs that the processes take in turn, as "2,3". `backend` is
            as for `new_group`, and `start_method` is a hint.
    """
    if unknown := options.keys() - {"backend", "gpus", "start_method"}:
        raise invalid_argument(f"spawn has no option {', '.join(unknown)}.")
    if getattr(multiprocessing.current_process(), "_inheriting", False):
        raise precondition_not_met("call spawn under `if __name__ == '__main__':`.")
    gpus, backend = options.get("gpus"), options.get("backend")
    if nprocs == -1 and gpus:
        nprocs = len(gpus.split(","))
    elif nprocs == -1 and _cuda_is_meant(backend):
        nprocs = _cuda.device_count()
    elif nprocs == -1:
        nprocs = int(os.environ.get("CPU_NUM") or len(os.sched_getaffinity(0)))
    if nprocs < 1:
        raise invalid_argument(f"spawn: nprocs must be positive or -1, but is {nprocs}.")
    setup = multiprocessing.spawn.get_preparation_data("paddle")
    del setup["authkey"]
    content = pickle.dumps(setup) + pickle.dumps((func, args))
    descriptor, path = tempfile.mkstemp(suffix=".call")
    with open(descriptor, "wb") as file:
        file.write(content)
    job = Job([__file__, path], nprocs, None, devices=gpus, backend=backend)
    weakref.finalize(job, os.remove, path)
    if join:
        job.join()
    return job


def _cuda_is_meant(backend: str | None) -> bool:
    return is_gpu(device_name(None)) or (backend == "nccl" and _cuda.device_count() > 0)


def _make_the_call(path: str) -> None:
    with open(path, "rb") as file:
        process = multiprocessing.current_process()
        process._inheriting = True  # type: ignore[attr-defined]
        multiprocessing.spawn.prepare(pickle.load(file))
        del process._inheriting  # type: ignore[attr-defined]
        function, arguments = pickle.load(file)
    function(*arguments)


if __name__ == "__main__":
    _make_the_call(sys.argv[1])
