"""Checks and conversions for the arguments that many operators share."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from operator import index
from typing import TYPE_CHECKING, Any, TypeVar

import paddle
from paddle import _C
from paddle._errors import invalid_argument, invalid_type
from paddle._tensor import Tensor

if TYPE_CHECKING:
    from paddle._typing import Axes, IntLike

Choice = TypeVar("Choice")


def integers(values: Axes) -> list[int]:
    """A list of ints from an int, a tensor, or a sequence of either."""
    return _C.integers(values)


def one_axis(axis: IntLike, ndim: int) -> int:
    """`axis` counted from the front. A 0-d tensor takes 0 and -1, as if it had one axis."""
    return _C.wrap_axis(axis, ndim)


def many_axes(axes: Axes | None, ndim: int) -> list[int]:
    """Distinct axes counted from the front; None and the empty list mean all of them."""
    return _C.wrap_axes(axes, ndim)


def integer(value: IntLike, name: str) -> int:
    """`value` as an int, refusing floats."""
    try:
        return index(value)
    except TypeError:
        raise invalid_type(f"{name} must be an integer, but is {value!r}.") from None


def one_of(value: Choice, choices: Collection[Choice], name: str) -> Choice:
    """`value`, if it is among `choices`."""
    if value not in tuple(choices):
        listed = ", ".join(map(repr, choices))
        raise invalid_argument(f"{name} must be one of {listed}, but is {value!r}.")
    return value


def check_rank(x: Tensor, name: str, *ranks: int) -> None:
    """Refuse anything but a tensor with one of the given numbers of axes."""
    if not isinstance(x, Tensor):
        raise invalid_argument(f"{name} must be a Tensor, but is a {type(x).__name__}.")
    if x.ndim not in ranks:
        wanted = " or ".join(map(str, ranks))
        raise invalid_argument(f"{name} must have {wanted} axes, but has shape {list(x.shape)}.")


def size_of(x: Tensor, axis: int) -> Any:
    """`x.shape[axis]`, for code outside operators. In a graph, a dynamic size is a 0-d tensor."""
    size = x.shape[axis]
    return paddle.shape(x)[axis] if isinstance(size, int) and size < 0 else size


def may_match(shape: Sequence[Any], wanted: Sequence[Any]) -> bool:
    """Whether two shapes are equal, leaving aside the sizes that a graph does not know yet."""
    return len(shape) == len(wanted) and all(
        not (isinstance(a, int) and isinstance(b, int)) or a == b or min(a, b) < 0
        for a, b in zip(shape, wanted, strict=True)
    )
