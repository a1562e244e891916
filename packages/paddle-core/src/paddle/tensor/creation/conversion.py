"""Tensors made from existing data."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from paddle import _C
from paddle._errors import invalid_argument, invalid_type
from paddle._op import op
from paddle._tensor import Tensor
from paddle._tensor.transfer import moved
from paddle.framework.dtype import as_dtype
from paddle.framework.dtype import dtype as DType
from paddle.framework.place import default
from paddle.tensor._operands import (
    converted,
    device_for,
    dtype_or,
    fresh,
    store,
    tensor,
)

if TYPE_CHECKING:
    from collections.abc import Sequence

    from paddle._typing import (
        Array,
        DTypeLike,
        Operand,
        PlaceLike,
    )

__all__ = ["as_tensor", "asarray", "assign", "clone", "complex", "polar", "to_tensor"]


if TYPE_CHECKING:
    Data: TypeAlias = Operand | Sequence[Any]

# Dtypes that NumPy cannot convert to.
_FOREIGN = (DType.BFLOAT16, DType.FLOAT8_E4M3FN, DType.FLOAT8_E5M2)


def _literal_dtype(array: Array) -> DType | None:
    """The dtype for an array that was built from Python numbers, where it is not the array's."""
    if array.dtype.kind == "f":
        return _C.default_dtype()
    if array.dtype.kind == "c":
        return DType.COMPLEX128 if _C.default_dtype() is DType.FLOAT64 else DType.COMPLEX64
    return DType.INT64 if array.dtype == np.int32 else None


def _from_array(array: Array, kind: DType | None) -> Tensor:
    if array.dtype.kind not in "biufc" and (kind is None or array.dtype.kind != "O"):
        found = next((v for v in array.flat if not isinstance(v, int | float)), array.dtype)
        raise invalid_argument(f"data must hold only numbers of up to 64 bits, but has {found!r}.")
    if kind is None:
        if array.dtype.kind == "u" and array.itemsize > 2:
            raise invalid_argument(f"no tensor dtype holds {array.dtype}; choose one with `dtype`.")
        return _C.from_array(array)
    if kind in _FOREIGN:
        return _C.cast(_C.from_array(array), kind)
    return _C.from_array(array.astype(kind.label, copy=False))


def _from_sequence(items: Sequence[Any], kind: DType | None) -> Tensor:
    are_tensors = [issubclass(type_, Tensor) for type_ in set(map(type, items))]
    if are_tensors and all(are_tensors):
        common = kind or _C.result_type(items)
        return _C.concat([_C.unsqueeze(_C.cast(_C.detach(x), common), 0) for x in items], 0)
    try:
        array = np.array(items)
    except ValueError as error:
        raise invalid_argument(f"data must be rectangular: {error}") from None
    return _from_array(array, kind if kind or any(are_tensors) else _literal_dtype(array))


def _copy_of(data: Data, kind: DType | None) -> Tensor:
    if isinstance(data, np.ndarray | np.generic):
        return _from_array(np.asarray(data), kind)
    if isinstance(data, Tensor):
        source = _C.detach(data)
        return _C.clone(source) if kind in (None, data.dtype) else converted(source, kind)
    if isinstance(data, list | tuple):
        return _from_sequence(data, kind)
    if isinstance(data, int | float | builtins.complex):
        array = np.array(data)
        return _from_array(array, kind or _literal_dtype(array))
    raise invalid_type(
        f"data must be a number, list, tuple, array or Tensor, but is a {type(data).__name__}."
    )


@op(spellings={"device": "place"})
def to_tensor(
    data: Data,
    dtype: DTypeLike | None = None,
    place: PlaceLike | None = None,
    stop_gradient: bool = True,
) -> Tensor:
    """Copy data into a new tensor, which has no history.

    Args:
        data: A number, nested lists or tuples, a NumPy array or scalar, or a tensor.
        dtype: If None, arrays and tensors keep theirs, and floating-point lists get the default
            one. A uint16 array holds the bits of bfloat16 numbers.
        place: The device. If None, that of a tensor, and otherwise the current one.
        stop_gradient: Whether to leave the tensor out of differentiation.

    Examples:
        >>> paddle.to_tensor([[1, 2], [3, 4]], dtype="float32").tolist()
        [[1.0, 2.0], [3.0, 4.0]]
    """
    result = _copy_of(data, None if dtype is None else as_dtype(dtype))
    if place is not None:
        result = moved(result, place)
    elif default.name != "cpu" and not isinstance(data, Tensor):
        result = _C.to_device(result, default.name)
    return fresh(result, not stop_gradient)


@op
def as_tensor(
    data: Data,
    dtype: DTypeLike | None = None,
    device: PlaceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """Like `to_tensor`, with PyTorch's parameters. It always copies.

    Args:
        data: Anything that `to_tensor` takes.
        dtype: If None, it is inferred from `data`.

    Examples:
        >>> paddle.as_tensor([1, 2]).tolist()
        [1, 2]
    """
    return fresh(to_tensor(data, dtype, device), requires_grad, device, pin_memory)


@op
def asarray(
    obj: Data,
    *,
    dtype: DTypeLike | None = None,
    device: PlaceLike | None = None,
    copy: bool | None = None,
    requires_grad: bool = False,
) -> Tensor:
    """Like `to_tensor`, with the parameters of the array API standard.

    Args:
        obj: Anything that `to_tensor` takes.
        dtype: If None, it is inferred from `obj`.
        copy: False shares the memory of an array or tensor, if it needs no conversion.

    Examples:
        >>> paddle.asarray(np.arange(3)).tolist()
        [0, 1, 2]
    """
    if copy is False and isinstance(obj, Tensor | np.ndarray):
        shared = _C.detach(obj) if isinstance(obj, Tensor) else _C.from_array(obj, copy=False)
        if (
            dtype_or(dtype, shared.dtype) is shared.dtype
            and device_for(shared, device) == shared._device
        ):
            return fresh(shared, requires_grad)
    return to_tensor(obj, dtype, device, not requires_grad)


@op
def assign(x: Data, output: Tensor | None = None) -> Tensor:
    """Copy `x`, into `output` if that is given. The gradient flows through the copy.

    Args:
        x: A tensor, or data. Unlike in `to_tensor`, Python floats give float64, and a number gives
            shape [1].
        output: The destination, which takes the shape and dtype of `x`. It may be a parameter.

    Examples:
        >>> paddle.assign(paddle.to_tensor([1, 2]), paddle.zeros([2], "int64")).tolist()
        [1, 2]
    """
    if isinstance(x, Tensor):
        source = _C.clone(x)
    elif isinstance(x, list | tuple) and x and all(isinstance(item, Tensor) for item in x):
        source = _C.concat([_C.unsqueeze(item, 0) for item in x], 0)
    else:
        source = to_tensor(np.array([x] if np.isscalar(x) else x))
    return source if output is None else store(tensor(output, "output"), source)


@op
def clone(x: Tensor, name: str | None = None) -> Tensor:
    """A contiguous copy, through which the gradient flows.

    Args:
        x: The tensor to copy.

    Examples:
        >>> paddle.clone(paddle.to_tensor([1, 2])).tolist()
        [1, 2]
    """
    return _C.clone(x)


@op
def complex(
    real: Tensor, imag: Tensor, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Complex numbers from their real and imaginary parts.

    Args:
        real: A float32 or float64 tensor.
        imag: Another, which broadcasts with `real`.

    Examples:
        >>> paddle.complex(paddle.to_tensor([1.0]), paddle.to_tensor([2.0, 3.0])).tolist()
        [(1+2j), (1+3j)]
    """
    return _C.complex(real, imag)


@op
def polar(
    abs: Tensor, angle: Tensor, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Complex numbers from their magnitudes and angles.

    Args:
        abs: A float32 or float64 tensor of magnitudes.
        angle: The angles in radians, which broadcast with `abs`.

    Examples:
        >>> paddle.polar(paddle.to_tensor([2.0]), paddle.to_tensor([0.0])).tolist()
        [(2+0j)]
    """
    for label, part in (("abs", abs), ("angle", angle)):
        if not tensor(part, label).dtype.is_floating_point:
            raise invalid_type(f"{label} must be floating-point, but is {part.dtype}.")
    return _C.complex(abs * _C.cos(angle), abs * _C.sin(angle))
