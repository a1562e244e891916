"""The `DataLoader`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence, Sized
from typing import TYPE_CHECKING, Any, cast

import paddle
from paddle._errors import invalid_argument, require
from paddle.framework import mode
from paddle.io.dataloader.batch_sampler import BatchSampler
from paddle.io.dataloader.dataloader_iter import (
    _DataLoaderIterBase,
    _DataLoaderIterMultiProcess,
    _DataLoaderIterSingleProcess,
)
from paddle.io.dataloader.dataset import Indexable, IterableDataset
from paddle.io.dataloader.sampler import RandomSampler, SequenceSampler, is_count

if TYPE_CHECKING:
    from paddle._typing import PlaceLike
    from paddle.io.dataloader.pool import WorkerPool

__all__ = ["DataLoader"]


class _NoLength(ValueError, TypeError):
    """Paddle programs catch the first base; `list()` and progress bars forgive the second."""


class DataLoader:
    """Reads a dataset as batches of tensors, in this process or in several workers.

    Batches come in the sampler's order whatever the number of workers. Each worker seeds NumPy,
    `random` and Paddle anew in each epoch, from a number that the main process draws from NumPy:
    `np.random.seed` therefore repeats both the shuffle and the augmentation.

    Args:
        dataset: A `Dataset`, an `IterableDataset`, or anything with a length and indices.
        feed_list: The inputs of a static program, one for each field of a batch.
        places: The device for the batches; by default the current one. Samples are made on the CPU.
        return_list: If False, then in static mode each batch is a `feed` for those inputs.
        batch_sampler: Yields the indices of each batch, in place of `batch_size`, `shuffle`,
            `drop_last` and `sampler`.
        batch_size: The number of samples in a batch; None if each sample is a batch already.
        shuffle: Whether to visit the samples in a fresh random order in each epoch.
        drop_last: Whether to leave out a last batch that is short.
        collate_fn: Makes a batch from a list of samples; by default each field is stacked.
        num_workers: The number of processes that read ahead; with 0, this one reads on demand.
        use_buffer_reader: Whether batches go to a GPU through pinned memory, beside its other work.
        reader_buffer_size: How many of the workers' batches may be sent there ahead of their turn.
        prefetch_factor: How many batches each worker reads ahead.
        use_shared_memory: Whether workers hand over arrays in shared memory, if there is any.
        timeout: How many seconds to wait for a worker's batch; 0 waits for ever.
        worker_init_fn: Called once in each worker with its number, after the seeding.
        persistent_workers: Whether the workers, and their copies of the dataset, outlive an epoch.
        sampler: Yields single indices, in place of `shuffle`.

    Examples:
        >>> samples = [(np.full(2, i, "float32"), i) for i in range(3)]
        >>> for features, labels in paddle.io.DataLoader(samples, batch_size=2):
        ...     print(list(features.shape), labels.tolist())
        [2, 2] [0, 1]
        [1, 2] [2]
    """

    def __init__(
        self,
        dataset: Indexable[Any],
        feed_list: Sequence[paddle.Tensor] | None = None,
        places: PlaceLike | Sequence[PlaceLike] | None = None,
        return_list: bool = True,
        batch_sampler: Iterable[Sequence[Any]] | None = None,
        batch_size: int | None = 1,
        shuffle: bool = False,
        drop_last: bool = False,
        collate_fn: Callable[[Any], Any] | None = None,
        num_workers: int = 0,
        use_buffer_reader: bool = True,
        reader_buffer_size: int = 2,
        prefetch_factor: int = 2,
        use_shared_memory: bool = True,
        timeout: float = 0,
        worker_init_fn: Callable[[int], object] | None = None,
        persistent_workers: bool = False,
        *,
        sampler: Iterable[Any] | None = None,
    ) -> None:
        require(num_workers >= 0, f"num_workers must not be negative, but is {num_workers}.")
        require(prefetch_factor > 0, f"prefetch_factor must be positive, but is {prefetch_factor}.")
        require(timeout >= 0, f"timeout must not be negative, but is {timeout}.")
        require(
            batch_size is None or is_count(batch_size),
            f"batch_size must be a positive integer or None, but is {batch_size!r}.",
        )
        if isinstance(dataset, IterableDataset):
            if shuffle or sampler is not None or batch_sampler is not None:
                raise invalid_argument(
                    "an IterableDataset decides its own order: leave out shuffle and the samplers."
                )
        elif batch_sampler is not None:
            require(
                batch_size == 1 and not shuffle and not drop_last and sampler is None,
                "with a batch_sampler, leave out batch_size, shuffle, drop_last and sampler.",
            )
            batch_size = None
        else:
            require(sampler is None or not shuffle, "give shuffle or a sampler, not both.")
            if sampler is None:
                sampler = RandomSampler(dataset) if shuffle else SequenceSampler(dataset)
            if batch_size is not None:
                batch_sampler = BatchSampler(None, sampler, False, batch_size, drop_last)
                batch_sampler.shuffle = shuffle

        self.dataset = dataset
        self.feed_list = feed_list
        self.places = _listed(places)
        self.return_list = return_list
        self.sampler = sampler
        self.batch_sampler = batch_sampler
        self.batch_size = batch_size
        self.auto_collate_batch = batch_size is not None or batch_sampler is not None
        self.drop_last = drop_last
        self.collate_fn = collate_fn
        self.num_workers = num_workers
        self.use_buffer_reader = use_buffer_reader
        self.reader_buffer_size = reader_buffer_size
        self.prefetch_factor = prefetch_factor
        self.use_shared_memory = use_shared_memory and num_workers > 0
        self.timeout = timeout
        self.worker_init_fn = worker_init_fn
        self._persistent_workers = persistent_workers
        self._idle_pool: WorkerPool | None = None

    @property
    def _order(self) -> Iterable[Any]:
        """What to read in each step: a list of indices, or a single one."""
        return cast(Iterable[Any], self.batch_sampler if self.auto_collate_batch else self.sampler)

    def __len__(self) -> int:
        if isinstance(self.dataset, IterableDataset):
            raise _NoLength("a DataLoader over an IterableDataset has no length.")
        return len(cast(Sized, self._order))

    @mode.recording(None)
    def __iter__(self) -> _DataLoaderIterBase:
        if self.num_workers:
            return _DataLoaderIterMultiProcess(self)
        return _DataLoaderIterSingleProcess(self)

    def __call__(self) -> _DataLoaderIterBase:
        return iter(self)


def _listed(places: PlaceLike | Sequence[PlaceLike] | None) -> list[PlaceLike]:
    if places is None:
        return []
    listed = list(places) if isinstance(places, list | tuple) else [cast("PlaceLike", places)]
    require(len(listed) <= 1, f"eager mode loads onto one place, but places is {places!r}.")
    return listed
