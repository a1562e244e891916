"""Preparing operands, and finishing results, for operators that are built from several kernels."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C, _cuda
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle._tensor.transfer import pinned
from paddle.framework.dtype import as_dtype, dtype
from paddle.framework.place import device_name, is_pinned

if TYPE_CHECKING:
    from paddle._typing import DTypeLike, Number, Operand, PlaceLike

_HALVES = (dtype.FLOAT16, dtype.BFLOAT16)


def tensor(x: object, name: str = "x") -> Tensor:
    """`x`, if it is a tensor."""
    if not isinstance(x, Tensor):
        raise invalid_argument(f"{name} must be a Tensor, but is a {type(x).__name__}.")
    return x


def number(value: Operand, name: str) -> Number:
    """The Python number that a scalar, or a tensor of one element, holds."""
    if isinstance(value, (int, float, complex)):
        return value
    if getattr(value, "size", None) != 1:
        raise invalid_argument(f"{name} must be a single number, but is {value!r}.")
    held: Number = _C.item(value) if isinstance(value, Tensor) else value.item()
    return held


def real_number(value: Operand, name: str) -> float:
    """Like `number`, refusing complex ones. Integers stay exact."""
    held = number(value, name)
    if isinstance(held, complex):
        raise invalid_argument(f"{name} must be a real number, but is {held}.")
    return held


def is_inexact(kind: dtype) -> bool:
    """Whether `kind` is a floating-point or complex dtype."""
    return kind.is_floating_point or kind.is_complex


def dtype_or(requested: DTypeLike | None, fallback: dtype | None = None) -> dtype:
    """The dtype asked for; failing that `fallback`; failing that the default one."""
    return (fallback or _C.default_dtype()) if requested is None else as_dtype(requested)


def device_for(x: Tensor, requested: PlaceLike | None) -> str:
    """The name of the device asked for, or else of the one that `x` is on."""
    return x._device if requested is None else device_name(requested)


def converted(x: Tensor, requested: DTypeLike | None) -> Tensor:
    """`x` in the dtype asked for, if any."""
    return x if requested is None else _C.cast(x, requested)


def floating(x: Tensor) -> Tensor:
    """`x`, with integers and booleans converted to the default dtype."""
    return x if is_inexact(tensor(x).dtype) else _C.cast(x, _C.default_dtype())


def widened(x: Tensor) -> Tensor:
    """`x`, with half precision raised to float32 so that a formula rounds only once."""
    return _C.cast(x, dtype.FLOAT32) if x.dtype in _HALVES else x


def holds_anywhere(condition: Tensor) -> bool:
    """Whether a check on values finds a fault. Storage-less tensors have no values to fault."""
    found = _C.any(condition)  # A graph's variable reports its future device; this does not.
    return found._device != "meta" and bool(found)


def store(target: Tensor, value: Tensor) -> Tensor:
    """Make `target` hold `value`. A trainable leaf takes the values and stays a leaf."""
    if target.stop_gradient or not target.is_leaf:
        _C.overwrite(target, value)
    elif target.shape == value.shape and target.dtype == value.dtype:
        _C.set_value(target, value)
    else:
        _C.set_data(target, _C.clone(_C.detach(value)))
    return target


def fresh(
    x: Tensor, requires_grad: bool, device: PlaceLike | None = None, pin_memory: bool = False
) -> Tensor:
    """A newly made tensor, pinned and marked as trainable if that was asked for.

    Without a GPU to copy to, `pin_memory` changes nothing.
    """
    if (device is not None and is_pinned(device)) or (pin_memory and _cuda.device_count()):
        x = pinned(x)
    if requires_grad:
        x.stop_gradient = False
    return x
