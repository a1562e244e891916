"""The Penn Treebank, as Mikolov prepared it for language modelling."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from paddle._errors import require
from paddle._typing import Array
from paddle.io import Dataset
from paddle.text.datasets._files import Source, choose, read_tar
from paddle.text.datasets._vocabulary import encode, frequent_words
from paddle.utils._datasets import Location

__all__ = ["Imikolov"]


_SOURCE = Source(
    "imikolov",
    "https://dataset.bj.bcebos.com/imikolov%2Fsimple-examples.tgz",
    "30177ea32e27c525793142b6bf2c8e2d",
)


def _sentences(files: dict[str, bytes]) -> Iterator[list[str | bytes]]:
    for text in files.values():
        for line in text.splitlines():
            yield ["<s>", *line.split(), "<e>"]


class Imikolov(Dataset[tuple[Array, ...]]):
    """Runs of word numbers from newspaper sentences, each between "<s>" and "<e>".

    `word_idx` numbers the words, which are `bytes`, and the strings "<s>", "<e>" and "<unk>".

    Args:
        data_file: A copy of `simple-examples.tgz`. By default, the one in the cache.
        data_type: "NGRAM" for every run of `window_size` words, or "SEQ" for pairs of a sentence
            and the same sentence one word later.
        window_size: The length of an n-gram. For "SEQ", the longest sentence to keep, if positive.
        mode: "train" or "test".
        min_word_freq: Words seen at most this often in training and validation text are unknown.
        download: Whether to fetch a file that is not in the cache.

    Examples:
        >>> *context, word = paddle.text.Imikolov(window_size=5)[0]  # doctest: +SKIP
    """

    def __init__(
        self,
        data_file: Location | None = None,
        data_type: str = "NGRAM",
        window_size: int = -1,
        mode: str = "train",
        min_word_freq: int = 50,
        download: bool = True,
    ) -> None:
        self.data_type = choose(data_type.upper(), ("NGRAM", "SEQ"), "data_type")
        self.mode = choose(mode.lower(), ("train", "test"), "mode")
        require(
            self.data_type == "SEQ" or window_size > 0,
            f"window_size must be positive for n-grams, but is {window_size}.",
        )
        self.window_size, self.min_word_freq = window_size, min_word_freq
        self.data_file = _SOURCE.locate(data_file, download)
        parts = [f"simple-examples/data/ptb.{part}.txt" for part in ("train", "valid", self.mode)]
        train, valid, chosen = read_tar(self.data_file, *parts)
        words = (word for sentence in _sentences(train | valid) for word in sentence)
        self.word_idx = frequent_words(words, min_word_freq)
        self.data: list[tuple[int | list[int], ...]] = []
        for sentence in _sentences(chosen):
            ids = encode(sentence, self.word_idx, self.word_idx["<unk>"])
            if self.data_type == "NGRAM":
                starts = range(len(ids) - window_size + 1)
                self.data.extend(tuple(ids[start : start + window_size]) for start in starts)
            elif not 0 < window_size < len(ids) - 1:
                self.data.append((ids[:-1], ids[1:]))

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: int) -> tuple[Array, ...]:
        return tuple(np.array(field, np.int64) for field in self.data[index])
