"""Brings batches to a GPU through pinned memory, on a stream of its own, beside the training."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

from paddle import Tensor
from paddle._tensor.transfer import moved, pinned
from paddle.device import Event, Stream, current_stream, stream_guard
from paddle.io.dataloader.collate import map_fields


@functools.cache
def _copy_stream(device: str) -> Stream:
    """One for all loaders, since the allocator keeps memory apart by stream."""
    return Stream(device)


class Staged(NamedTuple):
    """A batch whose copies to a GPU have been started."""

    batch: Any
    device: str
    arrival: Event

    @classmethod
    def start(cls, batch: Any, device: str) -> Staged:
        # What is on a GPU already was made on the current stream, and must be copied on that one.
        batch = map_fields(lambda x: moved(x, device) if _is_on_gpu(x) else x, batch)

        def upload(x: Any) -> Any:
            is_on_host = isinstance(x, Tensor) and x.is_cpu
            return moved(pinned(x), device, blocking=False) if is_on_host else x

        with stream_guard(stream := _copy_stream(device)):
            return cls(map_fields(upload, batch), device, stream.record_event())

    def take(self) -> Any:
        """The batch, for work on the current stream. The host does not wait."""
        current_stream(self.device).wait_event(self.arrival)
        return self.batch


def _is_on_gpu(field: Any) -> bool:
    return isinstance(field, Tensor) and field.is_cuda
