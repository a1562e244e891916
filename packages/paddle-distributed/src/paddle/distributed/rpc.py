"""Calls functions in the other processes of a job. They are pickled, so those must be trusted."""

from __future__ import annotations

import concurrent.futures
import itertools
import pickle
import socket
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from paddle import _job
from paddle._errors import invalid_argument, precondition_not_met
from paddle.distributed.communication import all_gather_object, barrier
from paddle.distributed.communication.engine import mpi

__all__ = [
    "get_all_worker_infos",
    "get_current_worker_info",
    "get_worker_info",
    "init_rpc",
    "rpc_async",
    "rpc_sync",
    "shutdown",
]


class WorkerInfo(NamedTuple):
    """A process that takes calls. `ip` names its host, and `port` is 0, since MPI has none."""

    name: str
    rank: int
    ip: str
    port: int = 0


class Future(concurrent.futures.Future[Any]):
    """The result of a call, once it has come."""

    timeout: float | None = None

    def wait(self) -> Any:
        """The result; or the function's exception, raised here."""
        return self.result(self.timeout)


def _outcome(call: bytes) -> bytes:
    try:
        function, args, kwargs = pickle.loads(call)
        return pickle.dumps((function(*args, **kwargs), None))
    except Exception as error:
        try:
            return pickle.dumps((None, pickle.loads(pickle.dumps(error))))
        except Exception:
            return pickle.dumps((None, RuntimeError(repr(error))))


class _Agent:
    def __init__(self, name: str) -> None:
        self.workers: list[WorkerInfo] = []
        all_gather_object(self.workers, WorkerInfo(name, _job.rank(), socket.gethostname()))
        if len({worker.name for worker in self.workers}) < len(self.workers):
            raise invalid_argument(f"the workers need distinct names, but are {self.workers}.")
        self._communicator = mpi().COMM_WORLD.Dup()
        self._numbers, self._futures = itertools.count(), dict[int, Future]()
        self._pool, self._is_open = concurrent.futures.ThreadPoolExecutor(32), True
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def call(self, rank: int, call: bytes) -> Future:
        number = next(self._numbers)
        future = self._futures[number] = Future()
        self._communicator.send((_job.rank(), number, call), rank)
        return future

    def _answer(self, caller: int, number: int, call: bytes) -> None:
        self._communicator.send((None, number, _outcome(call)), caller)

    def _listen(self) -> None:
        pause = 0.0
        while self._is_open:
            if (message := self._communicator.improbe()) is None:
                time.sleep(pause := min(pause * 2 + 1e-5, 0.005))  # A blocking receive would spin.
                continue
            pause, (caller, number, content) = 0.0, message.recv()
            if caller is not None:
                self._pool.submit(self._answer, caller, number, content)
                continue
            try:
                result, error = pickle.loads(content)
            except Exception as failure:
                result, error = None, failure
            future = self._futures.pop(number)
            future.set_exception(error) if error else future.set_result(result)

    def close(self) -> None:
        concurrent.futures.wait(list(self._futures.values()))
        barrier()
        self._is_open = False
        self._listener.join()
        self._pool.shutdown()


_agents: list[_Agent] = []


def _agent() -> _Agent:
    if not _agents:
        raise precondition_not_met("call init_rpc first.")
    return _agents[0]


def init_rpc(
    name: str,
    rank: int | None = None,
    world_size: int | None = None,
    master_endpoint: str | None = None,
) -> None:
    """Start taking calls. Every process of the job must do so.

    Args:
        name: What the others call this process.
        rank, world_size: If given, those that the launcher has set.
        master_endpoint: Not used, since the launcher introduces the processes.
    """
    if rank not in (None, _job.rank()) or world_size not in (None, _job.size()):
        raise invalid_argument(
            f"this is rank {_job.rank()} of {_job.size()}, not {rank} of {world_size}; "
            "start the processes with launch, spawn or mpiexec."
        )
    if _agents:
        raise precondition_not_met("init_rpc has been called already.")
    _agents.append(_Agent(name))
    barrier()


def rpc_async(
    to: str,
    fn: Callable[..., Any],
    args: Sequence[Any] | None = None,
    kwargs: Mapping[str, Any] | None = None,
    timeout: float = -1,
) -> Future:
    """Start a call in another process, and return its future, which has `wait`.

    Args:
        to: That process's name.
        fn: The function.
        args, kwargs: Its arguments.
        timeout: If positive, the seconds after which `wait` raises `TimeoutError`.
    """
    future = _agent().call(get_worker_info(to).rank, pickle.dumps((fn, args or (), kwargs or {})))
    future.timeout = timeout if timeout > 0 else None
    return future


def rpc_sync(
    to: str,
    fn: Callable[..., Any],
    args: Sequence[Any] | None = None,
    kwargs: Mapping[str, Any] | None = None,
    timeout: float = -1,
) -> Any:
    """`rpc_async`, and wait for the result."""
    return rpc_async(to, fn, args, kwargs, timeout).wait()


def get_all_worker_infos() -> list[WorkerInfo]:
    """The processes, by rank."""
    return list(_agent().workers)


def get_current_worker_info() -> WorkerInfo:
    """This process."""
    return _agent().workers[_job.rank()]


def get_worker_info(name: str) -> WorkerInfo:
    """The process with a name."""
    by_name = {worker.name: worker for worker in _agent().workers}
    if name not in by_name:
        raise invalid_argument(f"there is no worker {name!r}, only {list(by_name)}.")
    return by_name[name]


def shutdown() -> None:
    """Wait until every process has its results and has come here; then stop taking calls."""
    _agent().close()
    _agents.clear()
