"""How a batch, or the exception that took its place, travels from a worker to the main process."""

from __future__ import annotations

import contextlib
import os
import pickle
import sys
import traceback
from typing import Any, NamedTuple

import numpy as np

from paddle import _C
from paddle._tensor import Tensor
from paddle.io.dataloader.collate import map_fields

_SMALL_ARRAY_BYTES = 4096  # Below this, a system call of its own costs more than the pipe does.


class SharedBuffer:
    """Shared memory that carries one batch at a time and is reused for the next.

    It is an anonymous file: it has no name to leave behind, whichever process dies, and the size
    of /dev/shm does not limit it. It is written with system calls, not through a mapping, so that
    running out of memory is an `OSError` and not a SIGBUS.
    """

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    @classmethod
    def create(cls) -> SharedBuffer | None:
        """A new buffer, or None where the system has none to give."""
        if sys.platform == "linux":
            with contextlib.suppress(OSError, AttributeError):
                return cls(os.memfd_create("paddle-batch"))
        return None

    def __reduce__(self) -> tuple[Any, ...]:
        from multiprocessing.reduction import DupFd

        return _adopt, (DupFd(self._descriptor),)

    def write(self, parts: list[memoryview]) -> None:
        offset = 0
        for part in parts:
            while part:
                written = os.pwrite(self._descriptor, part, offset)
                part, offset = part[written:], offset + written

    def read(self, sizes: list[int]) -> list[memoryview]:
        # Tensor memory is aligned and recycled, which spares each batch its page faults.
        parts = [_C.to_array(_C.empty([size], "uint8"), copy=False).data for size in sizes]
        offset = 0
        for part in parts:
            while part:
                received = os.preadv(self._descriptor, [part], offset)
                if not received:
                    raise EOFError("a batch in shared memory is incomplete.")
                part, offset = part[received:], offset + received
        return parts

    def close(self) -> None:
        os.close(self._descriptor)


def _adopt(duplicate: Any) -> SharedBuffer:
    return SharedBuffer(duplicate.detach())


def _as_array(field: Any) -> Any:
    if isinstance(field, Tensor):
        field = _C.to_array(field, copy=False)
    # A view is a new object, so an array that appears twice arrives as two.
    return np.asarray(field, order="C").view() if isinstance(field, np.ndarray) else field


class Parcel(NamedTuple):
    """A pickled batch, and the sizes of the arrays that wait in shared memory."""

    pickled: bytes
    sizes: list[int]

    @classmethod
    def pack(cls, batch: Any, shared: SharedBuffer | None) -> Parcel:
        batch = map_fields(_as_array, batch)
        if shared is not None:
            parts: list[memoryview] = []

            def stays_inline(buffer: pickle.PickleBuffer) -> bool:
                if buffer.raw().nbytes < _SMALL_ARRAY_BYTES:
                    return True
                parts.append(buffer.raw())
                return False

            pickled = pickle.dumps(batch, 5, buffer_callback=stays_inline)
            with contextlib.suppress(OSError):  # Out of shared memory: the pipe takes it all.
                shared.write(parts)
                return cls(pickled, [part.nbytes for part in parts])
        return cls(pickle.dumps(batch, 5), [])

    def unpack(self, shared: SharedBuffer | None) -> Any:
        return pickle.loads(self.pickled, buffers=shared.read(self.sizes) if shared else None)


class WorkerTraceback(Exception):
    """Shows, as the cause of an exception, where a worker raised it."""


class Failure:
    """An exception in a form that always survives pickling."""

    def __init__(self, error: BaseException, worker_id: int) -> None:
        self.message = str(error)
        self.type_name = type(error).__name__
        self.trace = f"in DataLoader worker {worker_id}\n" + "".join(
            traceback.format_exception(error)
        )
        self.pickled_error = self.pickled_type = b""
        with contextlib.suppress(Exception):
            self.pickled_type = pickle.dumps(type(error))
            self.pickled_error = pickle.dumps(error)

    def rebuild(self) -> BaseException:
        """The exception itself if possible, else one of its type, else a `RuntimeError`."""
        error: BaseException = RuntimeError(f"{self.type_name}: {self.message}")
        for attempt in (self._unpickle, self._without_constructor):
            with contextlib.suppress(Exception):
                candidate = attempt()
                if str(candidate) == self.message:
                    error = candidate
                    break
        error.__cause__ = WorkerTraceback(self.trace)
        return error

    def _unpickle(self) -> Any:
        return pickle.loads(self.pickled_error)

    def _without_constructor(self) -> Any:
        kind = pickle.loads(self.pickled_type)
        error = kind.__new__(kind)
        error.args = (self.message,)
        return error
