"""The binary record of one tensor. A `.pdiparams` file is a run of these."""

from __future__ import annotations

import math
import os
import struct
from collections.abc import Iterator
from typing import IO

from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle.framework.dtype import as_dtype
from paddle.framework.io.layout import array_of, chunks, read_tensor

MAGIC = bytes(4)
"""A record starts with its version, which is zero."""

DTYPES = {
    0: "bool", 1: "int16", 2: "int32", 3: "int64", 4: "float16", 5: "float32", 6: "float64",
    20: "uint8", 21: "int8", 22: "bfloat16", 23: "complex64", 24: "complex128",
}  # fmt: skip
_CODES = {label: code for code, label in DTYPES.items()}

# The description is a protobuf message, whose only two fields are variable-length integers.
_DTYPE_TAG, _SIZE_TAG = 0x08, 0x10


def _encode(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _encode(number >> 7)


def _decode(data: bytes) -> Iterator[int]:
    number = shift = 0
    for byte in data:
        number, shift = number | (byte & 127) << shift, shift + 7
        if byte < 128:
            yield number
            number = shift = 0


def write(x: object, file: IO[bytes]) -> None:
    """Append the record of `x`."""
    if not isinstance(x, Tensor):
        raise invalid_argument(
            f"save: use_binary_format takes one Tensor, but got a {type(x).__name__}."
        )
    array = array_of(x)
    description = bytes([_DTYPE_TAG, _CODES[x.dtype.label]])
    description += b"".join(bytes([_SIZE_TAG]) + _encode(size) for size in x.shape)
    file.write(struct.pack("<IQIi", 0, 0, 0, len(description)) + description)
    file.writelines(chunks(array))


def _check_left(file: IO[bytes], count: int, what: str) -> None:
    """Refuse a size that the file cannot hold, before memory is set aside for it."""
    if file.seekable():
        here = file.tell()
        left = file.seek(0, os.SEEK_END) - here
        file.seek(here)
        if count > left:
            raise EOFError(f"{what} is cut short: it needs {count} bytes, and {left} are left")


def _read_exactly(file: IO[bytes], count: int) -> bytes:
    _check_left(file, count, "the tensor's header")
    data = file.read(count)
    if len(data) < count:
        raise EOFError("the tensor's header is cut short")
    return data


def read(file: IO[bytes]) -> Tensor:
    """Read the next record."""
    _, levels = struct.unpack("<IQ", _read_exactly(file, 12))
    for _ in range(levels):  # Sequence offsets, which tensors no longer carry.
        _read_exactly(file, *struct.unpack("<Q", _read_exactly(file, 8)))
    _, length = struct.unpack("<II", _read_exactly(file, 8))
    numbers = list(_decode(_read_exactly(file, length)))
    if numbers[::2] != [_DTYPE_TAG] + [_SIZE_TAG] * (len(numbers) // 2 - 1):
        raise ValueError("it does not describe a tensor")
    code, *shape = numbers[1::2]
    if code not in DTYPES:
        raise ValueError(f"the dtype code {code} is unknown")
    size = math.prod(shape) * as_dtype(DTYPES[code]).itemsize
    _check_left(file, size, f"a tensor of shape {shape}")
    return read_tensor(file, shape, DTYPES[code])
