"""A subset of the WMT 2014 French-English translation task."""

from __future__ import annotations

from paddle._errors import require
from paddle.text.datasets._files import Source, choose, lines_of, parsing, read_tar
from paddle.text.datasets._translation import TranslationDataset, oriented, sentence_pairs
from paddle.text.datasets._vocabulary import numbered
from paddle.utils._datasets import Location

__all__ = ["WMT14"]


_SOURCE = Source(
    "wmt14", "http://paddlemodels.bj.bcebos.com/wmt/wmt14.tgz", "0791583d57d5beb693b9414c5b36798c"
)
_LONGEST = 80


class WMT14(TranslationDataset):
    """Triples of word numbers: `<s> source <e>`, `<s> target` and `target <e>`.

    Pairs with more than 78 source words or 80 target words are left out.

    Args:
        data_file: A copy of `wmt14.tgz`. By default, the one in the cache.
        mode: "train", "test" or "gen".
        dict_size: How many entries of each vocabulary to keep. It must be given.
        download: Whether to fetch a file that is not in the cache.

    Examples:
        >>> source, target, following = paddle.text.WMT14(dict_size=30000)[0]  # doctest: +SKIP
    """

    def __init__(
        self,
        data_file: Location | None = None,
        mode: str = "train",
        dict_size: int = -1,
        download: bool = True,
    ) -> None:
        self.mode = choose(mode.lower(), ("train", "test", "gen"), "mode")
        require(dict_size > 0, f"dict_size must be positive, but is {dict_size}.")
        self.dict_size, self.data_file = dict_size, _SOURCE.locate(data_file, download)
        patterns = r".*src\.dict", r".*trg\.dict", f".*{self.mode}/{self.mode}"
        *vocabularies, text = read_tar(self.data_file, *patterns)
        with parsing(self.data_file):
            src_dict, trg_dict = (
                numbered(lines_of(next(iter(files.values())))[:dict_size]) for files in vocabularies
            )
            pairs = (
                (source, target)
                for source, target in sentence_pairs(text)
                if len(source) + 2 <= _LONGEST and len(target) <= _LONGEST
            )
            super().__init__(pairs, src_dict, trg_dict)

    def get_dict(self, reverse: bool = False) -> tuple[dict[str, int] | dict[int, str], ...]:
        """The source and target vocabularies: from word to number, or the other way round."""
        return oriented(self.src_dict, reverse), oriented(self.trg_dict, reverse)
