"""Streams and events. A GPU works through its streams while the program goes on; the CPU finishes
each operator before it returns, so its streams and events never wait."""

from __future__ import annotations

import contextlib
import threading
import time
from types import TracebackType
from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import invalid_argument, invalid_type, precondition_not_met
from paddle.device.selection import device_guard
from paddle.framework.place import Device, is_gpu, numbered_device_name

if TYPE_CHECKING:
    from paddle._typing import PlaceLike

__all__ = ["Event", "Stream", "StreamContext", "current_stream", "set_stream", "stream_guard"]


def _expect(value: object, kind: type, call: str) -> None:
    if not isinstance(value, kind):
        raise invalid_type(f"{call}: expected a paddle.device.{kind.__name__}, but got {value!r}.")


class Event:
    """A point in the work of a stream.

    Args:
        enable_timing: Whether `elapsed_time` can be asked for.
        blocking: Whether a thread that waits for a GPU's event sleeps, and does not spin.
        interprocess: Refused: events cannot be shared between processes.

    Examples:
        >>> start, end = paddle.device.Event(True), paddle.device.Event(True)
        >>> start.record()
        >>> end.record()
        >>> start.elapsed_time(end) >= 0
        True
    """

    def __init__(
        self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> None:
        if interprocess:
            raise invalid_argument("Event: events cannot be shared between processes.")
        self.enable_timing, self._blocking = enable_timing, blocking
        self._device: str | None = None
        self._native: _C.CudaEvent | None = None
        self._time = 0.0

    def record(self, stream: Stream | None = None) -> None:
        """Mark the present end of a stream's work; by default, of the current one's."""
        stream = current_stream() if stream is None else stream
        _expect(stream, Stream, "record")
        if stream._native is None:
            self._native, self._time = None, time.perf_counter()
        else:
            if self._native is None or self._device != stream._device:  # It belongs to one GPU.
                self._native = _C.CudaEvent(bool(self.enable_timing), bool(self._blocking))
            self._native.record(stream._native)
        self._device = stream._device

    def query(self) -> bool:
        """Whether the work before the mark is done."""
        return self._native is None or self._native.query()

    def synchronize(self) -> None:
        """Wait for the work before the mark."""
        if self._native is not None:
            self._native.synchronize()

    def elapsed_time(self, end_event: Event) -> float:
        """The milliseconds from this mark to another."""
        _expect(end_event, Event, "elapsed_time")
        if not (self.enable_timing and end_event.enable_timing):
            raise precondition_not_met("elapsed_time: both events need enable_timing=True.")
        if self._device is None or end_event._device is None:
            raise precondition_not_met("elapsed_time: both events must have been recorded.")
        if self._device != end_event._device:
            raise precondition_not_met(
                f"elapsed_time: the events are of {self._device} and of {end_event._device}."
            )
        if self._native is None or end_event._native is None:
            return (end_event._time - self._time) * 1000
        self.synchronize()
        end_event.synchronize()
        return self._native.elapsed(end_event._native)


class Stream:
    """A queue of work on a device.

    Args:
        device: By default, the current device.
        priority: 1 for high or 2 for normal.
        stream_base: Another stream, to stand for the same queue.

    Examples:
        >>> paddle.device.Stream().record_event().synchronize()
    """

    _device: str
    _native: _C.CudaStream | None

    def __init__(
        self,
        device: PlaceLike | int | None = None,
        priority: int = 2,
        stream_base: Stream | None = None,
    ) -> None:
        if priority not in (1, 2):
            raise invalid_argument(f"Stream: priority must be 1 or 2, but is {priority!r}.")
        if stream_base is None:
            name = numbered_device_name(device)
            self._bind(name, _C.CudaStream(name, priority == 1) if is_gpu(name) else None)
        else:
            _expect(stream_base, Stream, "Stream")
            self._bind(stream_base._device, stream_base._native)
        self.priority = priority

    def _bind(self, device: str, native: _C.CudaStream | None) -> None:
        self._device, self._native, self.device, self.priority = device, native, Device(device), 2

    @property
    def cuda_stream(self) -> int:
        """The driver's handle, for other libraries; 0 for a GPU's default stream, and the CPU's."""
        return 0 if self._native is None else self._native.handle

    def _identity(self) -> object:
        return id(self) if self._native is None else (self._device, self._native.handle)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return f"Stream(device={self._device}, handle={self.cuda_stream:#x})"

    def query(self) -> bool:
        """Whether all of its work is done."""
        return self._native is None or self._native.query()

    def synchronize(self) -> None:
        """Wait for all of its work."""
        if self._native is not None:
            self._native.synchronize()

    def record_event(self, event: Event | None = None) -> Event:
        """Mark the present end of its work with `event`, by default a new one."""
        event = Event() if event is None else event
        _expect(event, Event, "record_event")
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        """Hold later work back until the event's is done."""
        _expect(event, Event, "wait_event")
        if self._native is None or event._native is None:
            event.synchronize()
        else:
            self._native.wait(event._native)

    def wait_stream(self, stream: Stream) -> None:
        """Hold later work back until the other stream's present work is done."""
        _expect(stream, Stream, "wait_stream")
        self.wait_event(stream.record_event())


class _Current(threading.local):
    def __init__(self) -> None:
        self.streams: dict[str, Stream] = {}


_current = _Current()


def current_stream(device: PlaceLike | int | None = None) -> Stream:
    """The stream that this thread's operators go to.

    Args:
        device: By default, the current device.

    Examples:
        >>> paddle.device.current_stream() is paddle.device.current_stream("cpu")
        True
    """
    if (name := numbered_device_name(device)) not in _current.streams:
        stream = Stream.__new__(Stream)
        stream._bind(name, _C.cuda_current_stream(name) if is_gpu(name) else None)
        _current.streams[name] = stream
    return _current.streams[name]


def set_stream(stream: Stream) -> Stream:
    """Send this thread's operators to a stream, and return the one before.

    Args:
        stream: The new one.

    Examples:
        >>> previous = paddle.device.set_stream(paddle.device.Stream())
    """
    _expect(stream, Stream, "set_stream")
    previous = current_stream(stream._device)
    if stream._native is not None:
        _C.cuda_set_stream(stream._native)
    _current.streams[stream._device] = stream
    return previous


class stream_guard(contextlib.ContextDecorator):
    """`set_stream` for a `with` block. A GPU's stream also makes that GPU the current device.

    Args:
        stream: With None, nothing changes.

    Examples:
        >>> with paddle.device.stream_guard(stream := paddle.device.Stream()):
        ...     paddle.device.current_stream() is stream
        True
    """

    def __init__(self, stream: Stream | None = None) -> None:
        self.stream = stream
        self._undo: list[contextlib.ExitStack] = []

    def __enter__(self) -> None:
        with contextlib.ExitStack() as undo:
            if self.stream is not None:
                undo.callback(set_stream, set_stream(self.stream))
                if self.stream._native is not None:
                    undo.enter_context(device_guard(self.stream._device))
            self._undo.append(undo.pop_all())

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._undo.pop().close()


StreamContext = stream_guard
