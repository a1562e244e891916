"""One epoch of a `DataLoader`."""

from __future__ import annotations

import contextlib
import sys
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from paddle import _stopwatch
from paddle._backports import Self
from paddle._tensor import Tensor
from paddle.device import device_guard
from paddle.framework import mode
from paddle.framework.place import default, device_name, is_gpu
from paddle.io.dataloader.collate import (
    as_tensor,
    default_collate_fn,
    default_convert_fn,
    map_fields,
)
from paddle.io.dataloader.dataset import IterableDataset
from paddle.io.dataloader.fetcher import Exhausted, Fetcher
from paddle.io.dataloader.staging import Staged
from paddle.utils import flatten

if TYPE_CHECKING:
    from paddle.io.dataloader.pool import WorkerPool
    from paddle.io.reader import DataLoader


class _DataLoaderIterBase:
    """Yields batches of tensors; subclasses decide where they are read."""

    def __init__(self, loader: DataLoader) -> None:
        self._loader = loader
        batched = loader.auto_collate_batch
        collate = loader.collate_fn or (default_collate_fn if batched else default_convert_fn)
        size = (loader.batch_size or 1) if batched else None
        self._fetcher = Fetcher(loader.dataset, collate, size, loader.drop_last)
        is_stream = isinstance(loader.dataset, IterableDataset)
        self._indices: Iterator[Any] = repeat(None) if is_stream else iter(loader._order)
        self._place = next(iter(loader.places), None if default.name == "cpu" else default.name)
        self._stages = loader.use_buffer_reader and is_gpu(device_name(self._place))

    def __iter__(self) -> Self:
        return self

    def __len__(self) -> int:
        return len(self._loader)

    def __next__(self) -> Any:
        if not _stopwatch.running:
            return self._next()
        with _stopwatch.reading():
            return self._next()

    def _next(self) -> Any:
        if mode.in_dynamic_mode():
            return self._read()
        with mode.recording(None):  # Reading data is no part of a static program.
            batch = self._read()
        inputs = self._loader.feed_list
        if self._loader.return_list or not inputs:
            return batch
        return [{x.name: field for x, field in zip(inputs, flatten(batch), strict=True)}]

    def _read(self) -> Any:
        raise NotImplementedError

    def _tensors(self, batch: Any, *, owned: bool) -> Any:
        """The batch at the loader's place, or a `Staged` one that is on its way there."""
        batch = map_fields(partial(as_tensor, owned=owned), batch)
        place = self._place
        if place is None:
            return batch
        if self._stages:
            return Staged.start(batch, device_name(place))
        return map_fields(lambda x: x.to(place) if isinstance(x, Tensor) else x, batch)


def _arrived(batch: Any) -> Any:
    return batch.take() if isinstance(batch, Staged) else batch


class _DataLoaderIterSingleProcess(_DataLoaderIterBase):
    """Reads each batch when it is asked for, so random draws happen in program order."""

    def _read(self) -> Any:
        # As in a worker, samples are made on the host and then travel as one batch.
        on_host = contextlib.nullcontext() if default.name == "cpu" else device_guard("cpu")
        try:
            with on_host:
                batch = self._fetcher.fetch(next(self._indices))
        except Exhausted:
            raise StopIteration from None
        return _arrived(self._tensors(batch, owned=self._fetcher.collate is default_collate_fn))


class _Deferred(NamedTuple):
    """What reading ahead has raised, kept for when its batch is asked for."""

    error: Exception


class _DataLoaderIterMultiProcess(_DataLoaderIterBase):
    """Keeps every worker's slots filled, and takes their batches in turn."""

    _pool: WorkerPool | None = None
    _failure: str | None = None

    def __init__(self, loader: DataLoader) -> None:
        from paddle.io.dataloader.pool import WorkerPool  # Importing multiprocessing takes a while.

        super().__init__(loader)
        self._ahead: deque[Staged | _Deferred] = deque()
        seed = int(np.random.randint(0, sys.maxsize, dtype=np.int64))
        pool, loader._idle_pool = loader._idle_pool, None
        self._pool = pool = pool or WorkerPool(
            self._fetcher,
            loader.num_workers,
            loader.prefetch_factor,
            loader.use_shared_memory,
            loader.worker_init_fn,
        )
        with self._closing_on_error(pool):
            pool.start_epoch(seed, loader.timeout)
            for worker, slot in pool.slots:
                self._request(pool, worker, slot)

    def _read(self) -> Any:
        batch = self._ahead.popleft() if self._ahead else self._receive()
        if isinstance(batch, _Deferred):
            raise batch.error
        if self._stages:
            self._stage_ready_batches()
        return _arrived(batch)

    def _stage_ready_batches(self) -> None:
        while len(self._ahead) < self._loader.reader_buffer_size:
            if self._failure is not None or self._pool is None or not self._pool.has_reply():
                return
            try:
                self._ahead.append(self._receive())
            except Exception as error:
                self._ahead.append(_Deferred(error))

    def _receive(self) -> Any:
        if self._failure is not None:
            raise RuntimeError(f"this epoch was ended by {self._failure}; start a new one.")
        while (pool := self._pool) is not None and pool.pending:
            with self._closing_on_error(pool), contextlib.suppress(Exhausted):
                worker, slot = pool.pending[0]
                batch = pool.receive(self._loader.timeout)
                self._request(pool, worker, slot)
                return self._tensors(batch, owned=True)
        self._release()
        raise StopIteration

    def __del__(self) -> None:
        self._release()

    def _request(self, pool: WorkerPool, worker: int, slot: int) -> None:
        for indices in islice(self._indices, 1):
            pool.request(worker, slot, indices)

    def _release(self) -> None:
        pool, self._pool = self._pool, None
        if pool is None or not pool.close.alive:
            return
        if self._loader._persistent_workers and self._loader._idle_pool is None:
            self._loader._idle_pool = pool
        else:
            pool.close()

    @contextlib.contextmanager
    def _closing_on_error(self, pool: WorkerPool) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._failure = repr(error)
            pool.close()
            raise
