"""Element types, and the default one."""

from __future__ import annotations

import enum
from typing import TYPE_CHECKING, Any

import numpy as np

from paddle import _C
from paddle._errors import invalid_type

if TYPE_CHECKING:
    from paddle._typing import DTypeLike


class dtype(enum.Enum):
    """The type of a tensor's elements. Members are spelled `paddle.float32` and so on.

    Examples:
        >>> print(paddle.to_tensor([1.0]).dtype)
        paddle.float32
    """

    BOOL = 1
    UINT8 = 2
    INT8 = 3
    INT16 = 5
    INT32 = 7
    INT64 = 9
    FLOAT32 = 10
    FLOAT64 = 11
    COMPLEX64 = 12
    COMPLEX128 = 13
    FLOAT16 = 15
    BFLOAT16 = 16
    FLOAT8_E4M3FN = 17
    FLOAT8_E5M2 = 18

    # Members are singletons, and Enum's own hash runs in Python.
    __hash__ = object.__hash__

    def __init__(self, value: int) -> None:
        label = self._name_.lower()
        self.label = label
        self.is_floating_point = "float" in label
        self.is_complex = "complex" in label
        self.is_integer = "int" in label
        digits = "".join(filter(str.isdigit, label.partition("_")[0]))
        self.itemsize = int(digits or 8) // 8

    def __str__(self) -> str:
        return f"paddle.{self.label}"

    def __repr__(self) -> str:
        return f"paddle.{self.label}"


# NumPy has no bfloat16, so arrays carry its bits as uint16.
_BY_NAME = {member.label: member for member in dtype} | {"uint16": dtype.BFLOAT16}


def as_dtype(value: DTypeLike) -> dtype:
    """The dtype that a name, a NumPy dtype or a scalar type stands for."""
    if isinstance(value, dtype):
        return value
    if isinstance(value, str) and value in _BY_NAME:
        return _BY_NAME[value]
    described: Any = value
    try:
        if described is not None:
            return _BY_NAME[np.dtype(described).name]
    except (TypeError, ValueError, KeyError):
        pass
    raise invalid_type(f"{value!r} is not a dtype; choose from {', '.join(_BY_NAME)}.")


def get_default_dtype() -> str:
    """The name of the dtype that new floating-point tensors get.

    Examples:
        >>> paddle.get_default_dtype()
        'float32'
    """
    return _C.default_dtype().label


def set_default_dtype(d: DTypeLike) -> None:
    """Choose the dtype that new floating-point tensors get.

    Args:
        d: float16, bfloat16, float32 or float64.

    Examples:
        >>> paddle.set_default_dtype("float64")
        >>> paddle.ones([1]).dtype
        paddle.float64
        >>> paddle.set_default_dtype("float32")
    """
    chosen = as_dtype(d)
    if chosen not in (dtype.FLOAT16, dtype.BFLOAT16, dtype.FLOAT32, dtype.FLOAT64):
        raise invalid_type(
            f"set_default_dtype: d must be float16, bfloat16, float32 or float64, not {chosen}."
        )
    _C.set_default_dtype(chosen)
