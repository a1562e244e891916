"""The inputs and outputs of a predictor."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NoReturn

import numpy as np

import paddle
from paddle import _C
from paddle._errors import invalid_argument, invalid_type, precondition_not_met, unimplemented
from paddle._graph.ir import Value
from paddle._graph.tracer import tracing
from paddle.inference.enums import DataType

if TYPE_CHECKING:
    from collections.abc import Sequence

    from paddle._typing import Array

__all__ = ["Tensor"]

_LARGE = 1 << 18
"""From how many elements a fresh array costs more in page faults than in copying."""


@dataclass(eq=False)
class Request:
    """What one thread has fed, and what came of it."""

    tensors: dict[Value, paddle.Tensor] = field(default_factory=dict)
    shapes: dict[Value, list[int]] = field(default_factory=dict)
    is_waiting: bool = False


class Requests:
    """A request for each thread that feeds a predictor, so that none sees another's tensors.

    A thread that never feeds works on the request that was fed last, as when one thread prepares
    the inputs and hands `run` to another.
    """

    def __init__(self) -> None:
        self._local = threading.local()
        self._latest = Request()

    def own(self) -> Request:
        if not hasattr(self._local, "request"):
            self._local.request = Request()
        request: Request = self._local.request
        self._latest = request
        return request

    def current(self) -> Request:
        return getattr(self._local, "request", self._latest)

    def to_run(self) -> Request:
        request, latest = self.current(), self._latest
        if request is not latest and latest.is_waiting and not request.is_waiting:
            raise precondition_not_met(
                "another thread has fed this predictor since this one did, so it is unclear which "
                "inputs to run. Feed and run on one thread, or give each thread a clone()."
            )
        return request


class Tensor:
    """A handle on one input or output, from `Predictor.get_input_handle` or `get_output_handle`.

    It is valid before the first run, and for all later ones.
    """

    def __init__(
        self, requests: Requests, value: Value, is_input: bool, device: str = "cpu"
    ) -> None:
        self._device = device
        self._requests, self._value, self._is_input = requests, value, is_input

    def name(self) -> str:
        """The name of the input or output."""
        return str(self._value.name)

    def copy_from_cpu(self, data: Array) -> None:
        """Feed a copy of an array, in any memory order. The input takes on its shape."""
        if not isinstance(data, np.ndarray):
            raise invalid_type(f"data must be a NumPy array, but is a {type(data).__name__}.")
        with tracing(None):
            # Decoded pictures have their channels last, which is how convolutions want them.
            if data.ndim == 4 and not data.flags.c_contiguous and data.strides[1] == data.itemsize:
                pixels = paddle.to_tensor(data.transpose(0, 2, 3, 1), place=self._device)
                self._feed(pixels.transpose([0, 3, 1, 2]))
            else:
                self._feed(paddle.to_tensor(data, place=self._device))

    def share_external_data(self, data: paddle.Tensor) -> None:
        """Feed a tensor, without copying it if it is on the predictor's device."""
        if not isinstance(data, paddle.Tensor):
            raise invalid_type(f"data must be a Tensor, but is a {type(data).__name__}.")
        self._feed(data)

    def share_external_data_by_ptr_name(
        self, data: str, shape: Sequence[int], dtype: int, place: int
    ) -> NoReturn:
        """Would feed GPU memory that another process has named. Raises `RuntimeError`."""
        raise precondition_not_met("GPU memory cannot be shared between processes by name.")

    def _feed(self, x: paddle.Tensor) -> None:
        request = self._input_request()
        request.tensors[self._value], request.is_waiting = x, True
        request.shapes.pop(self._value, None)

    def _input_request(self) -> Request:
        if not self._is_input:
            raise precondition_not_met(f"{self.name()} is an output, and cannot be set.")
        return self._requests.own()

    def copy_to_cpu(self) -> Array:
        """The elements, in an array of their own."""
        if (x := self._held()) is None:
            reason = "has not been fed" if self._is_input else "has no value until a run succeeds"
            raise precondition_not_met(f"{self.name()} {reason}.")
        return _C.to_recycled_array(x) if x.size >= _LARGE else x.numpy()

    def _held(self) -> paddle.Tensor | None:
        return self._requests.current().tensors.get(self._value)

    def reshape(self, shape: Sequence[int]) -> None:
        """Announce the shape of the next input. It is optional, as feeding sets the shape."""
        if any(size < 0 or size != int(size) for size in shape):
            raise invalid_argument(f"shape must hold whole numbers from 0 up, but is {shape}.")
        self._input_request().shapes[self._value] = [int(size) for size in shape]

    def shape(self) -> list[int]:
        """The present shape; before there is one, the model's, in which -1 is any size."""
        if (announced := self._requests.current().shapes.get(self._value)) is not None:
            return list(announced)
        return list(self._value.shape or () if (x := self._held()) is None else x.shape)

    def type(self) -> DataType:
        """The present dtype; before there is one, the model's."""
        dtype = self._value.dtype or paddle.float32 if (x := self._held()) is None else x.dtype
        if dtype.label.upper() not in DataType.__members__:
            raise unimplemented(f"{self.name()} is {dtype.label}, for which there is no DataType.")
        return DataType[dtype.label.upper()]

    def lod(self) -> list[list[int]]:
        """The offsets of sequences within the tensor, of which there are never any."""
        return []

    def set_lod(self, lod: Sequence[Sequence[int]]) -> None:
        """Refuse all offsets: no supported operator reads them."""
        if len(lod):
            raise unimplemented("sequence offsets (LoD) are not supported; pad the batch instead.")
