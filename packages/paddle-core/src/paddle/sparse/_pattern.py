"""Where a sparse tensor's entries lie, and the arithmetic on such positions."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterable, Sequence
from math import prod
from typing import TYPE_CHECKING, Any, TypeVar

import paddle
from paddle import _C
from paddle._errors import invalid_argument
from paddle.framework.dtype import dtype
from paddle.tensor._positions import flat, positions

if TYPE_CHECKING:
    from paddle._tensor import Tensor

Derived = TypeVar("Derived")

_KEY_LIMIT = 2**63


def strides_of(sizes: Sequence[int]) -> list[int]:
    """How far a step along each axis moves the row-major position."""
    if prod(sizes) >= _KEY_LIMIT:
        raise invalid_argument(f"the positions in shape {list(sizes)} do not fit in 64 bits.")
    return [prod(sizes[axis + 1 :]) for axis in range(len(sizes))]


def unravel(keys: Tensor, sizes: Sequence[int]) -> list[Tensor]:
    """The coordinates of row-major positions."""
    return [
        keys // max(stride, 1) % max(size, 1)
        for stride, size in zip(strides_of(sizes), sizes, strict=True)
    ]


def tally(groups: Tensor, count: int) -> Tensor:
    """How often each number below `count` occurs."""
    return _C.scatter(_C.full([count], 0, "int64", groups._device), 0, [groups], 1, "add")


def owners(lengths: Tensor) -> Tensor:
    """For consecutive runs with these lengths, the run that each element belongs to."""
    total = int(_C.sum(lengths))
    return _C.cumsum(tally(_C.cumsum(lengths, 0), total + 1), 0)[:total]


def ranges(starts: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """The members of many ranges, one after the other: which range each is in, and its value."""
    which = owners(lengths)
    shifts = starts - (_C.cumsum(lengths, 0) - lengths)
    return which, positions(len(which), which) + shifts[which]


def true_positions(mask: Tensor) -> Tensor:
    """Where a vector is not zero."""
    return flat(_C.nonzero(mask))


class Pattern:
    """The coordinates of some entries. It never changes, so tensors share it and what it derives.

    Attributes:
        coordinates: An int64 vector for each sparse axis.
        sizes: The lengths of those axes.
        index_dtype: The dtype in which users see the coordinates.
        is_coalesced: Whether the entries are known to be distinct and in row-major order.
    """

    def __init__(
        self,
        coordinates: Sequence[Tensor],
        sizes: Sequence[int],
        index_dtype: dtype = dtype.INT64,
        is_coalesced: bool = False,
    ) -> None:
        self.coordinates, self.sizes = list(coordinates), list(sizes)
        self.index_dtype, self.is_coalesced = index_dtype, is_coalesced
        self._derived: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.coordinates[0])

    def changed(
        self, coordinates: Sequence[Tensor], sizes: Sequence[int], is_coalesced: bool = False
    ) -> Pattern:
        """Other entries, with the same index dtype if that can hold them."""
        fits = max(sizes) <= 2 ** (8 * self.index_dtype.itemsize - 1)
        return Pattern(coordinates, sizes, self.index_dtype if fits else dtype.INT64, is_coalesced)

    def derive(self, key: Hashable, compute: Callable[[], Derived]) -> Derived:
        """The result of `compute`, which runs only the first time for each `key`."""
        if key not in self._derived:
            self._derived[key] = compute()
        result: Derived = self._derived[key]
        return result

    def project(self, axes: Iterable[int]) -> Pattern:
        """The entries on some axes only, or on one axis of size 1 if there are none."""
        kept = list(axes)
        if not kept:
            return self.changed([paddle.zeros_like(self.coordinates[0])], [1])
        return self.changed([self.coordinates[a] for a in kept], [self.sizes[a] for a in kept])

    def keys(self) -> Tensor:
        """The row-major position of each entry."""
        *leading, last = self.coordinates
        steps = zip(leading, strides_of(self.sizes), strict=False)
        return functools.reduce(_C.add, (along * stride for along, stride in steps), last)

    def distinct(self) -> tuple[Pattern, Tensor]:
        """The coalesced pattern, and the place that each entry has in it."""
        return self.derive("distinct", self._find_distinct)

    def _find_distinct(self) -> tuple[Pattern, Tensor]:
        if prod(self.sizes) < _KEY_LIMIT:
            _, firsts, places = paddle.unique(self.keys(), True, True)
        else:
            _, firsts, places = paddle.unique(_C.stack(self.coordinates, 1), True, True, axis=0)
        return self.changed([along[firsts] for along in self.coordinates], self.sizes, True), places

    def equals(self, other: Pattern) -> bool:
        """Whether both list the same entries in the same order."""
        pairs = zip(self.coordinates, other.coordinates, strict=True)
        return self is other or (
            len(self) == len(other) and all(bool(_C.all(a == b)) for a, b in pairs)
        )
