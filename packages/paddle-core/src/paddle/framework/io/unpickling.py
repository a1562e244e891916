"""Reading a pickle without running code from it.

Only plain data can be named. NumPy's own constructors are not among it, since a forged dtype would
let them turn bytes into pointers: stand-ins check the description and build the real thing.
"""

from __future__ import annotations

import collections
import itertools
import pickle
import re
from typing import IO, TYPE_CHECKING, Any, NoReturn

import numpy as np

from paddle.framework.dtype import dtype
from paddle.framework.random import GeneratorState

if TYPE_CHECKING:
    from paddle._typing import Array


class Untrusted(pickle.UnpicklingError):
    """The file names something that is not plain data."""


class StandIn:
    """Holds the place of `value`, which is complete only when the pickle has set its state."""

    value: Any


class _DType(StandIn):
    def __init__(self, code: str, align: bool = False, copy: bool = True) -> None:
        if not re.fullmatch(r"[biufcSUO]\d+", code):
            raise Untrusted(f"numpy.dtype({code!r})")
        self.value = np.dtype("O" if code[0] == "O" else code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.value = self.value.newbyteorder(state[1])


class _Array(StandIn):
    def __init__(self, kind: object, shape: object, code: object) -> None:
        self.value = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        shape, described, is_fortran, data = state[-4:]
        kind = _numpy_dtype(described)
        if kind.hasobject:
            self.value = np.fromiter(data, object).reshape(shape)
        else:
            # NumPy checks the length, and adopts large bytes rather than copying them.
            self.value = np.empty(0)
            self.value.__setstate__((1, shape, kind, is_fortran, data))


def _numpy_dtype(described: object) -> np.dtype[Any]:
    if not isinstance(described, _DType):
        raise pickle.UnpicklingError("an array has no dtype")
    kind: np.dtype[Any] = described.value
    return kind


def _ndarray(*arguments: object) -> NoReturn:
    raise Untrusted("a call of numpy.ndarray")


def _from_buffer(data: bytes, described: object, shape: tuple[int, ...], order: Any) -> Array:
    return np.frombuffer(data, _numpy_dtype(described)).reshape(shape, order=order)


def _scalar(described: object, data: bytes | str) -> object:
    raw = _encode(data, "latin1") if isinstance(data, str) else data
    kind = _numpy_dtype(described)
    return np.frombuffer(raw, kind, 1)[0] if raw else kind.type()


def _encode(text: str, encoding: str) -> bytes:
    if encoding not in ("latin1", "latin-1"):
        raise Untrusted(f"the codec {encoding!r}")
    return text.encode("latin1")


def _look_up(source: str, names: dict[str, object] | None = None) -> object:
    """Upstream writes a low-level tensor as `eval("data", {"data": array})`."""
    if source != "data" or not isinstance(names, dict):
        raise Untrusted("builtins.eval")
    return names["data"]


def _dtype_named(kind: Any, name: object) -> dtype:
    """Early releases of Python 3.11 write a member of an enumeration as `getattr(kind, name)`."""
    member = dtype.__members__.get(name) if isinstance(name, str) else None
    if member is None or not callable(kind) or kind(member.value) is not member:
        raise Untrusted("builtins.getattr")
    return member


_BUILT_IN = (tuple, list, dict, set, frozenset, int, float, complex, bytes, bytearray, slice)
_CLASSES = (*_BUILT_IN, collections.OrderedDict, collections.defaultdict, dtype, GeneratorState)
_ALLOWED: dict[str, Any] = {f"{kind.__module__}.{kind.__name__}": kind for kind in _CLASSES} | {
    "builtins.eval": _look_up,
    "builtins.getattr": _dtype_named,
    "builtins.long": int,
    "_codecs.encode": _encode,
    "numpy.dtype": _DType,
    "numpy.ndarray": _ndarray,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.core.multiarray.scalar": _scalar,
    "numpy.core.numeric._frombuffer": _from_buffer,
}


def _find(module_name: str, global_name: str) -> Any:
    module = module_name.replace("__builtin__", "builtins").replace("numpy._core", "numpy.core")
    found = _ALLOWED.get(f"{module}.{global_name}")
    if found is None:
        raise Untrusted(f"{module_name}.{global_name}")
    if found in _BUILT_IN:
        return found
    # A pickle can set attributes on what it names, so it gets a wrapper of its own.
    return lambda *arguments: found(*arguments)


class _DataUnpickler(pickle.Unpickler):
    def find_class(self, module_name: str, global_name: str, /) -> Any:
        return _find(module_name, global_name)


class _Protocol2Unpickler(pickle._Unpickler):
    """Protocol 2 stores bytes as text, which the C unpickler would keep until the end."""

    memo: dict[int, object]

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) != ("_codecs", "encode"):
            return _find(module, name)
        memo = self.memo

        def encode_and_forget(text: str, encoding: str) -> bytes:
            # Short texts may be shared with other values; a long one is made for this call alone.
            for key in list(itertools.islice(reversed(memo), 3 if len(text) > 1000 else 0)):
                held = memo[key]
                if held is text or (type(held) is tuple and held[:1] and held[0] is text):
                    memo[key] = None
            return _encode(text, encoding)

        return encode_and_forget


def unpickle(file: IO[bytes], opening: bytes, trusted: bool) -> Any:
    """The next object in `file`. Unless it is trusted, its arrays and dtypes are `StandIn`s."""
    restricted = _Protocol2Unpickler if opening.startswith(b"\x80\x02") else _DataUnpickler
    return (pickle.Unpickler if trusted else restricted)(file, encoding="latin1").load()
