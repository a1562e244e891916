"""The Wall Street Journal test set of the CoNLL-2005 semantic role labelling task."""

from __future__ import annotations

import gzip
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from paddle._typing import Array
from paddle.io import Dataset
from paddle.text.datasets._files import Source, lines_of, parsing, read_tar
from paddle.text.datasets._vocabulary import encode, numbered
from paddle.utils._datasets import Location

__all__ = ["Conll05st"]


_ROOT = "http://paddlemodels.bj.bcebos.com/conll05st"
_DATA = Source("conll05st", f"{_ROOT}/conll05st-tests.tar.gz", "387719152ae52d60422c016e92a742fc")
_WORDS = Source("conll05st", f"{_ROOT}%2FwordDict.txt", "ea7fb7d4c75cc6254716f0177a506baa")
_VERBS = Source("conll05st", f"{_ROOT}%2FverbDict.txt", "0d2977293bbb6cbefab5b0f97db1e77c")
_ROLES = Source("conll05st", f"{_ROOT}%2FtargetDict.txt", "d8c7f03ceb5fc2e5a0fa7503a4353751")
_EMBEDDING = Source("conll05st", f"{_ROOT}%2Femb", "bf436eb0faa1f6f9103017f8be57cdb7")
_UNKNOWN = 0


def _entries(path: str) -> list[str]:
    with parsing(path):
        return lines_of(Path(path).read_bytes())


def _sentences(files: dict[str, bytes]) -> Iterator[list[list[str]]]:
    """The columns of each word of each sentence. An empty line ends a sentence."""
    rows = map(str.split, lines_of(gzip.decompress(*files.values())))
    return (list(group) for has_text, group in itertools.groupby(rows, bool) if has_text)


def _tags(brackets: Iterable[str]) -> Iterator[str]:
    """Turn "(A0*", "*)", "*" into "B-A0", "I-A0", "O"."""
    role = None
    for bracket in brackets:
        if bracket.startswith("("):
            role = bracket[1 : bracket.index("*")]
            yield f"B-{role}"
        else:
            yield f"I-{role}" if role else "O"
        if bracket.endswith(")"):
            role = None


class Conll05st(Dataset[tuple[Array, ...]]):
    """One sample for each predicate of each sentence, as nine arrays of the sentence's length.

    They are the words; each of the five words around the predicate, repeated; the predicate,
    repeated; a mask of those five words; and the role of each word, in BIO form.

    Args:
        data_file: A copy of `conll05st-tests.tar.gz`. By default, the one in the cache.
        word_dict_file, verb_dict_file, target_dict_file: The lists of words, predicates and roles.
        emb_file: The word vectors, which are located but not read.
        download: Whether to fetch a file that is not in the cache.

    Examples:
        >>> words, predicates, roles = paddle.text.Conll05st().get_dict()  # doctest: +SKIP
    """

    def __init__(
        self,
        data_file: Location | None = None,
        word_dict_file: Location | None = None,
        verb_dict_file: Location | None = None,
        target_dict_file: Location | None = None,
        emb_file: Location | None = None,
        download: bool = True,
    ) -> None:
        self.data_file = _DATA.locate(data_file, download)
        self.word_dict_file = _WORDS.locate(word_dict_file, download, "word_dict_file")
        self.verb_dict_file = _VERBS.locate(verb_dict_file, download, "verb_dict_file")
        self.target_dict_file = _ROLES.locate(target_dict_file, download, "target_dict_file")
        self.emb_file = _EMBEDDING.locate(emb_file, download, "emb_file")
        self.word_dict = numbered(_entries(self.word_dict_file))
        self.predicate_dict = numbered(_entries(self.verb_dict_file))
        roles = {tag[2:] for tag in _entries(self.target_dict_file) if tag[:2] in ("B-", "I-")}
        self.label_dict = numbered(
            [*(f"{side}-{role}" for role in sorted(roles) for side in "BI"), "O"]
        )

        self.sentences: list[list[str]] = []
        self.predicates: list[str] = []
        self.labels: list[list[str]] = []
        names = [
            f"conll05st-release/test.wsj/{kind}/test.wsj.{kind}.gz" for kind in ("words", "props")
        ]
        parts = read_tar(self.data_file, *names)
        with parsing(self.data_file):
            for words, rows in zip(*map(_sentences, parts), strict=True):
                sentence = [word for (word,), _ in zip(words, rows, strict=True)]
                verbs, *columns = zip(*rows, strict=True)
                for verb, column in zip([v for v in verbs if v != "-"], columns, strict=False):
                    self.sentences.append(sentence)
                    self.predicates.append(verb)
                    self.labels.append(list(_tags(column)))

    def __len__(self) -> int:
        return len(self.sentences)

    def __getitem__(self, index: int) -> tuple[Array, ...]:
        sentence, tags = self.sentences[index], self.labels[index]
        with parsing(f"sample {index} of {self.data_file}"):
            verb = tags.index("B-V")
            predicate = self.predicate_dict[self.predicates[index]]
            roles = [self.label_dict[tag] for tag in tags]
        window = ["bos", "bos", *sentence, "eos", "eos"][verb : verb + 5]
        repeated = [*encode(window, self.word_dict, _UNKNOWN), predicate]
        fields = [
            encode(sentence, self.word_dict, _UNKNOWN),
            *([number] * len(sentence) for number in repeated),
            [int(abs(position - verb) <= 2) for position in range(len(sentence))],
            roles,
        ]
        return tuple(np.array(field, np.int64) for field in fields)

    def get_dict(self) -> tuple[dict[str, int], dict[str, int], dict[str, int]]:
        """The numbers of the words, the predicates and the roles."""
        return self.word_dict, self.predicate_dict, self.label_dict

    def get_embedding(self) -> str:
        """The path of the word vectors."""
        return self.emb_file
