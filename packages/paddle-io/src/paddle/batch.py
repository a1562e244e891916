"""Batching for readers: functions that return an iterable of samples."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType
from typing import TypeVar

from paddle._errors import invalid_argument
from paddle.io.dataloader.batch_sampler import in_batches

__all__ = ["batch"]

Sample = TypeVar("Sample")


def batch(
    reader: Callable[[], Iterable[Sample]], batch_size: int, drop_last: bool = False
) -> Callable[[], Iterator[list[Sample]]]:
    """Turn a reader of samples into a reader of lists of samples.

    Args:
        reader: Returns a fresh iterable of samples each time it is called.
        batch_size: The number of samples in a list.
        drop_last: Whether to leave out a last list that is short.

    Examples:
        >>> list(paddle.batch(lambda: range(5), 2)())
        [[0, 1], [2, 3], [4]]
    """
    size = int(batch_size)
    if size <= 0:
        raise invalid_argument(f"batch_size must be positive, but is {batch_size!r}.")

    def batch_reader() -> Iterator[list[Sample]]:
        return in_batches(reader(), size, drop_last)

    return batch_reader


class _CallableModule(ModuleType):
    """Importing this module by name rebinds `paddle.batch` to it, so it acts as the function."""

    __call__ = __wrapped__ = staticmethod(batch)  # The second gives `inspect` the signature.


sys.modules[__name__].__class__ = _CallableModule
