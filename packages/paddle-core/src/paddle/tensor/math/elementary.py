"""Signs, powers, exponentials and logarithms of each element."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import invalid_type
from paddle._op import inplace, op
from paddle.framework.dtype import dtype as DType
from paddle.tensor._operands import (
    tensor,
)

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = [
    "abs",
    "abs_",
    "angle",
    "conj",
    "exp",
    "exp_",
    "expm1",
    "expm1_",
    "log",
    "log1p",
    "log1p_",
    "log2",
    "log2_",
    "log10",
    "log10_",
    "log_",
    "neg",
    "neg_",
    "negative",
    "positive",
    "reciprocal",
    "reciprocal_",
    "rsqrt",
    "rsqrt_",
    "sgn",
    "sign",
    "sqrt",
    "sqrt_",
    "square",
    "square_",
]


@op
def abs(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The magnitude of each element.

    Args:
        x: A tensor of any numeric dtype; complex numbers give real ones.

    Examples:
        >>> paddle.abs(paddle.to_tensor([-2, 3])).tolist()
        [2, 3]
    """
    return _C.abs(x)


@op
def neg(x: Tensor, name: str | None = None) -> Tensor:
    """The negative of each element.

    Args:
        x: A tensor of any numeric dtype.

    Examples:
        >>> paddle.neg(paddle.to_tensor([-2, 3])).tolist()
        [2, -3]
    """
    return _C.negative(x)


def _signed(x: Tensor) -> Tensor:
    if tensor(x).dtype is DType.BOOL:
        raise invalid_type("x must be numeric, but is bool; `logical_not` inverts a mask.")
    return x


@op
def negative(x: Tensor, name: str | None = None) -> Tensor:
    """Like `neg`, but refuse a bool tensor.

    Args:
        x: A tensor of any numeric dtype.

    Examples:
        >>> paddle.negative(paddle.to_tensor([-2, 3])).tolist()
        [2, -3]
    """
    return _C.negative(_signed(x))


@op
def positive(x: Tensor, name: str | None = None) -> Tensor:
    """`x` itself, as `+x` is.

    Args:
        x: A tensor of any numeric dtype.

    Examples:
        >>> paddle.positive(paddle.to_tensor([-2, 3])).tolist()
        [-2, 3]
    """
    return _signed(x)


@op
def sign(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """-1, 0 or 1 by the sign of each element; for a complex one, `x / abs(x)`.

    Args:
        x: A tensor of any numeric dtype.

    Examples:
        >>> paddle.sign(paddle.to_tensor([-2.0, 0.0, 3.0])).tolist()
        [-1.0, 0.0, 1.0]
    """
    if not tensor(x).dtype.is_complex:
        return _C.sign(x)
    return x / _C.abs(_C.where(x == 0, 1, x))


@op
def square(x: Tensor, name: str | None = None) -> Tensor:
    """The square of each element.

    Args:
        x: A tensor of any numeric dtype.

    Examples:
        >>> paddle.square(paddle.to_tensor([-2, 3])).tolist()
        [4, 9]
    """
    return _C.square(x)


@op
def reciprocal(x: Tensor, name: str | None = None) -> Tensor:
    """`1 / x` for each element.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.reciprocal(paddle.to_tensor([2.0, 4.0])).tolist()
        [0.5, 0.25]
    """
    return _C.reciprocal(x)


@op
def sqrt(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The square root of each element.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.sqrt(paddle.to_tensor([4.0, 9.0])).tolist()
        [2.0, 3.0]
    """
    return _C.sqrt(x)


@op
def rsqrt(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """`1 / sqrt(x)` for each element.

    Args:
        x: A real tensor; integers give the default floating-point dtype.

    Examples:
        >>> paddle.rsqrt(paddle.to_tensor([4.0, 16.0])).tolist()
        [0.5, 0.25]
    """
    return _C.rsqrt(x)


@op
def exp(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """e to the power of each element.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.exp(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([1.   , 2.718], dtype=float32)
    """
    return _C.exp(x)


@op
def expm1(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """`exp(x) - 1` for each element, accurate also near zero.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.expm1(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([0.   , 1.718], dtype=float32)
    """
    return _C.expm1(x)


@op
def log(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The natural logarithm of each element.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.log(paddle.to_tensor([1.0, 2.0])).numpy().round(3)
        array([0.   , 0.693], dtype=float32)
    """
    return _C.log(x)


@op
def log2(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The logarithm to base 2 of each element.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.log2(paddle.to_tensor([1.0, 8.0])).numpy().round(3)
        array([0., 3.], dtype=float32)
    """
    return _C.log2(x)


@op
def log10(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The logarithm to base 10 of each element.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.log10(paddle.to_tensor([1.0, 100.0])).numpy().round(3)
        array([0., 2.], dtype=float32)
    """
    return _C.log10(x)


@op
def log1p(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """`log(1 + x)` for each element, accurate also near zero.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.log1p(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([0.   , 0.693], dtype=float32)
    """
    return _C.log1p(x)


@op
def conj(x: Tensor, name: str | None = None) -> Tensor:
    """The complex conjugate of each element.

    Args:
        x: A complex tensor; a real one is its own conjugate.

    Examples:
        >>> paddle.conj(paddle.to_tensor([1 + 2j])).tolist()
        [(1-2j)]
    """
    return _C.conj(x)


@op
def angle(x: Tensor, name: str | None = None) -> Tensor:
    """The angle of each element in the complex plane, between -π and π.

    Args:
        x: A complex or real tensor.

    Examples:
        >>> paddle.angle(paddle.to_tensor([1j, -1])).numpy().round(3)
        array([1.571, 3.142], dtype=float32)
    """
    # Adding zero clears the sign of a real -0.0, which is not a negative number.
    return _C.angle(x if tensor(x).dtype.is_complex else x + 0)


abs_ = inplace(abs)
neg_ = inplace(neg)
square_ = inplace(square)
reciprocal_ = inplace(reciprocal)
sqrt_ = inplace(sqrt)
rsqrt_ = inplace(rsqrt)
exp_ = inplace(exp)
expm1_ = inplace(expm1)
log_ = inplace(log)
log2_ = inplace(log2)
log10_ = inplace(log10)
log1p_ = inplace(log1p)

sgn = sign
