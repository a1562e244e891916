"""Turning words into numbers."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Mapping
from typing import TypeVar

Word = TypeVar("Word", bound=str | bytes)


def numbered(words: Iterable[Word]) -> dict[Word, int]:
    return {word: index for index, word in enumerate(words)}


def encode(words: Iterable[Word], vocabulary: Mapping[Word, int], unknown: int) -> list[int]:
    return [vocabulary.get(word, unknown) for word in words]


def frequent_words(words: Iterable[str | bytes], cutoff: int) -> dict[str | bytes, int]:
    """Number the words seen more than `cutoff` times, by frequency then spelling; then "<unk>"."""
    counts = collections.Counter(words)
    kept = [word for word, count in counts.items() if count > cutoff]
    kept.sort(key=lambda word: (-counts[word], word.encode() if isinstance(word, str) else word))
    return numbered([*kept, "<unk>"])
