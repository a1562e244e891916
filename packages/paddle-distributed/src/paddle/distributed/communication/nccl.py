"""NCCL, which moves tensors between GPUs without the host. A call joins the current stream."""

from __future__ import annotations

import contextlib
import ctypes
import functools
from collections.abc import Iterator, Mapping
from ctypes import POINTER, c_int, c_size_t, c_void_p

from paddle import _C, Tensor
from paddle._cuda import libraries

ID_BYTES = 128

DTYPES = {
    "int8": 0, "uint8": 1, "int32": 2, "int64": 4,
    "float16": 6, "float32": 7, "float64": 8, "bfloat16": 9,
}  # fmt: skip
"""The dtypes that NCCL can reduce, with its number for each."""

_OPERATIONS = (0, 2, 3, 1, 4)  # NCCL's numbers for the sum, maximum, minimum, product and mean.


class _UniqueId(ctypes.Structure):
    _fields_ = [("content", ctypes.c_ubyte * ID_BYTES)]


_QUEUE = [c_void_p, c_void_p]  # The communicator and the stream.
_PARAMETERS: dict[str, list[type]] = {
    "ncclGetUniqueId": [POINTER(_UniqueId)],
    "ncclCommInitRank": [POINTER(c_void_p), c_int, _UniqueId, c_int],
    "ncclAllReduce": [c_void_p, c_void_p, c_size_t, c_int, c_int, *_QUEUE],
    "ncclReduce": [c_void_p, c_void_p, c_size_t, c_int, c_int, c_int, *_QUEUE],
    "ncclBroadcast": [c_void_p, c_void_p, c_size_t, c_int, c_int, *_QUEUE],
    "ncclSend": [c_void_p, c_size_t, c_int, c_int, *_QUEUE],
    "ncclRecv": [c_void_p, c_size_t, c_int, c_int, *_QUEUE],
    "ncclGroupStart": [],
    "ncclGroupEnd": [],
}


@functools.cache
def _library() -> ctypes.CDLL:
    library = libraries.load_nccl()
    for name, parameters in _PARAMETERS.items():
        getattr(library, name).argtypes = parameters
    library.ncclGetErrorString.restype = ctypes.c_char_p
    return library


def is_available() -> bool:
    """Whether the library can be loaded."""
    try:
        _library()
    except libraries.Missing:
        return False
    return True


def _call(name: str, *arguments: object) -> None:
    if status := getattr(_library(), name)(*arguments):
        reason = _library().ncclGetErrorString(status).decode()
        raise RuntimeError(f"{name} has failed: {reason}. NCCL_DEBUG=WARN makes NCCL say more.")


def new_id() -> bytes:
    """What one member makes, and all give to their `Communicator`."""
    _call("ncclGetUniqueId", ctypes.byref(made := _UniqueId()))
    return bytes(made)


def _size(x: Tensor) -> int:
    return x._numel * x.itemsize


class Communicator:
    """One GPU's membership of a group. Its tensors must be contiguous, and on that GPU."""

    def __init__(self, device: str, size: int, rank: int, identity: bytes) -> None:
        self.device, self._handle = device, c_void_p()
        _C.cuda_synchronize(device)  # NCCL takes the GPU of the thread's context, which this sets.
        shared = _UniqueId.from_buffer_copy(identity)
        _call("ncclCommInitRank", ctypes.byref(self._handle), size, shared, rank)

    def _enqueue(self, name: str, *arguments: int) -> None:
        _call(name, *arguments, self._handle, _C.cuda_current_stream(self.device).handle)

    def reduce(self, x: Tensor, op: int, root: int | None) -> None:
        """In place: on every rank, or on `root` alone. `op` is one of `ReduceOp`."""
        address = _C.cuda_address(x)
        common = address, address, x._numel, DTYPES[x.dtype.label], _OPERATIONS[op]
        if root is None:
            self._enqueue("ncclAllReduce", *common)
        else:
            self._enqueue("ncclReduce", *common, root)

    def broadcast(self, x: Tensor, root: int) -> None:
        address = _C.cuda_address(x)
        self._enqueue("ncclBroadcast", address, address, _size(x), DTYPES["uint8"], root)

    def exchange(self, sent: Mapping[int, Tensor], received: Mapping[int, Tensor]) -> None:
        """Send to some ranks and receive from some, all at once so that no order can deadlock."""
        with _grouped():
            for name, tensors in (("ncclSend", sent), ("ncclRecv", received)):
                for peer, x in tensors.items():
                    self._enqueue(name, _C.cuda_address(x), _size(x), DTYPES["uint8"], peer)


@contextlib.contextmanager
def _grouped() -> Iterator[None]:
    _call("ncclGroupStart")
    try:
        yield
    finally:
        _call("ncclGroupEnd")
