"""One run of `mpiexec`."""

from __future__ import annotations

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Callable, Sequence

from paddle.distributed.launch import _rank

_PROXY_LINE = "HYDRA_LAUNCH: "
_SET_DEATH_SIGNAL = 1


def program(name: str) -> str:
    """A program of MPI's: that of this environment, or else the site's."""
    directories = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    if (found := shutil.which(name, path=directories)) is None:
        raise FileNotFoundError(f"there is no {name}; install the package mpich, or another MPI.")
    return found


def _end_with_parent() -> None:
    ctypes.CDLL(None).prctl(_SET_DEATH_SIGNAL, signal.SIGTERM)


def start(command: Sequence[str], **options: int) -> subprocess.Popen[bytes]:
    """A process that does not outlive this one."""
    setup = _end_with_parent if sys.platform == "linux" else None
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, preexec_fn=setup, **options)  # type: ignore[call-overload,no-any-return]


def _as_seen_by_ranks(devices: str | None) -> list[str]:
    """The driver numbers the GPUs of `CUDA_VISIBLE_DEVICES` from 0; users name them either way."""
    chosen = [name.strip() for name in devices.split(",")] if devices else []
    visible = [name.strip() for name in os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")]
    return [str(visible.index(name)) for name in chosen] if {*chosen} <= {*visible} else chosen


class Job:
    """The processes of a script. When one fails, all are ended.

    Args:
        command: The script and its arguments.
        per_host: The processes on each host.
        log_dir: Where each rank's output goes, of which rank 0's is also shown. None shows all.
        hosts: Their addresses, if there are several.
        start_proxy: Then starts MPI's proxy, with the given arguments, on the host of a number.
        devices: The GPUs of each host, as "2,3", which its processes take in turn.
        backend: What `new_group` takes, for every group.
    """

    def __init__(
        self,
        command: Sequence[str],
        per_host: int,
        log_dir: str | None,
        hosts: Sequence[str] = ("127.0.0.1",),
        start_proxy: Callable[[int, list[str]], object] | None = None,
        *,
        devices: str | None = None,
        backend: str | None = None,
    ) -> None:
        layout = {"per_host": per_host, "hosts": list(hosts), "gpus": _as_seen_by_ranks(devices)}
        job = json.dumps({**layout, "log_dir": log_dir, "backend": backend})
        options = ["-n", str(per_host * len(hosts))]
        if start_proxy:
            options += ["-launcher", "manual", "-localhost", hosts[0]]
            options += ["-hosts", ",".join(f"{host}:{per_host}" for host in hosts)]
        rank = [sys.executable, _rank.__file__, job, *command]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self._process = start([program("mpiexec"), *options, *rank], **pipes)
        self._start_proxy, self._failure = start_proxy, ""
        self._reader = threading.Thread(target=self._relay, daemon=True)
        self._reader.start()

    def _relay(self) -> None:
        assert self._process.stdout
        for encoded in self._process.stdout:
            line = encoded.decode(errors="replace")
            if self._start_proxy and line.startswith(_PROXY_LINE):
                arguments = line.split()[2:]
                self._start_proxy(int(arguments[arguments.index("--proxy-id") + 1]), arguments)
            elif _rank.FAILURE in line and not self._failure:
                self._failure = line.partition(_rank.FAILURE)[2].strip()
                self._process.terminate()
            elif not (self._failure or line.startswith("HYDRA_")):
                print(line, end="", flush=True)

    def join(self, timeout: float | None = None) -> bool:
        """Wait for the end, and say whether it came in time. Raises if a rank has failed."""
        try:
            status = self._process.wait(timeout)
        except subprocess.TimeoutExpired:
            return False
        except BaseException:
            self._process.terminate()
            self._process.wait()
            raise
        self._reader.join(5)
        if status or self._failure:
            raise ChildProcessError(self._failure or f"mpiexec exited with {status}")
        return True
