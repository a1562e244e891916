"""Ways to hold the same values in memory, for kernels that take a different path for each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

import paddle
from optable.spec import Array


def _stored_as(array: Array, order: Sequence[int]) -> Any:
    if array.ndim < 2:
        return paddle.to_tensor(array)
    stored = paddle.to_tensor(np.ascontiguousarray(array.transpose(order)))
    return stored.transpose(np.argsort(order).tolist())


def column_major(array: Array) -> Any:
    return _stored_as(array, range(array.ndim)[::-1])


def channels_last(array: Array) -> Any:
    return _stored_as(array, [0, *range(2, array.ndim), 1])


def with_gaps(array: Array) -> Any:
    """Every second element of a buffer, starting at an offset."""
    return paddle.to_tensor(np.stack([np.full_like(array, 77), array], axis=-1))[..., 1]


LAYOUTS = (column_major, channels_last, with_gaps)
