"""Conversions of the elements to another dtype, or to Python numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from paddle import _C
from paddle._op import inplace, op
from paddle._tensor import Tensor

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

__all__ = ["as_complex", "as_real", "cast", "cast_", "tolist", "view_as_complex", "view_as_real"]


@op
def cast(x: Tensor, dtype: DTypeLike) -> Tensor:
    """Copy `x` into another dtype. Floats become integers by dropping the fraction.

    Args:
        x: Any tensor.
        dtype: The dtype of the copy.

    Examples:
        >>> paddle.cast(paddle.to_tensor([1.7, -1.7]), "int32").tolist()
        [1, -1]
    """
    result = _C.cast(x, dtype)
    return _C.clone(x) if result.dtype == x.dtype else result


@op
def as_complex(x: Tensor, name: str | None = None) -> Tensor:
    """See pairs of real numbers as complex numbers, sharing storage.

    Args:
        x: A float32 or float64 tensor whose last axis holds the real and the imaginary part.

    Examples:
        >>> paddle.as_complex(paddle.to_tensor([[1.0, 2.0]])).tolist()
        [(1+2j)]
    """
    return _C.as_complex(x)


@op
def as_real(x: Tensor, name: str | None = None) -> Tensor:
    """See complex numbers as pairs along a new last axis, sharing storage.

    Args:
        x: A complex tensor.

    Examples:
        >>> paddle.as_real(paddle.to_tensor([1 + 2j])).tolist()
        [[1.0, 2.0]]
    """
    return _C.as_real(x)


def view_as_complex(input: Tensor) -> Tensor:
    """PyTorch's name for `as_complex`.

    Args:
        input: A float32 or float64 tensor whose last axis has size 2.

    Examples:
        >>> paddle.view_as_complex(paddle.to_tensor([1.0, 2.0])).item()
        (1+2j)
    """
    return as_complex(input)


def view_as_real(input: Tensor) -> Tensor:
    """PyTorch's name for `as_real`.

    Args:
        input: A complex tensor.

    Examples:
        >>> paddle.view_as_real(paddle.to_tensor(1 + 2j)).tolist()
        [1.0, 2.0]
    """
    return as_real(input)


def tolist(x: Tensor) -> Any:
    """The elements as nested lists of Python numbers; a 0-d tensor gives one number.

    Args:
        x: Any tensor.

    Examples:
        >>> paddle.tolist(paddle.arange(3))
        [0, 1, 2]
    """
    return x.tolist()


cast_ = inplace(cast)
