"""Attention of new tokens over a preallocated cache of keys and values."""

from __future__ import annotations

from typing import TYPE_CHECKING

import paddle
from paddle._errors import invalid_argument
from paddle.incubate.nn.functional._shared import check_shape
from paddle.nn.functional._attention import attend
from paddle.tensor._operands import tensor

if TYPE_CHECKING:
    from paddle import Tensor


def per_sequence(values: Tensor, name: str, batch: int) -> list[int]:
    """One integer for each sequence, from a tensor of shape [batch] or [batch, 1]."""
    if tensor(values, name).size != batch or values.is_floating_point():
        raise invalid_argument(
            f"{name} must hold {batch} integers, not {values.dtype} of shape {list(values.shape)}."
        )
    return list(map(int, values.flatten().tolist()))


def split_heads(packed: Tensor, key_heads: int, width: int) -> list[Tensor]:
    """From [batch, tokens, q + k + v] to three views of shape [batch, heads, tokens, width]."""
    total, left_over = divmod(packed.shape[-1], width or 1)
    heads = total - 2 * key_heads
    if left_over or min(heads, key_heads, width) <= 0 or heads % key_heads:
        raise invalid_argument(
            f"{packed.shape[-1]} columns cannot hold queries that share {key_heads} key and "
            f"value heads of width {width}."
        )
    stacked = packed.unflatten(-1, [total, width]).transpose([0, 2, 1, 3])
    return [stacked[:, :heads], stacked[:, heads:-key_heads], stacked[:, -key_heads:]]


def join_heads(x: Tensor) -> Tensor:
    """From [batch, heads, tokens, width] to [batch, tokens, heads * width]."""
    return x.transpose([0, 2, 1, 3]).flatten(2)


def corner(mask: Tensor | None, queries: int, keys: int) -> Tensor | None:
    """The part in use of a mask that was made for the longest sequence."""
    return None if mask is None else mask[..., :queries, :keys]


def check_room(cache: Tensor, key: Tensor, length: int) -> None:
    batch, heads, _, width = key.shape
    check_shape(cache, "the cache", 2, batch, heads, None, width)
    if length > cache.shape[3]:
        raise invalid_argument(f"the cache has room for {cache.shape[3]} tokens, not {length}.")


def decode(
    query: Tensor, key: Tensor, value: Tensor, cache: Tensor, steps: list[int], mask: Tensor | None
) -> Tensor:
    """Store one token of each sequence at its step, and attend to all that is stored up to it.

    A sequence whose step is negative has ended: its cache stays as it is, and it gives zeros.
    """
    check_room(cache, key, max(steps, default=0) + 1)
    if len(set(steps)) > 1:
        masks = None if mask is None else mask.expand([len(steps), -1, -1, -1])
        rows = [slice(i, i + 1) for i in range(len(steps))]
        return paddle.concat(
            [
                decode(
                    query[row],
                    key[row],
                    value[row],
                    cache[:, row],
                    steps[row],
                    None if masks is None else masks[row],
                )
                for row in rows
            ]
        )
    if not steps or steps[0] < 0:
        return paddle.zeros_like(query)
    length = steps[0] + 1
    cache[:, :, :, length - 1 : length] = paddle.stack([key, value])
    keys, values = cache[:, :, :, :length].unbind()
    return attend(query, keys, values, corner(mask, 1, length))
