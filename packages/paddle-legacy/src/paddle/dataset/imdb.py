"""Film reviews: the numbers of a review's words, and 0 if it is positive or else 1."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import paddle
from paddle.reader import Reader

__all__ = ["test", "train", "word_dict"]


def word_dict() -> dict[Any, int]:
    """The numbers of the words that occur more than 150 times, and last that of "<unk>"."""
    return paddle.text.Imdb().word_idx


def _examples(mode: str, word_idx: Mapping[Any, int]) -> Iterator[tuple[list[int], int]]:
    reviews = paddle.text.Imdb(mode=mode, cutoff=0)
    numbers = {own: word_idx.get(word, word_idx["<unk>"]) for word, own in reviews.word_idx.items()}
    for words, label in zip(reviews.docs, reviews.labels, strict=True):
        yield [numbers[word] for word in words], label


def train(word_idx: Mapping[Any, int]) -> Reader:
    """The training set, with its words numbered by `word_idx`."""
    return lambda: _examples("train", word_idx)


def test(word_idx: Mapping[Any, int]) -> Reader:
    """The test set, with its words numbered by `word_idx`."""
    return lambda: _examples("test", word_idx)
