"""The methods that give a tensor another dtype or device."""

# mypy: disable-error-code="misc"
# (Each method of this mixin takes `self` as the `Tensor` that it becomes part of.)

from __future__ import annotations

import builtins
from collections.abc import Callable
from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import invalid_type
from paddle._tensor.transfer import holds_pinned_memory, moved_or_recorded
from paddle.framework.dtype import as_dtype
from paddle.framework.dtype import dtype as DType
from paddle.framework.place import CUDAPinnedPlace, Place, gpu_name

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import DTypeLike, PlaceLike


def _cast_to(target: DType) -> Callable[[Tensor], Tensor]:
    def cast(self: Tensor) -> Tensor:
        return self.astype(target)

    cast.__name__ = target.label
    cast.__qualname__ = f"Tensor.{target.label}"
    cast.__doc__ = f"""The same as `astype("{target.label}")`.

        Examples:
            >>> paddle.ones([1]).{target.label}().dtype
            {target}
        """
    return cast


def _names_a_place(value: Place | str) -> bool:
    if isinstance(value, Place) or value == "cpu":
        return True
    try:
        as_dtype(value)
    except TypeError:
        return True
    return False


class Casts(_C.TensorBase):
    __slots__ = ()

    def astype(self: Tensor, dtype: DTypeLike) -> Tensor:
        """The elements converted to `dtype`; the tensor itself if it has that dtype already.

        Args:
            dtype: The dtype of the result.

        Examples:
            >>> paddle.to_tensor([1.7]).astype("int32").tolist()
            [1]
        """
        target = as_dtype(dtype)
        return self if self.dtype is target else self.cast(target)

    def type_as(self: Tensor, other: Tensor) -> Tensor:
        """The elements converted to the dtype of `other`.

        Args:
            other: A tensor with the dtype of the result.

        Examples:
            >>> paddle.to_tensor([1]).type_as(paddle.ones([1])).dtype
            paddle.float32
        """
        return self.astype(other.dtype)

    def to(
        self: Tensor,
        *args: PlaceLike | DTypeLike | Tensor | builtins.bool | None,
        device: PlaceLike | None = None,
        dtype: DTypeLike | None = None,
        other: Tensor | None = None,
        blocking: builtins.bool | None = None,
        non_blocking: builtins.bool = False,
        copy: builtins.bool = False,
    ) -> Tensor:
        """The tensor on another device, with another dtype, or both.

        Args:
            *args: A device and a dtype, either alone, or a tensor; then `blocking` and `copy`.
            device: Where the result lives.
            dtype: The dtype of the result.
            other: A tensor that supplies both.
            blocking: Whether to wait for a copy between devices.
            non_blocking: The opposite of `blocking`.
            copy: Whether to copy even if nothing changes.

        Examples:
            >>> paddle.ones([1]).to("cpu", "float64").dtype
            paddle.float64
        """
        if not args and device is None and dtype is None and other is None and not copy:
            raise invalid_type("to: expected a device, a dtype or a tensor, but got none of them.")
        switches = []
        for argument in args:
            if isinstance(argument, bool):
                switches.append(argument)
            elif isinstance(argument, _C.TensorBase):
                other = argument
            elif isinstance(argument, Place | str) and _names_a_place(argument):
                device = argument
            elif argument is not None:
                dtype = as_dtype(argument)  # type: ignore[arg-type]
        if other is not None:
            device, dtype = other.place, other.dtype
        result = self if dtype is None else self.astype(dtype)
        if device is not None:
            waits = switches[0] if switches else not non_blocking if blocking is None else blocking
            result = moved_or_recorded(result, device, waits)
        return self.clone() if result is self and (copy or any(switches[1:])) else result

    def _to(
        self: Tensor,
        device: PlaceLike | None = None,
        dtype: DTypeLike | None = None,
        blocking: builtins.bool | None = None,
    ) -> Tensor:
        return self.to(device or self.place, dtype=dtype, blocking=blocking)

    def _copy_to(self: Tensor, place: PlaceLike, blocking: builtins.bool = True) -> Tensor:
        return self.detach().to(place, blocking=blocking, copy=True)

    def cpu(self: Tensor) -> Tensor:
        """The tensor in the host's memory; itself if it is there already.

        Examples:
            >>> paddle.ones([1]).cpu().place
            Place(cpu)
        """
        return self.to(device="cpu")

    def cuda(
        self: Tensor,
        device_id: PlaceLike | builtins.int | None = None,
        blocking: builtins.bool = True,
        *,
        non_blocking: builtins.bool = False,
    ) -> Tensor:
        """The tensor on a CUDA device; itself if it is there already.

        Args:
            device_id: The device's number; by default the current GPU.
            blocking: Whether to wait for a copy from pinned memory.
            non_blocking: The opposite of `blocking`.

        Examples:
            >>> x = paddle.ones([1])
            >>> x = x.cuda() if paddle.is_compiled_with_cuda() else x
        """
        device = gpu_name(device_id, "Tensor.cuda")
        return self.to(device=device, blocking=blocking and not non_blocking)

    def pin_memory(self: Tensor, blocking: builtins.bool = True) -> Tensor:
        """The tensor in pinned host memory, from which a GPU can copy while the program goes on.

        Args:
            blocking: A hint; the copy is always complete on return.

        Examples:
            >>> x = paddle.ones([1])
            >>> x = x.pin_memory() if paddle.is_compiled_with_cuda() else x
        """
        return self.to(device=CUDAPinnedPlace())

    def is_pinned(self: Tensor) -> builtins.bool:
        """Whether the elements are in pinned host memory.

        Examples:
            >>> paddle.ones([1]).is_pinned()
            False
        """
        return holds_pinned_memory(self)

    bool = _cast_to(DType.BOOL)
    uint8 = byte = _cast_to(DType.UINT8)
    int8 = char = _cast_to(DType.INT8)
    int16 = short = _cast_to(DType.INT16)
    int32 = int = _cast_to(DType.INT32)
    int64 = long = _cast_to(DType.INT64)
    bfloat16 = _cast_to(DType.BFLOAT16)
    float16 = half = _cast_to(DType.FLOAT16)
    float32 = float = _cast_to(DType.FLOAT32)
    float64 = double = _cast_to(DType.FLOAT64)
    complex64 = cfloat = _cast_to(DType.COMPLEX64)
    complex128 = cdouble = _cast_to(DType.COMPLEX128)
