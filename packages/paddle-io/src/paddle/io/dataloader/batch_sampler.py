"""Samplers that yield a list of indices for each batch."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sized
from itertools import islice
from typing import TypeVar, cast

import numpy as np

from paddle import _job
from paddle._errors import require
from paddle.io.dataloader.dataset import IterableDataset
from paddle.io.dataloader.sampler import RandomSampler, Sampler, SequenceSampler, is_count

__all__ = ["BatchSampler", "DistributedBatchSampler"]

Item = TypeVar("Item")


def in_batches(items: Iterable[Item], size: int, drop_last: bool) -> Iterator[list[Item]]:
    """Consecutive lists of `size` items."""
    remaining = iter(items)
    while len(batch := list(islice(remaining, size))) == size:
        yield batch
    if batch and not drop_last:
        yield batch


def _count_batches(samples: int, size: int, drop_last: bool) -> int:
    return samples // size if drop_last else -(-samples // size)


def _check_options(batch_size: int, shuffle: bool, drop_last: bool) -> None:
    require(is_count(batch_size), f"batch_size must be a positive integer, but is {batch_size!r}.")
    require(isinstance(shuffle, bool), f"shuffle must be a bool, but is {shuffle!r}.")
    require(isinstance(drop_last, bool), f"drop_last must be a bool, but is {drop_last!r}.")


class BatchSampler(Sampler[list[int]]):
    """Groups the indices of a dataset, or those of another sampler, into batches.

    Args:
        dataset: The dataset to be sampled; give this or `sampler`.
        sampler: The indices to group.
        shuffle: Whether to visit `dataset` in a fresh random order each time.
        batch_size: The number of indices in a batch.
        drop_last: Whether to leave out a last batch that is short.

    Examples:
        >>> list(paddle.io.BatchSampler(range(5), batch_size=2))
        [[0, 1], [2, 3], [4]]
    """

    def __init__(
        self,
        dataset: Sized | None = None,
        sampler: Iterable[int] | None = None,
        shuffle: bool = False,
        batch_size: int = 1,
        drop_last: bool = False,
    ) -> None:
        _check_options(batch_size, shuffle, drop_last)
        require((dataset is None) != (sampler is None), "give one of dataset and sampler.")
        if dataset is None:
            require(isinstance(sampler, Iterable), f"sampler must be iterable, not {sampler!r}.")
            require(not shuffle, "shuffle must be False when a sampler decides the order.")
        else:
            require(not isinstance(dataset, IterableDataset), "an IterableDataset has no indices.")
            sampler = RandomSampler(dataset) if shuffle else SequenceSampler(dataset)
        self.sampler = cast(Iterable[int], sampler)
        self.batch_size = batch_size
        self.shuffle = shuffle
        self.drop_last = drop_last

    def __iter__(self) -> Iterator[list[int]]:
        return in_batches(self.sampler, self.batch_size, self.drop_last)

    def __len__(self) -> int:
        return _count_batches(len(cast(Sized, self.sampler)), self.batch_size, self.drop_last)


class DistributedBatchSampler(BatchSampler):
    """One process's share of the batches. Early samples repeat so that all shares are equal.

    Args:
        dataset: The dataset to be sampled.
        batch_size: The number of indices in a batch of one process.
        num_replicas: The number of processes; by default, `PADDLE_TRAINERS_NUM` or 1.
        rank: This process's number; by default, `PADDLE_TRAINER_ID` or 0.
        shuffle: Whether to shuffle, in the same way in every process and anew in every epoch.
        drop_last: Whether to leave out a last batch that is short.

    Examples:
        >>> list(paddle.io.DistributedBatchSampler(range(7), 2, num_replicas=2, rank=1))
        [[2, 3], [6, 0]]
    """

    def __init__(
        self,
        dataset: Sized,
        batch_size: int,
        num_replicas: int | None = None,
        rank: int | None = None,
        shuffle: bool = False,
        drop_last: bool = False,
    ) -> None:
        _check_options(batch_size, shuffle, drop_last)
        if num_replicas is None:
            num_replicas = _job.workers()
        if rank is None:
            rank = _job.rank()
        require(is_count(num_replicas), f"num_replicas must be positive, but is {num_replicas!r}.")
        require(rank in range(num_replicas), f"rank must be in [0, {num_replicas}), not {rank!r}.")
        self.dataset = dataset
        self.batch_size = batch_size
        self.shuffle = shuffle
        self.drop_last = drop_last
        self.nranks = num_replicas
        self.local_rank = rank
        self.epoch = 0
        self.num_samples = -(-len(dataset) // num_replicas)
        self.total_size = self.num_samples * num_replicas

    def __iter__(self) -> Iterator[list[int]]:
        indices = np.resize(np.arange(len(self.dataset)), self.total_size)
        if self.shuffle:
            np.random.RandomState(self.epoch).shuffle(indices)
            self.epoch += 1
        # Whole batches are dealt in turn; what remains is cut into equal short ones.
        whole, short = divmod(self.num_samples, self.batch_size)
        dealt, rest = np.split(indices, [whole * self.batch_size * self.nranks])
        yield from dealt.reshape(whole, self.nranks, self.batch_size)[:, self.local_rank].tolist()
        if short and not self.drop_last:
            yield rest.reshape(self.nranks, short)[self.local_rank].tolist()

    def __len__(self) -> int:
        return _count_batches(self.num_samples, self.batch_size, self.drop_last)

    def set_epoch(self, epoch: int) -> None:
        """Choose the order of the next pass, as when training resumes.

        Args:
            epoch: The seed of the shuffle. It goes up by one with each pass.

        Examples:
            >>> sampler = paddle.io.DistributedBatchSampler(range(8), 4, shuffle=True)
            >>> first = list(sampler)
            >>> sampler.set_epoch(0)
            >>> list(sampler) == first
            True
        """
        self.epoch = epoch
