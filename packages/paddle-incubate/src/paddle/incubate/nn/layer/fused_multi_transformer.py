"""A stack of transformer blocks, for generation with a cache."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias, cast

from paddle._errors import require
from paddle.incubate.nn import functional
from paddle.incubate.nn.functional._shared import check_unsharded
from paddle.incubate.nn.layer.fused_transformer import head_width
from paddle.nn import Layer
from paddle.nn.initializer import Constant

if TYPE_CHECKING:
    from paddle import Tensor
    from paddle.nn.initializer.creation import ParamAttrLike

    Attrs: TypeAlias = ParamAttrLike | list[ParamAttrLike] | tuple[ParamAttrLike, ...]


__all__ = ["FusedMultiTransformer"]


class FusedMultiTransformer(Layer):
    """The weights of `functional.fused_multi_transformer`, which describes the other arguments.

    Each `..._attrs` is one attribute for every block, or a list. A bias exists only if its
    attribute is given, and the parameters' names are their keys in `state_dict`.

    Args:
        embed_dim: The number of features.
        num_heads: The number of query heads.
        dim_feedforward: The number of hidden units.
        num_layers: The number of blocks; by default, the length of `qkv_weight_attrs`.

    Examples:
        >>> blocks = FusedMultiTransformer(4, 2, 8, num_layers=1)
        >>> caches = [paddle.zeros([2, 1, 2, 16, 2])]
        >>> _ = blocks(paddle.rand([1, 3, 4]), paddle.ones([3, 3], "bool").tril(), caches)
        >>> blocks(paddle.rand([1, 1, 4]), caches=caches, time_step=3)[0].shape
        paddle.Size([1, 1, 4])
    """

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dim_feedforward: int,
        dropout_rate: float = 0.0,
        activation: str = "gelu",
        normalize_before: bool = True,
        ln_scale_attrs: Attrs = None,
        ln_bias_attrs: Attrs = None,
        qkv_weight_attrs: Attrs = None,
        qkv_bias_attrs: Attrs = None,
        linear_weight_attrs: Attrs = None,
        linear_bias_attrs: Attrs = None,
        ffn_ln_scale_attrs: Attrs = None,
        ffn_ln_bias_attrs: Attrs = None,
        ffn1_weight_attrs: Attrs = None,
        ffn1_bias_attrs: Attrs = None,
        ffn2_weight_attrs: Attrs = None,
        ffn2_bias_attrs: Attrs = None,
        epsilon: float = 1e-05,
        residual_alpha: float = 1.0,
        num_layers: int = -1,
        nranks: int = 1,
        trans_qkvw: bool = True,
        ring_id: int = -1,
        norm_type: str = "layernorm",
        use_neox_rotary_style: bool = False,
        gqa_group_size: int = -1,
        name: str | None = None,
    ) -> None:
        super().__init__()
        check_unsharded(ring_id, nranks)
        if isinstance(qkv_weight_attrs, list | tuple):
            num_layers = len(qkv_weight_attrs)
        require(
            min(num_layers, dim_feedforward) > 0,
            f"num_layers and dim_feedforward must be positive, not {num_layers, dim_feedforward}.",
        )
        self.embed_dim, self.num_heads = embed_dim, num_heads
        self.head_dim = head_width(embed_dim, num_heads)
        self.dropout_rate, self.activation, self.name = dropout_rate, activation, name
        self.normalize_before, self._norm_type, self._epsilon = normalize_before, norm_type, epsilon
        self._residual_alpha, self._trans_qkvw = residual_alpha, trans_qkvw
        self._use_neox_rotary_style, self._gqa_group_size = use_neox_rotary_style, gqa_group_size

        heads = [num_heads + 2 * gqa_group_size] if gqa_group_size > 0 else [3, num_heads]
        qkv = [*heads, self.head_dim]
        hidden = dim_feedforward * (2 if activation.endswith("glu") else 1)
        layout: dict[str, tuple[Attrs, list[int]]] = {
            "ln_scales": (ln_scale_attrs, [embed_dim]),
            "ln_biases": (ln_bias_attrs, [embed_dim]),
            "qkv_weights": (
                qkv_weight_attrs,
                [*qkv, embed_dim] if trans_qkvw else [embed_dim, *qkv],
            ),
            "qkv_biases": (qkv_bias_attrs, qkv),
            "linear_weights": (linear_weight_attrs, [embed_dim, embed_dim]),
            "linear_biases": (linear_bias_attrs, [embed_dim]),
            "ffn_ln_scales": (ffn_ln_scale_attrs, [embed_dim]),
            "ffn_ln_biases": (ffn_ln_bias_attrs, [embed_dim]),
            "ffn1_weights": (ffn1_weight_attrs, [embed_dim, hidden]),
            "ffn1_biases": (ffn1_bias_attrs, [hidden]),
            "ffn2_weights": (ffn2_weight_attrs, [dim_feedforward, embed_dim]),
            "ffn2_biases": (ffn2_bias_attrs, [embed_dim]),
        }
        self._roles = list(layout)
        for role, (attrs, _) in layout.items():
            if isinstance(attrs, list | tuple):
                require(len(attrs) == num_layers, f"{role} needs {num_layers} attributes.")
            setattr(self, role, None if role.endswith("biases") and not attrs else [])
        for block in range(num_layers):
            for role, (attrs, shape) in layout.items():
                if (members := getattr(self, role)) is not None:
                    attr = attrs[block] if isinstance(attrs, list | tuple) else attrs
                    members.append(self._create(role, shape, attr))

    def _create(self, role: str, shape: list[int], attr: ParamAttrLike) -> Tensor | None:
        start = Constant(1.0) if role.endswith("scales") else None
        parameter = self.create_parameter(shape, attr, None, role.endswith("biases"), start)
        if parameter is not None:
            self._parameters[parameter.name] = parameter  # `add_parameter` refuses dotted names.
        return cast("Tensor | None", parameter)

    def forward(
        self,
        src: Tensor,
        attn_mask: Tensor | None = None,
        caches: Sequence[Tensor] | None = None,
        pre_caches: Sequence[Tensor] | None = None,
        rotary_embs: Tensor | None = None,
        rotary_emb_dims: int = 0,
        beam_offset: Tensor | None = None,
        seq_lens: Tensor | None = None,
        time_step: Tensor | int | None = None,
    ) -> Tensor | tuple[Tensor, Sequence[Tensor]]:
        """Transform [batch, tokens, embed_dim]. Given caches, update and return them as well."""
        return functional.fused_multi_transformer(
            src,
            **{role: getattr(self, role) for role in self._roles},
            pre_layer_norm=self.normalize_before,
            epsilon=self._epsilon,
            residual_alpha=self._residual_alpha,
            cache_kvs=caches,
            beam_offset=beam_offset,
            pre_caches=pre_caches,
            seq_lens=seq_lens,
            rotary_embs=rotary_embs,
            time_step=time_step,
            attn_mask=attn_mask,
            dropout_rate=self.dropout_rate,
            rotary_emb_dims=rotary_emb_dims,
            activation=self.activation,
            training=self.training,
            trans_qkvw=self._trans_qkvw,
            norm_type=self._norm_type,
            use_neox_rotary_style=self._use_neox_rotary_style,
            gqa_group_size=self._gqa_group_size,
        )
