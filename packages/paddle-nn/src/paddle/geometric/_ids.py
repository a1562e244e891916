"""The lists of nodes, edges and segments that every function here is given."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import invalid_argument
from paddle.tensor._operands import tensor
from paddle.tensor._positions import check_index, flat

if TYPE_CHECKING:
    from paddle._tensor import Tensor


def vector(x: Tensor, name: str, length: int | None = None) -> Tensor:
    """A vector from one of shape [n] or [n, 1]."""
    if tensor(x, name).ndim == 0 or x.shape[1:] not in ([], [1]):
        raise invalid_argument(f"{name} must have shape [n] or [n, 1], but has {list(x.shape)}.")
    if length not in (None, len(x)):
        raise invalid_argument(f"{name} must have length {length}, but has {len(x)}.")
    return flat(x)


def ids(x: Tensor, name: str, length: int | None = None) -> Tensor:
    """An int64 vector from int32 or int64 of shape [n] or [n, 1]."""
    check_index(x, name)
    return _C.cast(vector(x, name, length), "int64")


def row_count(x: Tensor, name: str) -> int:
    """The length of the first axis, which must exist."""
    if tensor(x, name).ndim == 0:
        raise invalid_argument(f"{name} must have at least one axis, but is 0-d.")
    return len(x)
