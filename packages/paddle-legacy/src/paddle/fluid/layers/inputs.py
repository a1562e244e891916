"""The inputs of a program."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import paddle
from paddle import static

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

__all__ = ["data"]

Input = static.InputSpec


def placeholder(
    name: str, shape: Sequence[int | None], dtype: DTypeLike = "float32", lod_level: int = 0
) -> static.Variable:
    """`paddle.static.data`, which first enters static mode, as early programs began in it."""
    if paddle.in_dynamic_mode():
        paddle.enable_static()
    return static.data(name, shape, dtype, lod_level)


def data(
    name: str,
    shape: Sequence[int | None],
    append_batch_size: bool = True,
    dtype: DTypeLike = "float32",
    lod_level: int = 0,
    *,
    stop_gradient: bool = True,
) -> static.Variable:
    """An input, with a batch axis in front unless `shape` already leaves a size open."""
    is_open = any(size is None or size < 0 for size in shape)
    sizes = [-1, *shape] if append_batch_size and not is_open else shape
    variable = placeholder(name, sizes, dtype, lod_level)
    if not stop_gradient:
        variable.stop_gradient = False
    return variable
