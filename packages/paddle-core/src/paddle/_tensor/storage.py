"""The methods that reach a tensor's storage, rewrite it, or make a tensor like it."""

# mypy: disable-error-code="misc"
# (Each method of this mixin takes `self` as the `Tensor` that it becomes part of.)

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import paddle
from paddle import _C
from paddle._errors import invalid_argument, invalid_type, precondition_not_met
from paddle._op import op, overwrite
from paddle._tensor.transfer import moved
from paddle.framework import mode

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import Array, DTypeLike, IntLike, Number, PlaceLike, ShapeLike


def _require_tensor(value: object, call: str) -> None:
    if not isinstance(value, _C.TensorBase):
        raise invalid_argument(f"{call}: expected a Tensor, but got a {type(value).__name__}.")


def _refuse_recording(x: Tensor, call: str) -> None:
    if not x.stop_gradient and _C.is_grad_enabled():
        raise invalid_argument(
            f"{call}: the storage of a tensor with stop_gradient=False cannot be replaced in "
            "place; detach it, or use paddle.no_grad()."
        )


def _creator(name: str, filling: str) -> Callable[..., Tensor]:
    """The method `new_<name>`, which calls `paddle.<name>`."""

    def create(
        self: Tensor,
        size: ShapeLike,
        *more_sizes: IntLike,
        dtype: DTypeLike | None = None,
        device: PlaceLike | None = None,
        requires_grad: bool = False,
        pin_memory: bool = False,
    ) -> Tensor:
        function: Callable[..., Tensor] = getattr(paddle, name)
        return function(
            [size, *more_sizes] if more_sizes or isinstance(size, int) else size,
            dtype=self.dtype if dtype is None else dtype,
            device=device or self._device,
            requires_grad=requires_grad,
            pin_memory=pin_memory,
        )

    create.__name__ = f"new_{name}"
    create.__qualname__ = f"Tensor.new_{name}"
    create.__doc__ = f"""A tensor of {filling}, by default with this one's dtype and device.

        Args:
            size: The shape, as a list or spread over several arguments.
            dtype: The dtype.

        Examples:
            >>> paddle.to_tensor([1]).new_{name}([2, 3]).dtype
            paddle.int64
        """
    return create


class DenseTensor:
    """A handle on the elements of a tensor, which `np.array` reads and `set` replaces."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor

    def set(self, array: Array, place: PlaceLike | None = None, zero_copy: bool = False) -> None:
        """Take the shape, dtype and elements of `array`, and with `zero_copy` its memory too."""
        target = self._tensor
        value = _C.from_array(np.asarray(array), copy=not zero_copy)
        value = moved(value, place or ("cpu" if zero_copy else None))
        fits = target.shape == value.shape and target.dtype == value.dtype
        if fits and target._device == value._device and not zero_copy:
            target.set_value(value)
        else:
            target.data = value

    def shape(self) -> list[int]:
        """The size of each axis."""
        return list(self._tensor.shape)

    def _is_initialized(self) -> bool:
        return self._tensor._is_initialized()

    def _share_data_with(self, source: DenseTensor) -> None:
        self._tensor.data = source._tensor

    def _clear(self) -> None:
        self._tensor._clear_data()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self._tensor.__array__(dtype, copy)


class Storage(_C.TensorBase):
    __slots__ = ()

    @property
    def data(self: Tensor) -> Tensor:
        """The elements without their history. Assigning to it swaps the tensor's storage."""
        return self.detach()

    @data.setter
    def data(self: Tensor, value: Tensor) -> None:
        _require_tensor(value, "data")
        if mode.active.recorder is None:
            _C.set_data(self, value)
        else:
            mode.active.recorder.overwrite(self, value, shares=True)

    def get_tensor(self: Tensor) -> DenseTensor:
        """A handle through which the elements can be read and replaced.

        Examples:
            >>> x = paddle.zeros([2])
            >>> x.get_tensor().set(np.arange(3), paddle.CPUPlace())
            >>> x.tolist()
            [0, 1, 2]
        """
        return DenseTensor(self)

    def value(self: Tensor) -> Tensor:
        """The tensor itself, for code that writes `x.value().get_tensor()`.

        Examples:
            >>> paddle.ones([2]).value().get_tensor().shape()
            [2]
        """
        return self

    def data_ptr(self: Tensor) -> int:
        """The address of the first element.

        Examples:
            >>> x = paddle.ones([2])
            >>> x[1:].data_ptr() - x.data_ptr()
            4
        """
        return _C.data_ptr(self)

    def is_contiguous(self: Tensor) -> bool:
        """Whether the elements lie in row-major order without gaps.

        Examples:
            >>> paddle.ones([2, 3]).T.is_contiguous()
            False
        """
        return _C.is_contiguous(self)

    @op
    def contiguous(self: Tensor) -> Tensor:
        """The tensor itself if it is contiguous, and otherwise a contiguous copy.

        Examples:
            >>> paddle.ones([2, 3]).T.contiguous().strides
            [2, 1]
        """
        return self if _C.is_contiguous(self) else _C.contiguous(self)

    @op
    def set_value(self: Tensor, value: Tensor | Array) -> None:
        """Overwrite the elements without leaving a trace in any history.

        Args:
            value: A tensor or an array of the same shape and dtype.

        Examples:
            >>> x = paddle.zeros([2])
            >>> x.set_value(np.array([1, 2], "float32"))
            >>> x.tolist()
            [1.0, 2.0]
        """
        if isinstance(value, np.ndarray | np.generic):
            value = _C.from_array(np.asarray(value))
        if not isinstance(value, _C.TensorBase):
            raise AssertionError(
                f"set_value: value must be a Tensor or an array, but is a {type(value).__name__}."
            )
        for aspect in ("shape", "dtype"):
            wanted, given = getattr(self, aspect), getattr(value, aspect)
            if wanted != given:
                raise AssertionError(
                    f"set_value: {self.name} has {aspect} {wanted}, but the value has {given}."
                )
        if self._device == "meta":
            _C.set_data(self, _C.clone(_C.detach(value)))
        else:
            _C.set_value(self, value)

    @op
    def copy_(
        self: Tensor, other: Tensor, blocking: bool = True, *, non_blocking: bool = False
    ) -> Tensor:
        """Take the shape and the elements of `other`, but not its history.

        Args:
            other: A tensor of the same dtype; of any dtype if this tensor holds no elements.
            blocking: Whether to wait for a copy between devices.
            non_blocking: The opposite of `blocking`.

        Examples:
            >>> paddle.zeros([2]).copy_(paddle.ones([2])).tolist()
            [1.0, 1.0]
        """
        _require_tensor(other, "copy_")
        if self._is_initialized() and self.dtype != other.dtype:
            raise precondition_not_met(
                f"copy_: the tensor is {self.dtype.label}, but the source is {other.dtype.label}; "
                "cast the source first."
            )
        if self._is_initialized() and self.shape == other.shape:
            _C.set_value(self, other)
        else:
            home = other._device if self._device == "meta" else self._device
            _C.set_data(self, _C.clone(_C.to_device(_C.detach(other), home)))
        return self

    def fill_(self: Tensor, value: Number | Tensor) -> Tensor:
        """Set every element to `value`, and return the tensor.

        Args:
            value: A number, or a 0-d tensor.

        Examples:
            >>> paddle.zeros([2]).fill_(3).tolist()
            [3.0, 3.0]
        """
        is_scalar_tensor = isinstance(value, _C.TensorBase) and value.ndim == 0
        if not (
            is_scalar_tensor or isinstance(value, int | float | complex | np.number | np.bool_)
        ):
            raise invalid_type(f"fill_: value must be a number, but is {value!r}.")
        self[...] = value
        return self

    def zero_(self: Tensor) -> Tensor:
        """Set every element to zero, and return the tensor.

        Examples:
            >>> paddle.ones([2]).zero_().tolist()
            [0.0, 0.0]
        """
        return self.fill_(0)

    @op
    def set_(
        self: Tensor,
        source: Tensor | None = None,
        shape: Sequence[int] | None = None,
        stride: Sequence[int] | None = None,
        offset: int = 0,
        name: str | None = None,
    ) -> Tensor:
        """Become a view of the storage of `source`, and return the tensor.

        Args:
            source: A tensor of the same dtype. Without one, this tensor becomes empty.
            shape: The new shape; by default that of `source`.
            stride: The new strides; by default row-major ones, or without `shape` the source's.
            offset: The number of bytes to skip from the first element of `source`.

        Examples:
            >>> paddle.zeros([1]).set_(paddle.arange(6.0), [2, 2], [1, 2], 4).tolist()
            [[1.0, 3.0], [2.0, 4.0]]
        """
        _refuse_recording(self, "set_")
        if source is None:
            source = _C.empty([0], self.dtype, self._device)
        _require_tensor(source, "set_")
        if source.dtype != self.dtype:
            raise invalid_argument(
                f"set_: the tensor is {self.dtype.label}, but source is {source.dtype.label}."
            )
        if offset % self.itemsize:
            raise invalid_argument(
                f"set_: offset must be a multiple of {self.itemsize} bytes, but is {offset}."
            )
        if shape is None:
            shape, stride = source.shape, stride or source.strides
        elif stride is None:
            stride = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        start = source._offset + offset // self.itemsize
        _C.set_data(self, _C.as_strided(_C.detach(source), shape, stride, start))
        return self

    @op
    def resize_(
        self: Tensor, shape: Sequence[int], fill_zero: bool = False, name: str | None = None
    ) -> Tensor:
        """Change the shape, keeping the leading elements in row-major order; return the tensor.

        Args:
            shape: The new shape, which may hold more elements or fewer.
            fill_zero: Whether added elements must be zero. They are, either way.

        Examples:
            >>> paddle.to_tensor([1, 2, 3]).resize_([2, 2]).tolist()
            [[1, 2], [3, 0]]
        """
        _refuse_recording(self, "resize_")
        sizes = _C.integers(shape)
        if any(size < 0 for size in sizes):
            raise invalid_argument(f"resize_: sizes must not be negative, but shape is {sizes}.")
        count, flat = math.prod(sizes), _C.view(_C.detach(self), [self._numel])
        if count > self._numel:
            flat = _C.concat([flat, _C.full([count - self._numel], 0, self.dtype, self._device)], 0)
        _C.set_data(self, _C.view(_C.slice(flat, 0, 0, count), sizes))
        return self

    def apply(self: Tensor, func: Callable[[Tensor], Tensor]) -> Tensor:
        """The result of `func` on this tensor, which must not record.

        Args:
            func: Takes the whole tensor.

        Examples:
            >>> paddle.ones([2]).apply(lambda x: x * 3).tolist()
            [3.0, 3.0]
        """
        if not self.stop_gradient:
            raise precondition_not_met(
                "apply: the tensor has stop_gradient=False; detach it first."
            )
        result = func(self)
        _require_tensor(result, "the function given to apply")
        return result

    def apply_(self: Tensor, func: Callable[[Tensor], Tensor]) -> Tensor:
        """Like `apply`, but write the result into this tensor and return it.

        Args:
            func: Takes the whole tensor.

        Examples:
            >>> x = paddle.ones([2])
            >>> x.apply_(lambda x: x * 3) is x
            True
        """
        overwrite(self, self.apply(func))
        return self

    new_empty = _creator("empty", "arbitrary values")
    new_ones = _creator("ones", "ones")
    new_zeros = _creator("zeros", "zeros")

    def new_full(
        self: Tensor,
        size: ShapeLike,
        fill_value: Number | Tensor,
        *,
        dtype: DTypeLike | None = None,
        device: PlaceLike | None = None,
        requires_grad: bool = False,
        pin_memory: bool = False,
    ) -> Tensor:
        """A tensor full of one value, by default with this one's dtype and device.

        Args:
            size: The shape.
            fill_value: The value of every element.
            dtype: The dtype.

        Examples:
            >>> paddle.to_tensor([1]).new_full([2], 7).tolist()
            [7, 7]
        """
        return paddle.full(
            size,
            fill_value,
            self.dtype if dtype is None else dtype,
            device=device or self._device,
            requires_grad=requires_grad,
            pin_memory=pin_memory,
        )

    def new_tensor(
        self: Tensor,
        data: Any,
        *,
        dtype: DTypeLike | None = None,
        device: PlaceLike | None = None,
        requires_grad: bool = False,
    ) -> Tensor:
        """A copy of `data`, by default with this tensor's dtype and device.

        Args:
            data: Anything that `paddle.to_tensor` takes.
            dtype: The dtype.

        Examples:
            >>> paddle.ones([1]).new_tensor([1, 2]).tolist()
            [1.0, 2.0]
        """
        dtype = self.dtype if dtype is None else dtype
        return paddle.to_tensor(data, dtype, device or self._device, not requires_grad)

    def create_parameter(self: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """Call `paddle.create_parameter`, from paddle-nn, with this tensor as the shape.

        Args:
            *args: The arguments after the shape.
            **kwargs: The keywords.

        Examples:
            >>> paddle.to_tensor([2, 3]).create_parameter("float32").shape
            paddle.Size([2, 3])
        """
        parameter: Tensor = paddle.create_parameter(_C.integers(self), *args, **kwargs)
        return parameter

    # Private upstream, yet model libraries call them when they load and tie weights.

    def _share_buffer_to(self: Tensor, target: Tensor) -> None:
        target.data = self

    _share_underline_tensor_to = _share_buffer_to

    def _is_shared_buffer_with(self: Tensor, other: Tensor) -> bool:
        return _C.shares_storage(self, other)

    def _clear_data(self: Tensor) -> None:
        _C.set_data(self, _C.empty(self.shape, self.dtype, "meta"))

    _clear = _clear_data

    def _slice(self: Tensor, begin_idx: int, end_idx: int) -> Tensor:
        return self.detach()[begin_idx:end_idx]

    def _use_gpudnn(self: Tensor, use_gpudnn: bool = True) -> Tensor:
        """The tensor itself: no kernel here is chosen by this hint."""
        return self
