"""One layer of a Transformer's encoder, and one of its decoder."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import paddle
from paddle._errors import invalid_argument, require
from paddle.nn import functional as F
from paddle.nn.layer.common import Dropout, Linear
from paddle.nn.layer.layers import Layer
from paddle.nn.layer.norm import LayerNorm
from paddle.nn.layer.transformer.attention import MultiHeadAttention

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.initializer.creation import ParamAttrLike


def _convert_param_attr_to_list(
    param_attr: ParamAttrLike | Sequence[ParamAttrLike], n: int
) -> list[ParamAttrLike]:
    """One attribute for each of `n` parts. Copies of a named attribute are numbered."""
    if isinstance(param_attr, list | tuple):
        require(len(param_attr) == n, f"expected {n} attributes, but got {len(param_attr)}.")
        return [paddle.ParamAttr._to_attr(attr) for attr in param_attr]
    attrs: list[ParamAttrLike] = []
    for number in range(n):
        attr = copy.copy(paddle.ParamAttr._to_attr(param_attr))
        if attr and attr.name:
            attr.name = f"{attr.name}_{number}"
        attrs.append(attr)
    return attrs


class _Block(Layer):
    """Attentions and then a feed-forward network, each with a residual connection and a norm."""

    _attentions: ClassVar[tuple[str, ...]]

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int,
        dropout: float = 0.1,
        activation: str = "relu",
        attn_dropout: float | None = None,
        act_dropout: float | None = None,
        normalize_before: bool = False,
        weight_attr: ParamAttrLike | Sequence[ParamAttrLike] = None,
        bias_attr: ParamAttrLike | Sequence[ParamAttrLike] = None,
        layer_norm_eps: float = 1e-5,
    ) -> None:
        config = {
            name: value for name, value in locals().items() if name not in ("self", "__class__")
        }
        super().__init__()
        require(dim_feedforward > 0, f"dim_feedforward must be positive, but is {dim_feedforward}.")
        self._config = config  # Stacks build their further layers from it.
        self.normalize_before = normalize_before
        if not callable(getattr(F, activation, None)):
            raise invalid_argument(
                f"activation must name a function of paddle.nn.functional, but is {activation!r}."
            )
        self.activation = getattr(F, activation)
        parts = len(self._attentions) + 1
        weights = _convert_param_attr_to_list(weight_attr, parts)
        biases = _convert_param_attr_to_list(bias_attr, parts)
        rate = dropout if attn_dropout is None else attn_dropout
        for name, weight, bias in zip(self._attentions, weights, biases, strict=False):
            attention = MultiHeadAttention(d_model, nhead, rate, weight_attr=weight, bias_attr=bias)
            self.add_sublayer(name, attention)
        self.linear1 = Linear(d_model, dim_feedforward, weights[-1], biases[-1])
        self.dropout = Dropout(dropout if act_dropout is None else act_dropout)
        self.linear2 = Linear(dim_feedforward, d_model, weights[-1], biases[-1])
        for number in range(1, parts + 1):
            self.add_sublayer(f"norm{number}", LayerNorm(d_model, layer_norm_eps))
        for number in range(1, parts + 1):
            self.add_sublayer(f"dropout{number}", Dropout(dropout))

    def _enter(self, x: Tensor, norm: Layer) -> Any:
        return norm(x) if self.normalize_before else x

    def _leave(self, x: Tensor, change: Tensor, norm: Layer) -> Any:
        return x + change if self.normalize_before else norm(x + change)

    def _attend_to_self(self, x: Tensor, mask: Tensor | None, cache: Any) -> tuple[Tensor, Any]:
        y = self._enter(x, self.norm1)
        if cache is None:
            y = self.self_attn(y, y, y, mask)
        else:
            y, cache = self.self_attn(y, y, y, mask, cache)
        return self._leave(x, self.dropout1(y), self.norm1), cache

    def _feed_forward(self, x: Tensor, norm: Layer, dropout: Layer) -> Any:
        hidden = self.activation(self.linear1(self._enter(x, norm)))
        return self._leave(x, dropout(self.linear2(self.dropout(hidden))), norm)


class TransformerEncoderLayer(_Block):
    """Self-attention, and then a feed-forward network.

    Args:
        d_model: The width of the inputs and outputs.
        nhead: The number of attention heads.
        dim_feedforward: The width inside the feed-forward network.
        dropout: The dropout on each residual branch.
        activation: The name of a function in `paddle.nn.functional`.
        attn_dropout: The dropout on the attention weights; by default `dropout`.
        act_dropout: The dropout after the activation; by default `dropout`.
        normalize_before: Whether to normalise each branch's input, and not the sum after it.
        weight_attr: How to make the weights, or a pair: for attention and for feed-forward.
        bias_attr: The same for the biases; False leaves them out.
        layer_norm_eps: The norms' epsilon.

    Examples:
        >>> list(nn.TransformerEncoderLayer(8, 2, 16)(paddle.ones([3, 5, 8])).shape)
        [3, 5, 8]
    """

    _attentions = ("self_attn",)

    def forward(self, src: Tensor, src_mask: Tensor | None = None, cache: Any = None) -> Any:
        """Return the output, or if a cache is given, the output and the extended cache.

        Args:
            src: [batch, length, d_model].
            src_mask: A mask as `MultiHeadAttention` takes it.
            cache: What `gen_cache` or the previous call returned.
        """
        x, cache = self._attend_to_self(src, src_mask, cache)
        x = self._feed_forward(x, self.norm2, self.dropout2)
        return x if cache is None else (x, cache)

    def gen_cache(self, src: Tensor) -> Any:
        """An empty `MultiHeadAttention.Cache` for a batch like `src`."""
        return self.self_attn.gen_cache(src, type=self.self_attn.Cache)


class TransformerDecoderLayer(_Block):
    """Self-attention, attention to the encoder's output, and then a feed-forward network.

    Args:
        d_model: The width of the inputs and outputs.
        nhead: The number of attention heads.
        dim_feedforward: The width inside the feed-forward network.
        dropout: The dropout on each residual branch.
        activation: The name of a function in `paddle.nn.functional`.
        attn_dropout: The dropout on the attention weights; by default `dropout`.
        act_dropout: The dropout after the activation; by default `dropout`.
        normalize_before: Whether to normalise each branch's input, and not the sum after it.
        weight_attr: How to make the weights, or a list with an entry for each of the three parts.
        bias_attr: The same for the biases; False leaves them out.
        layer_norm_eps: The norms' epsilon.

    Examples:
        >>> layer = nn.TransformerDecoderLayer(8, 2, 16)
        >>> list(layer(paddle.ones([3, 4, 8]), paddle.ones([3, 5, 8])).shape)
        [3, 4, 8]
    """

    _attentions = ("self_attn", "cross_attn")

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        cache: Any = None,
    ) -> Any:
        """Return the output, or if a cache is given, the output and the extended cache.

        Args:
            tgt: [batch, length, d_model].
            memory: The encoder's output, [batch, source length, d_model].
            tgt_mask: The mask of the self-attention, as `MultiHeadAttention` takes it.
            memory_mask: The mask of the attention to `memory`.
            cache: What `gen_cache` or the previous call returned.
        """
        x, growing = self._attend_to_self(tgt, tgt_mask, None if cache is None else cache[0])
        y = self._enter(x, self.norm2)
        if cache is None:
            y = self.cross_attn(y, memory, memory, memory_mask)
        else:
            y, fixed = self.cross_attn(y, memory, memory, memory_mask, cache[1])
            cache = growing, fixed
        x = self._leave(x, self.dropout2(y), self.norm2)
        x = self._feed_forward(x, self.norm3, self.dropout3)
        return x if cache is None else (x, cache)

    def gen_cache(self, memory: Tensor) -> tuple[Any, Any]:
        """An empty `Cache` for the self-attention, and a `StaticCache` of `memory`."""
        return (
            self.self_attn.gen_cache(memory, type=self.self_attn.Cache),
            self.cross_attn.gen_cache(memory, memory, type=self.cross_attn.StaticCache),
        )
