"""The ranges and precisions of dtypes."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from paddle._errors import invalid_argument, invalid_type
from paddle.framework.dtype import dtype as DType
from paddle.tensor._operands import (
    dtype_or,
    is_inexact,
)

if TYPE_CHECKING:
    from paddle._typing import (
        DTypeLike,
    )

__all__ = ["finfo", "iinfo"]


# Bits, bits of the fraction, exponent of the smallest normal number, and the largest number.
_FLOAT_FORMATS = {
    DType.FLOAT8_E4M3FN: (8, 3, -6, 448.0),
    DType.FLOAT8_E5M2: (8, 2, -14, 57344.0),
    DType.FLOAT16: (16, 10, -14, 65504.0),
    DType.BFLOAT16: (16, 7, -126, (2 - 2**-7) * 2.0**127),
    DType.FLOAT32: (32, 23, -126, (2 - 2**-23) * 2.0**127),
    DType.FLOAT64: (64, 52, -1022, (2 - 2**-52) * 2.0**1023),
}
_PARTS = {DType.COMPLEX64: DType.FLOAT32, DType.COMPLEX128: DType.FLOAT64}


class FloatInfo:
    """The limits of a floating-point dtype, as `finfo` returns them.

    Attributes:
        min: The most negative finite number.
        max: The largest finite number.
        eps: The gap between 1 and the next number.
        resolution: The smallest power of ten that is no smaller than `eps`.
        smallest_normal: The smallest positive number with full precision; also called `tiny`.
        bits: The size of a number.
        dtype: The name of the dtype.
    """

    def __init__(self, kind: DType) -> None:
        self.bits, fraction, exponent, self.max = _FLOAT_FORMATS[kind]
        self.min = -self.max
        self.eps = math.ldexp(1, -fraction)
        self.resolution = float(f"1e{math.ceil(math.log10(self.eps))}")
        self.smallest_normal = self.tiny = math.ldexp(1, exponent)
        self.dtype = kind.label

    def __repr__(self) -> str:
        names = ("min", "max", "eps", "resolution", "smallest_normal", "tiny", "bits")
        limits = ", ".join(f"{name}={getattr(self, name):g}" for name in names)
        return f"paddle.finfo({limits}, dtype={self.dtype})"


class IntegerInfo:
    """The limits of an integer dtype, as `iinfo` returns them.

    Attributes:
        min: The smallest number.
        max: The largest number.
        bits: The size of a number.
        dtype: The name of the dtype.
    """

    def __init__(self, kind: DType) -> None:
        limits = np.iinfo(kind.label)
        self.min, self.max, self.bits, self.dtype = limits.min, limits.max, limits.bits, kind.label

    def __repr__(self) -> str:
        return f"paddle.iinfo(min={self.min}, max={self.max}, bits={self.bits}, dtype={self.dtype})"


def finite_range(kind: DType) -> tuple[float, float]:
    """The smallest and the largest finite value of a real dtype."""
    if kind in _FLOAT_FORMATS:
        largest = _FLOAT_FORMATS[kind][-1]
        return -largest, largest
    if kind is DType.BOOL:
        return False, True
    if kind.is_complex:
        raise invalid_type(f"{kind} numbers have no order.")
    limits = IntegerInfo(kind)
    return limits.min, limits.max


def finfo(dtype: DTypeLike | None = None, *, type: DTypeLike | None = None) -> FloatInfo:
    """The limits of a floating-point dtype.

    Args:
        dtype: A floating-point dtype, or a complex one to describe its parts. If None, the default
            one.
        type: PyTorch's name for `dtype`.

    Examples:
        >>> paddle.finfo(paddle.float16).max
        65504.0
    """
    kind = dtype_or(type if dtype is None else dtype)
    if not is_inexact(kind):
        raise invalid_argument(f"finfo: dtype must be floating-point or complex, but is {kind}.")
    return FloatInfo(_PARTS.get(kind, kind))


def iinfo(dtype: DTypeLike | None = None, *, type: DTypeLike | None = None) -> IntegerInfo:
    """The limits of an integer dtype.

    Args:
        dtype: An integer dtype.
        type: PyTorch's name for `dtype`.

    Examples:
        >>> paddle.iinfo("int8")
        paddle.iinfo(min=-128, max=127, bits=8, dtype=int8)
    """
    kind = dtype_or(type if dtype is None else dtype)
    if not kind.is_integer:
        raise invalid_argument(f"iinfo: dtype must be an integer one, but is {kind}.")
    return IntegerInfo(kind)
