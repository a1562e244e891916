"""Orders in which to visit a dataset."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import islice
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np

import paddle
from paddle._errors import invalid_argument, invalid_type, require

if TYPE_CHECKING:
    from paddle._typing import Array

__all__ = [
    "RandomSampler",
    "Sampler",
    "SequenceSampler",
    "SubsetRandomSampler",
    "WeightedRandomSampler",
]

Index_co = TypeVar("Index_co", covariant=True)


def is_count(value: object) -> bool:
    """Whether `value` is a positive integer."""
    return isinstance(value, int | np.integer) and int(value) > 0


def _check_num_samples(value: object) -> None:
    if not is_count(value):
        raise invalid_argument(f"num_samples must be a positive integer, but is {value!r}.")


class Sampler(Generic[Index_co]):
    """An order of indices. Subclasses define `__iter__`, and `__len__` if they know it.

    Args:
        data_source: The dataset to be sampled.

    Examples:
        >>> class Backwards(paddle.io.Sampler):
        ...     def __iter__(self):
        ...         return reversed(range(len(self.data_source)))
        >>> list(Backwards("abc"))
        [2, 1, 0]
    """

    def __init__(self, data_source: Sized | None = None) -> None:
        self.data_source = data_source

    def __iter__(self) -> Iterator[Index_co]:
        raise NotImplementedError(f"{type(self).__name__} must define __iter__.")


class SequenceSampler(Sampler[int]):
    """Every index, in order.

    Args:
        data_source: The dataset to be sampled.

    Examples:
        >>> list(paddle.io.SequenceSampler("abc"))
        [0, 1, 2]
    """

    data_source: Sized

    def __init__(self, data_source: Sized) -> None:
        super().__init__(data_source)

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __len__(self) -> int:
        return len(self.data_source)


class RandomSampler(Sampler[int]):
    """Indices in a fresh random order each time, drawn from NumPy's global generator.

    Args:
        data_source: The dataset to be sampled.
        replacement: Whether an index may come up more than once.
        num_samples: How many indices to draw; by default, the dataset's length.
        generator: A source of indices to use in place of random ones.

    Examples:
        >>> sorted(paddle.io.RandomSampler("abc"))
        [0, 1, 2]
    """

    data_source: Sized

    def __init__(
        self,
        data_source: Sized,
        replacement: bool = False,
        num_samples: int | None = None,
        generator: Iterable[int] | None = None,
    ) -> None:
        super().__init__(data_source)
        self.replacement = replacement
        self._num_samples = num_samples
        self.generator = generator
        if not isinstance(replacement, bool):
            raise invalid_type(f"replacement must be a bool, but is {replacement!r}.")
        _check_num_samples(self.num_samples)
        if not replacement and self.num_samples > len(data_source):
            raise invalid_argument(
                f"cannot draw {num_samples} of {len(data_source)} samples without replacement."
            )

    @property
    def num_samples(self) -> int:
        """How many indices one pass yields."""
        return len(self.data_source) if self._num_samples is None else self._num_samples

    def __iter__(self) -> Iterator[int]:
        if self.generator is not None:
            yield from islice(self.generator, self.num_samples)
        else:
            size = len(self.data_source)
            yield from np.random.choice(size, self.num_samples, self.replacement).tolist()

    def __len__(self) -> int:
        return self.num_samples


class WeightedRandomSampler(Sampler[int]):
    """Indices drawn in proportion to their weights, from NumPy's global generator.

    Args:
        weights: A non-negative weight for each index. Each row of a matrix is sampled in turn.
        num_samples: How many indices to draw.
        replacement: Whether an index may come up more than once.

    Examples:
        >>> list(paddle.io.WeightedRandomSampler([0.0, 3.0, 0.0], 2))
        [1, 1]
    """

    def __init__(
        self,
        weights: Sequence[float] | Array | paddle.Tensor,
        num_samples: int,
        replacement: bool = True,
    ) -> None:
        _check_num_samples(num_samples)
        if not isinstance(replacement, bool):
            raise invalid_argument(f"replacement must be a bool, but is {replacement!r}.")
        self.weights = weights
        self.num_samples = num_samples
        self.replacement = replacement

    def _rows(self) -> Array:
        rows = np.atleast_2d(np.asarray(self.weights, np.float64))
        require(rows.ndim == 2, f"weights must have 1 or 2 axes, but has shape {rows.shape}.")
        return rows

    def __iter__(self) -> Iterator[int]:
        needed = 1 if self.replacement else self.num_samples
        indices: list[int] = []
        for row in self._rows():
            invalid = row[~(np.isfinite(row) & (row >= 0))]
            require(not invalid.size, f"weights must be finite and >= 0, but hold {invalid[:3]}.")
            positive = np.count_nonzero(row)
            require(positive >= needed, f"{needed} weights must be positive, but {positive} are.")
            drawn = np.random.choice(len(row), self.num_samples, self.replacement, row / row.sum())
            indices += drawn.tolist()
        return iter(indices)

    def __len__(self) -> int:
        return self.num_samples * len(self._rows())


class SubsetRandomSampler(Sampler[int]):
    """The given indices in a fresh order each time, which `paddle.seed` decides.

    Args:
        indices: The indices to shuffle.

    Examples:
        >>> sorted(paddle.io.SubsetRandomSampler([7, 3]))
        [3, 7]
    """

    def __init__(self, indices: Sequence[int]) -> None:
        if len(indices) == 0:
            raise invalid_argument("indices must not be empty.")
        self.indices = indices

    def __iter__(self) -> Iterator[int]:
        for position in paddle.randperm(len(self.indices), device="cpu").tolist():
            yield self.indices[position]

    def __len__(self) -> int:
        return len(self.indices)
