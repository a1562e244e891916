"""The Multi30K captions of the WMT 2016 English-German task (Elliott et al., 2016)."""

from __future__ import annotations

import collections
from collections.abc import Iterable

from paddle._arguments import one_of
from paddle._errors import require
from paddle.text.datasets._files import Source, choose, parsing, read_tar
from paddle.text.datasets._translation import MARKS, TranslationDataset, oriented, sentence_pairs
from paddle.text.datasets._vocabulary import numbered
from paddle.utils._datasets import Location

__all__ = ["WMT16"]


_SOURCE = Source(
    "wmt16",
    "http://paddlemodels.bj.bcebos.com/wmt/wmt16.tar.gz",
    "0c38be43600334966403524a40dcd81e",
)
_LARGEST = {"en": 11250, "de": 19220}


def _vocabulary(sentences: Iterable[list[str]], size: int) -> dict[str, int]:
    counts = collections.Counter(word for words in sentences for word in words if word not in MARKS)
    return numbered([*MARKS, *(word for word, _ in counts.most_common(size - len(MARKS)))])


class WMT16(TranslationDataset):
    """Triples of word numbers: `<s> source <e>`, `<s> target` and `target <e>`.

    Each vocabulary holds "<s>", "<e>", "<unk>" and the commonest words of the training part.

    Args:
        data_file: A copy of `wmt16.tar.gz`. By default, the one in the cache.
        mode: "train", "test" or "val".
        src_dict_size, trg_dict_size: The most entries of each vocabulary. Both must be given.
        lang: The source language, "en" or "de".
        download: Whether to fetch a file that is not in the cache.

    Examples:
        >>> captions = paddle.text.WMT16(src_dict_size=5000, trg_dict_size=5000)  # doctest: +SKIP
    """

    def __init__(
        self,
        data_file: Location | None = None,
        mode: str = "train",
        src_dict_size: int = -1,
        trg_dict_size: int = -1,
        lang: str = "en",
        download: bool = True,
    ) -> None:
        self.mode = choose(mode.lower(), ("train", "test", "val"), "mode")
        self.lang = one_of(lang, _LARGEST, "lang")
        for name, size in [("src_dict_size", src_dict_size), ("trg_dict_size", trg_dict_size)]:
            require(size > 0, f"{name} must be positive, but is {size}.")
        self.src_dict_size = min(src_dict_size, _LARGEST[lang])
        self.trg_dict_size = min(trg_dict_size, _LARGEST["de" if lang == "en" else "en"])
        self.data_file = _SOURCE.locate(data_file, download)
        parts = read_tar(self.data_file, "wmt16/train", f"wmt16/{self.mode}")
        with parsing(self.data_file):
            train, chosen = (
                [(en, de) if lang == "en" else (de, en) for en, de in sentence_pairs(files)]
                for files in parts
            )
        super().__init__(
            chosen,
            _vocabulary((source for source, _ in train), self.src_dict_size),
            _vocabulary((target for _, target in train), self.trg_dict_size),
        )

    def get_dict(self, lang: str, reverse: bool = False) -> dict[str, int] | dict[int, str]:
        """The vocabulary of "en" or "de": from word to number, or the other way round."""
        is_source = one_of(lang, _LARGEST, "lang") == self.lang
        return oriented(self.src_dict if is_source else self.trg_dict, reverse)
