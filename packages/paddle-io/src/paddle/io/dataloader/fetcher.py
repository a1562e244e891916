"""Reading one batch from a dataset, the same in the main process and in a worker."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from paddle.io.dataloader.batch_sampler import in_batches
from paddle.io.dataloader.collate import collate_as_read, default_collate_fn
from paddle.io.dataloader.dataset import IterableDataset


class Exhausted(Exception):
    """A stream has no more samples."""


class Fetcher:
    """Reads and collates the batches of one epoch.

    Args:
        dataset: Where the samples come from.
        collate: Makes a batch from a list of samples, or from one if `batch_size` is None.
        batch_size: The size of a stream's batches; for other datasets only None matters.
        drop_last: Whether a stream's short last batch is left out.
    """

    def __init__(
        self, dataset: Any, collate: Callable[[Any], Any], batch_size: int | None, drop_last: bool
    ) -> None:
        self.dataset = dataset
        self.collate = collate
        self.batch_size = batch_size
        self.drop_last = drop_last
        self._stream: Iterator[Any] | None = None

    def rewind(self) -> None:
        """Start a new epoch."""
        self._stream = None

    def fetch(self, indices: Any) -> Any:
        """The batch at `indices`, or a stream's next one."""
        try:
            is_stream = isinstance(self.dataset, IterableDataset)
            if self.collate is default_collate_fn and self.batch_size is not None and not is_stream:
                return collate_as_read(self.dataset, list(indices))
            return self.collate(self._read(indices))
        except StopIteration as error:  # Left alone, it would end the epoch without a word.
            raise RuntimeError("the dataset or collate_fn raised StopIteration.") from error

    def _read(self, indices: Any) -> Any:
        if isinstance(self.dataset, IterableDataset):
            return self._read_stream()
        if self.batch_size is None:
            return self.dataset[indices]
        return [self.dataset[index] for index in indices]

    def _read_stream(self) -> Any:
        if self._stream is None:
            self._stream = iter(self.dataset)
            if self.batch_size is not None:
                self._stream = in_batches(self._stream, self.batch_size, self.drop_last)
        for samples in self._stream:
            return samples
        raise Exhausted
