"""Attention over a cache in fixed-size blocks: Kwon et al., "PagedAttention" (2023)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import paddle
from paddle._arguments import check_rank
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.incubate.nn.functional._cache import corner, join_heads, per_sequence, split_heads
from paddle.incubate.nn.functional._shared import (
    check_shape,
    dequantize,
    plus,
    quantize,
    refuse,
    smoothed,
)
from paddle.incubate.nn.functional.rotary import rotate, spread
from paddle.nn.functional._attention import attend

if TYPE_CHECKING:
    from paddle import Tensor

__all__ = ["blha_get_max_len", "block_multihead_attention"]


@op
def blha_get_max_len(
    seq_lens_encoder: Tensor, seq_lens_decoder: Tensor, batch_size: Tensor
) -> tuple[Tensor, Tensor]:
    """The longest prompt and the longest history in a batch, each of shape [1].

    Args:
        seq_lens_encoder: The prompts' lengths.
        seq_lens_decoder: The histories' lengths.
        batch_size: A tensor whose first axis is as long as the batch.

    Examples:
        >>> lengths = paddle.to_tensor([3, 5])
        >>> blha_get_max_len(lengths, lengths, paddle.ones([2]))[0].tolist()
        [5]
    """
    prompts, histories = (
        lengths.flatten()[: batch_size.shape[0]].max(keepdim=True)
        for lengths in (seq_lens_encoder, seq_lens_decoder)
    )
    return prompts, histories


def _own(shared: Tensor, sequence: int) -> Tensor:
    """A sequence's part of a tensor whose batch axis may be 1."""
    return shared[sequence if len(shared) > 1 else 0][None]


def _blocks(table: Tensor, sequence: int, length: int, cache: Tensor) -> Tensor:
    """The blocks that hold a sequence's first `length` tokens."""
    count, _, size, _ = cache.shape
    blocks = table[sequence, : -(-length // size)]
    if len(blocks) * size < length or not all(0 <= block < count for block in blocks.tolist()):
        raise invalid_argument(
            f"sequence {sequence} needs blocks below {count} for {length} tokens, {size} to a "
            f"block, but block_tables lists {table[sequence].tolist()}."
        )
    return blocks.astype("int64")


def _extend(cache: Tensor, blocks: Tensor, start: int, new: Tensor) -> Tensor:
    """Store [1, heads, tokens, width] from position `start` on, and return all that is stored."""
    size, end = cache.shape[2], start + new.shape[2]
    positions = paddle.arange(start, end, device=cache.place)
    cache.transpose([0, 2, 1, 3])[blocks[positions // size], positions % size] = new[0].transpose(
        [1, 0, 2]
    )
    return cache[blocks].transpose([1, 0, 2, 3]).flatten(1, 2)[None, :, :end] if start else new


def _turned(x: Tensor, rope_emb: Tensor, sequence: int, start: int, halves: bool) -> Tensor:
    end = start + x.shape[2]
    if end > rope_emb.shape[2]:
        raise invalid_argument(f"rope_emb covers {rope_emb.shape[2]} positions, not {end}.")
    cos, sin = (_own(table, sequence)[:, start:end, 0] for table in rope_emb.unbind())
    if cos.shape[-1] != x.shape[-1]:
        cos, sin = spread(cos, halves), spread(sin, halves)
    return rotate(x, cos, sin, halves)


@paddle.no_grad()
def block_multihead_attention(
    qkv: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    seq_lens_encoder: Tensor,
    seq_lens_decoder: Tensor,
    seq_lens_this_time: Tensor,
    padding_offsets: Tensor | None,
    cum_offsets: Tensor | None,
    cu_seqlens_q: Tensor | None,
    cu_seqlens_k: Tensor | None,
    block_tables: Tensor,
    pre_key_cache: Tensor | None = None,
    pre_value_cache: Tensor | None = None,
    cache_k_quant_scales: Tensor | None = None,
    cache_v_quant_scales: Tensor | None = None,
    cache_k_dequant_scales: Tensor | None = None,
    cache_v_dequant_scales: Tensor | None = None,
    qkv_out_scale: Tensor | None = None,
    qkv_bias: Tensor | None = None,
    out_shift: Tensor | None = None,
    out_smooth: Tensor | None = None,
    max_enc_len_this_time: Tensor | None = None,
    max_dec_len_this_time: Tensor | None = None,
    rope_emb: Tensor | None = None,
    mask: Tensor | None = None,
    tgt_mask: Tensor | None = None,
    max_seq_len: int = -1,
    block_size: int = 64,
    use_neox_style: bool = False,
    use_dynamic_cachekv_quant: bool = False,
    quant_round_type: int = 1,
    quant_max_bound: float = 127.0,
    quant_min_bound: float = -127.0,
    out_scale: float = -1,
    compute_dtype: str = "default",
    rope_theta: float = 10000.0,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Causal attention for a batch that mixes new prompts with sequences being continued.

    The offsets and maxima among the arguments follow from the lengths, and `rope_theta` from
    `rope_emb`, so they are not read. Quantised caches are not supported.

    Args:
        qkv: Every sequence's new tokens in turn: [tokens, (heads + 2 * key heads) * width].
        key_cache: [blocks, key heads, block_size, width], updated in place.
        value_cache: Likewise.
        seq_lens_encoder: The length of each new prompt; 0 for a sequence being continued.
        seq_lens_decoder: How many tokens the cache holds of each continued sequence.
        seq_lens_this_time: How many tokens of `qkv` each sequence has.
        block_tables: [batch, blocks]: where each sequence's tokens are kept.
        pre_key_cache: [batch, key heads, prefix, width]: keys that come before each prompt.
        pre_value_cache: Their values.
        qkv_out_scale: The scales of an int32 `qkv`. For this and the other arguments of
            quantisation, see `fused_bias_act`; `out_scale` is its `quant_scale`.
        qkv_bias: Added to `qkv`.
        rope_emb: Cosines and sines: [2, 1 or batch, positions, 1, width or width / 2].
        mask: Added to the prompts' scores, in place of the causal mask: [batch, 1, queries, keys].
        tgt_mask: Added to the continued sequences' scores: [batch, 1, 1, keys].
        block_size: The number of tokens in a block.
        use_neox_style: True pairs features half a head apart for rotation, False neighbours.

    Returns:
        The result, [tokens, heads * width], which has no gradient; `qkv`; and the two caches.

    Examples:
        >>> qkv = paddle.to_tensor([[0.0, 0.0, 2.0], [0.0, 0.0, 4.0]])
        >>> caches = paddle.zeros([1, 1, 64, 1]), paddle.zeros([1, 1, 64, 1])
        >>> two, zero = paddle.to_tensor([[2]]), paddle.to_tensor([[0]])
        >>> block_multihead_attention(qkv, *caches, two, zero, two, *[None] * 4, zero)[0].tolist()
        [[2.0], [3.0]]
    """
    refuse(
        cache_k_quant_scales=cache_k_quant_scales,
        cache_v_quant_scales=cache_v_quant_scales,
        cache_k_dequant_scales=cache_k_dequant_scales,
        cache_v_dequant_scales=cache_v_dequant_scales,
    )
    check_shape(key_cache, "key_cache", None, None, block_size, None)
    check_shape(value_cache, "value_cache", *key_cache.shape)
    check_rank(block_tables, "block_tables", 2)
    _, key_heads, _, width = key_cache.shape
    batch = seq_lens_this_time.shape[0]
    counts = per_sequence(seq_lens_this_time, "seq_lens_this_time", batch)
    prompts = per_sequence(seq_lens_encoder, "seq_lens_encoder", batch)
    histories = per_sequence(seq_lens_decoder, "seq_lens_decoder", batch)
    if min(counts + histories, default=0) < 0:
        raise invalid_argument(f"lengths cannot be negative, but are {counts} and {histories}.")
    check_shape(qkv, "qkv", sum(counts), None)
    if rope_emb is not None:
        check_shape(rope_emb, "rope_emb", 2, None, None, 1, None)
    if (pre_key_cache is None) != (pre_value_cache is None):
        raise invalid_argument("pre_key_cache and pre_value_cache must be given together.")
    prefix = 0 if pre_key_cache is None else pre_key_cache.shape[2]

    # Every table is checked before any cache is written.
    starts = [0 if prompt else history for prompt, history in zip(prompts, histories, strict=True)]
    tables = {
        i: _blocks(block_tables, i, prefix + starts[i] + count, key_cache)
        for i, count in enumerate(counts)
        if count
    }
    packed = plus(dequantize(qkv, qkv_out_scale, compute_dtype), qkv_bias)
    heads = split_heads(packed[None], key_heads, width)
    result = paddle.empty([len(qkv), heads[0].shape[1] * width], packed.dtype, device=qkv.place)
    for i, blocks in tables.items():
        rows = slice(sum(counts[:i]), sum(counts[: i + 1]))
        query, key, value = (each[:, :, rows] for each in heads)
        if rope_emb is not None:
            query, key = (_turned(x, rope_emb, i, starts[i], use_neox_style) for x in (query, key))
        stored = prefix + starts[i]
        if prompts[i] and pre_key_cache is not None and pre_value_cache is not None:
            key = paddle.concat([_own(pre_key_cache, i), key], 2)
            value, stored = paddle.concat([_own(pre_value_cache, i), value], 2), 0
        key = _extend(key_cache, blocks, stored, key)
        value = _extend(value_cache, blocks, stored, value)
        added = mask if prompts[i] else tgt_mask
        diagonal = None if prompts[i] and added is not None else prefix + starts[i]
        added = None if added is None else corner(_own(added, i), counts[i], key.shape[2])
        result[rows] = join_heads(attend(query, key, value, added, diagonal=diagonal))[0]
    result = smoothed(result, out_shift, out_smooth)
    result = quantize(result, out_scale, quant_round_type, quant_max_bound, quant_min_bound)
    return result, qkv, key_cache, value_cache
