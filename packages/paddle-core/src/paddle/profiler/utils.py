"""Events of your own, and saved recordings."""

from __future__ import annotations

import contextlib
import enum
import os
from types import TracebackType

from paddle import _C
from paddle._backports import Self
from paddle.profiler.result import ProfilerResult

__all__ = ["RecordEvent", "TracerEventType", "in_profiler_mode", "load_profiler_result"]


class TracerEventType(enum.Enum):
    """The kind of an event, which decides the tables that it appears in.

    Examples:
        >>> paddle.profiler.TracerEventType.Forward.name
        'Forward'
    """

    Operator = 0
    Dataloader = 1
    ProfileStep = 2
    CudaRuntime = 3
    Kernel = 4
    Memcpy = 5
    Memset = 6
    UserDefined = 7
    OperatorInner = 8
    Forward = 9
    Backward = 10
    Optimization = 11
    Communication = 12
    PythonOp = 13
    PythonUserDefined = 14


class RecordEvent(contextlib.ContextDecorator):
    """Marks a stretch of code for the profiler: as a `with` block, a decorator, or by two calls.

    Args:
        name: The label in tables and traces.
        event_type: Its kind.

    Examples:
        >>> with paddle.profiler.RecordEvent("augment"):
        ...     x = paddle.rand([2]).flip(0)
    """

    def __init__(
        self, name: str, event_type: TracerEventType = TracerEventType.PythonUserDefined
    ) -> None:
        self.name, self.event_type = name, event_type
        self._spans: list[_C.Span] = []

    def begin(self) -> None:
        """Start the event. Nothing is recorded if no profiler is recording."""
        self._spans.append(_C.Span(self.name, self.event_type.name))

    def end(self) -> None:
        """End the event that began last."""
        if self._spans:
            self._spans.pop().end()

    def __enter__(self) -> Self:
        self.begin()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.end()

    def _recreate_cm(self) -> RecordEvent:  # Threads may be in a decorated function together.
        return RecordEvent(self.name, self.event_type)


def in_profiler_mode() -> bool:
    """Whether a profiler is recording.

    Examples:
        >>> paddle.profiler.utils.in_profiler_mode()
        False
    """
    return _C.is_profiling()


def load_profiler_result(filename: str | os.PathLike[str]) -> ProfilerResult:
    """Read a recording that `Profiler.export` wrote, in either format.

    Args:
        filename: The file.

    Examples:
        >>> with paddle.profiler.Profiler(on_trace_ready=lambda p: p.export("trace.pb", "pb")):
        ...     x = paddle.ones([2])
        >>> "ones" in [e.name for e in paddle.profiler.load_profiler_result("trace.pb").events]
        True
    """
    return ProfilerResult.load(filename)
