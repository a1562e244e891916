"""The Large Movie Review Dataset (Maas et al., 2011)."""

from __future__ import annotations

import string

import numpy as np

from paddle._typing import Array
from paddle.io import Dataset
from paddle.text.datasets._files import Source, choose, read_tar
from paddle.text.datasets._vocabulary import encode, frequent_words
from paddle.utils._datasets import Location

__all__ = ["Imdb"]


_SOURCE = Source(
    "imdb",
    "https://dataset.bj.bcebos.com/imdb%2FaclImdb_v1.tar.gz",
    "7c2ac02c03563afcf9b574c7e56c153a",
)


def _words(review: bytes) -> list[bytes]:
    return review.translate(None, string.punctuation.encode()).lower().split()


class Imdb(Dataset[tuple[Array, Array]]):
    """Pairs of a film review's word numbers and its label: 0 if positive, 1 if negative.

    `word_idx` numbers the words, which are `bytes`; its last entry is the string "<unk>".

    Args:
        data_file: A copy of `aclImdb_v1.tar.gz`. By default, the one in the cache.
        mode: "train" or "test".
        cutoff: Words that both parts together hold at most this often are unknown.
        download: Whether to fetch a file that is not in the cache.

    Examples:
        >>> words, label = paddle.text.Imdb(mode="test")[0]  # doctest: +SKIP
    """

    def __init__(
        self,
        data_file: Location | None = None,
        mode: str = "train",
        cutoff: int = 150,
        download: bool = True,
    ) -> None:
        self.mode = choose(mode.lower(), ("train", "test"), "mode")
        self.data_file = _SOURCE.locate(data_file, download)
        parts = [rf"aclImdb/{part}/(pos|neg)/.*\.txt" for part in ("train", "test")]
        train, test = read_tar(self.data_file, *parts)
        reviews = [*train.values(), *test.values()]
        self.word_idx = frequent_words((word for text in reviews for word in _words(text)), cutoff)
        self.docs: list[list[int]] = []
        self.labels: list[int] = []
        for label, folder in enumerate(("pos", "neg")):
            for name, text in (train if self.mode == "train" else test).items():
                if name.split("/")[2] == folder:
                    self.docs.append(encode(_words(text), self.word_idx, self.word_idx["<unk>"]))
                    self.labels.append(label)

    def __len__(self) -> int:
        return len(self.docs)

    def __getitem__(self, index: int) -> tuple[Array, Array]:
        return np.array(self.docs[index], np.int64), np.array([self.labels[index]], np.int64)
