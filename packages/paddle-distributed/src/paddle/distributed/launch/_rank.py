"""What `mpiexec` starts for each rank: it runs the script in a child, and says how that ended.

This file is run by its path, and imports nothing of Paddle's before the script does.
"""

import json
import os
import runpy
import select
import signal
import sys
import time
import traceback
from typing import Any, NoReturn

FAILURE = "\x1e"
"""Starts the line with which a rank tells the launcher to end the job."""


def _set_environment(job: dict[str, Any]) -> int:
    rank = int(os.environ.get("PMI_RANK") or os.environ["OMPI_COMM_WORLD_RANK"])
    per_host = job["per_host"]
    endpoints = [f"{host}:{6170 + local}" for host in job["hosts"] for local in range(per_host)]
    workers = len(endpoints) - int(os.environ.get("PADDLE_PSERVER_NUMS") or 0)
    os.environ["TRAINING_ROLE"] = "TRAINER" if rank < workers else "PSERVER"
    variables = {
        "TRAINER_ID": rank,
        "TRAINERS_NUM": workers,
        "LOCAL_RANK": rank % per_host,
        "RANK_IN_NODE": rank % per_host,
        "LOCAL_SIZE": per_host,
        "NNODES": len(job["hosts"]),
        "CURRENT_ENDPOINT": endpoints[rank],
        "TRAINER_ENDPOINTS": ",".join(endpoints),
    }
    os.environ.update({f"PADDLE_{name}": str(value) for name, value in variables.items()})
    if gpus := job["gpus"]:
        os.environ["FLAGS_selected_gpus"] = gpus[rank % per_host % len(gpus)]  # noqa: SIM112
    if job["backend"]:
        os.environ["PADDLE_DISTRI_BACKEND"] = job["backend"]
    if "OMP_NUM_THREADS" not in os.environ:
        cores = len(os.sched_getaffinity(0))
        os.environ.setdefault("PADDLE_NUM_THREADS", str(max(cores // per_host, 1)))
    return rank


def _run_script(command: list[str]) -> NoReturn:
    sys.argv[:] = command
    here = os.path.dirname(os.path.realpath(__file__))  # Its modules would hide the script's own.
    others = [folder for folder in sys.path if folder != here]
    sys.path[:] = [os.path.dirname(os.path.abspath(command[0])), *others]
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    status = 1
    try:
        runpy.run_path(command[0], run_name="__main__")
        sys.exit()
    except SystemExit as stop:
        if not stop.code:
            raise
        status = stop.code if isinstance(stop.code, int) else status
        print(*[stop.code] * isinstance(stop.code, str), file=sys.stderr, end="")
    except BaseException:
        traceback.print_exc()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # MPI's orderly end would wait for the other ranks.


def _watch(child: int, output: int, rank: int, log_dir: str | None) -> NoReturn:
    path = os.devnull if log_dir is None else os.path.join(log_dir, f"workerlog.{rank}")
    os.makedirs(log_dir or ".", exist_ok=True)
    is_shown, tail, unshown, status = rank == 0 or log_dir is None, b"", b"", None
    with open(path, "ab", buffering=0) as log:
        while status is None:
            # Not up to the pipe's end, which the script's own children may put off.
            ended, code = os.waitpid(child, os.WNOHANG)
            status = os.waitstatus_to_exitcode(code) if ended else None
            while select.select([output], [], [], 0 if ended else 0.1)[0]:
                if not (text := os.read(output, 1 << 16)):
                    time.sleep(0.01)
                    break
                log.write(text)
                tail = (tail + text)[-4000:]
                if is_shown:  # In whole lines, so that those of several ranks do not mix.
                    end = max(map((unshown := unshown + text).rfind, (b"\n", b"\r"))) + 1
                    os.write(1, unshown[:end])
                    unshown = unshown[end:]
    os.write(1, unshown)
    if status:
        how = (
            f"was killed by {signal.Signals(-status).name}"
            if status < 0
            else f"exited with {status}"
        )
        where = f"; see {path}" if log_dir else ""
        os.write(1, (b"" if is_shown else tail) + f"\n{FAILURE}rank {rank} {how}{where}\n".encode())
        time.sleep(5)  # So that the launcher reads this before MPI tears the job down.
    os._exit(1 if status else 0)


def main() -> None:
    job = json.loads(sys.argv[1])
    rank = _set_environment(job)
    output, inlet = os.pipe()
    if child := os.fork():
        os.close(inlet)
        _watch(child, output, rank, job["log_dir"])
    for descriptor in (1, 2):
        os.dup2(inlet, descriptor)
    os.close(inlet)
    os.close(output)
    _run_script(sys.argv[2:])


if __name__ == "__main__":
    main()
