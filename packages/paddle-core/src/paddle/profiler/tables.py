"""The tables of `Profiler.summary`."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable, Iterator, Sequence

from paddle._errors import invalid_argument
from paddle.profiler.result import Event

_NANOSECONDS = {"s": 1e9, "ms": 1e6, "us": 1e3, "ns": 1.0}


class SortedKeys(enum.Enum):
    """The column by which tables are sorted. With no GPU times, a GPU key sorts by the CPU's.

    Examples:
        >>> paddle.profiler.SortedKeys.CPUAvg.name
        'CPUAvg'
    """

    CPUTotal = 0
    CPUAvg = 1
    CPUMax = 2
    CPUMin = 3
    GPUTotal = 4
    GPUAvg = 5
    GPUMax = 6
    GPUMin = 7


class SummaryView(enum.Enum):
    """A table of the summary. One without events is left out.

    Examples:
        >>> paddle.profiler.SummaryView.OperatorView.name
        'OperatorView'
    """

    DeviceView = 0
    OverView = 1
    ModelView = 2
    DistributedView = 3
    KernelView = 4
    OperatorView = 5
    MemoryView = 6
    MemoryManipulationView = 7
    UDFView = 8


def _by_name(*kinds: str) -> Callable[[Event], str | None]:
    return lambda event: event.name if event.kind in kinds else None


_PHASES = ("ProfileStep", "Dataloader", "Forward", "Backward", "Optimization")

# For each table of times: its title, and the row that an event counts in.
_ROWS: dict[SummaryView, tuple[str, Callable[[Event], str | None]]] = {
    SummaryView.DeviceView: ("Device", lambda e: "CPU kernels" if e.kind == "Kernel" else None),
    SummaryView.OverView: ("Overview", lambda e: e.kind),
    SummaryView.ModelView: ("Model", lambda e: e.kind if e.kind in _PHASES else None),
    SummaryView.DistributedView: ("Distributed", _by_name("Communication")),
    SummaryView.OperatorView: ("Operator", _by_name("Operator")),
    SummaryView.KernelView: ("Kernel", _by_name("Kernel")),
    SummaryView.MemoryManipulationView: (
        "Memory Manipulation",
        lambda e: e.name if (e.kind, e.name) == ("Kernel", "copy") else None,
    ),
    SummaryView.UDFView: ("UserDefined", _by_name("UserDefined", "PythonUserDefined")),
}


def _aligned(title: str, rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in rows
    ]
    return "\n".join([f" {title} ".center(len(lines[0]), "-"), *lines])


def _grouped(pairs: Iterable[tuple[str | None, Event]]) -> dict[str, list[Event]]:
    groups: dict[str, list[Event]] = {}
    for name, event in pairs:
        if name is not None:
            groups.setdefault(name, []).append(event)
    return groups


def _kernels_by_operator(events: Sequence[Event]) -> dict[str, list[Event]]:
    def pairs() -> Iterator[tuple[str, Event]]:
        open_operators: dict[int, list[Event]] = {}
        for event in events:
            around = open_operators.setdefault(event.thread, [])
            while around and around[-1].end <= event.start:
                around.pop()
            if event.kind == "Operator":
                around.append(event)
            elif event.kind == "Kernel" and around:
                yield around[-1].name, event

    return _grouped(pairs())


class Tables:
    def __init__(
        self,
        events: Sequence[Event],
        sorted_by: SortedKeys,
        time_unit: str,
        *,
        shows_kernels: bool,
        shows_flops: bool,
    ) -> None:
        if time_unit not in _NANOSECONDS:
            raise invalid_argument(f"time_unit must be in {list(_NANOSECONDS)}, not {time_unit!r}.")
        self._events, self._unit, self._column = events, time_unit, sorted_by.value % 4
        self._kernels = _kernels_by_operator(events) if shows_kernels else {}
        self._shows_flops = shows_flops
        self._span = max(e.end for e in events) - events[0].start if events else 0

    def of(self, view: SummaryView) -> str | None:
        """The table, if it has any rows."""
        if view is SummaryView.MemoryView:
            return self._memory()
        title, row_of = _ROWS[view]
        rows = []
        for name, row in self._rows((row_of(event), event) for event in self._events):
            rows.append([name, *row])
            kernels = self._kernels.get(name, []) if view is SummaryView.OperatorView else []
            rows += [[f"  {n}", *cells] for n, cells in self._rows((k.name, k) for k in kernels)]
        head = ["Name", "Calls", "Total", "Avg", "Max", "Min", "Share"]
        head += ["GFLOP/s"] * self._shows_flops
        return _aligned(f"{title} Summary ({self._unit})", [head, *rows]) if rows else None

    def _rows(self, pairs: Iterable[tuple[str | None, Event]]) -> list[tuple[str, list[str]]]:
        rows = []
        for name, events in _grouped(pairs).items():
            times = [event.duration for event in events]
            figures = (sum(times), sum(times) / len(times), max(times), min(times))
            cells = [str(len(times)), *(f"{t / _NANOSECONDS[self._unit]:.3f}" for t in figures)]
            cells.append(f"{figures[0] / max(self._span, 1):.1%}")
            if self._shows_flops:
                flops = sum(event.flops() for event in events)
                cells.append(f"{flops / max(figures[0], 1):.1f}" if flops else "")
            rows.append((figures[self._column], name, cells))
        return [row[1:] for row in sorted(rows, reverse=True)]

    def _memory(self) -> str | None:
        measured = [event for event in self._events if event.allocated_after >= 0]
        groups = _grouped((e.name if e.kind == "Operator" else None, e) for e in measured)
        changes = {
            name: [event.allocated_after - event.allocated_before for event in events]
            for name, events in groups.items()
        }
        rows = [
            [name, str(len(sizes)), f"{sum(sizes):,}", f"{max(sizes):,}"]
            for name, sizes in sorted(changes.items(), key=lambda item: -sum(item[1]))
        ]
        if not rows:
            return None
        peak = max(event.allocated_after for event in measured)
        head = ["Name", "Calls", "Bytes added", "Most in one call"]
        return _aligned(f"Memory Summary (peak {peak:,} bytes)", [head, *rows])
