"""A transformer block and its halves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle._errors import require, unimplemented
from paddle.incubate.nn import functional
from paddle.incubate.nn.functional._shared import check_unsharded
from paddle.nn import Layer
from paddle.nn.initializer import Constant

if TYPE_CHECKING:
    from paddle import Tensor
    from paddle.nn.initializer.creation import ParamAttrLike

__all__ = [
    "FusedBiasDropoutResidualLayerNorm",
    "FusedFeedForward",
    "FusedMultiHeadAttention",
    "FusedTransformerEncoderLayer",
]


def head_width(embed_dim: int, num_heads: int) -> int:
    require(
        embed_dim > 0 and num_heads > 0 and embed_dim % num_heads == 0,
        f"embed_dim must be a positive multiple of num_heads, not {embed_dim} and {num_heads}.",
    )
    return embed_dim // num_heads


def _norm(
    layer: Layer, size: int, scale: ParamAttrLike, bias: ParamAttrLike, used: bool = True
) -> tuple[Tensor | None, Tensor | None]:
    if not used:
        return None, None
    return (
        layer.create_parameter([size], scale, default_initializer=Constant(1.0)),
        layer.create_parameter([size], bias, is_bias=True),
    )


def _two(attr: ParamAttrLike | Sequence[ParamAttrLike]) -> Sequence[ParamAttrLike]:
    if isinstance(attr, str) or not isinstance(attr, Sequence):
        return attr, attr
    require(len(attr) == 2, f"a list of attributes must have 2 entries, but has {len(attr)}.")
    return attr


class FusedBiasDropoutResidualLayerNorm(Layer):
    """`layer_norm(residual + dropout(x + bias))`.

    Args:
        embed_dim: The number of features.
        dropout_rate: The probability of a zero.
        weight_attr: How to make the norm's scale.
        bias_attr: How to make both biases.
        epsilon: Added to the variance.

    Examples:
        >>> FusedBiasDropoutResidualLayerNorm(4)(paddle.rand([2, 4]), paddle.rand([2, 4])).shape
        paddle.Size([2, 4])
    """

    def __init__(
        self,
        embed_dim: int,
        dropout_rate: float = 0.5,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        epsilon: float = 1e-05,
        name: str | None = None,
    ) -> None:
        super().__init__()
        require(embed_dim > 0, f"embed_dim must be positive, but is {embed_dim}.")
        self.linear_bias = self.create_parameter([embed_dim], bias_attr, is_bias=True)
        self.ln_scale, self.ln_bias = _norm(self, embed_dim, weight_attr, bias_attr)
        self.embed_dim, self.dropout_rate = embed_dim, dropout_rate
        self._epsilon, self.name = epsilon, name

    def forward(self, x: Tensor, residual: Tensor) -> Tensor:
        weights = self.linear_bias, self.ln_scale, self.ln_bias
        return functional.fused_bias_dropout_residual_layer_norm(
            x, residual, *weights, self.dropout_rate, self._epsilon, self.training
        )


class FusedMultiHeadAttention(Layer):
    """Self-attention with its norm and residual: see `functional.fused_multi_head_attention`.

    Args:
        embed_dim: The number of features.
        num_heads: How many heads they are divided among.
        dropout_rate: For the output.
        attn_dropout_rate: For the attention weights.
        kdim: None or `embed_dim`, as is `vdim`: the keys and values come from the query.
        normalize_before: Whether the norm comes before the attention, or after the residual.
        need_weights: Must be False.
        epsilon: The norm's epsilon.
        transpose_qkv_wb: Whether `qkv_weight` is a plain [embed_dim, 3 * embed_dim] matrix.

    Examples:
        >>> FusedMultiHeadAttention(4, 2)(paddle.rand([1, 3, 4])).shape
        paddle.Size([1, 3, 4])
    """

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout_rate: float = 0.5,
        attn_dropout_rate: float = 0.5,
        kdim: int | None = None,
        vdim: int | None = None,
        normalize_before: bool = False,
        need_weights: bool = False,
        qkv_weight_attr: ParamAttrLike = None,
        qkv_bias_attr: ParamAttrLike = None,
        linear_weight_attr: ParamAttrLike = None,
        linear_bias_attr: ParamAttrLike = None,
        pre_ln_scale_attr: ParamAttrLike = None,
        pre_ln_bias_attr: ParamAttrLike = None,
        ln_scale_attr: ParamAttrLike = None,
        ln_bias_attr: ParamAttrLike = None,
        epsilon: float = 1e-05,
        nranks: int = 1,
        ring_id: int = -1,
        transpose_qkv_wb: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__()
        check_unsharded(ring_id, nranks)
        require(not need_weights, "need_weights must be False.")
        require({kdim, vdim} <= {None, embed_dim}, f"kdim and vdim must be {embed_dim} or None.")
        self.embed_dim, self.num_heads, self.kdim, self.vdim = embed_dim, num_heads, kdim, vdim
        self.head_dim = head_width(embed_dim, num_heads)
        self.dropout_rate, self.attn_dropout_rate = dropout_rate, attn_dropout_rate
        self.normalize_before, self.need_weights = normalize_before, need_weights
        self.transpose_qkv_wb, self._epsilon, self.name = transpose_qkv_wb, epsilon, name

        outputs = [3 * embed_dim] if transpose_qkv_wb else [3, num_heads, self.head_dim]
        shape = [embed_dim, *outputs] if transpose_qkv_wb else [*outputs, embed_dim]
        self.qkv_weight = self.create_parameter(shape, qkv_weight_attr)
        self.qkv_bias = self.create_parameter(outputs, qkv_bias_attr, is_bias=True)
        self.linear_weight = self.create_parameter([embed_dim, embed_dim], linear_weight_attr)
        self.linear_bias = self.create_parameter([embed_dim], linear_bias_attr, is_bias=True)
        self.pre_ln_scale, self.pre_ln_bias = _norm(
            self, embed_dim, pre_ln_scale_attr, pre_ln_bias_attr, normalize_before
        )
        self.ln_scale, self.ln_bias = _norm(
            self, embed_dim, ln_scale_attr, ln_bias_attr, not normalize_before
        )

    def forward(
        self,
        query: Tensor,
        key: Tensor | None = None,
        value: Tensor | None = None,
        attn_mask: Tensor | None = None,
        cache: Tensor | None = None,
    ) -> Tensor | tuple[Tensor, Tensor]:
        """Attend from `query` to itself. Given a cache, also return the longer one."""
        if any(other is not None and other is not query for other in (key, value)):
            raise unimplemented("this layer does self-attention: key and value must be the query.")
        return functional.fused_multi_head_attention(
            query,
            self.qkv_weight,
            self.linear_weight,
            self.normalize_before,
            self.pre_ln_scale,
            self.pre_ln_bias,
            self.ln_scale,
            self.ln_bias,
            pre_ln_epsilon=self._epsilon,
            qkv_bias=self.qkv_bias,
            linear_bias=self.linear_bias,
            cache_kv=cache,
            attn_mask=attn_mask,
            dropout_rate=self.dropout_rate,
            attn_dropout_rate=self.attn_dropout_rate,
            ln_epsilon=self._epsilon,
            training=self.training,
            num_heads=self.num_heads,
            transpose_qkv_wb=self.transpose_qkv_wb,
        )


class FusedFeedForward(Layer):
    """Two linear layers with their norm and residual: see `functional.fused_feedforward`.

    Args:
        d_model: The number of features.
        dim_feedforward: The number of hidden units.
        dropout_rate: For the output.
        epsilon: The norm's epsilon.
        activation: "relu" or "gelu".
        act_dropout_rate: For the hidden units; by default `dropout_rate`.
        normalize_before: Whether the norm comes first, or after the residual.

    Examples:
        >>> FusedFeedForward(4, 8)(paddle.rand([1, 3, 4])).shape
        paddle.Size([1, 3, 4])
    """

    def __init__(
        self,
        d_model: int,
        dim_feedforward: int,
        dropout_rate: float = 0.1,
        epsilon: float = 1e-05,
        activation: str = "relu",
        act_dropout_rate: float | None = None,
        normalize_before: bool = False,
        linear1_weight_attr: ParamAttrLike = None,
        linear1_bias_attr: ParamAttrLike = None,
        linear2_weight_attr: ParamAttrLike = None,
        linear2_bias_attr: ParamAttrLike = None,
        ln1_scale_attr: ParamAttrLike = None,
        ln1_bias_attr: ParamAttrLike = None,
        ln2_scale_attr: ParamAttrLike = None,
        ln2_bias_attr: ParamAttrLike = None,
        nranks: int = 1,
        ring_id: int = -1,
        name: str | None = None,
    ) -> None:
        super().__init__()
        check_unsharded(ring_id, nranks)
        require(
            min(d_model, dim_feedforward) > 0,
            f"the sizes must be positive, but are {d_model} and {dim_feedforward}.",
        )
        self._d_model, self._dim_feedforward = d_model, dim_feedforward
        self._dropout_rate, self._act_method = dropout_rate, activation
        self._act_dropout_rate = dropout_rate if act_dropout_rate is None else act_dropout_rate
        self._normalize_before, self._epsilon, self.name = normalize_before, epsilon, name

        create = self.create_parameter
        self._linear1_weight = create([d_model, dim_feedforward], linear1_weight_attr)
        self._linear1_bias = create([dim_feedforward], linear1_bias_attr, is_bias=True)
        self._linear2_weight = create([dim_feedforward, d_model], linear2_weight_attr)
        self._linear2_bias = create([d_model], linear2_bias_attr, is_bias=True)
        self._ln1_scale, self._ln1_bias = _norm(
            self, d_model, ln1_scale_attr, ln1_bias_attr, normalize_before
        )
        self._ln2_scale, self._ln2_bias = _norm(
            self, d_model, ln2_scale_attr, ln2_bias_attr, not normalize_before
        )

    def forward(self, src: Tensor, cache: object = None) -> Tensor:
        """Transform each token by itself, so that a cache has no part to play."""
        return functional.fused_feedforward(
            src,
            self._linear1_weight,
            self._linear2_weight,
            self._linear1_bias,
            self._linear2_bias,
            self._ln1_scale,
            self._ln1_bias,
            self._ln2_scale,
            self._ln2_bias,
            dropout1_rate=self._act_dropout_rate,
            dropout2_rate=self._dropout_rate,
            activation=self._act_method,
            ln1_epsilon=self._epsilon,
            ln2_epsilon=self._epsilon,
            pre_layer_norm=self._normalize_before,
            training=self.training,
        )


class FusedTransformerEncoderLayer(Layer):
    """`FusedMultiHeadAttention`, then `FusedFeedForward`.

    Args:
        d_model: The number of features.
        nhead: The number of heads.
        dim_feedforward: The number of hidden units.
        dropout_rate: For both outputs, and the default of the other two rates.
        activation: "relu" or "gelu".
        attn_dropout_rate: For the attention weights.
        act_dropout_rate: For the hidden units.
        normalize_before: Whether the norms come first, or after the residuals.
        weight_attr: How to make the matrices; or a pair, for the attention and the feed-forward.
        bias_attr: Likewise for their biases.

    Examples:
        >>> FusedTransformerEncoderLayer(4, 2, 8)(paddle.rand([1, 3, 4])).shape
        paddle.Size([1, 3, 4])
    """

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int,
        dropout_rate: float = 0.1,
        activation: str = "relu",
        attn_dropout_rate: float | None = None,
        act_dropout_rate: float | None = None,
        normalize_before: bool = False,
        weight_attr: ParamAttrLike | Sequence[ParamAttrLike] = None,
        bias_attr: ParamAttrLike | Sequence[ParamAttrLike] = None,
    ) -> None:
        # `nn.TransformerEncoder` builds its further layers from these.
        self._config = {
            key: value for key, value in locals().items() if key not in ("self", "__class__")
        }
        super().__init__()
        weights, biases = _two(weight_attr), _two(bias_attr)
        self.normalize_before = normalize_before
        self.fused_attn = FusedMultiHeadAttention(
            d_model,
            nhead,
            dropout_rate,
            dropout_rate if attn_dropout_rate is None else attn_dropout_rate,
            normalize_before=normalize_before,
            qkv_weight_attr=weights[0],
            qkv_bias_attr=biases[0],
            linear_weight_attr=weights[0],
            linear_bias_attr=biases[0],
        )
        self.ffn = FusedFeedForward(
            d_model,
            dim_feedforward,
            dropout_rate,
            activation=activation,
            act_dropout_rate=act_dropout_rate,
            normalize_before=normalize_before,
            linear1_weight_attr=weights[1],
            linear1_bias_attr=biases[1],
            linear2_weight_attr=weights[1],
            linear2_bias_attr=biases[1],
        )

    def forward(
        self, src: Tensor, src_mask: Tensor | None = None, cache: Tensor | None = None
    ) -> Tensor | tuple[Tensor, Tensor]:
        """Transform [batch, tokens, d_model]. Given a cache, also return the longer one."""
        attended = self.fused_attn(src, attn_mask=src_mask, cache=cache)
        result: Tensor = self.ffn(attended if cache is None else attended[0])
        return result if cache is None else (result, attended[1])
