"""The wire format of protobuf, without schemas."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    """The signed number at `at`, and the position after it."""
    number = 0
    for index, byte in enumerate(data[at : at + 10]):
        number |= (byte & 127) << 7 * index
        if byte < 128:
            return number - (number >> 63 << 64), at + index + 1
    raise ValueError("a number is cut short")


def fields(data: bytes) -> Iterator[tuple[int, Any]]:
    """The number of each field of a message, with an integer or bytes."""
    at = 0
    while at < len(data):
        key, at = read_varint(data, at)
        wire = key & 7
        if wire == _VARINT:
            number, at = read_varint(data, at)
            yield key >> 3, number
            continue
        if wire not in (_FIXED64, _BYTES, _FIXED32):
            raise ValueError("it is neither JSON nor protobuf")
        size, at = read_varint(data, at) if wire == _BYTES else (8 if wire == _FIXED64 else 4, at)
        if not 0 <= size <= len(data) - at:
            raise ValueError(f"a field declares {size} bytes, but {len(data) - at} are left")
        yield key >> 3, data[at : at + size]
        at += size


def _varint(number: int) -> bytes:
    groups = [number >> shift & 127 for shift in range(0, number.bit_length() or 1, 7)]
    return bytes([*(group | 128 for group in groups[:-1]), groups[-1]])


def message(values: Mapping[int, int | str | bytes]) -> bytes:
    """A message with these fields. No integer is negative."""
    parts = []
    for field, value in values.items():
        if isinstance(value, int):
            parts += [_varint(field << 3 | _VARINT), _varint(value)]
        else:
            content = value.encode() if isinstance(value, str) else value
            parts += [_varint(field << 3 | _BYTES), _varint(len(content)), content]
    return b"".join(parts)
