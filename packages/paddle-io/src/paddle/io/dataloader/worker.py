"""What runs inside a worker process."""

from __future__ import annotations

import contextlib
import os
import random
import signal
import threading
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from paddle import _C
from paddle.device import set_device
from paddle.io.dataloader.fetcher import Exhausted, Fetcher
from paddle.io.dataloader.transport import Failure, Parcel, SharedBuffer

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

__all__ = ["get_worker_info"]

_PARENT_CHECK_SECONDS = 0.5


class WorkerInfo(NamedTuple):
    """A worker's number, how many there are, its copy of the dataset, and this epoch's seed."""

    id: int
    num_workers: int
    dataset: Any
    seed: int


class StartEpoch(NamedTuple):
    """Tells a worker to rewind and to seed its generators."""

    seed: int


class Fetch(NamedTuple):
    """Asks for a batch. The reply is a `Parcel`, a `Failure`, or None at the end of a stream."""

    indices: Any
    slot: int


_worker_info: WorkerInfo | None = None


def get_worker_info() -> WorkerInfo | None:
    """Describe the `DataLoader` worker that calls it, so that it can pick its share of a stream.

    Returns:
        An object with `id`, `num_workers`, `dataset` and `seed`; None in the main process.

    Examples:
        >>> paddle.io.get_worker_info() is None
        True
    """
    return _worker_info


class Worker:
    """Answers the main process's requests, in order."""

    def __init__(
        self,
        worker_id: int,
        num_workers: int,
        fetcher: Fetcher,
        init: Callable[[int], object] | None,
        slots: Sequence[SharedBuffer | None],
    ) -> None:
        self.id = worker_id
        self.num_workers = num_workers
        self.fetcher = fetcher
        self.init = init
        self.slots = slots

    def run(self, connection: Connection[Any, Any]) -> None:
        # Ctrl-C reaches the whole process group; the main process decides what becomes of us.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        _C.set_num_threads(1)
        set_device("cpu")  # A forked process cannot use its parent's GPU.
        # With a thread for each direction, neither process ever waits on a full pipe.
        requests: SimpleQueue[StartEpoch | Fetch | None] = SimpleQueue()
        replies: SimpleQueue[Parcel | Failure | None] = SimpleQueue()
        threading.Thread(target=_listen, args=(connection, requests), daemon=True).start()
        threading.Thread(target=_answer, args=(connection, replies), daemon=True).start()
        while (request := requests.get()) is not None:
            if isinstance(request, StartEpoch):
                self._start_epoch(request.seed)
            else:
                replies.put(self._fetch(request))

    def _start_epoch(self, epoch_seed: int) -> None:
        global _worker_info
        # The three generators share an algorithm, so each gets a seed of its own.
        seeds = np.random.SeedSequence([epoch_seed, self.id]).generate_state(3).tolist()
        np.random.seed(seeds[0])
        random.seed(seeds[1])
        _C.seed(seeds[2])
        _worker_info = WorkerInfo(self.id, self.num_workers, self.fetcher.dataset, seeds[0])
        self.fetcher.rewind()

    def _fetch(self, request: Fetch) -> Parcel | Failure | None:
        try:
            if self.init is not None:
                self.init(self.id)
                self.init = None
            return Parcel.pack(self.fetcher.fetch(request.indices), self.slots[request.slot])
        except Exhausted:
            return None
        except Exception as error:
            return Failure(error, self.id)


def _listen(connection: Connection[Any, Any], requests: SimpleQueue[Any]) -> None:
    """Pass requests on, and end the process once the main process is gone."""
    parent = os.getppid()
    try:
        while os.getppid() == parent:
            if connection.poll(_PARENT_CHECK_SECONDS):
                requests.put(connection.recv())
    finally:
        os._exit(1)


def _answer(connection: Connection[Any, Any], replies: SimpleQueue[Any]) -> None:
    with contextlib.suppress(OSError):
        while True:
            connection.send(replies.get())
