"""What a tensor tells about itself, and the views that need no arguments."""

# mypy: disable-error-code="misc"
# (Each method of this mixin takes `self` as the `Tensor` that it becomes part of.)

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from paddle import _C
from paddle._errors import invalid_argument, invalid_type
from paddle._tensor.size import ElementCount, along
from paddle._tensor.transfer import holds_pinned_memory
from paddle.framework.place import CUDAPinnedPlace, Device, Place, place_of

if TYPE_CHECKING:
    from paddle._tensor import Tensor

_serial_numbers = itertools.count()


class Metadata(_C.TensorBase):
    __slots__ = ()

    persistable: bool = False
    """Whether the tensor is saved with a model."""

    placements: Any = None
    """How the tensor is spread over processes; None if it is whole."""

    process_mesh: Any = None
    """The processes that the tensor is spread over; None if it is whole."""

    _local_shape = _C.TensorBase.shape  # A spread tensor gives `shape` for the whole.

    @functools.cached_property
    def name(self) -> str:
        """A label, made up on first use. Checkpoints store it."""
        return f"generated_tensor_{next(_serial_numbers)}"

    @property
    def size(self) -> ElementCount:
        """The number of elements. As in PyTorch, `size()` is the shape and `size(i)` one length.

        Examples:
            >>> x = paddle.ones([2, 3])
            >>> x.size, x.size(-1)
            (6, 3)
        """
        count = ElementCount(self._numel)
        count.shape = self.shape
        return count

    @property
    def itemsize(self) -> int:
        """The number of bytes in one element."""
        return self.dtype.itemsize

    @property
    def offset(self) -> int:
        """The number of bytes between the start of the storage and the first element."""
        return self._offset * self.dtype.itemsize

    @property
    def place(self: Tensor) -> Place:
        """Where the elements live."""
        return CUDAPinnedPlace() if holds_pinned_memory(self) else place_of(self._device)

    @property
    def device(self) -> Device:
        """Where the elements live, as PyTorch spells it."""
        return Device(self._device)

    @property
    def layout(self) -> str:
        """Always "NCHW": the axes are in the order of `shape`, whatever the strides."""
        return "NCHW"

    @property
    def block(self) -> None:
        """None, which initializers accept beside a parameter: a tensor needs no block here."""

    @property
    def is_cpu(self) -> bool:
        """Whether the elements are in the host's memory."""
        return self._device == "cpu"

    @property
    def is_cuda(self) -> bool:
        """Whether the elements are on a CUDA device."""
        return self._device.startswith("gpu")

    @property
    def T(self: Tensor) -> Tensor:
        """A view with the axes in reverse order.

        Examples:
            >>> paddle.ones([1, 2, 3]).T.shape
            paddle.Size([3, 2, 1])
        """
        return self if self.ndim < 2 else self.transpose(list(reversed(range(self.ndim))))

    @property
    def mT(self: Tensor) -> Tensor:
        """A view with the last two axes swapped.

        Examples:
            >>> paddle.ones([1, 2, 3]).mT.shape
            paddle.Size([1, 3, 2])
        """
        if self.ndim < 2:
            raise invalid_argument(f"mT needs 2 axes or more, but the shape is {list(self.shape)}.")
        return self.transpose([*range(self.ndim - 2), self.ndim - 1, self.ndim - 2])

    def dim(self) -> int:
        """The number of axes.

        Examples:
            >>> paddle.ones([2, 3]).dim()
            2
        """
        return self.ndim

    ndimension = dim

    def element_size(self) -> int:
        """The number of bytes in one element.

        Examples:
            >>> paddle.ones([2], "float64").element_size()
            8
        """
        return self.dtype.itemsize

    def stride(self, dim: int | None = None) -> list[int] | int:
        """How many elements apart in storage the neighbours along each axis are.

        Args:
            dim: An axis, to get its stride alone.

        Examples:
            >>> paddle.ones([2, 3]).stride()
            [3, 1]
        """
        return self.strides if dim is None else along(self.strides, dim, "stride")

    get_strides = stride

    def get_device(self) -> int:
        """The number of the accelerator that holds the elements, or -1 for the host.

        Examples:
            >>> paddle.ones([1]).get_device()
            -1
        """
        number = self.device.index
        return -1 if number is None else number

    def is_same_shape(self, y: Tensor) -> bool:
        """Whether `y` has this tensor's shape.

        Args:
            y: A dense or a sparse tensor.

        Examples:
            >>> paddle.ones([2]).is_same_shape(paddle.zeros([2]))
            True
        """
        return self.shape == y.shape

    def _is_initialized(self) -> bool:
        return self._device != "meta" and self._numel > 0

    def __iter__(self: Tensor) -> Iterator[Tensor]:
        if self.ndim == 0:
            raise invalid_type("a 0-d tensor cannot be iterated; `item()` gives its value.")
        return map(self.__getitem__, range(len(self)))

    def __reversed__(self: Tensor) -> Iterator[Tensor]:
        return map(self.__getitem__, reversed(range(len(self))))

    def __contains__(self: Tensor, value: Tensor | complex) -> bool:
        found = self == value
        return isinstance(found, _C.TensorBase) and bool(_C.any(found))
