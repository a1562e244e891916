"""The profiler."""

from __future__ import annotations

import enum
import os
import socket
import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from types import TracebackType

from paddle import _C, _stopwatch
from paddle._backports import Self
from paddle._errors import invalid_argument, precondition_not_met
from paddle.profiler.result import Event, ProfilerResult
from paddle.profiler.schedule import ProfilerState, make_scheduler
from paddle.profiler.tables import SortedKeys, SummaryView, Tables

__all__ = ["Profiler", "ProfilerTarget", "export_chrome_tracing", "export_protobuf"]

_RECORDING = (ProfilerState.RECORD, ProfilerState.RECORD_AND_RETURN)


class ProfilerTarget(enum.Enum):
    """A kind of device to record on.

    Examples:
        >>> paddle.profiler.ProfilerTarget.CPU.name
        'CPU'
    """

    CPU = 0
    GPU = 1
    XPU = 2
    CUSTOM_DEVICE = 3


def _exporter(dir_name: str, worker_name: str | None, format: str) -> Callable[[Profiler], None]:
    def export(profiler: Profiler) -> None:
        worker = worker_name or f"host_{socket.gethostname()}pid_{os.getpid()}"
        now = time.time_ns() // 1000
        moment = time.strftime("%Y_%m_%d_%H_%M_%S", time.localtime(now // 10**6))
        name = f"{worker}_time_{moment}_{now % 10**6:06}.paddle_trace.{format}"
        profiler.export(os.path.join(dir_name, name), format)

    return export


def export_chrome_tracing(
    dir_name: str, worker_name: str | None = None
) -> Callable[[Profiler], None]:
    """An `on_trace_ready` that writes each recording as JSON, for Perfetto or Chrome.

    Args:
        dir_name: The directory, which is made if need be.
        worker_name: How the files' names start; by default, with the host and the process.

    Examples:
        >>> export = paddle.profiler.export_chrome_tracing("traces")
        >>> with paddle.profiler.Profiler(on_trace_ready=export):
        ...     x = paddle.ones([2])
    """
    return _exporter(dir_name, worker_name, "json")


def export_protobuf(dir_name: str, worker_name: str | None = None) -> Callable[[Profiler], None]:
    """An `on_trace_ready` that writes each recording in Perfetto's protobuf format.

    Args:
        dir_name: The directory, which is made if need be.
        worker_name: How the files' names start; by default, with the host and the process.

    Examples:
        >>> with paddle.profiler.Profiler(on_trace_ready=paddle.profiler.export_protobuf("traces")):
        ...     x = paddle.ones([2])
    """
    return _exporter(dir_name, worker_name, "pb")


def _as_scheduler(
    scheduler: Callable[[int], ProfilerState] | Sequence[int] | None,
) -> Callable[[int], ProfilerState]:
    if scheduler is None:
        return lambda step: ProfilerState.RECORD
    if callable(scheduler):
        return scheduler
    start, end = max(scheduler[0], 0), scheduler[1]
    ready = min(start, 1)
    return make_scheduler(closed=start - ready, ready=ready, record=end - start, repeat=1)


class Profiler:
    """Records operators, kernels, backward passes, loading and optimizer steps, on all threads.

    Args:
        targets: The devices. One that this build lacks is left out, with a warning.
        scheduler: The first and the end of the steps to record, or what `make_scheduler` returns.
            By default, everything from `start` to `stop`.
        on_trace_ready: Called with the profiler after each recording. By default, a Chrome trace
            is written into `./profiler_log`.
        record_shapes: Whether kernels keep the shapes of their tensors.
        profile_memory: Whether events keep the bytes in use before and after them.
        timer_only: Whether only to time the steps, for `step_info`.
        emit_nvtx: Refused, since it needs CUDA.
        custom_device_types: Refused unless empty, since there are no plug-in devices.
        with_flops: Whether tables give the rates of products and convolutions.

    Examples:
        >>> with paddle.profiler.Profiler(scheduler=(1, 3)) as profiler:
        ...     for _ in range(4):
        ...         y = paddle.ones([8, 8]).tanh()
        ...         profiler.step()
        >>> sum(event.name == "tanh" for event in profiler.profiler_result.events)
        2
    """

    def __init__(
        self,
        *,
        targets: Iterable[ProfilerTarget] | None = None,
        scheduler: Callable[[int], ProfilerState] | Sequence[int] | None = None,
        on_trace_ready: Callable[[Profiler], object] | None = None,
        record_shapes: bool = False,
        profile_memory: bool = False,
        timer_only: bool = False,
        emit_nvtx: bool = False,
        custom_device_types: Sequence[str] = (),
        with_flops: bool = False,
    ) -> None:
        if emit_nvtx or custom_device_types:
            raise invalid_argument("emit_nvtx and custom_device_types need another back end.")
        for target in set(targets or ()) - {ProfilerTarget.CPU}:
            warnings.warn(f"{target} is not profiled: this build has no such device.", stacklevel=2)
        self.targets, self.scheduler = {ProfilerTarget.CPU}, _as_scheduler(scheduler)
        self.on_trace_ready = on_trace_ready or export_chrome_tracing("profiler_log")
        self.record_shapes, self.with_flops = record_shapes or with_flops, with_flops
        self.profile_memory, self.timer_only = profile_memory, timer_only
        self.step_num, self.current_state = 0, self.scheduler(0)
        self.profiler_result: ProfilerResult | None = None
        self._is_recording = False
        self._step: _C.Span | None = None
        self._clock: _stopwatch.Steps | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.stop()

    def start(self) -> None:
        """Begin the first step."""
        self._begin_step()
        self._clock = _stopwatch.Steps()

    def step(self, num_samples: int | None = None) -> None:
        """End a step and begin the next.

        Args:
            num_samples: How many samples the step dealt with, for `step_info`.
        """
        if self._clock is None:
            raise precondition_not_met("step: the profiler has not been started.")
        self._clock.end_step(num_samples)
        is_last = self.current_state is ProfilerState.RECORD_AND_RETURN
        self.step_num += 1
        self.current_state = self.scheduler(self.step_num)
        self._end_step(is_last or self.current_state not in _RECORDING)
        self._begin_step()

    def stop(self) -> None:
        """End the step, and any recording."""
        if self._clock is not None:
            self._clock.stop()
        self._end_step(is_last=True)

    def step_info(self, unit: str | None = None) -> str:
        """The mean times and the rate of the steps since the last call.

        Args:
            unit: What to call the samples.
        """
        return self._clock.report(unit or "samples") if self._clock else ""

    def export(self, path: str = "", format: str = "json") -> None:
        """Write the latest recording, if there is one.

        Args:
            path: The file.
            format: "json" for Chrome's trace format, or "pb" for Perfetto's.
        """
        if self.profiler_result is not None:
            self.profiler_result.save(path, format)

    def summary(
        self,
        sorted_by: SortedKeys = SortedKeys.CPUTotal,
        op_detail: bool = True,
        thread_sep: bool = False,
        time_unit: str = "ms",
        views: SummaryView | Sequence[SummaryView] | None = None,
    ) -> None:
        """Print tables of the latest recording.

        Args:
            sorted_by: The column that orders the rows.
            op_detail: Whether each operator is followed by its kernels.
            thread_sep: Whether each thread has tables of its own.
            time_unit: "s", "ms", "us" or "ns".
            views: Which tables; by default, all.
        """
        if (result := self.profiler_result) is None:
            return
        chosen = [views] if isinstance(views, SummaryView) else views or list(SummaryView)
        for thread, events in (result.get_data() if thread_sep else {0: result.events}).items():
            tables = Tables(
                events, sorted_by, time_unit, shows_kernels=op_detail, shows_flops=self.with_flops
            )
            heading = [f"Thread {thread}"] if thread_sep else []
            print(*heading, *filter(None, map(tables.of, chosen)), sep="\n\n")

    def _begin_step(self) -> None:
        if self.timer_only or self.current_state not in _RECORDING:
            return
        if not self._is_recording:
            if _C.is_profiling():
                raise precondition_not_met("another profiler is recording; stop that one first.")
            self._is_recording = True
            _C.set_profiling(True)
        self._step = _C.Span(f"ProfileStep#{self.step_num}", "ProfileStep")

    def _end_step(self, is_last: bool) -> None:
        if self._step is not None:
            self._step.end()
        if not (is_last and self._is_recording):
            return
        self._is_recording = False
        _C.set_profiling(False)
        self.profiler_result = ProfilerResult(map(self._as_asked, _C.take_events()))
        self.on_trace_ready(self)

    def _as_asked(self, row: tuple[str, str, int, int, int, int, int, list[list[int]]]) -> Event:
        before, after = row[5:7] if self.profile_memory else (-1, -1)
        return Event(*row[:5], before, after, row[7] if self.record_shapes else [])
