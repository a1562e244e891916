"""What `Tensor.shape` and `Tensor.size` return."""

from __future__ import annotations

import math
from collections.abc import Iterable
from operator import index
from typing import Any, SupportsIndex, overload

from paddle._errors import invalid_type, out_of_range


class Size(list[int]):
    """A tensor's shape: a list that also equals, and joins with, tuples.

    Args:
        sizes: The length of each axis.

    Examples:
        >>> shape = paddle.ones([2, 3]).shape
        >>> shape
        paddle.Size([2, 3])
        >>> shape == [2, 3] and shape[1:] == (3,)
        True
    """

    __slots__ = ()

    def __init__(self, sizes: Iterable[SupportsIndex] = (), /) -> None:
        try:
            super().__init__(map(index, sizes))
        except TypeError:
            raise invalid_type(f"Size: expected integers, but got {sizes!r}.") from None

    def numel(self) -> int:
        """The number of elements in a tensor of this shape.

        Examples:
            >>> paddle.Size([2, 3]).numel()
            6
        """
        return math.prod(self)

    def __repr__(self) -> str:
        return f"paddle.Size({super().__repr__()})"

    def __eq__(self, other: object) -> bool:
        return list.__eq__(self, list(other) if isinstance(other, tuple) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    @overload
    def __getitem__(self, key: SupportsIndex, /) -> int: ...
    @overload
    def __getitem__(self, key: slice, /) -> Size: ...
    def __getitem__(self, key: Any, /) -> Any:
        found = _list_item(self, key)
        return _unchecked(found) if type(key) is slice else found

    def __add__(self, other: Iterable[Any], /) -> Size:  # type: ignore[override]
        return _unchecked([*self, *other]) if isinstance(other, list | tuple) else NotImplemented

    def __radd__(self, other: Iterable[Any], /) -> Size:
        return _unchecked([*other, *self]) if isinstance(other, list | tuple) else NotImplemented

    def __mul__(self, times: SupportsIndex, /) -> Size:
        return _unchecked(list.__mul__(self, times))

    __rmul__ = __mul__


_list_item: Any = list.__getitem__


def _unchecked(sizes: list[int]) -> Size:
    """A `Size` that may hold tensors, as the shapes that programs piece together do."""
    size = list.__new__(Size)
    size.extend(sizes)
    return size


class ElementCount(int):
    """The number of elements. Calling it gives the shape, as PyTorch's `size()` does."""

    shape: Size

    @overload
    def __call__(self, dim: None = None) -> Size: ...
    @overload
    def __call__(self, dim: int) -> int: ...
    def __call__(self, dim: int | None = None) -> Size | int:
        return self.shape if dim is None else along(self.shape, dim, "size")


def along(values: list[int], axis: int, call: str) -> int:
    """The entry of `values`, which has one for each axis, that belongs to `axis`."""
    if not -len(values) <= axis < len(values):
        raise out_of_range(f"{call}: there is no axis {axis} in a tensor with {len(values)} axes.")
    return values[axis]
