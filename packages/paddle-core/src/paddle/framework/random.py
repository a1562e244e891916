"""Seeds, and the state of the generator behind every random operator."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle import _C, _cuda
from paddle._backports import Self
from paddle._errors import invalid_argument, invalid_type
from paddle.framework.place import device_name, gpu_name, is_gpu, place_of

if TYPE_CHECKING:
    from paddle._typing import PlaceLike

__all__ = [
    "Generator",
    "get_cuda_rng_state",
    "get_rng_state",
    "initial_seed",
    "manual_seed",
    "seed",
    "set_cuda_rng_state",
    "set_rng_state",
]


class GeneratorState:
    """A point in a generator's stream, which can be pickled and saved.

    Examples:
        >>> paddle.seed(7).get_state().current_seed()
        7
    """

    def __init__(self, seed: int, engine: str) -> None:
        self._seed, self._engine = seed, engine

    def current_seed(self) -> int:
        """The seed that the stream started from."""
        return self._seed

    def __reduce__(self) -> tuple[type[GeneratorState], tuple[int, str]]:
        return GeneratorState, (self._seed, self._engine)


class Generator:
    """A handle on a device's one generator. Unlike PyTorch's, it is not a separate stream.

    Args:
        device: Whose generator to control.

    Examples:
        >>> generator = paddle.Generator().manual_seed(7)
        >>> state, first = generator.get_state(), paddle.rand([2])
        >>> generator.set_state(state)
        >>> paddle.rand([2]).tolist() == first.tolist()
        True
    """

    def __init__(self, device: PlaceLike | None = None) -> None:
        self.device = device_name(device)

    def manual_seed(self, seed: int) -> Self:
        """Restart the stream, and return the generator.

        Args:
            seed: From 0 up to 2**64 - 1.
        """
        try:
            value = int(seed)
        except (TypeError, ValueError, OverflowError):
            value = -1
        if not 0 <= value < 2**64:
            raise invalid_type(f"a seed must be an integer from 0 to 2**64 - 1, but is {seed!r}.")
        _C.seed(value)
        return self

    def seed(self) -> int:
        """Restart the stream from an unpredictable seed, and return that seed."""
        return self.manual_seed(int.from_bytes(os.urandom(7), "big")).initial_seed()

    def initial_seed(self) -> int:
        """The seed that the stream started from."""
        return _C.initial_seed()

    def random(self) -> int:
        """Draw a non-negative integer."""
        return int(_C.randint([], "int64", 0, 2**63 - 1))

    def get_state(self) -> GeneratorState:
        """The present point in the stream."""
        return GeneratorState(_C.initial_seed(), _C.get_rng_state())

    def set_state(self, state: GeneratorState) -> None:
        """Go back to a point in the stream.

        Args:
            state: A result of `get_state`.
        """
        if not isinstance(state, GeneratorState):
            raise invalid_type(f"expected a GeneratorState, but got a {type(state).__name__}.")
        _C.set_rng_state(state._engine)


def seed(seed: int) -> Generator:
    """Make the random operators, initializers and dropout repeatable.

    Args:
        seed: From 0 up to 2**64 - 1.

    Returns:
        The generator that was seeded.

    Examples:
        >>> _ = paddle.seed(1)
        >>> round(paddle.rand([1]).item(), 6)
        0.017876
    """
    return Generator().manual_seed(seed)


manual_seed = seed


def initial_seed() -> int:
    """The seed that the present random stream started from.

    Examples:
        >>> _ = paddle.seed(7)
        >>> paddle.random.initial_seed()
        7
    """
    return _C.initial_seed()


def get_rng_state(device: PlaceLike | None = None) -> list[GeneratorState]:
    """The state of the generator of each device of one kind.

    Args:
        device: The kind; by default, that of the current device.

    Examples:
        >>> len(paddle.get_rng_state())
        1
    """
    generator = Generator(device)
    return [generator.get_state()] * (_cuda.device_count() if is_gpu(generator.device) else 1)


def set_rng_state(state_list: Sequence[GeneratorState], device: PlaceLike | None = None) -> None:
    """Put the generators back to where `get_rng_state` found them.

    Args:
        state_list: A result of `get_rng_state`.
        device: The kind of device that it came from.

    Examples:
        >>> state, first = paddle.get_rng_state(), paddle.rand([2])
        >>> paddle.set_rng_state(state)
        >>> paddle.rand([2]).tolist() == first.tolist()
        True
    """
    generator = Generator(device)
    count = _cuda.device_count() if is_gpu(generator.device) else 1
    if len(state_list) not in (1, count):
        raise invalid_argument(
            f"set_rng_state: expected {count} state(s), one a device, but got {len(state_list)}."
        )
    # One generator serves all devices, so it takes the state of the one that is meant.
    generator.set_state(state_list[place_of(generator.device).gpu_device_id() % len(state_list)])


def get_cuda_rng_state() -> list[GeneratorState]:
    """The state of each CUDA device's generator.

    Examples:
        >>> len(paddle.get_cuda_rng_state()) == paddle.device.cuda.device_count()
        True
    """
    return [Generator().get_state()] * _cuda.device_count()


def set_cuda_rng_state(state_list: Sequence[GeneratorState]) -> None:
    """Put the CUDA generators back to where `get_cuda_rng_state` found them.

    Args:
        state_list: A result of `get_cuda_rng_state`.

    Examples:
        >>> paddle.set_cuda_rng_state(paddle.get_cuda_rng_state())
    """
    if state_list:
        set_rng_state(state_list, gpu_name(None, "Restoring a CUDA generator"))
