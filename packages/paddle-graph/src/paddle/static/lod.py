"""Batches of sequences of different lengths, stored end to end."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from paddle._errors import failed_assertion

__all__ = ["LoDTensor", "create_lod_tensor"]

LENGTHS = "@LENGTHS_"
"""Joins an input's name and a level to name the hidden input that has that level's lengths."""


class LoDTensor:
    """The rows of some sequences and their lengths, to feed to an input that has a `lod_level`.

    Args:
        rows: The rows of all sequences.
        lengths: A list of lengths for each level, the outermost first.

    Examples:
        >>> paddle.static.LoDTensor(np.zeros([3, 1]), [[1, 2]]).lod()
        [[0, 1, 3]]
    """

    def __init__(self, rows: Any = (), lengths: Sequence[Sequence[int]] = ()) -> None:
        self.set(rows)
        self.set_recursive_sequence_lengths(lengths)

    def set(self, array: Any, place: object = None) -> None:
        """Hold a copy of these rows."""
        self._rows = np.array(array)

    def set_recursive_sequence_lengths(self, lengths: Sequence[Sequence[int]]) -> None:
        """Say how long the sequences of each level are."""
        self._lengths = [[int(length) for length in level] for level in lengths]

    def set_lod(self, lod: Sequence[Sequence[int]]) -> None:
        """Say where the sequences of each level start, and where the last one ends."""
        self._lengths = [[end - start for start, end in pairwise(level)] for level in lod]

    def recursive_sequence_lengths(self) -> list[list[int]]:
        """The lengths of the sequences of each level."""
        return [list(level) for level in self._lengths]

    def lod(self) -> list[list[int]]:
        """The offsets of the sequences of each level."""
        return [[0, *accumulate(level)] for level in self._lengths]

    def has_valid_recursive_sequence_lengths(self) -> bool:
        """Whether the lengths of each level add up to the number of items in the next."""
        counts = [*map(len, self._lengths), len(self._rows)][1:]
        is_signed = any(length < 0 for level in self._lengths for length in level)
        return not is_signed and list(map(sum, self._lengths)) == counts

    def shape(self) -> list[int]:
        """The shape of the rows."""
        return list(self._rows.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        return np.array(self._rows, dtype)


def create_lod_tensor(
    data: Any, recursive_seq_lens: Sequence[Sequence[int]], place: object = None
) -> LoDTensor:
    """A checked `LoDTensor`.

    Args:
        data: An array of rows, or a list of sequences of numbers.
        recursive_seq_lens: A list of lengths for each level, the outermost first.
        place: Has no effect: a feed is copied to where the program runs.

    Examples:
        >>> paddle.static.create_lod_tensor([[1], [2, 3]], [[1, 2]]).shape()
        [3, 1]
    """
    if isinstance(data, list):
        data = np.concatenate([np.reshape(item, [len(item), -1]) for item in data if len(item)])
    result = LoDTensor(data, recursive_seq_lens)
    if not result.has_valid_recursive_sequence_lengths():
        raise failed_assertion(
            f"the lengths {recursive_seq_lens} do not add up to the {result.shape()[0]} rows."
        )
    return result
