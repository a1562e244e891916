"""Reading checkpoints."""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from paddle import _C
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle._tensor.interop import from_numpy
from paddle.framework import mode
from paddle.framework.io import safetensors, tensor_stream
from paddle.framework.io.layout import NAME_TABLE, SPLIT_TABLE, Location, read_options
from paddle.framework.io.unpickling import StandIn, Untrusted, unpickle
from paddle.framework.place import device_name

if TYPE_CHECKING:
    from paddle._typing import Array

__all__ = ["load"]

_FOREIGN = {
    b"PK\x03\x04": "a zip archive, such as a PyTorch checkpoint or a .npz file",
    b"\x1f\x8b": "a gzip archive; unpack it first",
    b"\x93NUMPY": "a .npy file; use numpy.load",
    b"\x89HDF": "an HDF5 file",
    b"version https://git-lfs": "a Git LFS pointer; fetch the real file with `git lfs pull`",
    b"<": "a web page or XML, perhaps from a failed download",
    b"{": "JSON, such as the program of an inference model",
}
_PICKLE_OPENINGS = b"\x80(}]c"


class _Rewrite:
    """Replaces values throughout nested containers, in place where they are mutable."""

    def __init__(self, replace: Callable[[Any], Any]) -> None:
        self._replace = replace
        # Each original stays alive here, so that its id is not reused.
        self._visited: dict[int, tuple[Any, Any]] = {}

    def __call__(self, value: Any) -> Any:
        if id(value) in self._visited:
            return self._visited[id(value)][1]
        value = replaced = self._replace(value)
        if isinstance(value, tuple):
            items = [self(item) for item in value]
            if any(new is not old for new, old in zip(items, value, strict=True)):
                replaced = getattr(type(value), "_make", tuple)(items)
            self._visited[id(value)] = (value, replaced)
        elif (keys := _keys(value)) and id(value) not in self._visited:
            self._visited[id(value)] = (value, value)
            for key in keys:
                value[key] = self(value[key])
        return replaced


def _keys(container: object) -> list[Any] | range:
    if isinstance(container, dict):
        return list(container)
    if isinstance(container, np.ndarray) and container.dtype == object:
        return list(np.ndindex(container.shape))
    return range(len(container) if isinstance(container, list) else 0)


def _fits_tensor(value: object) -> bool:
    """Whether `value` is an array of a dtype that tensors have. uint16 stands for bfloat16."""
    if type(value) is not np.ndarray or value.dtype.kind not in "biufc":
        return False
    return value.dtype.name not in ("uint32", "uint64", "float128", "complex256")


def _is_named_array(value: Any) -> bool:
    is_pair = type(value) is tuple and len(value) == 2
    return is_pair and isinstance(value[0], str) and _fits_tensor(value[1])


class _Tensors:
    """Turns the arrays of one file into tensors, which on the CPU adopt their memory."""

    def __init__(self, return_numpy: bool) -> None:
        self._return_numpy = return_numpy
        self._adopted: set[int] = set()

    def __call__(self, array: Array, name: str | None = None) -> Tensor | Array:
        if self._return_numpy:
            return array
        # An array that the file lists twice must not tie two tensors together.
        is_shared = id(array) in self._adopted
        self._adopted.add(id(array))
        tensor = from_numpy(np.array(array, order="C") if is_shared else array).contiguous()
        tensor = _C.to_device(tensor, device_name(None))
        if name is not None:
            tensor.name = name
        return tensor


def _join_pieces(state: dict[Any, Any]) -> None:
    for key, split in state.pop(SPLIT_TABLE).items():
        whole = np.empty(split["OriginShape"], state[split["slices"][0]].dtype)
        flat, start = whole.reshape(-1), 0
        for name in split["slices"]:
            piece = state.pop(name)
            flat[start : start + piece.size] = piece
            start += piece.size
        if start != whole.size:
            raise ValueError(f"the pieces of {key!r} hold {start} of its {whole.size} elements")
        state[key] = whole


def _restore(obj: Any, return_numpy: bool, keep_name_table: bool) -> Any:
    """Find the arrays that stand for tensors, in whichever of three ways the file marks them."""
    tensor = _Tensors(return_numpy)
    if isinstance(obj, dict) and SPLIT_TABLE in obj:
        _join_pieces(obj)
    if isinstance(obj, dict) and NAME_TABLE in obj:
        names = obj[NAME_TABLE] if keep_name_table else obj.pop(NAME_TABLE)
        for key, name in names.items():
            if _fits_tensor(obj.get(key)):
                obj[key] = tensor(obj[key], name)
        if not any(map(_is_named_array, obj.values())):
            return obj

    has_names = False

    def from_pair(value: Any) -> Any:
        nonlocal has_names
        if not _is_named_array(value):
            return value
        has_names = True
        return tensor(value[1], value[0])

    obj = _Rewrite(from_pair)(obj)
    if has_names or return_numpy:
        return obj
    return _Rewrite(lambda value: tensor(value) if _fits_tensor(value) else value)(obj)


def _read(file: IO[bytes], options: dict[str, Any]) -> Any:
    def deliver(x: Tensor) -> Tensor | Array:
        if options["return_numpy"]:
            return _C.to_array(x, copy=False)
        return _C.to_device(x, device_name(None))

    opening = _peek(file)
    if not opening:
        raise EOFError("it is empty")
    if options["safetensors"] or safetensors.is_opening(opening):
        return {key: deliver(x) for key, x in safetensors.read(file).items()}
    if opening.startswith(tensor_stream.MAGIC):
        return deliver(tensor_stream.read(file))
    if opening[0] not in _PICKLE_OPENINGS:
        kinds = (kind for magic, kind in _FOREIGN.items() if opening.startswith(magic))
        raise ValueError(f"it is {next(kinds, f'not a checkpoint: it starts with {opening!r}')}")
    obj = unpickle(file, opening, options["trusted"])
    obj = _Rewrite(lambda value: value.value if isinstance(value, StandIn) else value)(obj)
    return _restore(obj, options["return_numpy"], options["keep_name_table"])


def _peek(file: Any) -> bytes:
    if hasattr(file, "peek"):
        return bytes(file.peek(24)[:24])
    position = file.tell()
    opening: bytes = file.read(24)
    file.seek(position)
    return opening


def _explain(error: Exception) -> str:
    if isinstance(error, Untrusted):
        return (
            f"it needs {error}, which is not plain data and could run code. If you trust the "
            "file's source, pass trusted=True"
        )
    if isinstance(error, EOFError) or "truncated" in str(error):
        return f"it is truncated ({str(error) or 'it ends early'})"
    if isinstance(error, MemoryError):
        return "it is damaged, or holds more than fits in memory"
    if type(error) is ValueError or isinstance(error, ImportError):
        return str(error).rstrip(".")
    kind = "" if isinstance(error, pickle.UnpicklingError) else f"{type(error).__name__}: "
    return f"it is damaged or truncated ({kind}{error})"


@mode.recording(None)
def load(path: Location, **configs: bool) -> Any:
    """Read what `paddle.save` wrote, here or in any version of upstream, or a safetensors file.

    No code from the file runs: it may hold only tensors, arrays, numbers, text and the built-in
    containers. Anything else is refused by name. Tensors go to the current device.

    Args:
        path: A file's name, or a binary stream.
        **configs: `return_numpy=True` gives arrays for tensors. `keep_name_table=True` keeps a
            state dict's table of tensor names. `safetensors=True` insists on that format.
            `trusted=True` allows any class, and so lets the file run any code.

    Examples:
        >>> paddle.save({"weight": paddle.ones([2])}, "last.pdparams")
        >>> paddle.load("last.pdparams", return_numpy=True)
        {'weight': array([1., 1.], dtype=float32)}
    """
    options = read_options(
        configs, "load", return_numpy=False, keep_name_table=False, safetensors=False, trusted=False
    )
    if not isinstance(path, str | os.PathLike):
        if not hasattr(path, "read"):
            raise invalid_argument(f"load: path must be a name or a binary stream, not {path!r}.")
        return _load(path, str(getattr(path, "name", "the stream")), options)
    if not os.path.exists(path) or os.path.isdir(path):
        cause = "is a directory" if os.path.isdir(path) else "does not exist"
        raise invalid_argument(f"load: the path {os.fspath(path)} {cause}.")
    with open(path, "rb") as file:
        is_record = _peek(file).startswith(tensor_stream.MAGIC)
        result = _load(file, os.fspath(path), options)
        if is_record and file.read(1):
            raise invalid_argument(
                f"load: {os.fspath(path)} holds the unnamed parameters of an inference model, "
                "which make sense only with its program."
            )
        return result


def _load(file: IO[bytes], name: str, options: dict[str, Any]) -> Any:
    try:
        return _read(file, options)
    except OSError:
        raise
    except Exception as error:
        raise invalid_argument(f"load: cannot read {name}: {_explain(error)}.") from error
