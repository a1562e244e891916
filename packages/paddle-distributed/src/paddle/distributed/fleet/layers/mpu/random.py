"""Named random streams, so that what is split differs among ranks and what is whole does not."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping

import paddle
from paddle import _C
from paddle._errors import invalid_argument
from paddle.distributed.fleet.base import topology

__all__ = ["RNGStatesTracker", "get_rng_state_tracker", "model_parallel_random_seed"]

MODEL_PARALLEL_RNG = "model_parallel_rng"


@contextlib.contextmanager
def stream_restored() -> Iterator[None]:
    outer = _C.get_rng_state()
    try:
        yield
    finally:
        _C.set_rng_state(outer)


class RNGStatesTracker:
    """Random streams beside the default one.

    Examples:
        >>> tracker = paddle.distributed.fleet.meta_parallel.RNGStatesTracker()
        >>> tracker.add("local", 7)
        >>> with tracker.rng_state("local"):
        ...     noise = paddle.rand([2])
    """

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Forget all streams."""
        self.states_: dict[str, str] = {}
        self.seeds_: set[int] = set()

    def add(self, name: str, seed: int) -> None:
        """Start a stream, whose name and seed must both be new."""
        if name in self.states_ or seed in self.seeds_:
            raise invalid_argument(f"there is a stream named {name} or seeded {seed} already.")
        self.seeds_.add(seed)
        with stream_restored():
            paddle.seed(seed)
            self.states_[name] = _C.get_rng_state()

    def get_states_tracker(self) -> dict[str, str]:
        """The state of each stream."""
        return dict(self.states_)

    def set_states_tracker(self, states: Mapping[str, str]) -> None:
        """Go back to what `get_states_tracker` returned."""
        self.states_ = dict(states)

    @contextlib.contextmanager
    def rng_state(self, name: str = MODEL_PARALLEL_RNG) -> Iterator[None]:
        """Draw from a stream during a `with` block."""
        if name not in self.states_:
            raise invalid_argument(f"there is no stream {name}; there are {list(self.states_)}.")
        with stream_restored():
            _C.set_rng_state(self.states_[name])
            try:
                yield
            finally:
                self.states_[name] = _C.get_rng_state()


_tracker = RNGStatesTracker()


def get_rng_state_tracker() -> RNGStatesTracker:
    """The streams of this process."""
    return _tracker


def model_parallel_random_seed(seed: int | None = None) -> None:
    """Seed the default stream alike on all ranks, and that of the split layers differently."""
    hcg, seed = topology.current(), 1024 if seed is None else seed
    place = hcg.get_stage_id() * hcg.get_model_parallel_world_size() + hcg.get_model_parallel_rank()
    _tracker.reset()
    _tracker.add(MODEL_PARALLEL_RNG, seed + 1 + place)
    paddle.seed(seed)
