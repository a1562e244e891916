"""The safetensors format: a length, a JSON table, then the elements of each tensor.

The library of that name copies whole files when they hold bfloat16 and takes no streams, so the
table is read and written here.
"""

from __future__ import annotations

import json
import math
import os
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from paddle import _C
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle.framework.dtype import as_dtype
from paddle.framework.io.layout import array_of, chunks, read_tensor

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

_DTYPES = {
    "BOOL": "bool", "U8": "uint8", "I8": "int8", "I16": "int16", "I32": "int32", "I64": "int64",
    "F16": "float16", "BF16": "bfloat16", "F32": "float32", "F64": "float64", "C64": "complex64",
    "F8_E4M3": "float8_e4m3fn", "F8_E5M2": "float8_e5m2",
}  # fmt: skip
_CODES = {label: code for code, label in _DTYPES.items()}
_LARGEST_TABLE = 100_000_000


def is_opening(opening: bytes) -> bool:
    """Whether a file that starts with these bytes is in this format."""
    return opening[8:9] == b"{" and 2 <= int.from_bytes(opening[:8], "little") <= _LARGEST_TABLE


def write(state: object, file: IO[bytes]) -> None:
    """Write a flat dict of tensors or arrays."""
    if not isinstance(state, dict):
        raise invalid_argument(f"save: safetensors holds a dict, not a {type(state).__name__}.")
    tensors = {}
    for key, value in state.items():
        x = _C.from_array(value) if isinstance(value, np.ndarray) else value
        if not isinstance(key, str) or key == "__metadata__":
            raise invalid_argument(f"save: {key!r} cannot name a tensor in safetensors.")
        if not isinstance(x, Tensor) or x.dtype.label not in _CODES:
            kind = x.dtype.label if isinstance(x, Tensor) else type(x).__name__
            raise invalid_argument(f"save: safetensors cannot hold {key!r}, which is {kind}.")
        tensors[key] = x

    # The widest elements come first, so that each tensor is aligned in a mapped file.
    order = sorted(tensors, key=lambda key: -tensors[key].itemsize)
    table: dict[str, Any] = dict.fromkeys(tensors)
    end = 0
    for key in order:
        x = tensors[key]
        start, end = end, end + x._numel * x.itemsize
        table[key] = {
            "dtype": _CODES[x.dtype.label],
            "shape": x.shape,
            "data_offsets": [start, end],
        }
    header = json.dumps(table, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    file.write(len(header).to_bytes(8, "little") + header)
    for key in order:
        x = _C.detach(tensors[key])
        is_float8 = x.dtype.label.startswith("float8")
        file.writelines(chunks(array_of(_C.view_dtype(x, "uint8") if is_float8 else x)))


def read(file: IO[bytes]) -> dict[str, Tensor]:
    """Read every tensor."""
    opening = file.read(9)
    if not is_opening(opening):
        raise ValueError("it is not a safetensors file")
    length = int.from_bytes(opening[:8], "little")
    header = opening[8:] + file.read(length - 1)
    if len(header) < length:
        raise EOFError("the table of tensors is cut short")
    table = json.loads(header)
    table.pop("__metadata__", None)
    end = 0
    for key, entry in sorted(table.items(), key=lambda item: item[1]["data_offsets"]):
        if entry["dtype"] not in _DTYPES:
            raise ValueError(f"{key!r} has the dtype {entry['dtype']}, which tensors lack")
        kind = as_dtype(_DTYPES[entry["dtype"]])
        start, end = end, end + math.prod(entry["shape"]) * kind.itemsize
        if entry["data_offsets"] != [start, end]:
            raise ValueError(f"the offsets of {key!r} disagree with the shapes")
        table[key] = read_tensor(file, entry["shape"], kind)
    return dict(table)


class MmapStorage:
    """A file mapped into memory, which is how the safetensors library hands over tensors.

    Writing to the tensors leaves the file as it is.

    Args:
        filename: The file.
        nbytes: How much of it to map.

    Examples:
        >>> np.arange(4, dtype="int32").tofile("numbers")
        >>> paddle.MmapStorage("numbers", 16).get_slice("int32", 1, 3).tolist()
        [1, 2]
    """

    def __init__(self, filename: str | os.PathLike[str], nbytes: int) -> None:
        size = os.path.getsize(filename)
        if not 0 < nbytes <= size:
            raise invalid_argument(
                f"MmapStorage: cannot map {nbytes} bytes of {filename}, which has {size}."
            )
        self._bytes = np.asarray(np.memmap(filename, np.uint8, "c", shape=nbytes))

    def get_slice(
        self, dtype: DTypeLike = "uint8", start: int = 0, stop: int = -1, step: int = 1
    ) -> Tensor:
        """A run of the file's contents, without a copy.

        Args:
            dtype: How to read the bytes.
            start: The first element.
            stop: The element after the last; -1 is the end of the mapping.
            step: The distance between elements.
        """
        whole = len(self._bytes) // as_dtype(dtype).itemsize * as_dtype(dtype).itemsize
        elements = _C.view_dtype(_C.from_array(self._bytes[:whole], copy=False), dtype)
        return _C.slice(elements, 0, start, None if stop == -1 else stop, step)
