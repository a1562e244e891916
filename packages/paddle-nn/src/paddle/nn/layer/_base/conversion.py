"""Moving a layer's tensors to another device or dtype."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from paddle import _C
from paddle._backports import Self
from paddle._errors import invalid_argument
from paddle.framework import mode
from paddle.framework.dtype import as_dtype
from paddle.framework.dtype import dtype as DType
from paddle.framework.place import device_name, gpu_name
from paddle.nn.layer._base.traversal import Traversal

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import DTypeLike, PlaceLike
    from paddle.nn.layer.layers import Layer

    LayerTypes: TypeAlias = type[Layer] | Sequence[type[Layer]]


def _convert(x: Tensor, device: str | None, dtype: DType | None) -> None:
    """Convert a tensor and its gradient, keeping the object that optimizers refer to."""

    def converted(value: Tensor) -> Tensor:
        value = _C.cast(_C.detach(value), dtype or value.dtype)
        return value if device is None or value._device == "meta" else _C.to_device(value, device)

    if dtype in (None, x.dtype) and device in (None, x._device):
        return
    grad = x.grad if x.is_leaf else None
    _C.set_data(x, converted(x))
    if grad is not None:
        x.grad = converted(grad)


class Conversion(Traversal):
    """Converts a layer in place. Each method returns the layer."""

    _dtype: DTypeLike

    @mode.recording(None)
    def _to_impl(
        self,
        device: PlaceLike | None = None,
        dtype: DTypeLike | None = None,
        *,
        floating_only: bool = False,
        excluded: tuple[type, ...] = (),
    ) -> Self:
        place = None if device is None else device_name(device)
        kind = None if dtype is None else as_dtype(dtype)
        for layer in self.sublayers(include_self=True):
            if isinstance(layer, excluded):
                continue
            for x in layer.parameters(include_sublayers=False):
                _convert(x, place, kind if x.dtype.is_floating_point or not floating_only else None)
            for buffer in layer.buffers(include_sublayers=False):
                # Indices, masks and rotary tables would not survive a cast to another kind.
                _convert(buffer, place, kind if buffer.dtype.is_floating_point else None)
            if dtype is not None:
                layer._dtype = dtype
        return self

    def to(
        self,
        device: PlaceLike | DType | None = None,
        dtype: DTypeLike | None = None,
        blocking: bool | None = None,
        non_blocking: bool | None = None,
    ) -> Self:
        """Move the parameters and buffers to a device, and cast them, keeping their identity.

        Integer and boolean buffers keep their dtype.

        Args:
            device: A place or its name; a `paddle.dtype` here stands for `dtype`.
            dtype: The new dtype.
            blocking: Whether the copies must have finished on return; they always have.
            non_blocking: The opposite of `blocking`.

        Examples:
            >>> nn.Linear(2, 2).to(dtype="float64").weight.dtype
            paddle.float64
        """
        for flag in (blocking, non_blocking):
            if flag is not None and not isinstance(flag, bool):
                raise AssertionError(f"blocking must be True, False or None, but is {flag!r}.")
        if isinstance(device, DType):
            if dtype is not None:
                raise invalid_argument(f"to: two dtypes were given, {device} and {dtype}.")
            device, dtype = None, device
        return self._to_impl(device, dtype)

    def astype(self, dtype: DTypeLike | None = None) -> Self:
        """Cast the parameters and the floating-point buffers.

        Args:
            dtype: The new dtype.

        Examples:
            >>> nn.Linear(2, 2).astype("float16").bias.dtype
            paddle.float16
        """
        try:
            kind = as_dtype("" if dtype is None else dtype)
        except TypeError:
            raise invalid_argument(f"astype: {dtype!r} is not a dtype.") from None
        return self._to_impl(dtype=kind)

    def _cast_floats(self, dtype: DType, excluded_layers: LayerTypes | None) -> Self:
        excluded: Sequence[object]
        if excluded_layers is None:
            from paddle.nn import BatchNorm

            excluded = [] if dtype.label in ("float32", "float64") else [BatchNorm]
        else:
            many = isinstance(excluded_layers, Sequence)
            excluded = excluded_layers if many else [excluded_layers]  # type: ignore[assignment]
        kinds = tuple(kind for kind in excluded if isinstance(kind, type))
        if len(kinds) != len(excluded):
            raise TypeError(f"excluded_layers must hold layer classes, but is {excluded_layers!r}.")
        return self._to_impl(dtype=dtype, floating_only=True, excluded=kinds)

    def float(self, excluded_layers: LayerTypes | None = None) -> Self:
        """Cast the floating-point parameters and buffers to float32.

        Args:
            excluded_layers: Classes of layers whose own tensors stay as they are.

        Examples:
            >>> nn.Linear(2, 2).double().float().weight.dtype
            paddle.float32
        """
        return self._cast_floats(DType.FLOAT32, excluded_layers)

    def float16(self, excluded_layers: LayerTypes | None = None) -> Self:
        """Cast the floating-point parameters and buffers to float16.

        Args:
            excluded_layers: Classes whose own tensors stay as they are; by default `BatchNorm`.

        Examples:
            >>> nn.Linear(2, 2).float16().weight.dtype
            paddle.float16
        """
        return self._cast_floats(DType.FLOAT16, excluded_layers)

    def bfloat16(self, excluded_layers: LayerTypes | None = None) -> Self:
        """Cast the floating-point parameters and buffers to bfloat16.

        Args:
            excluded_layers: Classes whose own tensors stay as they are; by default `BatchNorm`.

        Examples:
            >>> nn.Linear(2, 2).bfloat16().weight.dtype
            paddle.bfloat16
        """
        return self._cast_floats(DType.BFLOAT16, excluded_layers)

    def half(self) -> Self:
        """Cast all floating-point parameters and buffers to float16.

        Examples:
            >>> nn.Linear(2, 2).half().weight.dtype
            paddle.float16
        """
        return self._cast_floats(DType.FLOAT16, ())

    def double(self) -> Self:
        """Cast all floating-point parameters and buffers to float64.

        Examples:
            >>> nn.Linear(2, 2).double().weight.dtype
            paddle.float64
        """
        return self._cast_floats(DType.FLOAT64, ())

    def cpu(self) -> Self:
        """Move the parameters and buffers to the CPU.

        Examples:
            >>> nn.Linear(2, 2).cpu().weight.place
            Place(cpu)
        """
        return self._to_impl("cpu")

    def cuda(self, device: PlaceLike | int | None = None) -> Self:
        """Move the parameters and buffers to a GPU.

        Args:
            device: The GPU's number or place; by default the current GPU.

        Examples:
            >>> layer = nn.Linear(2, 2)
            >>> if paddle.is_compiled_with_cuda():
            ...     layer = layer.cuda()
        """
        return self._to_impl(gpu_name(device, "Layer.cuda"))

    def type(self, dst_type: DTypeLike) -> Self:
        """PyTorch's spelling of `astype`.

        Args:
            dst_type: The new dtype.

        Examples:
            >>> nn.Linear(2, 2).type("float64").weight.dtype
            paddle.float64
        """
        return self.astype(dst_type)
