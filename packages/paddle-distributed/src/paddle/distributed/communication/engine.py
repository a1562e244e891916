"""Moves tensors between processes: by NCCL among GPUs, and otherwise by MPI, through the host.

Every call of MPI is non-blocking, so each can time out.
"""

from __future__ import annotations

import ctypes
import functools
import hashlib
import itertools
import os
import socket
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from paddle import _C, Tensor, _job
from paddle._errors import invalid_argument, invalid_type, precondition_not_met
from paddle.device import current_stream
from paddle.distributed.communication import nccl

_SPIN_SECONDS = 0.05
_PIECE_BYTES = 16 << 20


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


def _keep_scratch_memory() -> None:
    """MPI takes scratch memory from `malloc` in each reduction, which would fault it in anew."""
    trim_threshold, mmap_threshold = -1, -3  # glibc's names for the settings.
    mallopt = getattr(ctypes.CDLL(None), "mallopt", None)
    if mallopt and not any(name.startswith("MALLOC_") for name in os.environ):
        mallopt(trim_threshold, 128 << 20)
        mallopt(mmap_threshold, 32 << 20)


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
        _keep_scratch_memory()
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


class _Queued:
    """Work on a GPU's stream, in the form of an MPI request. Only streams wait for it."""

    def __init__(self, device: str) -> None:
        self._device, self._end = device, current_stream(device).record_event()

    def Test(self) -> bool:
        current_stream(self._device).wait_event(self._end)
        return True


def _unchanged(x: Tensor) -> Task:
    """For a lone rank. A stream that waits for it must still follow the one that made `x`."""
    return Task(_Queued(x._device) if x.is_cuda else None)


def _size(x: Tensor | None) -> int:
    return 0 if x is None else x._numel * x.itemsize


def _bytes_of(x: Tensor) -> np.ndarray[Any, Any]:
    if not isinstance(x, Tensor):
        raise invalid_type(f"expected a Tensor, but got {x!r}.")
    return _C.to_array(_C.detach(x).contiguous(), copy=False).reshape(-1).view(np.uint8)


def _filling(
    x: Tensor, start: Callable[[Tensor], Task], dtype: str | None = None, device: str = "cpu"
) -> Task:
    """Start a call that writes to `x`, or to a dense copy in `dtype` on `device` and then to it."""
    if not isinstance(x, Tensor):
        raise invalid_type(f"expected a Tensor, but got {x!r}.")
    if x.is_contiguous() and dtype in (None, x.dtype.label) and x._device == device:
        return start(_C.detach(x))
    dense = _C.to_device(_C.detach(x), device).astype(dtype or x.dtype).contiguous()
    return start(dense).then(lambda: _C.set_value(x, dense))


def _on_gpus(
    gpus: nccl.Communicator,
    label: str,
    x: Tensor,
    call: Callable[[Tensor], None],
    dtype: str | None = None,
) -> Task:
    def start(dense: Tensor) -> Task:
        if dense._numel:
            call(dense)
        return Task(_Queued(gpus.device), label)

    return _filling(x, start, dtype, gpus.device)


def _exchange_on_gpus(
    gpus: nccl.Communicator,
    label: str,
    sent: Sequence[Tensor | None],
    received: Sequence[Tensor | None],
) -> Task:
    def dense(x: Tensor) -> Tensor:
        return _C.to_device(_C.detach(x), gpus.device).contiguous()

    # Results arrive in new memory, since a tensor may be both sent and filled.
    targets = {peer: x for peer, x in enumerate(received) if x is not None and x._numel}
    arrivals = {peer: _C.empty(x.shape, x.dtype, gpus.device) for peer, x in targets.items()}
    gpus.exchange({i: dense(x) for i, x in enumerate(sent) if x is not None and x._numel}, arrivals)

    def unpack() -> None:
        for peer, x in targets.items():
            _C.set_value(x, arrivals[peer])

    return Task(_Queued(gpus.device), label).then(unpack)


def _gpu_label(device: str) -> bytes:
    """32 bytes that differ between any two GPUs of a job."""
    number = device.partition(":")[2]
    if visible := os.environ.get("CUDA_VISIBLE_DEVICES"):
        number = visible.split(",")[int(number)].strip()
    return hashlib.sha256(f"{socket.gethostname()} {number}".encode()).digest()


class Channel:
    """Some processes that can talk. Ranks here are positions among them.

    In each collective, either every member has its tensors on a GPU or none does.

    Attributes:
        may_use_nccl: False if that is not wanted, or has turned out to be impossible.
    """

    def __init__(
        self, ranks: Sequence[int], tag: int, timeout: float, may_use_nccl: bool = True
    ) -> None:
        self.size, self.timeout, self._ranks = len(ranks), timeout, list(ranks)
        self.rank, self.may_use_nccl = self._ranks.index(_job.rank()), may_use_nccl
        self.communicator: Any = None
        self._nccl: nccl.Communicator | None = None
        if self.size > 1:
            world = mpi().COMM_WORLD
            self.communicator = world.Create_group(world.Get_group().Incl(self._ranks), tag)

    def _nccl_for(self, *tensors: object) -> nccl.Communicator | None:
        device = next((x._device for x in tensors if isinstance(x, Tensor) and x.is_cuda), None)
        if device is None or self.size == 1 or not self.may_use_nccl:
            return None
        if self._nccl is None:
            self._nccl = self._connect(device)
            self.may_use_nccl = self._nccl is not None
        return self._nccl

    def _connect(self, device: str) -> nccl.Communicator | None:
        """NCCL needs the library, and a GPU of its own, on every member. All come to one answer."""
        has_nccl = nccl.is_available()
        identity = nccl.new_id() if has_nccl and self.rank == 0 else bytes(nccl.ID_BYTES)
        offer = _C.from_array(
            np.frombuffer(identity + bytes([has_nccl]) + _gpu_label(device), "u1")
        )
        offers = [_C.clone(offer) for _ in range(self.size)]
        self.exchange("the start of NCCL", [offer] * self.size, offers).wait()
        heard = [x.numpy().tobytes() for x in offers]
        if not all(each[nccl.ID_BYTES] for each in heard):
            reason = "not all of them have NCCL"
        elif len({each[nccl.ID_BYTES :] for each in heard}) < self.size:
            reason = "some of them share a GPU"
        else:
            return nccl.Communicator(device, self.size, self.rank, heard[0][: nccl.ID_BYTES])
        warnings.warn(
            f"The tensors of the ranks {self._ranks} go through the host, since {reason}.",
            stacklevel=1,
        )
        return None

    def _start(self, label: str, method: str, *arguments: Any) -> Task:
        if self.communicator is None:
            return Task()
        request = getattr(self.communicator, method)(*arguments)
        return Task(request, f"{label} of the ranks {self._ranks}", self.timeout, arguments)

    def barrier(self) -> Task:
        return self._start("barrier", "Ibarrier")

    def broadcast(self, x: Tensor, root: int) -> Task:
        if self.size == 1 and isinstance(x, Tensor):
            return _unchanged(x)
        if gpus := self._nccl_for(x):
            return _on_gpus(gpus, "broadcast", x, lambda dense: gpus.broadcast(dense, root))
        return _filling(x, lambda dense: self._start("broadcast", "Ibcast", _bytes_of(dense), root))

    def reduce(self, x: Tensor, op: int, root: int | None = None) -> Task:
        """In place: on every rank, or on `root` alone."""
        if op not in range(5):
            raise invalid_argument(f"op must be one of ReduceOp, but is {op!r}.")

        def start(dense: Tensor) -> Task:
            values, MPI = _C.to_array(dense, copy=False), mpi()
            how = (MPI.SUM, MPI.MAX, MPI.MIN, MPI.PROD, MPI.SUM)[op]
            if root is None:
                # `malloc` keeps no scratch memory for a larger message.
                pieces = np.array_split(values.reshape(-1), values.nbytes // _PIECE_BYTES + 1)
                *others, task = (
                    self._start("all_reduce", "Iallreduce", MPI.IN_PLACE, piece, how)
                    for piece in pieces
                )
                for other in others:
                    task.then(other.wait)
            elif root == self.rank:
                task = self._start("reduce", "Ireduce", MPI.IN_PLACE, values, how, root)
            else:
                return self._start("reduce", "Ireduce", values, None, how, root)
            if op == ReduceOp.AVG:
                task.then(lambda: _C.set_value(dense, dense / self.size))
            return task

        label = getattr(getattr(x, "dtype", None), "label", "")
        carrier = "int32" if label in ("bool", "int16") else label
        if carrier in nccl.DTYPES and (gpus := self._nccl_for(x)):
            return _on_gpus(gpus, "reduce", x, lambda dense: gpus.reduce(dense, op, root), carrier)
        if self.size == 1 and isinstance(x, Tensor):
            return _unchanged(x)
        wide = "int32" if label == "bool" else "float32" if label.endswith("float16") else None
        return _filling(x, start, wide)

    def exchange(
        self, label: str, sent: Sequence[Tensor | None], received: Sequence[Tensor | None]
    ) -> Task:
        """Give `sent[i]` to each rank i, and fill `received[i]` from it. None is nothing."""
        if len(sent) != self.size or len(received) != self.size:
            counts = len(sent) if len(sent) != self.size else len(received)
            raise invalid_argument(f"{label} needs {self.size} tensors, but has {counts}.")
        for x in (*sent, *received):
            if not isinstance(x, Tensor | None):
                raise invalid_type(f"expected a Tensor, but got {x!r}.")
        sizes = list(map(_size, received))
        if _size(sent[self.rank]) != sizes[self.rank]:
            raise invalid_argument(f"{label}: the tensors to send and to fill differ in size.")
        if gpus := self._nccl_for(*sent, *received):
            return _exchange_on_gpus(gpus, label, sent, received)
        distinct = {id(x): x for x in sent if x is not None}
        contents = {key: _bytes_of(x) for key, x in distinct.items()}
        parts = [contents.get(id(x), np.empty(0, np.uint8)) for x in sent]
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
