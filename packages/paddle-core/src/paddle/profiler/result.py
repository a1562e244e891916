"""The events of one recording, and their files."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from paddle._errors import invalid_argument
from paddle._files import replacing
from paddle.profiler import _perfetto


class Event(NamedTuple):
    """Something that took time. Times are in nanoseconds, and memory in bytes."""

    name: str
    kind: str
    thread: int
    start: int
    end: int
    allocated_before: int
    allocated_after: int
    shapes: list[list[int]]

    @property
    def duration(self) -> int:
        return self.end - self.start

    def flops(self) -> int:
        """The operations of a product or a convolution, by the direct formula; else 0."""
        if self.kind != "Kernel" or not self.shapes:
            return 0
        first, second, result = (
            self.shapes[0],
            self.shapes[min(1, len(self.shapes) - 1)],
            self.shapes[-1],
        )
        if self.name == "matmul":
            return 2 * math.prod(result) * first[-1]
        pixels, weight = {
            "conv": (result, second),
            "conv_transpose": (first, second),
            "conv_weight_grad": (second, result),
        }.get(self.name, ([0], []))
        return 2 * math.prod(pixels) * math.prod(weight[1:])

    def details(self) -> dict[str, Any]:
        memory = {"allocated": [self.allocated_before, self.allocated_after]}
        return (memory if self.allocated_after >= 0 else {}) | (
            {"shapes": self.shapes} if self.shapes else {}
        )

    @classmethod
    def with_details(
        cls, name: str, kind: str, thread: int, start: int, end: int, details: dict[str, Any]
    ) -> Event:
        before, after = details.get("allocated", (-1, -1))
        return cls(name, kind, thread, start, end, before, after, details.get("shapes", []))


class ProfilerResult:
    """What was recorded.

    Attributes:
        events: In the order of their starts, each before those within it.
    """

    def __init__(self, events: Iterable[Event]) -> None:
        self.events = sorted(events, key=lambda event: (event.start, -event.end))

    def get_data(self) -> dict[int, list[Event]]:
        """The events of each thread."""
        threads: dict[int, list[Event]] = {}
        for event in self.events:
            threads.setdefault(event.thread, []).append(event)
        return threads

    def save(self, path: str | os.PathLike[str], format: str = "json") -> None:
        """Write Chrome's trace format ("json") or Perfetto's own ("pb")."""
        if format not in ("json", "pb"):
            raise invalid_argument(f"format must be 'json' or 'pb', but is {format!r}.")
        content = self._chrome_trace() if format == "json" else self._perfetto_trace()
        with replacing(path) as scratch:
            Path(scratch).write_bytes(content)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> ProfilerResult:
        content = Path(path).read_bytes()
        try:
            if not content.startswith(b"{"):
                return cls(Event.with_details(*row) for row in _perfetto.decode(content))
            rows = [row for row in json.loads(content)["traceEvents"] if row["ph"] == "X"]
            return cls(map(_from_chrome, rows))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise invalid_argument(f"{path} is not a trace of this profiler: {error!r}") from None

    def _perfetto_trace(self) -> bytes:
        return _perfetto.encode((*event[:5], event.details()) for event in self.events)

    def _chrome_trace(self) -> bytes:
        rows: list[dict[str, Any]] = []
        for event in self.events:
            where = {"pid": os.getpid(), "tid": event.thread}
            when = {"ts": event.start / 1000, "dur": event.duration / 1000}
            what = {"name": event.name, "cat": event.kind, "args": event.details()}
            rows.append({"ph": "X", **where, **when, **what})
            if event.allocated_after != event.allocated_before:
                level = {"name": "memory", "args": {"allocated": event.allocated_after}}
                rows.append({"ph": "C", **where, "ts": event.end / 1000, **level})
        return json.dumps({"traceEvents": rows, "displayTimeUnit": "ms"}).encode()


def _from_chrome(row: dict[str, Any]) -> Event:
    start = round(row["ts"] * 1000)
    end = start + round(row["dur"] * 1000)
    return Event.with_details(row["name"], row["cat"], row["tid"], start, end, row["args"])
