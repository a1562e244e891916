"""Numbered names such as `linear_0`, which identify parameters in optimizer checkpoints."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator

from paddle._errors import invalid_type

__all__ = ["UniqueNameGenerator", "generate", "guard", "switch"]


class UniqueNameGenerator:
    """One counter for each key.

    Args:
        prefix: Text to put before every name.

    Examples:
        >>> names = paddle.utils.unique_name.UniqueNameGenerator("my_")
        >>> names("fc"), names("fc")
        ('my_fc_0', 'my_fc_1')
    """

    def __init__(self, prefix: str | None = None) -> None:
        self.prefix = prefix or ""
        self._counters: dict[str, Iterator[int]] = {}

    def __call__(self, key: str) -> str:
        # Both steps are atomic, so threads never draw the same number.
        number = next(self._counters.setdefault(key, itertools.count()))
        return f"{self.prefix}{key}_{number}"


generator = UniqueNameGenerator()


def generate(key: str) -> str:
    """`key` followed by the number of times that it was asked for before.

    Args:
        key: The stem of the name.

    Examples:
        >>> with paddle.utils.unique_name.guard():
        ...     [paddle.utils.unique_name.generate("fc") for _ in range(2)]
        ['fc_0', 'fc_1']
    """
    return generator(key)


def switch(
    new_generator: UniqueNameGenerator | None = None, new_para_name_checker: object = None
) -> tuple[UniqueNameGenerator, None]:
    """Replace the counters behind `generate`.

    Args:
        new_generator: The counters to use from now on; by default, fresh ones.
        new_para_name_checker: The second value that an earlier call returned.

    Returns:
        The two arguments that switch back.

    Examples:
        >>> previous = paddle.utils.unique_name.switch()
        >>> paddle.utils.unique_name.generate("fc")
        'fc_0'
        >>> _ = paddle.utils.unique_name.switch(*previous)
    """
    global generator
    if new_generator is not None and not callable(new_generator):
        raise invalid_type(f"switch: expected a name generator, but got {new_generator!r}.")
    previous, generator = generator, new_generator or UniqueNameGenerator()
    return previous, None


@contextlib.contextmanager
def guard(new_generator: UniqueNameGenerator | str | bytes | None = None) -> Iterator[None]:
    """Count from zero inside a `with` block, and resume the outer counts after it.

    Args:
        new_generator: A prefix for the names, or the counters to use.

    Examples:
        >>> with paddle.utils.unique_name.guard("a_"):
        ...     paddle.utils.unique_name.generate("fc")
        'a_fc_0'
    """
    if isinstance(new_generator, bytes):
        new_generator = new_generator.decode()
    if isinstance(new_generator, str):
        new_generator = UniqueNameGenerator(new_generator)
    previous = switch(new_generator)
    try:
        yield
    finally:
        switch(*previous)
