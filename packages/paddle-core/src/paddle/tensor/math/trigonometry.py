"""Trigonometric and hyperbolic functions of each element."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from paddle import _C
from paddle._op import inplace, op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype as DType
from paddle.tensor._operands import (
    floating,
)

if TYPE_CHECKING:
    from paddle._typing import (
        Operand,
    )

__all__ = [
    "acos",
    "acos_",
    "acosh",
    "acosh_",
    "asin",
    "asin_",
    "asinh",
    "asinh_",
    "atan",
    "atan2",
    "atan_",
    "atanh",
    "atanh_",
    "cos",
    "cos_",
    "cosh",
    "cosh_",
    "deg2rad",
    "rad2deg",
    "sin",
    "sin_",
    "sinc",
    "sinc_",
    "sinh",
    "sinh_",
    "stanh",
    "tan",
    "tan_",
    "tanh",
    "tanh_",
]


@op
def sin(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The sine of each element, taken in radians.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.sin(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([0.   , 0.841], dtype=float32)
    """
    return _C.sin(x)


@op
def cos(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The cosine of each element, taken in radians.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.cos(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([1.  , 0.54], dtype=float32)
    """
    return _C.cos(x)


@op
def tan(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The tangent of each element, taken in radians.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.tan(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([0.   , 1.557], dtype=float32)
    """
    return _C.tan(x)


@op
def asin(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The inverse sine of each element, between -π/2 and π/2.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.asin(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([0.   , 1.571], dtype=float32)
    """
    return _C.asin(x)


@op
def acos(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The inverse cosine of each element, between 0 and π.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.acos(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([1.571, 0.   ], dtype=float32)
    """
    return _C.acos(x)


@op
def atan(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The inverse tangent of each element, between -π/2 and π/2.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.atan(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([0.   , 0.785], dtype=float32)
    """
    return _C.atan(x)


@op
def sinh(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The hyperbolic sine of each element.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.sinh(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([0.   , 1.175], dtype=float32)
    """
    return _C.sinh(x)


@op
def cosh(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The hyperbolic cosine of each element.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.cosh(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([1.   , 1.543], dtype=float32)
    """
    return _C.cosh(x)


@op
def tanh(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The hyperbolic tangent of each element.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.tanh(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([0.   , 0.762], dtype=float32)
    """
    return _C.tanh(x)


@op
def asinh(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The inverse hyperbolic sine of each element.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.asinh(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([0.   , 0.881], dtype=float32)
    """
    return _C.asinh(x)


@op
def acosh(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The inverse hyperbolic cosine of each element.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.acosh(paddle.to_tensor([1.0, 2.0])).numpy().round(3)
        array([0.   , 1.317], dtype=float32)
    """
    return _C.acosh(x)


@op
def atanh(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The inverse hyperbolic tangent of each element.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.atanh(paddle.to_tensor([0.0, 0.5])).numpy().round(3)
        array([0.   , 0.549], dtype=float32)
    """
    return _C.atanh(x)


@op
def atan2(x: Operand, y: Operand, name: str | None = None) -> Tensor:
    """The angle, between -π and π, of each point with ordinate `x` and abscissa `y`.

    Args:
        x: The ordinates. If both operands are integer tensors, the result is float64.
        y: The abscissas, which broadcast with `x`.

    Examples:
        >>> paddle.atan2(paddle.to_tensor([1.0, -1.0]), paddle.to_tensor([-1.0])).numpy().round(3)
        array([ 2.356, -2.356], dtype=float32)
    """
    if isinstance(x, Tensor) and _C.result_type([x, y]).is_integer:
        x = _C.cast(x, DType.FLOAT64)
    return _C.atan2(x, y)


@op
def stanh(
    x: Tensor, scale_a: float = 0.67, scale_b: float = 1.7159, name: str | None = None
) -> Tensor:
    """`scale_b * tanh(scale_a * x)` for each element.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.
        scale_a: The factor for the input.
        scale_b: The factor for the output.

    Examples:
        >>> paddle.stanh(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([0.   , 1.004], dtype=float32)
    """
    return _C.tanh(floating(x) * scale_a) * scale_b


@op
def sinc(x: Tensor, name: str | None = None) -> Tensor:
    """`sin(πx) / (πx)` for each element, which is 1 at zero.

    Args:
        x: A real tensor; integers give the default floating-point dtype.

    Examples:
        >>> paddle.sinc(paddle.to_tensor([0.0, 0.5])).numpy().round(3)
        array([1.   , 0.637], dtype=float32)
    """
    return _C.sinc_derivative(x, 0)


@op
def deg2rad(x: Tensor, name: str | None = None) -> Tensor:
    """Each angle converted from degrees to radians.

    Args:
        x: A real tensor; integers give the default floating-point dtype.

    Examples:
        >>> paddle.deg2rad(paddle.to_tensor([180.0])).numpy().round(3)
        array([3.142], dtype=float32)
    """
    return floating(x) * (math.pi / 180)


@op
def rad2deg(x: Tensor, name: str | None = None) -> Tensor:
    """Each angle converted from radians to degrees.

    Args:
        x: A real tensor; integers give the default floating-point dtype.

    Examples:
        >>> paddle.rad2deg(paddle.to_tensor([np.pi])).numpy().round(3)
        array([180.], dtype=float32)
    """
    return floating(x) * (180 / math.pi)


sin_ = inplace(sin)
cos_ = inplace(cos)
tan_ = inplace(tan)
asin_ = inplace(asin)
acos_ = inplace(acos)
atan_ = inplace(atan)
sinh_ = inplace(sinh)
cosh_ = inplace(cosh)
tanh_ = inplace(tanh)
asinh_ = inplace(asinh)
acosh_ = inplace(acosh)
atanh_ = inplace(atanh)
sinc_ = inplace(sinc)
