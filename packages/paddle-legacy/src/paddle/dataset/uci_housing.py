"""House prices: 13 scaled features, and the price in an array of one."""

from __future__ import annotations

import paddle
from paddle.reader import Reader

__all__ = ["test", "train"]


def _reader(mode: str) -> Reader:
    return lambda: map(
        (houses := paddle.text.UCIHousing(mode=mode)).__getitem__, range(len(houses))
    )


def train() -> Reader:
    """The training set."""
    return _reader("train")


def test() -> Reader:
    """The test set."""
    return _reader("test")
