"""Operators on the bits of integers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._op import inplace, op
from paddle.tensor._operands import (
    tensor,
)
from paddle.tensor.attribute.limits import finite_range

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import (
        Operand,
    )

__all__ = [
    "bitwise_and",
    "bitwise_and_",
    "bitwise_invert",
    "bitwise_invert_",
    "bitwise_left_shift",
    "bitwise_left_shift_",
    "bitwise_not",
    "bitwise_not_",
    "bitwise_or",
    "bitwise_or_",
    "bitwise_right_shift",
    "bitwise_right_shift_",
    "bitwise_xor",
    "bitwise_xor_",
]


def _write(x: Tensor, result: Tensor) -> Tensor:
    # `inplace` would pass on the position of `out`, which these variants lack.
    _C.overwrite(tensor(x), result, may_reshape=False)
    return x


@op
def bitwise_and(
    x: Operand, y: Operand, out: Tensor | None = None, name: str | None = None
) -> Tensor:
    """The bits that are set in both operands.

    Args:
        x: An integer or bool tensor.
        y: Another, which broadcasts with `x`.

    Examples:
        >>> paddle.bitwise_and(paddle.to_tensor([12]), paddle.to_tensor([10])).tolist()
        [8]
    """
    return _C.bitwise_and(x, y)


@op
def bitwise_and_(x: Tensor, y: Operand, name: str | None = None) -> Tensor:
    """Like `bitwise_and`, but write the result into `x` and return it.

    Examples:
        >>> paddle.bitwise_and_(paddle.to_tensor([12]), paddle.to_tensor([10])).tolist()
        [8]
    """
    return _write(x, bitwise_and(x, y))


@op
def bitwise_or(
    x: Operand, y: Operand, out: Tensor | None = None, name: str | None = None
) -> Tensor:
    """The bits that are set in either operand.

    Args:
        x: An integer or bool tensor.
        y: Another, which broadcasts with `x`.

    Examples:
        >>> paddle.bitwise_or(paddle.to_tensor([12]), paddle.to_tensor([10])).tolist()
        [14]
    """
    return _C.bitwise_or(x, y)


@op
def bitwise_or_(x: Tensor, y: Operand, name: str | None = None) -> Tensor:
    """Like `bitwise_or`, but write the result into `x` and return it.

    Examples:
        >>> paddle.bitwise_or_(paddle.to_tensor([12]), paddle.to_tensor([10])).tolist()
        [14]
    """
    return _write(x, bitwise_or(x, y))


@op
def bitwise_xor(
    x: Operand, y: Operand, out: Tensor | None = None, name: str | None = None
) -> Tensor:
    """The bits that are set in exactly one operand.

    Args:
        x: An integer or bool tensor.
        y: Another, which broadcasts with `x`.

    Examples:
        >>> paddle.bitwise_xor(paddle.to_tensor([12]), paddle.to_tensor([10])).tolist()
        [6]
    """
    return _C.bitwise_xor(x, y)


@op
def bitwise_xor_(x: Tensor, y: Operand, name: str | None = None) -> Tensor:
    """Like `bitwise_xor`, but write the result into `x` and return it.

    Examples:
        >>> paddle.bitwise_xor_(paddle.to_tensor([12]), paddle.to_tensor([10])).tolist()
        [6]
    """
    return _write(x, bitwise_xor(x, y))


@op
def bitwise_not(x: Tensor, out: Tensor | None = None, name: str | None = None) -> Tensor:
    """Each element with its bits flipped.

    Args:
        x: An integer or bool tensor.

    Examples:
        >>> paddle.bitwise_not(paddle.to_tensor([0, 5])).tolist()
        [-1, -6]
    """
    return _C.bitwise_not(x)


@op
def bitwise_not_(x: Tensor, name: str | None = None) -> Tensor:
    """Like `bitwise_not`, but write the result into `x` and return it.

    Examples:
        >>> paddle.bitwise_not_(paddle.to_tensor([0, 5])).tolist()
        [-1, -6]
    """
    return _write(x, bitwise_not(x))


@op
def bitwise_left_shift(
    x: Operand,
    y: Operand,
    is_arithmetic: bool = True,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """Shift the bits of `x` to the left, bringing in zeros.

    Args:
        x: An integer tensor.
        y: The number of places, which broadcasts with `x`. A negative number, or the width of the
            dtype and more, shifts every bit out.
        is_arithmetic: Both kinds of shift to the left give the same bits.

    Examples:
        >>> paddle.bitwise_left_shift(paddle.to_tensor([1, 3]), paddle.to_tensor([2])).tolist()
        [4, 12]
    """
    return _C.shift_left(x, y)


@op
def bitwise_right_shift(
    x: Operand,
    y: Operand,
    is_arithmetic: bool = True,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """Shift the bits of `x` to the right.

    Args:
        x: An integer tensor.
        y: The number of places, which broadcasts with `x`. A negative number, or the width of the
            dtype and more, shifts every bit out.
        is_arithmetic: Whether to bring in copies of the sign bit, rather than zeros.

    Examples:
        >>> paddle.bitwise_right_shift(paddle.to_tensor([-8, 8]), paddle.to_tensor([2])).tolist()
        [-2, 2]
    """
    if is_arithmetic:
        return _C.shift_right(x, y)
    # One place with the sign bit cleared makes the rest of the shift bring in zeros.
    halved = _C.bitwise_and(_C.shift_right(x, 1), finite_range(_C.result_type([x, y]))[1])
    return _C.where(_C.equal(y, 0), x, _C.shift_right(halved, _C.subtract(y, 1)))


bitwise_left_shift_ = inplace(bitwise_left_shift)
bitwise_right_shift_ = inplace(bitwise_right_shift)

bitwise_invert = bitwise_not
bitwise_invert_ = bitwise_not_
