"""A whole stack of transformer blocks in one call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

import paddle
from paddle._arguments import check_rank, one_of
from paddle._errors import invalid_argument
from paddle.incubate.nn.functional._cache import (
    check_room,
    corner,
    decode,
    join_heads,
    per_sequence,
    split_heads,
)
from paddle.incubate.nn.functional._shared import activate, check_shape, check_unsharded, refuse
from paddle.incubate.nn.functional.fused_transformer import attend_with_dropout, project
from paddle.incubate.nn.functional.norms import fused_rms_norm
from paddle.incubate.nn.functional.rotary import rotate
from paddle.nn import functional as F
from paddle.tensor._operands import tensor

if TYPE_CHECKING:
    from paddle import Tensor

    PerLayer: TypeAlias = Sequence[Tensor | None] | None

__all__ = ["fused_multi_transformer"]


def _at(values: PerLayer, layer: int) -> Tensor | None:
    return values[layer] if values else None


def _hide_padding(mask: Tensor | None, present: Tensor, prefix: int) -> Tensor:
    visible = F.pad(present, [0, 0, prefix, 0], value=1)[:, None, None] != 0
    if mask is None:
        return visible
    return (
        paddle.where(visible, mask, -paddle.inf)
        if mask.is_floating_point()
        else visible & (mask != 0)
    )


def fused_multi_transformer(
    x: Tensor,
    ln_scales: PerLayer,
    ln_biases: PerLayer,
    qkv_weights: Sequence[Tensor],
    qkv_biases: PerLayer,
    linear_weights: Sequence[Tensor],
    linear_biases: PerLayer,
    ffn_ln_scales: PerLayer,
    ffn_ln_biases: PerLayer,
    ffn1_weights: Sequence[Tensor],
    ffn1_biases: PerLayer,
    ffn2_weights: Sequence[Tensor],
    ffn2_biases: PerLayer,
    pre_layer_norm: bool = True,
    epsilon: float = 1e-05,
    residual_alpha: float = 1.0,
    cache_kvs: Sequence[Tensor] | None = None,
    beam_offset: Tensor | None = None,
    pre_caches: Sequence[Tensor] | None = None,
    seq_lens: Tensor | None = None,
    rotary_embs: Tensor | None = None,
    time_step: Tensor | int | None = None,
    attn_mask: Tensor | None = None,
    dropout_rate: float = 0.0,
    rotary_emb_dims: int = 0,
    activation: str = "gelu",
    training: bool = False,
    mode: str = "upscale_in_train",
    trans_qkvw: bool = True,
    ring_id: int = -1,
    norm_type: str = "layernorm",
    use_neox_rotary_style: bool = False,
    gqa_group_size: int = -1,
    name: str | None = None,
) -> Tensor | tuple[Tensor, Sequence[Tensor]]:
    """Run blocks of self-attention and feed-forward. Each list has an entry for each block.

    To generate text, call it once with the prompt and `cache_kvs`, then once for each new token
    with `time_step` as well. Those later calls give no gradient.

    Args:
        x: [batch, tokens, features].
        qkv_weights: Each [3, heads, width, features]; with `gqa_group_size`,
            [heads + 2 * key heads, width, features].
        pre_layer_norm: Whether the norms come before each half of a block, or after its residual.
        epsilon: The norms' epsilon.
        residual_alpha: The residuals' factor.
        cache_kvs: Each [2, batch, key heads, capacity, width], updated in place.
        beam_offset: Not supported.
        pre_caches: Each [2, batch, key heads, prefix, width]: what comes before the prompt.
        seq_lens: The prompts' lengths, past which the result is zero; with `time_step`, how many
            tokens each sequence has cached.
        rotary_embs: These tokens' cosines and sines: [2, batch, 1, tokens, width].
        time_step: How many tokens are cached.
        attn_mask: Added to the scores: [batch, 1, tokens, keys]. Without it nothing is causal.
        dropout_rate: For the attention weights, the activations and both outputs.
        rotary_emb_dims: 0 for no rotation, else the number of sections that turn separately.
        activation: Any that `fused_bias_act` takes.
        training: Whether to drop at all.
        mode: As for `nn.functional.dropout`.
        trans_qkvw: If False, the features are the first axis of `qkv_weights`, not the last.
        ring_id: Must be -1.
        norm_type: "layernorm" or "rmsnorm".
        use_neox_rotary_style: True pairs features half a section apart, False neighbours.
        gqa_group_size: If positive, the number of key heads.

    Returns:
        The result; given `cache_kvs`, also those.

    Examples:
        >>> qkv, square = [paddle.ones([3, 2, 2, 4])], [paddle.ones([4, 4])]
        >>> attention = None, None, qkv, None, square, None
        >>> feedforward = None, None, square, None, square, None
        >>> fused_multi_transformer(paddle.rand([1, 3, 4]), *attention, *feedforward).shape
        paddle.Size([1, 3, 4])
    """
    check_unsharded(ring_id)
    refuse(beam_offset=beam_offset)
    check_rank(x, "x", 3)
    one_of(norm_type, ("layernorm", "rmsnorm"), "norm_type")
    batch, tokens, features = x.shape
    lists = [ln_scales, ln_biases, qkv_weights, qkv_biases, linear_weights, linear_biases]
    lists += [ffn_ln_scales, ffn_ln_biases, ffn1_weights, ffn1_biases, ffn2_weights, ffn2_biases]
    if len(counts := {len(values) for values in (*lists, cache_kvs, pre_caches) if values}) > 1:
        raise invalid_argument(
            f"the lists must be equally long, but have lengths {sorted(counts)}."
        )
    if rotary_emb_dims:
        check_shape(tensor(rotary_embs, "rotary_embs"), "rotary_embs", 2, None, 1, None, None)
    steps = present = None
    if time_step is not None:
        if not cache_kvs or tokens != 1 or int(time_step) < 0:
            raise invalid_argument(
                f"time_step, {int(time_step)}, must be at least 0, and needs cache_kvs and one "
                f"token for each sequence; x has {tokens}."
            )
        steps = (
            [int(time_step)] * batch
            if seq_lens is None
            else per_sequence(seq_lens, "seq_lens", batch)
        )
    elif seq_lens is not None:
        present = (paddle.arange(tokens, device=x.place) < seq_lens.reshape([batch, 1])).astype(
            x.dtype
        )

    def norm(y: Tensor, scale: Tensor | None, bias: Tensor | None, before: bool) -> Tensor:
        if before != pre_layer_norm:
            return y
        if norm_type == "rmsnorm":
            return fused_rms_norm(y, scale, bias, epsilon, -1)[0]
        return F.layer_norm(y, features, scale, bias, epsilon)

    def drop(y: Tensor) -> Tensor:
        return F.dropout(y, dropout_rate, training=training, mode=mode)

    def attention(y: Tensor, i: int) -> Tensor:
        check_rank(qkv_weights[i], "qkv_weights", 3 if gqa_group_size > 0 else 4)
        *_, heads, width = qkv_weights[i].shape[: -1 if trans_qkvw else None]
        packed = project(y, qkv_weights[i], _at(qkv_biases, i), trans_qkvw)
        query, key, value = split_heads(
            packed, gqa_group_size if gqa_group_size > 0 else heads, width
        )
        if rotary_emb_dims and rotary_embs is not None:
            cos, sin = rotary_embs[:, :, :, :tokens].unbind()
            query, key = (
                rotate(each, cos, sin, use_neox_rotary_style, rotary_emb_dims)
                for each in (query, key)
            )
        if cache_kvs and steps is not None:
            result = decode(query, key, value, cache_kvs[i], steps, attn_mask)
            return result if mode == "upscale_in_train" else result * (1 - dropout_rate)
        if pre_caches:
            key, value = paddle.concat([pre_caches[i], paddle.stack([key, value])], 3).unbind()
        length = key.shape[2]
        if cache_kvs:
            check_room(cache_kvs[i], key, length)
            cache_kvs[i][:, :, :, :length] = paddle.stack([key, value]).detach()
        mask = corner(attn_mask, tokens, length)
        if present is not None:
            mask = _hide_padding(mask, present, length - tokens)
        return attend_with_dropout(query, key, value, mask, dropout_rate, training, mode)

    def add(residual: Tensor, y: Tensor) -> Tensor:
        return drop(y) + (residual if residual_alpha == 1 else residual * residual_alpha)

    with paddle.set_grad_enabled(paddle.is_grad_enabled() and steps is None):
        for i in range(len(qkv_weights)):
            ln = _at(ln_scales, i), _at(ln_biases, i)
            y = join_heads(attention(norm(x, *ln, before=True), i))
            y = F.linear(y, linear_weights[i], _at(linear_biases, i))
            x = norm(add(x, y), *ln, before=False)

            ln = _at(ffn_ln_scales, i), _at(ffn_ln_biases, i)
            y = F.linear(norm(x, *ln, before=True), ffn1_weights[i], _at(ffn1_biases, i))
            y = F.linear(drop(activate(y, activation)), ffn2_weights[i], _at(ffn2_biases, i))
            x = norm(add(x, y), *ln, before=False)
    x = x if present is None else x * present[..., None]
    return x if cache_kvs is None else (x, cache_kvs)
