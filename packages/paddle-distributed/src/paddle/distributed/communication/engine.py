"""The one module that calls MPI for tensors. Every call is non-blocking, so each can time out."""

from __future__ import annotations

import functools
import itertools
import os
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from paddle import _C, Tensor, _job
from paddle._errors import invalid_argument, invalid_type, precondition_not_met

_SPIN_SECONDS = 0.05


class ReduceOp:
    """How a reduction joins the tensors of the ranks.

    Examples:
        >>> paddle.distributed.ReduceOp.SUM
        0
    """

    SUM = 0
    MAX = 1
    MIN = 2
    PROD = 3
    AVG = 4


@functools.cache
def mpi() -> Any:
    """`mpi4py.MPI`, started."""
    from mpi4py import MPI

    if (found := MPI.COMM_WORLD.Get_size()) != _job.size():
        raise precondition_not_met(
            f"the environment speaks of {_job.size()} processes, but MPI has {found}. Start them "
            "with `python -m paddle.distributed.launch`, `spawn` or `mpiexec`."
        )
    report = sys.excepthook

    def report_and_abort(*error: Any) -> None:  # Else this rank would wait for the others to end.
        report(*error)
        print(f"Rank {_job.rank()} has failed, so the job ends.", file=sys.stderr, flush=True)
        MPI.COMM_WORLD.Abort(1)

    if found > 1:
        sys.excepthook = report_and_abort
    return MPI


class Task:
    """A call that may still be under way. Its results are in place once it has been waited for."""

    def __init__(
        self, request: Any = None, label: str = "", timeout: float = 0, *held: Any
    ) -> None:
        self._request, self._label, self._timeout, self._held = request, label, timeout, held
        self._endings: list[Callable[[], object]] = []

    def then(self, ending: Callable[[], object]) -> Task:
        self._endings.append(ending)
        return self

    def is_completed(self) -> bool:
        """Whether it has ended."""
        if self._request is not None and not self._request.Test():
            return False
        self._request = None
        while self._endings:
            self._endings.pop(0)()
        return True

    def wait(self) -> bool:
        """Wait for it. After the group's timeout, that raises `TimeoutError`."""
        span, start = _C.Span(self._label, "Communication"), time.monotonic()
        while not self.is_completed():
            waited = time.monotonic() - start
            if waited > self._timeout:
                _abandoned.append(self)
                raise TimeoutError(
                    f"rank {_job.rank()} has waited {self._timeout:g} s in {self._label}; "
                    "some rank has not made the matching call."
                )
            os.sched_yield() if waited < _SPIN_SECONDS else time.sleep(min(waited / 1000, 0.01))
        span.end()
        return True

    synchronize = wait

    def __del__(self) -> None:
        if self._request is not None and not sys.is_finalizing():
            _abandoned[:] = [task for task in _abandoned if not task.is_completed()] + [self]


_abandoned: list[Task] = []
"""MPI may still write to the buffers of these, which must therefore stay."""


def _bytes_of(x: Tensor) -> np.ndarray[Any, Any]:
    if not isinstance(x, Tensor):
        raise invalid_type(f"expected a Tensor, but got {x!r}.")
    return _C.to_array(_C.detach(x).contiguous(), copy=False).reshape(-1).view(np.uint8)


def _filling(x: Tensor, start: Callable[[Tensor], Task], dtype: Any = None) -> Task:
    """Start a call that writes to `x`, or to a dense copy in `dtype` that then goes into it."""
    if not isinstance(x, Tensor):
        raise invalid_type(f"expected a Tensor, but got {x!r}.")
    if x.is_contiguous() and dtype in (None, x.dtype.label):
        return start(_C.detach(x))
    dense = _C.detach(x).astype(dtype or x.dtype).contiguous()
    return start(dense).then(lambda: _C.set_value(x, dense))


class Channel:
    """Some processes that can talk. Ranks here are positions among them."""

    def __init__(self, ranks: Sequence[int], tag: int, timeout: float) -> None:
        self.size, self.timeout, self._ranks = len(ranks), timeout, list(ranks)
        self.rank = self._ranks.index(_job.rank())
        self.communicator: Any = None
        if self.size > 1:
            world = mpi().COMM_WORLD
            self.communicator = world.Create_group(world.Get_group().Incl(self._ranks), tag)

    def _start(self, label: str, method: str, *arguments: Any) -> Task:
        if self.communicator is None:
            return Task()
        request = getattr(self.communicator, method)(*arguments)
        return Task(request, f"{label} of the ranks {self._ranks}", self.timeout, arguments)

    def barrier(self) -> Task:
        return self._start("barrier", "Ibarrier")

    def broadcast(self, x: Tensor, root: int) -> Task:
        return _filling(x, lambda dense: self._start("broadcast", "Ibcast", _bytes_of(dense), root))

    def reduce(self, x: Tensor, op: int, root: int | None = None) -> Task:
        """In place: on every rank, or on `root` alone."""
        if op not in range(5):
            raise invalid_argument(f"op must be one of ReduceOp, but is {op!r}.")

        def start(dense: Tensor) -> Task:
            if self.size == 1:
                return Task()
            values, MPI = _C.to_array(dense, copy=False), mpi()
            how = (MPI.SUM, MPI.MAX, MPI.MIN, MPI.PROD, MPI.SUM)[op]
            if root is None:
                task = self._start("all_reduce", "Iallreduce", MPI.IN_PLACE, values, how)
            elif root == self.rank:
                task = self._start("reduce", "Ireduce", MPI.IN_PLACE, values, how, root)
            else:
                return self._start("reduce", "Ireduce", values, None, how, root)
            if op == ReduceOp.AVG:
                task.then(lambda: _C.set_value(dense, dense / self.size))
            return task

        label = getattr(getattr(x, "dtype", None), "label", "")
        wide = "int32" if label == "bool" else "float32" if label.endswith("float16") else None
        return _filling(x, start, wide)

    def exchange(
        self, label: str, sent: Sequence[Tensor | None], received: Sequence[Tensor | None]
    ) -> Task:
        """Give `sent[i]` to each rank i, and fill `received[i]` from it. None is nothing."""
        if len(sent) != self.size or len(received) != self.size:
            counts = len(sent) if len(sent) != self.size else len(received)
            raise invalid_argument(f"{label} needs {self.size} tensors, but has {counts}.")
        parts = [np.empty(0, np.uint8) if x is None else _bytes_of(x) for x in sent]
        sizes = [0 if x is None else x.size * x.element_size() for x in received]
        if len(parts[self.rank]) != sizes[self.rank]:
            raise invalid_argument(f"{label}: the tensors to send and to fill differ in size.")
        if len({id(x) for x in sent}) == 1:
            outgoing: list[Any] = [parts[0], ([len(parts[0])] * self.size, [0] * self.size)]
        else:
            outgoing = [np.concatenate(parts), list(map(len, parts))]
        incoming = np.empty(sum(sizes), np.uint8) if self.size > 1 else parts[0]

        def unpack() -> None:
            for x, end, size in zip(received, itertools.accumulate(sizes), sizes, strict=True):
                if x is not None and size:
                    piece = _C.from_array(incoming[end - size : end].copy(), copy=False)
                    _C.set_value(x, piece.view(x.dtype).reshape(x.shape))

        return self._start(label, "Ialltoallv", outgoing, [incoming, sizes]).then(unpack)

    def send(self, x: Tensor, peer: int) -> Task:
        return self._start(f"a send to {self._other(peer)}", "Isend", _bytes_of(x).copy(), peer)

    def receive(self, x: Tensor, peer: int) -> Task:
        label = f"a receive from {self._other(peer)}"
        return _filling(x, lambda dense: self._start(label, "Irecv", _bytes_of(dense), peer))

    def _other(self, peer: int) -> int:
        if peer == self.rank:
            raise invalid_argument(f"rank {self._ranks[peer]} cannot be its own peer.")
        return self._ranks[peer]
