"""What the writer and the reader of checkpoints agree on."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Mapping
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from paddle import _C
from paddle._errors import invalid_argument
from paddle.framework.dtype import as_dtype

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import Array, DTypeLike

Location = str | os.PathLike[str] | IO[bytes]

NAME_TABLE = "StructuredToParameterName@@"
"""The key under which a flat dict of tensors lists their names."""

SPLIT_TABLE = "UnpackBigParamInfor@@"
"""The key under which it lists the arrays that were cut up, for protocols 2 and 3."""

_CHUNK_BYTES = 1 << 20


def array_of(x: Tensor) -> Array:
    """The array that stands for `x` in a file. It shares a host tensor's memory."""
    if x._device == "meta":
        raise invalid_argument(f"save: {x.name} holds no values yet; initialize it first.")
    if x.dtype.label.startswith("float8"):
        raise invalid_argument(f"save: {x.name} is {x.dtype.label}, which needs safetensors=True.")
    return _C.to_array(x, copy=False)


def chunks(array: Array) -> Iterator[bytes]:
    """The elements in row-major order, a little at a time so that no second copy exists."""
    pieces: Any = np.nditer(
        array,
        flags=["external_loop", "buffered", "zerosize_ok"],
        order="C",
        buffersize=max(1, _CHUNK_BYTES // max(1, array.itemsize)),
    )
    return (piece.tobytes() for piece in pieces)


def read_tensor(file: Any, shape: list[int], dtype: DTypeLike) -> Tensor:
    """Read row-major elements straight into a new tensor."""
    raw = _C.empty([math.prod(shape) * as_dtype(dtype).itemsize], "uint8")
    unread = _C.to_array(raw, copy=False).data
    while unread:
        count = file.readinto(unread)
        if not count:
            raise EOFError(f"a tensor of shape {shape} is cut short")
        unread = unread[count:]
    return _C.detach(_C.view(_C.view_dtype(raw, dtype), shape))


def read_options(given: Mapping[str, Any], call: str, **defaults: Any) -> dict[str, Any]:
    """`defaults`, overridden by the keywords that were given."""
    for name in given.keys() - defaults.keys():
        raise invalid_argument(f"{call}: there is no option {name!r}; choose from {[*defaults]}.")
    return {**defaults, **given}
