"""Writing checkpoints."""

from __future__ import annotations

import copy
import functools
import os
import pickle
import struct
from collections.abc import Callable
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from paddle._errors import invalid_argument
from paddle._files import replacing
from paddle._tensor import Size, Tensor
from paddle.framework import mode
from paddle.framework.io import safetensors, tensor_stream
from paddle.framework.io.layout import (
    NAME_TABLE,
    SPLIT_TABLE,
    Location,
    array_of,
    chunks,
    read_options,
)

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

    from paddle._typing import Array

__all__ = ["async_save", "clear_async_save_task_queue", "save"]

_LARGEST_PIECE = 2**30 - 1
_SMALL_ARRAY = 4096


class _Elements:
    """Pickles as the bytes of an array, without ever holding them."""

    def __init__(self, array: Array) -> None:
        self.array = array


class _Pickler(pickle._Pickler):
    """Writes tensors as plain arrays.

    The C pickler would copy every array and keep all the copies until the end, so this builds on
    the one written in Python.
    """

    proto: int
    framer: Any
    write: Callable[[bytes], object]
    save_reduce: Callable[..., None]

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Tensor):
            return tuple, ((obj.name, array_of(obj)),)
        if isinstance(obj, Size):
            return list, (list(obj),)
        if type(obj) is np.ndarray and obj.dtype.kind in "biufc" and obj.nbytes > _SMALL_ARRAY:
            start = np.empty(0).__reduce__()[:2]
            return *start, (1, obj.shape, obj.dtype, False, _Elements(obj))
        for base in type(obj).__mro__:
            if base.__name__ == "SparseTensor" and base.__module__.startswith("paddle.sparse"):
                raise invalid_argument(
                    "save: a sparse tensor cannot be saved; save its indices, values and shape."
                )
            if base.__name__ == "Layer" and base.__module__.startswith("paddle.nn"):
                raise invalid_argument(
                    f"save: a Layer ({type(obj).__name__}) cannot be saved; save its state_dict()."
                )
        return NotImplemented

    def save(self, obj: Any, save_persistent_id: bool = True) -> None:
        if not isinstance(obj, _Elements):
            super().save(obj, save_persistent_id)  # type: ignore[misc]
        elif self.proto > 2:
            self._stream(obj.array, pickle.BINBYTES, obj.array.nbytes, bytes)
        else:
            # Protocol 2 has no bytes: it stores Latin-1 text as UTF-8, and a call that encodes it.
            length = sum(len(_as_utf8(chunk)) for chunk in chunks(obj.array))
            self.write(pickle.GLOBAL + b"_codecs\nencode\n")
            self._stream(obj.array, pickle.BINUNICODE, length, _as_utf8)
            self.save("latin1")
            self.write(pickle.TUPLE2 + pickle.REDUCE)

    def _stream(
        self, array: Array, opcode: bytes, length: int, encode: Callable[[bytes], bytes]
    ) -> None:
        if length < 2**32:
            header = opcode + struct.pack("<I", length)
        elif self.proto >= 4:
            header = pickle.BINBYTES8 + struct.pack("<Q", length)
        else:
            raise invalid_argument(f"save: an array of {array.nbytes} bytes needs protocol 4.")
        self.framer.commit_frame(force=True)
        self.framer.file_write(header)
        for chunk in chunks(array):
            self.framer.file_write(encode(chunk))


def _as_utf8(chunk: bytes) -> bytes:
    return chunk.decode("latin1").encode()


def _holds_tensor(value: object, visited: set[int]) -> bool:
    if not isinstance(value, dict | list | tuple | set) or id(value) in visited:
        return isinstance(value, Tensor)
    visited.add(id(value))
    items = value.values() if isinstance(value, dict) else value
    return any(_holds_tensor(item, visited) for item in items)


def _is_state_dict(obj: object) -> bool:
    """Whether every value is a tensor, or a dict without any."""
    return isinstance(obj, dict) and all(
        isinstance(value, Tensor) or (isinstance(value, dict) and not _holds_tensor(value, set()))
        for value in obj.values()
    )


def _flat_form(state: dict[Any, Any], protocol: int) -> dict[Any, Any]:
    """Bare arrays with a table of their names; old protocols need the largest cut up."""
    flat = dict(state)
    names, splits = {}, {}
    for key, value in state.items():
        if not isinstance(value, Tensor):
            continue
        names[key], flat[key] = value.name, array_of(value)
        if protocol < 4 and flat[key].nbytes > _LARGEST_PIECE:
            whole, step = flat.pop(key).reshape(-1), _LARGEST_PIECE // value.itemsize
            pieces = {
                f"{key}@@.{number}": whole[start : start + step]
                for number, start in enumerate(range(0, whole.size, step))
            }
            flat |= pieces
            splits[key] = {"OriginShape": tuple(value.shape), "slices": list(pieces)}
    return flat | {NAME_TABLE: names} | ({SPLIT_TABLE: splits} if splits else {})


def _write_pickle(obj: Any, protocol: int, file: IO[bytes]) -> None:
    _Pickler(file, protocol).dump(_flat_form(obj, protocol) if _is_state_dict(obj) else obj)


@mode.recording(None)
def save(obj: object, path: Location, protocol: int = 4, **configs: bool | int) -> None:
    """Write tensors, state dicts, or containers of them and other values, for `paddle.load`.

    The file is replaced in one step, so a crash, a full disk or a value that cannot be pickled
    leaves the previous one whole. Missing directories are created.

    Args:
        obj: What to save.
        path: A file's name, or a binary stream.
        protocol: The pickle protocol: 2, 3 or 4.
        **configs: `safetensors=True` writes a flat dict of tensors in that format.
            `use_binary_format=True` writes one tensor as inference models do.

    Examples:
        >>> paddle.save({"weight": paddle.ones([2]), "epoch": 7}, "last.pdparams")
        >>> paddle.load("last.pdparams")["epoch"]
        7
    """
    options = read_options(
        configs, "save", use_binary_format=False, safetensors=False, pickle_protocol=protocol
    )
    protocol = options["pickle_protocol"]
    if type(protocol) is not int or protocol not in (2, 3, 4):
        raise invalid_argument(f"save: protocol must be 2, 3 or 4, but is {protocol!r}.")
    if options["safetensors"]:
        write = functools.partial(safetensors.write, obj)
    elif options["use_binary_format"]:
        write = functools.partial(tensor_stream.write, obj)
    else:
        write = functools.partial(_write_pickle, obj, protocol)

    if isinstance(path, str | os.PathLike):
        if not os.path.basename(path) or os.path.isdir(path):
            raise invalid_argument(f"save: path must name a file, but is {os.fspath(path)!r}.")
        with replacing(path) as scratch, open(scratch, "wb") as file:
            write(file)
    elif hasattr(path, "write"):
        write(path)
    else:
        raise invalid_argument(f"save: path must be a name or a binary stream, but is {path!r}.")


_pending: list[Future[None]] = []


@functools.cache
def _writer(process: int) -> ThreadPoolExecutor:
    """One thread, so that files are written in order; a forked process needs its own."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1, "paddle-save")


def _snapshot(value: Any) -> Any:
    """A deep copy in which tensors keep their names."""
    memo: dict[Any, Any] = {}
    result = copy.deepcopy(value, memo)
    for original in memo.get(id(memo), ()):
        if isinstance(original, Tensor):
            memo[id(original)].name = original.name
    return result


def async_save(
    obj: object,
    path: Location,
    protocol: int = 4,
    sync_other_task: bool = False,
    **configs: bool | int,
) -> None:
    """Copy `obj` now, and `save` the copy on a background thread.

    Args:
        obj: What to save.
        path: A file's name, or a binary stream.
        protocol: The pickle protocol: 2, 3 or 4.
        sync_other_task: Whether to wait for earlier saves first.
        **configs: The options of `save`.

    Examples:
        >>> paddle.async_save({"weight": paddle.ones([2])}, "last.pdparams")
        >>> paddle.clear_async_save_task_queue()
        >>> list(paddle.load("last.pdparams"))
        ['weight']
    """
    while _pending and (sync_other_task or _pending[0].done()):
        _pending.pop(0).result()
    if isinstance(path, str | os.PathLike):
        path = os.path.join(os.getcwd(), path)
    _pending.append(_writer(os.getpid()).submit(save, _snapshot(obj), path, protocol, **configs))


def clear_async_save_task_queue() -> None:
    """Wait for every `async_save`, and raise the error of one that failed.

    Examples:
        >>> paddle.clear_async_save_task_queue()
    """
    while _pending:
        _pending.pop(0).result()
