"""Tensors that hold one value everywhere."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from paddle import _C
from paddle._errors import invalid_argument, invalid_type
from paddle._op import op
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype as DType
from paddle.framework.place import device_name
from paddle.tensor._operands import (
    device_for,
    dtype_or,
    fresh,
    number,
    tensor,
)
from paddle.tensor.attribute.limits import finite_range

if TYPE_CHECKING:
    from paddle._typing import (
        DTypeLike,
        Number,
        Operand,
        PlaceLike,
        ShapeLike,
    )

__all__ = [
    "create_tensor",
    "empty",
    "empty_like",
    "fill_constant",
    "full",
    "full_like",
    "ones",
    "ones_like",
    "zeros",
    "zeros_like",
]

_IMPLIED_DTYPES: dict[type, DType] = {bool: DType.BOOL, complex: DType.COMPLEX128}


def _fill_number(value: Operand | str) -> Number:
    if isinstance(value, str):
        try:
            return int(value) if value.lstrip("+-").isdigit() else float(value)
        except ValueError:
            raise invalid_argument(f"fill_value must be a number, but is {value!r}.") from None
    if not isinstance(value, (int, float, complex, np.generic, Tensor)):
        raise invalid_type(f"fill_value must be a number, but is a {type(value).__name__}.")
    return number(value, "fill_value")


@op
def full(
    shape: ShapeLike,
    fill_value: Operand | str,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A tensor with one value everywhere.

    Args:
        shape: The size of each axis.
        fill_value: A number, its text, or a tensor of one element.
        dtype: If None, bool for a Python bool, complex128 for a Python complex, and the default
            floating-point dtype for anything else, integers too.

    Examples:
        >>> paddle.full([2], 7).tolist()
        [7.0, 7.0]
    """
    implied = _IMPLIED_DTYPES.get(type(fill_value))
    kind = dtype_or(dtype, implied)
    return fresh(
        _C.full(shape, _fill_number(fill_value), kind, device_name(device)),
        requires_grad,
        device,
        pin_memory,
    )


@op(variadic="shape")
def zeros(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A tensor of zeros.

    Args:
        shape: The size of each axis.
        dtype: If None, the default floating-point dtype.

    Examples:
        >>> paddle.zeros([2, 2], "int32").tolist()
        [[0, 0], [0, 0]]
    """
    return fresh(
        _C.full(shape, 0, dtype_or(dtype), device_name(device)), requires_grad, device, pin_memory
    )


@op(variadic="shape")
def ones(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A tensor of ones.

    Args:
        shape: The size of each axis.
        dtype: If None, the default floating-point dtype.

    Examples:
        >>> paddle.ones([2, 2], "int32").tolist()
        [[1, 1], [1, 1]]
    """
    return fresh(
        _C.full(shape, 1, dtype_or(dtype), device_name(device)), requires_grad, device, pin_memory
    )


@op(variadic="shape")
def empty(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A tensor whose elements are yet to be written, and until then are arbitrary.

    Args:
        shape: The size of each axis.
        dtype: If None, the default floating-point dtype.

    Examples:
        >>> list(paddle.empty([2, 3]).shape)
        [2, 3]
    """
    return fresh(
        _C.empty(shape, dtype_or(dtype), device_name(device)), requires_grad, device, pin_memory
    )


@op
def full_like(
    x: Tensor,
    fill_value: Operand | str,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A tensor shaped like `x`, with one value everywhere.

    Args:
        x: The tensor whose shape, dtype and device to take.
        fill_value: A number that the dtype can hold, or a tensor of one.
        dtype: If None, that of `x`.

    Examples:
        >>> paddle.full_like(paddle.to_tensor([1, 2]), 7).tolist()
        [7, 7]
    """
    kind, value = dtype_or(dtype, tensor(x).dtype), _fill_number(fill_value)
    if kind.is_integer and not isinstance(value, complex):
        low, high = finite_range(kind)
        if not low <= value <= high:
            raise invalid_argument(f"fill_value {value} is out of range for {kind}.")
    return fresh(
        _C.full(x.shape, value, kind, device_for(x, device)), requires_grad, device, pin_memory
    )


@op
def zeros_like(
    x: Tensor,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """Like `zeros`, with the shape of `x`.

    Args:
        x: The tensor whose shape, dtype and device to take.
        dtype: If None, that of `x`.

    Examples:
        >>> paddle.zeros_like(paddle.to_tensor([1, 2])).tolist()
        [0, 0]
    """
    kind = dtype_or(dtype, tensor(x).dtype)
    return fresh(
        _C.full(x.shape, 0, kind, device_for(x, device)), requires_grad, device, pin_memory
    )


@op
def ones_like(
    x: Tensor,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """Like `ones`, with the shape of `x`.

    Args:
        x: The tensor whose shape, dtype and device to take.
        dtype: If None, that of `x`.

    Examples:
        >>> paddle.ones_like(paddle.to_tensor([1, 2])).tolist()
        [1, 1]
    """
    kind = dtype_or(dtype, tensor(x).dtype)
    return fresh(
        _C.full(x.shape, 1, kind, device_for(x, device)), requires_grad, device, pin_memory
    )


@op
def empty_like(
    x: Tensor,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """Like `empty`, with the shape of `x`.

    Args:
        x: The tensor whose shape, dtype and device to take.
        dtype: If None, that of `x`.

    Examples:
        >>> list(paddle.empty_like(paddle.to_tensor([1, 2])).shape)
        [2]
    """
    kind = dtype_or(dtype, tensor(x).dtype)
    return fresh(_C.empty(x.shape, kind, device_for(x, device)), requires_grad, device, pin_memory)


@op
def fill_constant(
    shape: ShapeLike,
    dtype: DTypeLike,
    value: Operand | str,
    force_cpu: bool = False,
    out: Tensor | None = None,
    place: PlaceLike | None = None,
    name: str | None = None,
) -> Tensor:
    """The older spelling of `full`.

    Args:
        shape: The size of each axis.
        dtype: The dtype of the result.
        value: A number, its text, or a tensor of one element.
        force_cpu: Whether to make the tensor on the CPU, whatever `place` is.
        place: The device.

    Examples:
        >>> paddle.tensor.fill_constant([2], "int32", 7).tolist()
        [7, 7]
    """
    return full(shape, value, dtype, device="cpu" if force_cpu else place)


def create_tensor(
    dtype: DTypeLike | Tensor, name: str | None = None, persistable: bool = False
) -> Tensor:
    """A placeholder for `assign` to fill.

    Args:
        dtype: The dtype of the result, or a tensor that has it.
        persistable: Whether the tensor is saved with a model.

    Examples:
        >>> paddle.tensor.create_tensor("int32").dtype
        paddle.int32
    """
    result = _C.full([], 0, dtype.dtype if isinstance(dtype, Tensor) else dtype, device_name(None))
    result.persistable = persistable
    if name is not None:
        result.name = name
    return result
