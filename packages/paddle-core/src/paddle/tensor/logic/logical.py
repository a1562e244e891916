"""Logical operators, for which any non-zero number is true."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._op import inplace, op

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import (
        Operand,
    )

__all__ = [
    "logical_and",
    "logical_and_",
    "logical_not",
    "logical_not_",
    "logical_or",
    "logical_or_",
    "logical_xor",
    "logical_xor_",
]


@op
def logical_and(
    x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Whether both elements are non-zero.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.

    Examples:
        >>> paddle.logical_and(paddle.to_tensor([0, 1, 2]), paddle.to_tensor([0, 0, 3])).tolist()
        [False, False, True]
    """
    return _C.logical_and(x, y)


@op
def logical_or(
    x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Whether either element is non-zero.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.

    Examples:
        >>> paddle.logical_or(paddle.to_tensor([0, 1, 2]), paddle.to_tensor([0, 0, 3])).tolist()
        [False, True, True]
    """
    return _C.logical_or(x, y)


@op
def logical_xor(
    x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Whether exactly one of the two elements is non-zero.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.

    Examples:
        >>> paddle.logical_xor(paddle.to_tensor([0, 1, 2]), paddle.to_tensor([0, 0, 3])).tolist()
        [False, True, False]
    """
    return _C.logical_xor(x, y)


@op
def logical_not(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """Whether each element is zero.

    Args:
        x: A tensor of any dtype.

    Examples:
        >>> paddle.logical_not(paddle.to_tensor([0, 2])).tolist()
        [True, False]
    """
    return _C.logical_not(x)


logical_and_ = inplace(logical_and)
logical_or_ = inplace(logical_or)
logical_xor_ = inplace(logical_xor)
logical_not_ = inplace(logical_not)
