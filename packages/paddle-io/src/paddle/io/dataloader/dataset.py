"""The two kinds of dataset, and ways to combine and split them."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

import paddle
from paddle._errors import invalid_argument, invalid_type, out_of_range, require

__all__ = [
    "ChainDataset",
    "ComposeDataset",
    "ConcatDataset",
    "Dataset",
    "IterableDataset",
    "Subset",
    "TensorDataset",
    "random_split",
]

Sample_co = TypeVar("Sample_co", covariant=True)


class Indexable(Protocol[Sample_co]):
    """Anything with a length and numbered samples: a `Dataset`, a list, an array."""

    def __getitem__(self, idx: int, /) -> Sample_co: ...
    def __len__(self) -> int: ...


class Dataset(Generic[Sample_co]):
    """Samples that can be read in any order. Subclasses define `__getitem__` and `__len__`.

    Examples:
        >>> class Squares(paddle.io.Dataset):
        ...     def __getitem__(self, idx):
        ...         return idx * idx
        ...
        ...     def __len__(self):
        ...         return 4
        >>> [batch.tolist() for batch in paddle.io.DataLoader(Squares(), batch_size=2)]
        [[0, 1], [4, 9]]
    """

    def __init__(self) -> None:
        pass

    def __getitem__(self, idx: int) -> Sample_co:
        raise NotImplementedError(f"{type(self).__name__} must define __getitem__.")

    def __len__(self) -> int:
        raise NotImplementedError(f"{type(self).__name__} must define __len__.")


class _NoLength(RuntimeError, TypeError):
    """Paddle programs catch the first base; `list()` and progress bars forgive the second."""


class IterableDataset(Dataset[Sample_co]):
    """A stream of samples. Subclasses define `__iter__`.

    Each worker process reads the whole stream, unless it picks its share with `get_worker_info`.

    Examples:
        >>> class Countdown(paddle.io.IterableDataset):
        ...     def __iter__(self):
        ...         return iter([3, 2, 1])
        >>> [batch.tolist() for batch in paddle.io.DataLoader(Countdown(), batch_size=2)]
        [[3, 2], [1]]
    """

    def __iter__(self) -> Iterator[Sample_co]:
        raise NotImplementedError(f"{type(self).__name__} must define __iter__.")

    def __getitem__(self, idx: int) -> Sample_co:
        raise RuntimeError(f"{type(self).__name__} is an IterableDataset and cannot be indexed.")

    def __len__(self) -> int:
        raise _NoLength(f"{type(self).__name__} is an IterableDataset and has no length.")


def _indexable(datasets: Iterable[Indexable[Sample_co]]) -> list[Indexable[Sample_co]]:
    listed = list(datasets)
    require(len(listed) > 0, "datasets must not be empty.")
    for dataset in listed:
        require(
            not isinstance(dataset, IterableDataset),
            f"{type(dataset).__name__} is an IterableDataset; join those with ChainDataset.",
        )
    return listed


class TensorDataset(Dataset[tuple[Any, ...]]):
    """The rows of some tensors, side by side.

    Args:
        tensors: Tensors or arrays whose first axes have the same size.

    Examples:
        >>> pairs = paddle.io.TensorDataset([paddle.arange(3), paddle.arange(3) * 10])
        >>> [field.item() for field in pairs[2]]
        [2, 20]
    """

    def __init__(self, tensors: Sequence[Indexable[Any]]) -> None:
        sizes = [len(tensor) for tensor in tensors]
        require(len(set(sizes)) == 1, f"the tensors must have equally many rows, not {sizes}.")
        self.tensors = tensors

    def __getitem__(self, idx: int) -> tuple[Any, ...]:
        return tuple([tensor[idx] for tensor in self.tensors])

    def __len__(self) -> int:
        return len(self.tensors[0])


class ComposeDataset(Dataset[tuple[Any, ...]]):
    """The fields of several datasets, side by side.

    Args:
        datasets: Datasets of the same length.

    Examples:
        >>> paddle.io.ComposeDataset([[(1, 2), (3, 4)], ["a", "b"]])[1]
        (3, 4, 'b')
    """

    def __init__(self, datasets: Iterable[Indexable[Any]]) -> None:
        self.datasets = _indexable(datasets)
        sizes = [len(dataset) for dataset in self.datasets]
        require(len(set(sizes)) == 1, f"the datasets must have the same length, not {sizes}.")

    def __getitem__(self, idx: int) -> tuple[Any, ...]:
        fields: list[Any] = []
        for dataset in self.datasets:
            sample = dataset[idx]
            fields += sample if isinstance(sample, list | tuple) else [sample]
        return tuple(fields)

    def __len__(self) -> int:
        return len(self.datasets[0])


class ChainDataset(IterableDataset[Sample_co]):
    """Several streams, one after another.

    Args:
        datasets: The streams.

    Examples:
        >>> class Pair(paddle.io.IterableDataset):
        ...     def __iter__(self):
        ...         return iter([1, 2])
        >>> list(paddle.io.ChainDataset([Pair(), Pair()]))
        [1, 2, 1, 2]
    """

    def __init__(self, datasets: Iterable[IterableDataset[Sample_co]]) -> None:
        self.datasets = list(datasets)
        require(len(self.datasets) > 0, "datasets must not be empty.")
        for dataset in self.datasets:
            require(
                isinstance(dataset, IterableDataset),
                f"{type(dataset).__name__} is no IterableDataset; join those with ConcatDataset.",
            )

    def __iter__(self) -> Iterator[Sample_co]:
        for dataset in self.datasets:
            yield from dataset


class ConcatDataset(Dataset[Sample_co]):
    """Several datasets, end to end.

    Args:
        datasets: The datasets.

    Examples:
        >>> paddle.io.ConcatDataset([["a"], ["b", "c"]])[1]
        'b'
    """

    def __init__(self, datasets: Iterable[Indexable[Sample_co]]) -> None:
        self.datasets = _indexable(datasets)
        self.cumulative_sizes = list(accumulate(len(dataset) for dataset in self.datasets))

    def __getitem__(self, idx: int) -> Sample_co:
        size = len(self)
        if not -size <= idx < size:
            error = out_of_range if idx >= 0 else invalid_argument
            raise error(f"index {idx} is outside a dataset of {size} samples.")
        idx %= size
        part = bisect_right(self.cumulative_sizes, idx)
        return self.datasets[part][idx - self.cumulative_sizes[part - 1] if part else idx]

    def __len__(self) -> int:
        return self.cumulative_sizes[-1]


class Subset(Dataset[Sample_co]):
    """Chosen samples of a dataset.

    Args:
        dataset: The whole.
        indices: The positions to keep, in order.

    Examples:
        >>> list(paddle.io.Subset("abcd", [3, 0]))
        ['d', 'a']
    """

    def __init__(self, dataset: Indexable[Sample_co], indices: Sequence[int]) -> None:
        self.dataset = dataset
        self.indices = indices

    def __getitem__(self, idx: int) -> Sample_co:
        return self.dataset[self.indices[idx]]

    def __len__(self) -> int:
        return len(self.indices)


def random_split(
    dataset: Indexable[Sample_co],
    lengths: Sequence[float],
    generator: np.random.Generator | None = None,
) -> list[Subset[Sample_co]]:
    """Deal a dataset at random into parts that do not overlap.

    Args:
        dataset: The whole.
        lengths: The size of each part, or fractions that add up to 1.
        generator: A NumPy generator to shuffle with. By default `paddle.seed` decides the split.

    Examples:
        >>> [len(part) for part in paddle.io.random_split(range(10), [0.8, 0.2])]
        [8, 2]
    """
    size = len(dataset)
    if math.isclose(sum(lengths), 1):
        counts = [math.floor(size * fraction) for fraction in lengths]
        for spare in range(size - sum(counts)):
            counts[spare % len(counts)] += 1
    else:
        counts = [int(length) for length in lengths]
    if sum(counts) != size or min(counts, default=0) < 0:
        raise invalid_argument(
            f"lengths must be non-negative and add up to 1 or to the dataset's {size} samples, "
            f"but are {list(lengths)}."
        )
    if generator is None:
        order = paddle.randperm(size, device="cpu").tolist()
    elif hasattr(generator, "permutation"):
        order = generator.permutation(size).tolist()
    else:
        raise invalid_type(f"generator must be a NumPy generator, but is {generator!r}.")
    ends = accumulate(counts)
    return [Subset(dataset, order[end - n : end]) for n, end in zip(counts, ends, strict=True)]
