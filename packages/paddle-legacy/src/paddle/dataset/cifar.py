"""Small photographs: 3,072 values from 0 to 1, channel by channel, and a label."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

import paddle
from paddle.reader import Reader

if TYPE_CHECKING:
    from paddle._typing import Array

__all__ = ["test10", "test100", "train10", "train100"]


def _reader(classes: int, mode: str, cycle: bool = False) -> Reader:
    def read() -> Iterator[tuple[Array, int]]:
        datasets = paddle.vision.datasets
        rows = (datasets.Cifar10 if classes == 10 else datasets.Cifar100)(mode=mode).data
        while True:
            yield from ((np.asarray(row, np.float32) / 255, int(label)) for row, label in rows)
            if not cycle:
                return

    return read


def train10(cycle: bool = False) -> Reader:
    """The training set with ten classes; with `cycle`, over and over."""
    return _reader(10, "train", cycle)


def test10(cycle: bool = False) -> Reader:
    """The test set with ten classes; with `cycle`, over and over."""
    return _reader(10, "test", cycle)


def train100() -> Reader:
    """The training set with a hundred classes."""
    return _reader(100, "train")


def test100() -> Reader:
    """The test set with a hundred classes."""
    return _reader(100, "test")
