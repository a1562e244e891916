"""Elementwise operators on two operands, which broadcast and promote."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from paddle import _C
from paddle._arguments import one_of
from paddle._op import inplace, op

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import (
        Number,
        Operand,
    )

__all__ = [
    "add",
    "add_",
    "div",
    "div_",
    "divide",
    "divide_",
    "floor_divide",
    "floor_divide_",
    "floor_mod",
    "floor_mod_",
    "fmax",
    "fmin",
    "gcd",
    "gcd_",
    "heaviside",
    "hypot",
    "hypot_",
    "lcm",
    "lcm_",
    "logaddexp",
    "maximum",
    "minimum",
    "mod",
    "mod_",
    "mul",
    "mul_",
    "multiply",
    "multiply_",
    "pow",
    "pow_",
    "remainder",
    "remainder_",
    "sub",
    "sub_",
    "subtract",
    "subtract_",
    "true_divide",
]


@op
def add(
    x: Operand, y: Operand, name: str | None = None, *, alpha: Number = 1, out: Tensor | None = None
) -> Tensor:
    """`x + alpha * y` for each element.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.
        alpha: A factor for `y`.

    Examples:
        >>> paddle.add(paddle.to_tensor([1, 2]), paddle.to_tensor([10])).tolist()
        [11, 12]
    """
    return _C.add(x, y if alpha == 1 else _scaled(y, alpha))


@op
def subtract(
    x: Operand, y: Operand, name: str | None = None, *, alpha: Number = 1, out: Tensor | None = None
) -> Tensor:
    """`x - alpha * y` for each element.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.
        alpha: A factor for `y`.

    Examples:
        >>> paddle.subtract(paddle.to_tensor([1, 2]), paddle.to_tensor([10])).tolist()
        [-9, -8]
    """
    return _C.subtract(x, y if alpha == 1 else _scaled(y, alpha))


def _scaled(y: Operand, alpha: Number) -> Operand:
    return y * alpha if isinstance(y, int | float | complex) else _C.multiply(y, alpha)


@op
def multiply(
    x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """`x * y` for each element.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.

    Examples:
        >>> paddle.multiply(paddle.to_tensor([1, 2]), paddle.to_tensor([10])).tolist()
        [10, 20]
    """
    return _C.multiply(x, y)


@op
def divide(
    x: Operand,
    y: Operand,
    name: str | None = None,
    *,
    rounding_mode: Literal["trunc", "floor"] | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """`x / y` for each element. Integers give the default floating-point dtype, unless rounded.

    Args:
        x: The dividend.
        y: The divisor, which broadcasts with `x`.
        rounding_mode: "trunc" rounds the quotient towards zero, and "floor" rounds it down.

    Examples:
        >>> paddle.divide(paddle.to_tensor([1, 3]), paddle.to_tensor([2])).tolist()
        [0.5, 1.5]
    """
    if rounding_mode is None:
        return _C.divide(x, y)
    one_of(rounding_mode, (None, "trunc", "floor"), "rounding_mode")
    return _C.trunc_divide(x, y) if rounding_mode == "trunc" else _C.floor_divide(x, y)


@op
def true_divide(input: Operand, other: Operand, *, out: Tensor | None = None) -> Tensor:
    """`divide` without rounding, under PyTorch's name.

    Args:
        input: The dividend.
        other: The divisor, which broadcasts with `input`.

    Examples:
        >>> paddle.true_divide(paddle.to_tensor([1, 3]), paddle.to_tensor([2])).tolist()
        [0.5, 1.5]
    """
    return _C.divide(input, other)


@op
def floor_divide(
    x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """`x / y` for each element, rounded down.

    Args:
        x: The dividend.
        y: The divisor, which broadcasts with `x`.

    Examples:
        >>> paddle.floor_divide(paddle.to_tensor([7, -7]), paddle.to_tensor([2])).tolist()
        [3, -4]
    """
    return _C.floor_divide(x, y)


@op
def remainder(
    x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """The remainder of `floor_divide`, which has the sign of `y`.

    Args:
        x: The dividend.
        y: The divisor, which broadcasts with `x`.

    Examples:
        >>> paddle.remainder(paddle.to_tensor([7, -7]), paddle.to_tensor([3])).tolist()
        [1, 2]
    """
    return _C.remainder(x, y)


@op(spellings={"exponent": "y"})
def pow(x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """`x ** y` for each element.

    Args:
        x: The base.
        y: The exponent, which broadcasts with `x`.

    Examples:
        >>> paddle.pow(paddle.to_tensor([2, 3]), paddle.to_tensor([2])).tolist()
        [4, 9]
    """
    return _C.pow(x, y)


@op
def maximum(
    x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """The larger of each pair of elements, or NaN if either is. Ties split the gradient.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.

    Examples:
        >>> paddle.maximum(paddle.to_tensor([1, 5]), paddle.to_tensor([3])).tolist()
        [3, 5]
    """
    return _C.maximum(x, y)


@op
def fmax(x: Operand, y: Operand, name: str | None = None) -> Tensor:
    """The larger of each pair of elements, passing over a NaN.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.

    Examples:
        >>> paddle.fmax(paddle.to_tensor([np.nan, 5.0]), paddle.to_tensor([3.0])).tolist()
        [3.0, 5.0]
    """
    return _C.fmax(x, y)


@op
def minimum(
    x: Operand, y: Operand, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """The smaller of each pair of elements, or NaN if either is. Ties split the gradient.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.

    Examples:
        >>> paddle.minimum(paddle.to_tensor([1, 5]), paddle.to_tensor([3])).tolist()
        [1, 3]
    """
    return _C.minimum(x, y)


@op
def fmin(x: Operand, y: Operand, name: str | None = None) -> Tensor:
    """The smaller of each pair of elements, passing over a NaN.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.

    Examples:
        >>> paddle.fmin(paddle.to_tensor([np.nan, 5.0]), paddle.to_tensor([3.0])).tolist()
        [3.0, 3.0]
    """
    return _C.fmin(x, y)


@op
def hypot(x: Operand, y: Operand, name: str | None = None) -> Tensor:
    """`sqrt(x**2 + y**2)` for each element, without overflow in the squares.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.

    Examples:
        >>> paddle.hypot(paddle.to_tensor([3.0]), paddle.to_tensor([4.0])).tolist()
        [5.0]
    """
    return _C.hypot(x, y)


@op
def logaddexp(x: Operand, y: Operand, name: str | None = None) -> Tensor:
    """`log(exp(x) + exp(y))` for each element, without overflow.

    Args:
        x: The left operand.
        y: The right operand, which broadcasts with `x`.

    Examples:
        >>> x = paddle.to_tensor([1000.0])
        >>> paddle.logaddexp(x, x).numpy().round(3)
        array([1000.693], dtype=float32)
    """
    return _C.logaddexp(x, y)


@op
def heaviside(x: Operand, y: Operand, name: str | None = None) -> Tensor:
    """The step function: 0 below zero, 1 above it, and `y` at zero.

    Args:
        x: The values to test.
        y: The value at zero, which broadcasts with `x`.

    Examples:
        >>> paddle.heaviside(paddle.to_tensor([-2.0, 0.0, 2.0]), paddle.to_tensor([0.5])).tolist()
        [0.0, 0.5, 1.0]
    """
    return _C.heaviside(x, y)


@op
def gcd(x: Operand, y: Operand, name: str | None = None) -> Tensor:
    """The greatest common divisor of each pair of elements, which is never negative.

    Args:
        x: An integer tensor.
        y: Another, which broadcasts with `x`.

    Examples:
        >>> paddle.gcd(paddle.to_tensor([12, 0]), paddle.to_tensor([-8])).tolist()
        [4, 8]
    """
    return _C.gcd(x, y)


@op
def lcm(x: Operand, y: Operand, name: str | None = None) -> Tensor:
    """The least common multiple of each pair of elements, which is never negative.

    Args:
        x: An integer tensor.
        y: Another, which broadcasts with `x`.

    Examples:
        >>> paddle.lcm(paddle.to_tensor([12, 0]), paddle.to_tensor([-8])).tolist()
        [24, 0]
    """
    return _C.lcm(x, y)


add_ = inplace(add)
subtract_ = inplace(subtract)
multiply_ = inplace(multiply)
divide_ = inplace(divide)
floor_divide_ = inplace(floor_divide)
remainder_ = inplace(remainder)
pow_ = inplace(pow)
hypot_ = inplace(hypot)
gcd_ = inplace(gcd)
lcm_ = inplace(lcm)

sub = subtract
sub_ = subtract_
mul = multiply
mul_ = multiply_
div = divide
div_ = divide_
mod = remainder
mod_ = remainder_
floor_mod = remainder
floor_mod_ = remainder_
