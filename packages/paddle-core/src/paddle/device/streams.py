"""Streams and events. The CPU finishes each operator before it returns, so nothing ever waits."""

from __future__ import annotations

import contextlib
import threading
import time
from types import TracebackType
from typing import TYPE_CHECKING

from paddle._errors import invalid_argument, invalid_type, precondition_not_met
from paddle.framework.place import Device, device_name

if TYPE_CHECKING:
    from paddle._typing import PlaceLike

__all__ = ["Event", "Stream", "StreamContext", "current_stream", "set_stream", "stream_guard"]


class Event:
    """A point in the work of a stream.

    Args:
        enable_timing: Whether `elapsed_time` can be asked for.
        blocking: A hint on how to wait.
        interprocess: Refused, since only a GPU's events can be shared.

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
            raise invalid_argument("Event: events of the CPU cannot be shared between processes.")
        self.enable_timing = enable_timing
        self._time: float | None = None

    def record(self, stream: Stream | None = None) -> None:
        """Mark the present end of a stream's work; by default, of the current one's."""
        self._time = time.perf_counter()

    def query(self) -> bool:
        """Whether the work before the mark is done."""
        return True

    def synchronize(self) -> None:
        """Wait for the work before the mark."""

    def elapsed_time(self, end_event: Event) -> float:
        """The milliseconds from this mark to another."""
        if not (self.enable_timing and end_event.enable_timing):
            raise precondition_not_met("elapsed_time: both events need enable_timing=True.")
        if self._time is None or end_event._time is None:
            raise precondition_not_met("elapsed_time: both events must have been recorded.")
        return (end_event._time - self._time) * 1000


class Stream:
    """A queue of work on a device.

    Args:
        device: By default, the current device.
        priority: 1 for high or 2 for normal.
        stream_base: Another stream, to share its device.

    Examples:
        >>> paddle.device.Stream().record_event().query()
        True
    """

    def __init__(
        self, device: PlaceLike | None = None, priority: int = 2, stream_base: Stream | None = None
    ) -> None:
        if priority not in (1, 2):
            raise invalid_argument(f"Stream: priority must be 1 or 2, but is {priority!r}.")
        self.device: Device = stream_base.device if stream_base else Device(device_name(device))
        self.priority = priority

    def query(self) -> bool:
        """Whether all of its work is done."""
        return True

    def synchronize(self) -> None:
        """Wait for all of its work."""

    def record_event(self, event: Event | None = None) -> Event:
        """Mark the present end of its work with `event`, by default a new one."""
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        """Hold later work back until the event's is done."""
        event.synchronize()

    def wait_stream(self, stream: Stream) -> None:
        """Hold later work back until the other stream's present work is done."""
        self.wait_event(stream.record_event())


class _Current(threading.local):
    stream: Stream | None = None


_current = _Current()


def current_stream(device: PlaceLike | None = None) -> Stream:
    """The stream that this thread's operators go to.

    Args:
        device: By default, the current device.

    Examples:
        >>> paddle.device.current_stream() is paddle.device.current_stream("cpu")
        True
    """
    name = device_name(device)
    _current.stream = _current.stream or Stream(name)
    return _current.stream


def set_stream(stream: Stream) -> Stream:
    """Send this thread's operators to a stream, and return the one before.

    Args:
        stream: The new one.

    Examples:
        >>> previous = paddle.device.set_stream(paddle.device.Stream())
    """
    if not isinstance(stream, Stream):
        raise invalid_type(f"set_stream: expected a Stream, but got {stream!r}.")
    previous, _current.stream = current_stream(), stream
    return previous


class stream_guard(contextlib.ContextDecorator):
    """`set_stream` for a `with` block.

    Args:
        stream: With None, nothing changes.

    Examples:
        >>> with paddle.device.stream_guard(stream := paddle.device.Stream()):
        ...     paddle.device.current_stream() is stream
        True
    """

    def __init__(self, stream: Stream | None = None) -> None:
        self.stream = stream
        self._previous: list[Stream] = []

    def __enter__(self) -> None:
        self._previous.append(set_stream(self.stream or current_stream()))

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        set_stream(self._previous.pop())


StreamContext = stream_guard
