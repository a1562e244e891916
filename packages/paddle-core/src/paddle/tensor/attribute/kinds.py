"""What kind of numbers a tensor holds."""

from __future__ import annotations

from typing import TypeGuard

from paddle import _C
from paddle._errors import invalid_type
from paddle._op import op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype as DType

__all__ = ["imag", "is_complex", "is_floating_point", "is_integer", "is_tensor", "real"]


def _dtype_of(x: Tensor) -> DType:
    if not isinstance(x, Tensor):
        raise invalid_type(f"x must be a Tensor, but is a {type(x).__name__}.")
    return x.dtype


def is_tensor(x: Tensor | object) -> TypeGuard[Tensor]:
    """Whether `x` is a tensor.

    Args:
        x: Any object.

    Examples:
        >>> paddle.is_tensor([1.0])
        False
    """
    return isinstance(x, Tensor)


@op
def is_complex(x: Tensor) -> bool:
    """Whether the dtype is complex64 or complex128.

    Args:
        x: The tensor to ask about.

    Examples:
        >>> paddle.is_complex(paddle.to_tensor([1j]))
        True
    """
    return _dtype_of(x).is_complex


@op
def is_floating_point(x: Tensor) -> bool:
    """Whether the dtype is a real floating-point one.

    Args:
        x: The tensor to ask about.

    Examples:
        >>> paddle.is_floating_point(paddle.to_tensor([1.0]))
        True
    """
    return _dtype_of(x).is_floating_point


@op
def is_integer(x: Tensor) -> bool:
    """Whether the dtype is a signed or unsigned integer, which bool is not.

    Args:
        x: The tensor to ask about.

    Examples:
        >>> paddle.is_integer(paddle.to_tensor([True]))
        False
    """
    return _dtype_of(x).is_integer


@op
def real(x: Tensor, name: str | None = None) -> Tensor:
    """The real part of each element.

    Args:
        x: A complex tensor; a real one is its own real part.

    Examples:
        >>> paddle.real(paddle.to_tensor([1 + 2j])).tolist()
        [1.0]
    """
    return _C.real(x)


@op
def imag(x: Tensor, name: str | None = None) -> Tensor:
    """The imaginary part of each element.

    Args:
        x: A complex tensor; a real one gives zeros.

    Examples:
        >>> paddle.imag(paddle.to_tensor([1 + 2j])).tolist()
        [2.0]
    """
    return _C.imag(x)
