"""Rules for when a server gives an id a row of its own. Until then, the id reads as zeros."""

from __future__ import annotations

import random

from paddle._errors import require

__all__ = ["CountFilterEntry", "ProbabilityEntry", "ShowClickEntry"]


class EntryAttr:
    """Admits every id when it is first seen."""

    def admits(self, times_seen: int) -> bool:
        """Whether an id that has come in this many training batches gets its row now."""
        return True


class CountFilterEntry(EntryAttr):
    """Admits an id once it has come in `count_filter` training batches.

    Examples:
        >>> paddle.distributed.CountFilterEntry(3).admits(2)
        False
    """

    def __init__(self, count_filter: int) -> None:
        is_valid = isinstance(count_filter, int) and count_filter >= 0
        require(is_valid, f"count_filter must be a count, but is {count_filter!r}.")
        self._count_filter = count_filter

    def admits(self, times_seen: int) -> bool:
        return times_seen >= self._count_filter


class ProbabilityEntry(EntryAttr):
    """Admits an id with some `probability` each time that it comes.

    Examples:
        >>> entry = paddle.distributed.ProbabilityEntry(0.1)
    """

    def __init__(self, probability: float) -> None:
        require(0 < probability < 1, f"probability must be in (0, 1), but is {probability!r}.")
        self._probability = probability

    def admits(self, times_seen: int) -> bool:
        return random.random() < self._probability


class ShowClickEntry(EntryAttr):
    """Admits every id. The two names are labels, since no row is ever evicted by its clicks.

    Examples:
        >>> paddle.distributed.ShowClickEntry("show", "click").admits(1)
        True
    """

    def __init__(self, show_name: str, click_name: str) -> None:
        self._show_name, self._click_name = show_name, click_name
