"""Times the steps of a loop, and how much of them went into waiting for data."""

from __future__ import annotations

import contextlib
import time
import weakref
from collections.abc import Iterator

from paddle import _C

running: weakref.WeakSet[Steps] = weakref.WeakSet()
"""Data loaders add their time to each of these."""


@contextlib.contextmanager
def reading() -> Iterator[None]:
    """Marks a wait for data."""
    span, start = _C.Span("Dataloader", "Dataloader"), time.perf_counter()
    try:
        yield
    finally:
        span.end()
        for steps in running:
            steps.seconds_reading += time.perf_counter() - start


class Steps:
    def __init__(self) -> None:
        self._began = time.perf_counter()
        self._clear()
        running.add(self)

    def _clear(self) -> None:
        self._count, self._samples, self._seconds, self.seconds_reading = 0, 0, 0.0, 0.0

    def end_step(self, samples: int | None) -> None:
        now = time.perf_counter()
        self._count += 1
        self._samples += samples or 0
        self._seconds += now - self._began
        self._began = now

    def stop(self) -> None:
        running.discard(self)

    def report(self, unit: str) -> str:
        """The means since the last report."""
        if not self._count:
            return ""
        reading = self.seconds_reading / self._count
        amount, unit = (self._samples, unit) if self._samples else (self._count, "steps")
        text = f" reader_cost: {reading:.5f} s" if reading else ""
        text += f" batch_cost: {self._seconds / self._count:.5f} s"
        text += f" ips: {amount / self._seconds:.3f} {unit}/s"
        self._clear()
        return text
