"""The representation of floating-point numbers: signs, exponents, infinities and NaN."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import invalid_type
from paddle._op import inplace, op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype as DType
from paddle.tensor._operands import (
    is_inexact,
    tensor,
)
from paddle.tensor.attribute.limits import finite_range

if TYPE_CHECKING:
    from paddle._typing import (
        Operand,
    )

__all__ = [
    "copysign",
    "copysign_",
    "frexp",
    "isfinite",
    "isinf",
    "isnan",
    "isneginf",
    "isposinf",
    "isreal",
    "ldexp",
    "ldexp_",
    "nan_to_num",
    "nan_to_num_",
    "nextafter",
    "signbit",
]


@op
def isnan(x: Tensor, name: str | None = None) -> Tensor:
    """Whether each element is NaN.

    Args:
        x: A tensor of any dtype.

    Examples:
        >>> paddle.isnan(paddle.to_tensor([1.0, np.nan])).tolist()
        [False, True]
    """
    return _C.isnan(x)


@op
def isinf(x: Tensor, name: str | None = None) -> Tensor:
    """Whether each element is infinite.

    Args:
        x: A tensor of any dtype.

    Examples:
        >>> paddle.isinf(paddle.to_tensor([1.0, -np.inf])).tolist()
        [False, True]
    """
    return _C.isinf(x)


@op
def isfinite(x: Tensor, name: str | None = None) -> Tensor:
    """Whether each element is neither infinite nor NaN.

    Args:
        x: A tensor of any dtype.

    Examples:
        >>> paddle.isfinite(paddle.to_tensor([1.0, np.inf, np.nan])).tolist()
        [True, False, False]
    """
    return _C.isfinite(x)


@op
def isposinf(x: Tensor, name: str | None = None) -> Tensor:
    """Whether each element is positive infinity.

    Args:
        x: A real tensor.

    Examples:
        >>> paddle.isposinf(paddle.to_tensor([np.inf, -np.inf])).tolist()
        [True, False]
    """
    return _C.isinf(x) & ~_C.signbit(x)


@op
def isneginf(x: Tensor, name: str | None = None) -> Tensor:
    """Whether each element is negative infinity.

    Args:
        x: A real tensor.

    Examples:
        >>> paddle.isneginf(paddle.to_tensor([np.inf, -np.inf])).tolist()
        [False, True]
    """
    return _C.isinf(x) & _C.signbit(x)


@op
def isreal(x: Tensor, name: str | None = None) -> Tensor:
    """Whether the imaginary part of each element is zero.

    Args:
        x: A tensor of any dtype.

    Examples:
        >>> paddle.isreal(paddle.to_tensor([1, 1j])).tolist()
        [True, False]
    """
    return _C.logical_not(_C.imag(x))


@op
def signbit(x: Tensor, name: str | None = None) -> Tensor:
    """Whether the sign bit of each element is set, as it is for -0.0.

    Args:
        x: A real tensor.

    Examples:
        >>> paddle.signbit(paddle.to_tensor([-0.0, 0.0, -2.0])).tolist()
        [True, False, True]
    """
    return _C.signbit(x)


@op
def copysign(x: Operand, y: Operand, name: str | None = None) -> Tensor:
    """The magnitude of `x` with the sign of `y`, for each element.

    Args:
        x: The magnitudes.
        y: The signs, which broadcast with `x`.

    Examples:
        >>> paddle.copysign(paddle.to_tensor([1.0, -2.0]), paddle.to_tensor([-0.0])).tolist()
        [-1.0, -2.0]
    """
    if isinstance(x, Tensor) and not is_inexact(x.dtype):
        magnitude = _C.abs(x)
        return _C.where(_C.signbit(y), _C.multiply(magnitude, -1), magnitude)
    return _C.copysign(x, y)


@op
def nextafter(x: Operand, y: Operand, name: str | None = None) -> Tensor:
    """The representable number next to each element of `x`, towards `y`.

    Args:
        x: A float32 or float64 tensor.
        y: The directions, which broadcast with `x`.

    Examples:
        >>> paddle.nextafter(paddle.to_tensor([1.0]), paddle.to_tensor([2.0])).tolist()
        [1.0000001192092896]
    """
    kind = _C.result_type([x, y])
    if kind not in (DType.FLOAT32, DType.FLOAT64):
        raise invalid_type(f"the operands must be float32 or float64, but are {kind}.")
    return _C.nextafter(x, y)


def _times_power_of_two(x: Tensor, exponent: Tensor) -> Tensor:
    # In two halves, since the power alone may overflow where the product does not.
    half = _C.trunc(_C.clip(_C.detach(exponent), -2046, 2046) / 2)
    return x * _C.pow(2.0, half) * _C.pow(2.0, exponent - half)


@op
def ldexp(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """`x * 2**y` for each element: the inverse of `frexp`.

    Args:
        x: The mantissas.
        y: The exponents, which broadcast with `x`.

    Returns:
        A float64 tensor if either operand is one, and otherwise one of the default dtype.

    Examples:
        >>> paddle.ldexp(paddle.to_tensor([1.0, 3.0]), paddle.to_tensor([2])).tolist()
        [4.0, 12.0]
    """
    is_double = DType.FLOAT64 in (tensor(x).dtype, tensor(y, "y").dtype)
    kind = DType.FLOAT64 if is_double else _C.default_dtype()
    mantissa = x if x.dtype.is_complex else _C.cast(x, kind)
    return _times_power_of_two(mantissa, _C.cast(y, kind))


@op
def frexp(x: Tensor, name: str | None = None) -> tuple[Tensor, Tensor]:
    """Split each element into a mantissa and a power of two.

    Args:
        x: A floating-point tensor.

    Returns:
        The mantissas, with magnitudes in [0.5, 1), and the exponents, both in the dtype of `x`.
        Zero, infinity and NaN are their own mantissas, with exponent 0.

    Examples:
        >>> [part.tolist() for part in paddle.frexp(paddle.to_tensor([8.0, -3.0]))]
        [[0.5, -0.75], [4.0, 2.0]]
    """
    if not tensor(x).dtype.is_floating_point:
        raise invalid_type(f"x must be floating-point, but is {x.dtype}.")
    exponent = _C.binary_exponent(_C.detach(x))
    return _times_power_of_two(x, -exponent), exponent


@op
def nan_to_num(
    x: Tensor,
    nan: float = 0.0,
    posinf: float | None = None,
    neginf: float | None = None,
    name: str | None = None,
) -> Tensor:
    """Replace NaN and infinities with finite numbers.

    Args:
        x: A tensor; in a complex one, each part is replaced separately.
        nan: The replacement for NaN.
        posinf: The replacement for positive infinity. If None, the largest finite number.
        neginf: The replacement for negative infinity. If None, the most negative one.

    Examples:
        >>> paddle.nan_to_num(paddle.to_tensor([np.nan, np.inf, 2.0]), posinf=9.0).tolist()
        [0.0, 9.0, 2.0]
    """
    if tensor(x).dtype.is_complex:
        return _C.as_complex(nan_to_num(_C.as_real(x), nan, posinf, neginf))
    if not x.dtype.is_floating_point:
        return _C.clone(x)
    lowest, highest = finite_range(x.dtype)
    result = _C.where(x == math.inf, highest if posinf is None else posinf, x)
    result = _C.where(x == -math.inf, lowest if neginf is None else neginf, result)
    return _C.where(_C.isnan(x), nan, result)


copysign_ = inplace(copysign)
ldexp_ = inplace(ldexp)
nan_to_num_ = inplace(nan_to_num)
