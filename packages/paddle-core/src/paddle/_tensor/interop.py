"""How a tensor's elements reach Python, NumPy, DLPack and pickle."""

# mypy: disable-error-code="misc"
# (Each method of this mixin takes `self` as the `Tensor` that it becomes part of.)

from __future__ import annotations

import copy
from operator import index
from typing import TYPE_CHECKING, Any

import numpy as np

from paddle import _C, _cuda
from paddle._errors import invalid_argument, invalid_type
from paddle.framework.dtype import dtype as DType
from paddle.framework.place import device_name
from paddle.utils import unique_name

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import Array

_UNKNOWN_TO_NUMPY = (DType.BFLOAT16, DType.FLOAT8_E4M3FN, DType.FLOAT8_E5M2)
_DLPACK_CPU = (1, 0)
DLPACK_CUDA = 2
_NO_ORDERING = -1  # The stream of a consumer that sees to the order of work by itself.
_DEFAULT_STREAM = 1  # The protocols keep 0 for "unclear".


def from_numpy(ndarray: Array) -> Tensor:
    """A tensor that shares the memory of a NumPy array.

    Args:
        ndarray: The array. One that is read-only, unaligned or byte-swapped is copied.

    Examples:
        >>> array = np.zeros(2)
        >>> _ = paddle.from_numpy(array).fill_(1)
        >>> array
        array([1., 1.])
    """
    if not isinstance(ndarray, np.ndarray):
        raise invalid_type(
            f"from_numpy: expected a NumPy array, but got a {type(ndarray).__name__}; "
            "paddle.to_tensor takes other types."
        )
    flags = ndarray.flags
    if not (flags.writeable and flags.aligned and ndarray.dtype.isnative):
        ndarray = ndarray.astype(ndarray.dtype.newbyteorder("="))
    return _C.from_array(ndarray, copy=False)


def stream_number(device: str) -> int:
    """A GPU's current stream, as DLPack and the CUDA array interface spell it."""
    return _C.cuda_current_stream(device).handle or _DEFAULT_STREAM


def values_of(x: Tensor) -> Array:
    """The numbers in `x` as an array to read from, in float32 if NumPy lacks the dtype."""
    x = _C.detach(x)
    return _C.to_array(_C.cast(x, "float32") if x.dtype in _UNKNOWN_TO_NUMPY else x, copy=False)


def _alias(cls: type[Tensor], source: Tensor, stop_gradient: bool) -> Tensor:
    """An instance of `cls`, whatever its constructor takes, with the elements of `source`."""
    tensor = cls.__new__(cls)
    _C.TensorBase.__init__(tensor, source)
    tensor.stop_gradient = stop_gradient
    return tensor


def _unpickle(
    cls: type[Tensor], array: Array, dtype: str, stop_gradient: bool, was_on_gpu: bool = False
) -> Tensor:
    """A tensor of a GPU goes to the current one, since its own may be another rank's, or absent."""
    source = from_numpy(array)
    if was_on_gpu and _cuda.device_count():
        source = _C.to_device(source, device_name("gpu"))
    if source.dtype.label != dtype:
        source = _C.view_dtype(source, dtype)
    return _alias(cls, source, stop_gradient)


class Interop(_C.TensorBase):
    __slots__ = ()

    # Makes an array on the left of an operator defer to the tensor on the right.
    __array_ufunc__ = None

    def numpy(self: Tensor, force: bool = False) -> Array:
        """Copy the elements into a NumPy array. bfloat16 gives its bits, as uint16.

        Args:
            force: PyTorch's permission to detach and copy, which is never needed.

        Examples:
            >>> paddle.to_tensor([1, 2]).numpy()
            array([1, 2])
        """
        return _C.to_array(self)

    def tolist(self: Tensor) -> Any:
        """The elements as nested lists of Python numbers.

        Examples:
            >>> paddle.to_tensor([1, 2]).tolist()
            [1, 2]
        """
        return values_of(self).tolist()

    def item(self: Tensor, *args: int) -> Any:
        """One element as a Python number.

        Args:
            *args: Nothing if there is only one element; else its position in row-major order, or
                its index along every axis.

        Examples:
            >>> x = paddle.to_tensor([[1, 2], [3, 4]])
            >>> x.sum().item(), x.item(2), x.item(0, 1)
            (10, 3, 2)
        """
        if not args:
            return _C.item(self)
        position = tuple(map(index, args))
        limits = [self._numel] if len(args) == 1 else self.shape
        if len(args) != len(limits) or any(
            not -limit <= place < limit for place, limit in zip(position, limits, strict=True)
        ):
            raise invalid_argument(
                f"item: a tensor of shape {list(self.shape)} has no element at {list(position)}."
            )
        if len(args) == 1:
            position = tuple(map(int, np.unravel_index(position[0] % self._numel, self.shape)))
        return _C.item(_C.getitem(self, position))

    def __complex__(self: Tensor) -> complex:
        return complex(_C.item(self))

    def __format__(self: Tensor, spec: str) -> str:
        if self._device != "meta" and (self.ndim == 0 or (spec and self._numel == 1)):
            return format(_C.item(self), spec)
        if spec:
            raise invalid_type(
                f"the format {spec!r} needs one element, but the shape is {list(self.shape)}."
            )
        return str(self)

    def __array__(self: Tensor, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False and self.is_cuda:
            raise invalid_argument("the elements of a GPU cannot become an array without a copy.")
        if dtype is None:
            return _C.to_array(self, copy=copy is not False)
        is_raw = self.dtype is DType.BFLOAT16 and np.dtype(dtype) == np.uint16
        if copy is False and not is_raw and np.dtype(dtype).name != self.dtype.label:
            raise invalid_argument(f"{self.dtype.label} cannot become {dtype} without a copy.")
        array = _C.to_array(self, copy=False) if is_raw else values_of(self)
        return array.astype(dtype, order="K" if copy is False else "C", copy=copy is not False)

    def __dlpack__(
        self: Tensor,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if not self.stop_gradient:
            raise BufferError("a tensor that requires gradients cannot be shared; detach it first.")
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            if tuple(dl_device) != _DLPACK_CPU or copy is False:
                raise BufferError(
                    f"a tensor on {self._device} cannot be shared on the DLPack device {dl_device}."
                )
            shared = _C.to_device(self, "cpu")
        else:
            shared = _C.clone(self) if copy else self
        if shared.is_cuda:
            consumer = _DEFAULT_STREAM if stream is None else stream
            if not isinstance(consumer, int) or consumer == 0 or consumer < _NO_ORDERING:
                raise invalid_argument(f"__dlpack__: {stream!r} names no CUDA stream.")
            if consumer not in (_NO_ORDERING, stream_number(shared._device)):
                _C.cuda_current_stream(shared._device).synchronize()
        return _C.to_dlpack(shared, versioned=max_version is not None and max_version[0] >= 1)

    def __dlpack_device__(self: Tensor) -> tuple[int, int]:
        return (DLPACK_CUDA, self.get_device()) if self.is_cuda else _DLPACK_CPU

    @property
    def __cuda_array_interface__(self: Tensor) -> dict[str, Any]:
        if not self.is_cuda:  # Consumers ask with `hasattr`.
            raise AttributeError("only a tensor on a GPU has __cuda_array_interface__.")
        if not self.stop_gradient:
            raise RuntimeError(
                "a tensor that requires gradients cannot be shared; detach it first."
            )
        if self.dtype in _UNKNOWN_TO_NUMPY:
            raise invalid_type(f"the CUDA array interface has no {self.dtype.label}; use DLPack.")
        strides = tuple(stride * self.itemsize for stride in self.strides)
        return {
            "shape": tuple(self.shape),
            "typestr": np.dtype(self.dtype.label).str,
            "data": (_C.cuda_address(self) if self._numel else 0, False),
            "strides": None if _C.is_contiguous(self) else strides,
            "stream": stream_number(self._device),
            "version": 3,
        }

    def __reduce_ex__(self: Tensor, protocol: object) -> tuple[Any, ...]:
        source = _C.detach(self)
        if self.dtype in _UNKNOWN_TO_NUMPY and self.itemsize == 1:
            source = _C.view_dtype(source, "uint8")
        arguments = (type(self), _C.to_array(source), self.dtype.label, self.stop_gradient)
        return _unpickle, (*arguments, True) if self.is_cuda else arguments, vars(self) or None

    def __copy__(self: Tensor) -> Tensor:
        twin = _alias(type(self), _C.clone(_C.detach(self)), self.stop_gradient)
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self: Tensor, memo: dict[int, Any]) -> Tensor:
        twin = memo[id(self)] = self.__copy__()
        vars(twin).update(copy.deepcopy(vars(self), memo))
        twin.name = self.name + unique_name.generate("_deepcopy")
        return twin

    def _md5sum(self: Tensor) -> str:
        import hashlib

        return hashlib.md5(self.numpy().tobytes(), usedforsecurity=False).hexdigest()
