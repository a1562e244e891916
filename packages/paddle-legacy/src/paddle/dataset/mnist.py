"""Handwritten digits: 784 pixels from -1 to 1, and a label."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

import paddle
from paddle.reader import Reader

if TYPE_CHECKING:
    from paddle._typing import Array

__all__ = ["test", "train"]


def _examples(mode: str) -> Iterator[tuple[Array, int]]:
    digits = paddle.vision.datasets.MNIST(mode=mode)
    for pixels, label in zip(digits.images, digits.labels, strict=True):
        yield np.ravel(pixels).astype(np.float32) / 255 * 2 - 1, np.asarray(label).item()


def train() -> Reader:
    """The training set."""
    return lambda: _examples("train")


def test() -> Reader:
    """The test set."""
    return lambda: _examples("test")
