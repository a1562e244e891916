"""Which steps are recorded."""

from __future__ import annotations

import enum
from collections.abc import Callable

from paddle._errors import require

__all__ = ["ProfilerState", "make_scheduler"]


class ProfilerState(enum.Enum):
    """What the profiler does during a step.

    It records in `RECORD` and in `RECORD_AND_RETURN`, after which it hands over the result.

    Examples:
        >>> paddle.profiler.ProfilerState.READY.name
        'READY'
    """

    CLOSED = 0
    READY = 1
    RECORD = 2
    RECORD_AND_RETURN = 3


def make_scheduler(
    *, closed: int, ready: int, record: int, repeat: int = 0, skip_first: int = 0
) -> Callable[[int], ProfilerState]:
    """A function from the number of a step to its state, which goes round in cycles.

    Args:
        closed: The steps of a cycle in which the profiler is off.
        ready: The warm-up steps after those.
        record: The recorded steps after those.
        repeat: How many cycles there are; 0 for no end.
        skip_first: The steps before the first cycle.

    Examples:
        >>> state = paddle.profiler.make_scheduler(closed=1, ready=0, record=2)
        >>> [state(step).name for step in range(4)]
        ['CLOSED', 'RECORD', 'RECORD_AND_RETURN', 'CLOSED']
    """
    require(
        min(closed, ready, repeat, skip_first) >= 0 and record > 0,
        f"record must be positive and no count negative, but they are {closed=}, {ready=}, "
        f"{record=}, {repeat=} and {skip_first=}.",
    )
    period = closed + ready + record

    def state_of(step: int) -> ProfilerState:
        cycle, phase = divmod(step - skip_first, period)
        if cycle < 0 or 0 < repeat <= cycle or phase < closed:
            return ProfilerState.CLOSED
        if phase < closed + ready:
            return ProfilerState.READY
        return ProfilerState.RECORD if phase < period - 1 else ProfilerState.RECORD_AND_RETURN

    return state_of
