"""What the translation data sets share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from paddle._typing import Array
from paddle.io import Dataset
from paddle.text.datasets._files import lines_of
from paddle.text.datasets._vocabulary import encode

MARKS = ["<s>", "<e>", "<unk>"]
_START, _END, _UNKNOWN = range(3)


def sentence_pairs(files: dict[str, bytes]) -> Iterator[tuple[list[str], list[str]]]:
    """The words on either side of the tab, for each line that has exactly one."""
    for text in files.values():
        for line in lines_of(text):
            if line.count("\t") == 1:
                left, right = line.split("\t")
                yield left.split(), right.split()


def oriented(vocabulary: dict[str, int], reverse: bool) -> dict[str, int] | dict[int, str]:
    return {index: word for word, index in vocabulary.items()} if reverse else vocabulary


class TranslationDataset(Dataset[tuple[Array, Array, Array]]):
    """Triples of a source sentence, the decoder's input, and the decoder's target."""

    def __init__(
        self,
        pairs: Iterable[tuple[list[str], list[str]]],
        src_dict: dict[str, int],
        trg_dict: dict[str, int],
    ) -> None:
        self.src_dict, self.trg_dict = src_dict, trg_dict
        self.src_ids: list[list[int]] = []
        self.trg_ids: list[list[int]] = []
        self.trg_ids_next: list[list[int]] = []
        for source, target in pairs:
            translation = encode(target, trg_dict, _UNKNOWN)
            self.src_ids.append([_START, *encode(source, src_dict, _UNKNOWN), _END])
            self.trg_ids.append([_START, *translation])
            self.trg_ids_next.append([*translation, _END])

    def __len__(self) -> int:
        return len(self.src_ids)

    def __getitem__(self, index: int) -> tuple[Array, Array, Array]:
        fields = self.src_ids, self.trg_ids, self.trg_ids_next
        source, target, following = (np.array(field[index], np.int64) for field in fields)
        return source, target, following
