"""The framework's end of the channel that `paddle/extension/wire.h` describes."""

from __future__ import annotations

import array
import atexit
import ctypes
import functools
import itertools
import struct
import threading
from collections.abc import Iterator
from typing import Any

import paddle
from paddle import _C, Tensor
from paddle._errors import invalid_type

_VERSION = 1
_NONE, _BOOL, _INTEGER, _REAL, _TEXT, _LIST, _TENSOR, _FAILURE = range(8)
_Channel = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)

# Each tensor that C++ code holds, with the array through which its memory is on loan.
_lent: dict[int, tuple[Tensor, Any]] = {}
_handles = itertools.count()


class _Thread(threading.local):
    reply: array.array[int]
    result: Any = None
    error: BaseException | None = None


_thread = _Thread()


def _words(value: Any) -> Iterator[int]:
    if isinstance(value, Tensor):
        x = _C.detach(value).contiguous()
        handle, elements = next(_handles), _C.to_array(x, copy=False)
        _lent[handle] = x, elements
        yield from (_TENSOR, handle, elements.ctypes.data)
        yield from (*_words(x.dtype.label), *_words(list(x.shape)))
    elif isinstance(value, list | tuple):
        yield from (_LIST, len(value), *(word for item in value for word in _words(item)))
    elif isinstance(value, str):
        yield from (_TEXT, len(value.encode()), *value.encode())
    elif isinstance(value, int):
        yield from (_BOOL if isinstance(value, bool) else _INTEGER, value)
    elif isinstance(value, float):
        yield from (_REAL, *struct.unpack("q", struct.pack("d", value)))
    elif value is None:
        yield _NONE
    else:
        raise invalid_type(f"a {type(value).__name__} cannot be passed to C++.")


def _value(words: Iterator[int]) -> Any:
    if (tag := next(words)) == _NONE:
        return None
    if tag == _FAILURE:
        raise RuntimeError(_value(words))
    word = next(words)
    if tag == _LIST:
        return [_value(words) for _ in range(word)]
    if tag == _TEXT:
        return bytes(itertools.islice(words, word)).decode(errors="replace")
    if tag == _REAL:
        return struct.unpack("d", struct.pack("q", word))[0]
    return _lent[word][0] if tag == _TENSOR else bool(word) if tag == _BOOL else word


def _message(words: Iterator[int]) -> array.array[int]:
    message = array.array("q", [0, *words])
    message[0] = len(message)
    return message


def _received(address: int) -> Any:
    count = ctypes.c_int64.from_address(address).value
    return _value(iter((ctypes.c_int64 * count).from_address(address)[1:]))


def _answer(name: str, *arguments: Any) -> Any:
    if name == "release":
        del _lent[arguments[0]]
    elif name == "keep":
        _thread.result = arguments[0]
    else:
        function: Any = functools.reduce(getattr, name.split("."), paddle)
        return function(*arguments)
    return None


def _serve(address: int) -> int:
    try:
        _thread.reply = _message(_words(_answer(*_received(address))))
    except BaseException as error:  # It goes through the C++ frames as text, and is raised again.
        _thread.error = error
        _thread.reply = _message(iter([_FAILURE, *_words(str(error))]))
    return _thread.reply.buffer_info()[0]


_host = _Channel(_serve)


class Library:
    """A compiled extension."""

    def __init__(self, path: str) -> None:
        library = ctypes.CDLL(path)
        if not hasattr(library, "paddle_extension_connect"):
            raise ImportError(f"{path} was not compiled against this paddle/extension.h.")
        if (version := library.paddle_extension_connect(_host)) != _VERSION:
            raise ImportError(f"{path} has the interface {version}, not {_VERSION}; rebuild it.")
        atexit.register(library.paddle_extension_connect, None)
        self._call = _Channel(("paddle_extension_call", library))

    def ask(self, *request: Any) -> Any:
        """The reply, or else what the function returned."""
        message = _message(_words(request))
        try:
            reply = _received(self._call(message.buffer_info()[0]))
            return _thread.result if reply is None else reply
        except RuntimeError as failure:
            if _thread.error is not None and str(_thread.error) == str(failure):
                raise _thread.error from None
            raise
        finally:
            _thread.result = _thread.error = None
