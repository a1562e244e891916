"""The main process's side of the workers: starting them, waiting for them and ending them."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import sys
import weakref
from collections import deque
from collections.abc import Callable
from multiprocessing.connection import wait
from typing import Any

from paddle.io.dataloader.fetcher import Exhausted, Fetcher
from paddle.io.dataloader.transport import Failure, SharedBuffer
from paddle.io.dataloader.worker import Fetch, StartEpoch, Worker

_EXIT_SECONDS = 1.0


def _context() -> Any:
    """The start method that the program chose, else fork on Linux, which takes any dataset."""
    chosen = multiprocessing.get_start_method(allow_none=True)
    return multiprocessing.get_context(chosen or ("fork" if sys.platform == "linux" else "spawn"))


class _Handle:
    """One running worker."""

    def __init__(self, worker: Worker) -> None:
        context = _context()
        self.id, self.slots = worker.id, worker.slots
        self.connection, theirs = context.Pipe()
        self.process = context.Process(
            target=worker.run, args=(theirs,), name=f"DataLoader worker {worker.id}", daemon=True
        )
        with theirs:
            self.process.start()

    def send(self, request: StartEpoch | Fetch | None) -> None:
        with contextlib.suppress(ConnectionError):  # A death is reported by the next wait.
            self.connection.send(request)

    def death(self) -> RuntimeError:
        self.process.join(_EXIT_SECONDS)
        code = self.process.exitcode
        if code is None or code >= 0:
            cause = f"exited unexpectedly with status {code}"
        else:
            cause = f"was killed by signal {-code} ({signal.strsignal(-code)})"
            if -code == signal.SIGKILL:
                cause += ", as happens when memory runs out: try fewer workers or smaller batches"
        return RuntimeError(f"DataLoader worker {self.id} (pid {self.process.pid}) {cause}.")


def _shut_down(
    owner: int, handles: list[_Handle], buffers: list[SharedBuffer], pending: deque[tuple[int, int]]
) -> None:
    if os.getpid() != owner:  # A forked child inherited the pool, and is now collecting it.
        return
    busy = {worker for worker, _ in pending}
    for handle in handles:
        if handle.id in busy:
            handle.process.kill()
        else:
            handle.send(None)  # An idle worker gets to flush what it printed.
    for handle in handles:
        handle.process.join(_EXIT_SECONDS)
        handle.process.kill()
        handle.process.join()
        handle.process.close()
        handle.connection.close()
    for buffer in buffers:
        buffer.close()


class WorkerPool:
    """Worker processes whose batches are received in the order in which they were requested.

    Each worker has `depth` slots, and a request holds one until its reply has been read.
    """

    def __init__(
        self,
        fetcher: Fetcher,
        size: int,
        depth: int,
        shared_memory: bool,
        init: Callable[[int], object] | None,
    ) -> None:
        self.slots = [(worker, slot) for slot in range(depth) for worker in range(size)]
        self.pending: deque[tuple[int, int]] = deque()
        self._handles: list[_Handle] = []
        buffers: list[SharedBuffer] = []
        self.close = weakref.finalize(
            self, _shut_down, os.getpid(), self._handles, buffers, self.pending
        )
        try:
            for worker in range(size):
                slots = [SharedBuffer.create() if shared_memory else None for _ in range(depth)]
                buffers += filter(None, slots)
                self._handles.append(_Handle(Worker(worker, size, fetcher, init, slots)))
        except BaseException:
            self.close()
            raise

    def start_epoch(self, seed: int, timeout: float) -> None:
        while self.pending:  # The last epoch was left early.
            self._next_reply(timeout)
            self.pending.popleft()
        for handle in self._handles:
            handle.send(StartEpoch(seed))

    def request(self, worker: int, slot: int, indices: Any) -> None:
        self.pending.append((worker, slot))
        self._handles[worker].send(Fetch(indices, slot))

    def has_reply(self) -> bool:
        """Whether `receive` would not have to wait."""
        return bool(self.pending) and self._handles[self.pending[0][0]].connection.poll()

    def receive(self, timeout: float) -> Any:
        """The oldest pending batch. Raises `Exhausted` if its worker's stream has ended."""
        reply = self._next_reply(timeout)
        worker, slot = self.pending.popleft()
        if reply is None:
            raise Exhausted
        if isinstance(reply, Failure):
            raise reply.rebuild()
        return reply.unpack(self._handles[worker].slots[slot])

    def _next_reply(self, timeout: float) -> Any:
        awaited = self._handles[self.pending[0][0]]
        sentinels = {handle.process.sentinel: handle for handle in self._handles}
        ready = wait([awaited.connection, *sentinels], timeout or None)
        if not ready:
            raise RuntimeError(
                f"DataLoader timed out after {timeout} s waiting for worker {awaited.id}."
            )
        if awaited.connection not in ready:
            raise sentinels[ready[0]].death()
        try:
            return awaited.connection.recv()
        except (EOFError, OSError):
            raise awaited.death() from None
