"""Combinators of readers: functions that return a fresh iterator over examples."""

from __future__ import annotations

import functools
import itertools
import random
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from paddle._errors import invalid_argument

__all__ = ["buffered", "cache", "chain", "compose", "firstn", "map_readers", "shuffle"]

Reader: TypeAlias = Callable[[], Iterable[Any]]


def shuffle(reader: Reader, buf_size: int) -> Reader:
    """The same examples, shuffled within each run of `buf_size`."""
    if buf_size < 1:
        raise invalid_argument(f"buf_size must be at least 1, but is {buf_size}.")

    def read() -> Iterator[Any]:
        examples = iter(reader())
        while run := list(itertools.islice(examples, buf_size)):
            random.shuffle(run)
            yield from run

    return read


def firstn(reader: Reader, n: int) -> Reader:
    """The first `n` examples."""
    return lambda: itertools.islice(reader(), n)


def chain(*readers: Reader) -> Reader:
    """The examples of one reader after another."""
    return lambda: (example for reader in readers for example in reader())


def map_readers(func: Callable[..., Any], *readers: Reader) -> Reader:
    """`func` of one example from each reader."""
    return lambda: map(func, *(reader() for reader in readers))


def compose(*readers: Reader, check_alignment: bool = True) -> Reader:
    """Examples with the fields of one from each reader; by default they must end together."""

    def read() -> Iterator[tuple[Any, ...]]:
        for parts in zip(*(reader() for reader in readers), strict=check_alignment):
            yield sum((part if isinstance(part, tuple) else (part,) for part in parts), ())

    return read


def cache(reader: Reader) -> Reader:
    """The same examples, read only once."""
    examples = functools.cache(lambda: tuple(reader()))
    return lambda: iter(examples())


def buffered(reader: Reader, size: int) -> Reader:
    """The same examples. `size` was a hint on how far to read ahead, which `DataLoader` does."""
    return reader
