"""The `Tensor` class. Its operators are native slots; most methods come from `paddle.tensor`."""

from __future__ import annotations

from operator import index
from typing import TYPE_CHECKING, Any

import numpy as np

from paddle import _C
from paddle._errors import invalid_argument
from paddle._tensor.casts import Casts
from paddle._tensor.gradients import Gradients
from paddle._tensor.interop import Interop
from paddle._tensor.layouts import Layouts
from paddle._tensor.metadata import Metadata
from paddle._tensor.printing import describe
from paddle._tensor.size import Size as Size
from paddle._tensor.storage import Storage
from paddle._tensor.transfer import moved
from paddle.framework.dtype import as_dtype, dtype
from paddle.framework.place import device_name

if TYPE_CHECKING:
    from paddle._typing import DTypeLike, PlaceLike


class Tensor(Metadata, Gradients, Storage, Casts, Interop, Layouts):
    """An n-dimensional array that can record its history for differentiation.

    `paddle.to_tensor` is the usual way to make one. The constructor takes one of these:

    - a tensor, whose elements it shares;
    - a NumPy array, which it copies, optionally followed by `place`, `persistable`, `zero_copy`,
      `name` and `stop_gradient`;
    - nested lists, which give float32;
    - the sizes of a float32 tensor of zeros, or nothing for an empty one.

    Examples:
        >>> x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
        >>> (x * x).sum().backward()
        >>> x.grad.tolist()
        [2.0, 4.0]
    """

    __module__ = "paddle"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if args and all(isinstance(size, int | np.integer) for size in args):
            zeros = _C.full([index(size) for size in args], 0, kwargs.get("dtype") or "float32")
            args = (moved(zeros, kwargs.get("place") or kwargs.get("device")),)
        elif "data" in kwargs:
            args = (kwargs.pop("data"), *args)
        self._construct(*args, **kwargs)

    def _construct(
        self,
        value: object = (),
        place: PlaceLike | None = None,
        persistable: bool = False,
        zero_copy: bool = False,
        name: str | None = None,
        stop_gradient: bool = True,
        *,
        dtype: DTypeLike | None = None,
        device: PlaceLike | None = None,
    ) -> None:
        if isinstance(value, list | tuple):
            dtype = dtype or "float32"
            value = np.array(value, None if as_dtype(dtype).is_complex else _wide(dtype))
        place = place or device
        if isinstance(value, np.ndarray):
            value = _C.from_array(value, copy=not zero_copy)
            place = place or ("cpu" if zero_copy else device_name(None))
        if not isinstance(value, Tensor):
            raise invalid_argument(
                f"Tensor: expected a tensor, an array, a list or sizes, but got {value!r}; "
                "paddle.to_tensor takes numbers too."
            )
        if dtype is not None:
            value = _C.cast(value, dtype)
        if place:
            value = moved(value, place)
        _C.TensorBase.__init__(self, value)
        self.stop_gradient = stop_gradient
        if persistable:
            self.persistable = True
        if name:
            self.name = name

    def __repr__(self) -> str:
        return describe(self)


def _wide(target: DTypeLike) -> type:
    """The NumPy type through which Python numbers reach `target` without an early rounding."""
    return np.int64 if as_dtype(target).is_integer else np.float64


_C.connect(Tensor, Size, {member.label: member for member in dtype}, as_dtype)
