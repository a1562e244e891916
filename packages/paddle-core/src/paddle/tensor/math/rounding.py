"""Rounding each element."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import integer
from paddle._op import inplace, op
from paddle.framework.dtype import dtype as DType
from paddle.tensor._operands import (
    tensor,
    widened,
)
from paddle.tensor.attribute import finfo

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = [
    "ceil",
    "ceil_",
    "floor",
    "floor_",
    "frac",
    "frac_",
    "round",
    "round_",
    "trunc",
    "trunc_",
]


@op
def ceil(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """Each element rounded up.

    Args:
        x: A real tensor, whose dtype the result keeps.

    Examples:
        >>> paddle.ceil(paddle.to_tensor([-1.5, 1.5])).tolist()
        [-1.0, 2.0]
    """
    return _C.ceil(x)


@op
def floor(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """Each element rounded down.

    Args:
        x: A real tensor, whose dtype the result keeps.

    Examples:
        >>> paddle.floor(paddle.to_tensor([-1.5, 1.5])).tolist()
        [-2.0, 1.0]
    """
    return _C.floor(x)


@op
def trunc(input: Tensor, name: str | None = None) -> Tensor:
    """Each element rounded towards zero.

    Args:
        input: A real tensor, whose dtype the result keeps.

    Examples:
        >>> paddle.trunc(paddle.to_tensor([-1.5, 1.5])).tolist()
        [-1.0, 1.0]
    """
    return _C.trunc(input)


@op
def round(
    x: Tensor, decimals: int = 0, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Each element rounded to the nearest number, and halves to the even one.

    Args:
        x: A tensor, whose dtype the result keeps.
        decimals: The decimal places to keep; -1 rounds to tens.

    Examples:
        >>> paddle.round(paddle.to_tensor([0.5, 1.5, 2.6])).tolist()
        [0.0, 2.0, 3.0]
    """
    if tensor(x).dtype.is_complex:
        return _C.as_complex(round(_C.as_real(x), decimals))
    if decimals == 0:
        return _C.round(x)
    is_whole = not x.dtype.is_floating_point
    values = _C.cast(x, DType.FLOAT64) if is_whole else widened(x)
    unit = min(10.0 ** min(abs(integer(decimals, "decimals")), 308), finfo(values.dtype).max)
    if decimals < 0:
        return _C.cast(_C.round(values / unit) * unit, x.dtype)
    if is_whole:
        return _C.round(x)
    scaled = _C.round(values * unit)
    # A number that overflows when scaled has no digits in those places.
    return _C.cast(_C.where(_C.isfinite(scaled), scaled / unit, _C.detach(values)), x.dtype)


@op
def frac(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The fractional part of each element, with its sign.

    Args:
        x: A real tensor, whose dtype the result keeps.

    Examples:
        >>> paddle.frac(paddle.to_tensor([-1.5, 2.25])).tolist()
        [-0.5, 0.25]
    """
    return _C.subtract(x, _C.trunc(x))


ceil_ = inplace(ceil)
floor_ = inplace(floor)
trunc_ = inplace(trunc)
round_ = inplace(round)
frac_ = inplace(frac)
