"""The two halves of a transformer block, each with its norm and its residual."""

from __future__ import annotations

from typing import TYPE_CHECKING

import paddle
from paddle._arguments import check_rank, one_of
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.incubate.nn.functional._cache import join_heads, split_heads
from paddle.incubate.nn.functional._shared import activate, check_shape, check_unsharded
from paddle.nn import functional as F
from paddle.nn.functional._attention import attend
from paddle.tensor._operands import tensor

if TYPE_CHECKING:
    from paddle import Tensor

__all__ = ["fused_feedforward", "fused_multi_head_attention"]


def project(x: Tensor, weight: Tensor, bias: Tensor | None, inputs_last: bool) -> Tensor:
    """Queries, keys and values side by side, from weights with an axis for the heads."""
    matrix = weight.flatten(0, -2).t() if inputs_last else weight.flatten(1)
    return F.linear(x, matrix, None if bias is None else bias.flatten())


def attend_with_dropout(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    rate: float,
    training: bool,
    mode: str,
) -> Tensor:
    """Attention whose weights pass through `dropout` in either of its modes."""
    one_of(mode, ("upscale_in_train", "downscale_in_infer"), "mode")
    if mask is not None and mask.is_integer():
        mask = mask != 0
    result = attend(query, key, value, mask, dropout=rate if training else 0.0)
    return result if mode == "upscale_in_train" else result * (1 - rate)


@op
def fused_feedforward(
    x: Tensor,
    linear1_weight: Tensor,
    linear2_weight: Tensor,
    linear1_bias: Tensor | None = None,
    linear2_bias: Tensor | None = None,
    ln1_scale: Tensor | None = None,
    ln1_bias: Tensor | None = None,
    ln2_scale: Tensor | None = None,
    ln2_bias: Tensor | None = None,
    dropout1_rate: float = 0.5,
    dropout2_rate: float = 0.5,
    activation: str = "relu",
    ln1_epsilon: float = 1e-05,
    ln2_epsilon: float = 1e-05,
    pre_layer_norm: bool = False,
    training: bool = True,
    mode: str = "upscale_in_train",
    ring_id: int = -1,
    add_residual: bool = True,
    name: str | None = None,
) -> Tensor:
    """`x + dropout2(linear2(dropout1(activation(linear1(x)))))`, with a norm before or after.

    Args:
        x: [batch, tokens, features].
        linear1_weight: [features, hidden].
        linear2_weight: [hidden, features].
        activation: "relu", "gelu", or another that `fused_bias_act` takes.
        pre_layer_norm: Whether the norm `ln1` is applied to the input of `linear1`, or `ln2` to
            the result.
        training: Whether to drop at all.
        mode: As for `nn.functional.dropout`.
        ring_id: Must be -1.
        add_residual: Whether `x` is added.

    Examples:
        >>> weights = paddle.ones([4, 8]), paddle.ones([8, 4])
        >>> fused_feedforward(paddle.rand([1, 3, 4]), *weights).shape
        paddle.Size([1, 3, 4])
    """
    check_unsharded(ring_id)
    features = tensor(x).shape[-1:]
    y = F.layer_norm(x, features, ln1_scale, ln1_bias, ln1_epsilon) if pre_layer_norm else x
    y = activate(F.linear(y, linear1_weight, linear1_bias), activation)
    y = F.dropout(y, dropout1_rate, training=training, mode=mode)
    y = F.linear(y, linear2_weight, linear2_bias)
    y = F.dropout(y, dropout2_rate, training=training, mode=mode)
    y = x + y if add_residual else y
    return y if pre_layer_norm else F.layer_norm(y, features, ln2_scale, ln2_bias, ln2_epsilon)


@op
def fused_multi_head_attention(
    x: Tensor,
    qkv_weight: Tensor,
    linear_weight: Tensor,
    pre_layer_norm: bool = False,
    pre_ln_scale: Tensor | None = None,
    pre_ln_bias: Tensor | None = None,
    ln_scale: Tensor | None = None,
    ln_bias: Tensor | None = None,
    pre_ln_epsilon: float = 1e-05,
    qkv_bias: Tensor | None = None,
    linear_bias: Tensor | None = None,
    cache_kv: Tensor | None = None,
    attn_mask: Tensor | None = None,
    dropout_rate: float = 0.5,
    attn_dropout_rate: float = 0.5,
    ln_epsilon: float = 1e-05,
    training: bool = True,
    mode: str = "upscale_in_train",
    ring_id: int = -1,
    add_residual: bool = True,
    num_heads: int = -1,
    transpose_qkv_wb: bool = False,
    name: str | None = None,
) -> Tensor | tuple[Tensor, Tensor]:
    """`x + dropout(linear(self_attention(x)))`, with a norm before or after.

    Args:
        x: [batch, tokens, features].
        qkv_weight: [3, heads, width, features].
        linear_weight: [heads * width, features].
        pre_layer_norm: Whether the norm `pre_ln` is applied to the input of the attention, or `ln`
            to the result.
        qkv_bias: [3, heads, width].
        cache_kv: The earlier tokens' keys and values: [2, batch, heads, earlier, width].
        attn_mask: Floats to add to the scores, or bools or integers that are 0 where hidden.
        dropout_rate: For the output.
        attn_dropout_rate: For the attention weights.
        training: Whether to drop at all.
        mode: As for `nn.functional.dropout`.
        ring_id: Must be -1.
        add_residual: Whether `x` is added.
        num_heads: Needed only with `transpose_qkv_wb`.
        transpose_qkv_wb: Whether `qkv_weight` is [features, 3 * features], and its bias flat.

    Returns:
        The result; given a cache, also a longer one that includes these tokens.

    Examples:
        >>> weights = paddle.ones([3, 2, 2, 4]), paddle.ones([4, 4])
        >>> fused_multi_head_attention(paddle.rand([1, 3, 4]), *weights).shape
        paddle.Size([1, 3, 4])
    """
    check_unsharded(ring_id)
    check_rank(x, "x", 3)
    batch, _, features = x.shape
    if transpose_qkv_wb:
        check_shape(qkv_weight, "qkv_weight", features, None)
        if num_heads <= 0:
            raise invalid_argument(f"transpose_qkv_wb needs num_heads, which is {num_heads}.")
        heads, width = num_heads, qkv_weight.shape[1] // (3 * num_heads)
    else:
        check_shape(qkv_weight, "qkv_weight", 3, None, None, features)
        _, heads, width, _ = qkv_weight.shape
    y = (
        F.layer_norm(x, features, pre_ln_scale, pre_ln_bias, pre_ln_epsilon)
        if pre_layer_norm
        else x
    )
    query, key, value = split_heads(
        project(y, qkv_weight, qkv_bias, not transpose_qkv_wb), heads, width
    )
    if cache_kv is not None:
        check_shape(cache_kv, "cache_kv", 2, batch, heads, None, width)
        cache_kv = paddle.concat([cache_kv, paddle.stack([key, value])], 3)
        key, value = cache_kv.unbind()
    y = attend_with_dropout(query, key, value, attn_mask, attn_dropout_rate, training, mode)
    y = F.linear(join_heads(y), linear_weight, linear_bias)
    y = F.dropout(y, dropout_rate, training=training, mode=mode)
    y = x + y if add_residual else y
    y = y if pre_layer_norm else F.layer_norm(y, features, ln_scale, ln_bias, ln_epsilon)
    return y if cache_kv is None else (y, cache_kv)
