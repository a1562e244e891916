"""Attention over padded batches, and one step of generation."""

from __future__ import annotations

from typing import TYPE_CHECKING

import paddle
from paddle._arguments import check_rank
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.incubate.nn.functional._cache import corner, decode, per_sequence, split_heads
from paddle.incubate.nn.functional._shared import (
    check_shape,
    dequantize,
    plus,
    quantize,
    refuse,
    smoothed,
)
from paddle.incubate.nn.functional.rotary import rotate
from paddle.nn.functional._attention import attend
from paddle.tensor._operands import holds_anywhere, tensor

if TYPE_CHECKING:
    from paddle import Tensor

__all__ = ["masked_multihead_attention", "variable_length_memory_efficient_attention"]


def _present(lengths: Tensor, name: str, x: Tensor, extra: int = 0) -> Tensor:
    """Which tokens of `x` are not padding, as [batch, 1, tokens, 1]."""
    batch, _, tokens, _ = x.shape
    if tensor(lengths, name).size != batch:
        raise invalid_argument(f"{name} must hold {batch} lengths, not {list(lengths.shape)}.")
    ends = lengths.reshape([-1, 1, 1, 1]).astype("int64") + extra
    if holds_anywhere((ends < 0) | (ends > tokens)):
        raise invalid_argument(
            f"{name} must lie in [0, {tokens - extra}], but is {lengths.tolist()}."
        )
    return paddle.arange(tokens, device=ends.place)[:, None] < ends


@op
def variable_length_memory_efficient_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    seq_lens: Tensor,
    kv_seq_lens: Tensor,
    mask: Tensor | None = None,
    scale: float | None = None,
    causal: bool = False,
    pre_cache_length: int = 0,
) -> Tensor:
    """Attention within padded sequences. Padding is never read, and gives zeros.

    Args:
        query: [batch, heads, queries, width].
        key: [batch, key heads, keys, width].
        value: [batch, key heads, keys, value width].
        seq_lens: How many queries each sequence has.
        kv_seq_lens: How many keys, besides the prefix.
        mask: Added to the scores: [batch, 1 or heads, queries, keys], or larger.
        scale: What the scores are multiplied by; by default 1 / sqrt(width).
        causal: Whether query i sees only the prefix and the i + 1 keys after it.
        pre_cache_length: The number of keys in a prefix that every sequence has.

    Examples:
        >>> x, lengths = paddle.ones([1, 1, 3, 1]), paddle.to_tensor([2])
        >>> variable_length_memory_efficient_attention(x, x, x, lengths, lengths).flatten().tolist()
        [1.0, 1.0, 0.0]
    """
    check_rank(query, "query", 4)
    check_rank(key, "key", 4)
    asking = _present(seq_lens, "seq_lens", query)
    stored = _present(kv_seq_lens, "kv_seq_lens", key, pre_cache_length)
    visible = stored.transpose([0, 1, 3, 2])
    if (added := corner(mask, query.shape[2], key.shape[2])) is not None:
        visible = paddle.where(visible, added, False if added.dtype == paddle.bool else -paddle.inf)
    # A weight of zero would not stop a NaN in the padding.
    query = paddle.where(asking, query, 0)
    key, value = paddle.where(stored, key, 0), paddle.where(stored, value, 0)
    result = attend(query, key, value, visible, scale, pre_cache_length if causal else None)
    return paddle.where(asking, result, 0)


@paddle.no_grad()
def masked_multihead_attention(
    x: Tensor,
    cache_kv: Tensor | None = None,
    bias: Tensor | None = None,
    src_mask: Tensor | None = None,
    cum_offsets: Tensor | None = None,
    sequence_lengths: Tensor | None = None,
    rotary_tensor: Tensor | None = None,
    beam_cache_offset: Tensor | None = None,
    qkv_out_scale: Tensor | None = None,
    out_shift: Tensor | None = None,
    out_smooth: Tensor | None = None,
    seq_len: int = 1,
    rotary_emb_dims: int = 0,
    use_neox_rotary_style: bool = False,
    compute_dtype: str = "default",
    out_scale: float = -1,
    quant_round_type: int = 1,
    quant_max_bound: float = 127.0,
    quant_min_bound: float = -127.0,
) -> tuple[Tensor, Tensor]:
    """One step of generation: add a token to each sequence's cache, and attend to the cache.

    Args:
        x: The token's queries, keys and values: [batch, (heads + 2 * key heads) * width].
        cache_kv: Keys and values, [2, batch, key heads, capacity, width], updated in place.
        bias: Added to `x`.
        src_mask: Added to the scores: [batch, 1, 1, tokens so far + 1].
        cum_offsets: Not supported.
        sequence_lengths: How many tokens each cache holds; by default, as `src_mask` implies.
            A negative number marks a sequence that has ended.
        rotary_tensor: Cosines and sines, [2, batch, 1, 1, width]; or with a row for each position.
        beam_cache_offset: Not supported.
        qkv_out_scale: The scales of an int32 `x`. For this and the other arguments of
            quantisation, see `fused_bias_act`; `out_scale` is its `quant_scale`.
        seq_len: A hint that does not change the result.
        rotary_emb_dims: 0 for no rotation, else the number of sections that turn separately.
        use_neox_rotary_style: True pairs features half a section apart, False neighbours.

    Returns:
        The result, [batch, heads * width], which has no gradient, and the cache.

    Examples:
        >>> x, cache = paddle.to_tensor([[0.0, 0.0, 6.0]]), paddle.zeros([2, 1, 1, 4, 1])
        >>> masked_multihead_attention(x, cache, sequence_lengths=paddle.to_tensor([1]))[0].tolist()
        [[3.0]]
    """
    refuse(cum_offsets=cum_offsets, beam_cache_offset=beam_cache_offset)
    cache = tensor(cache_kv, "cache_kv")
    check_rank(cache, "cache_kv", 5)
    _, batch, key_heads, _, width = cache.shape
    check_shape(x, "x", batch, None)
    if sequence_lengths is not None:
        steps = per_sequence(sequence_lengths, "sequence_lengths", batch)
    elif src_mask is not None:
        steps = [src_mask.shape[-1] - 1] * batch
    else:
        raise invalid_argument("sequence_lengths or src_mask must say how full the cache is.")
    packed = plus(dequantize(x, qkv_out_scale, compute_dtype), bias)
    query, key, value = split_heads(packed[:, None], key_heads, width)
    if rotary_emb_dims:
        table = tensor(rotary_tensor, "rotary_tensor")
        check_shape(table, "rotary_tensor", 2, batch, 1, None, width)
        if table.shape[3] > 1:
            rows = (
                paddle.to_tensor(steps, "int64", place=x.place)
                .clip(min=0)
                .reshape([1, batch, 1, 1, 1])
            )
            table = paddle.take_along_axis(table, rows, 3)
        query, key = (
            rotate(each, table[0], table[1], use_neox_rotary_style, rotary_emb_dims)
            for each in (query, key)
        )
    result = smoothed(
        decode(query, key, value, cache, steps, src_mask).flatten(1), out_shift, out_smooth
    )
    return quantize(result, out_scale, quant_round_type, quant_max_bound, quant_min_bound), cache
