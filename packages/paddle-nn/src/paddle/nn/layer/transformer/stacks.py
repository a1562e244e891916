"""A Transformer's encoder, its decoder, and the two together."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import paddle
from paddle._errors import invalid_type, require
from paddle.nn.layer.container import LayerList
from paddle.nn.layer.layers import Layer
from paddle.nn.layer.norm import LayerNorm
from paddle.nn.layer.transformer.attention import _convert_attention_mask
from paddle.nn.layer.transformer.blocks import TransformerDecoderLayer, TransformerEncoderLayer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import IntLike
    from paddle.nn.initializer.creation import ParamAttrLike


class _Stack(Layer):
    """A layer, freshly initialised ones like it, and an optional norm at the end."""

    def __init__(self, first: Layer, num_layers: int, norm: Layer | None) -> None:
        super().__init__()
        if not isinstance(first, Layer):
            raise invalid_type(f"{type(self).__name__} needs a layer to repeat, not {first!r}.")
        self.layers = LayerList(
            [type(first)(**first._config) if depth else first for depth in range(num_layers)]
        )
        self.num_layers = num_layers
        self.norm = norm

    def _run(self, x: Tensor, context: Sequence[Tensor], cache: Any, **masks: Tensor | None) -> Any:
        masks = {name: _convert_attention_mask(mask, x.dtype) for name, mask in masks.items()}
        extended = []
        for depth, layer in enumerate(self.layers):
            if cache is None:
                x = layer(x, *context, **masks)
            else:
                x, entry = layer(x, *context, **masks, cache=cache[depth])
                extended.append(entry)
        if self.norm is not None:
            x = self.norm(x)
        return x if cache is None else (x, extended)


class TransformerEncoder(_Stack):
    """A stack of encoder layers.

    Args:
        encoder_layer: The first layer; the others are built with the same arguments.
        num_layers: How many layers there are in all.
        norm: Applied to the last layer's output.

    Examples:
        >>> encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16), 2)
        >>> list(encoder(paddle.ones([3, 5, 8])).shape)
        [3, 5, 8]
    """

    def __init__(self, encoder_layer: Layer, num_layers: int, norm: Layer | None = None) -> None:
        super().__init__(encoder_layer, num_layers, norm)

    def forward(self, src: Tensor, src_mask: Tensor | None = None, cache: Any = None) -> Any:
        """Like `TransformerEncoderLayer.forward`; the cache is a list with an entry a layer."""
        return self._run(src, [], cache, src_mask=src_mask)

    def gen_cache(self, src: Tensor) -> list[Any]:
        """Each layer's empty cache for a batch like `src`."""
        return [layer.gen_cache(src) for layer in self.layers]


class TransformerDecoder(_Stack):
    """A stack of decoder layers.

    Args:
        decoder_layer: The first layer; the others are built with the same arguments.
        num_layers: How many layers there are in all.
        norm: Applied to the last layer's output.

    Examples:
        >>> decoder = nn.TransformerDecoder(nn.TransformerDecoderLayer(8, 2, 16), 2)
        >>> memory, step = paddle.ones([3, 5, 8]), paddle.ones([3, 1, 8])
        >>> output, cache = decoder(step, memory, cache=decoder.gen_cache(memory))
        >>> list(output.shape), len(cache)
        ([3, 1, 8], 2)
    """

    def __init__(self, decoder_layer: Layer, num_layers: int, norm: Layer | None = None) -> None:
        super().__init__(decoder_layer, num_layers, norm)

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        cache: Any = None,
    ) -> Any:
        """Like `TransformerDecoderLayer.forward`; the cache is a list with an entry a layer."""
        return self._run(tgt, [memory], cache, tgt_mask=tgt_mask, memory_mask=memory_mask)

    def gen_cache(self, memory: Tensor, do_zip: bool = False) -> list[Any]:
        """Each layer's pair of caches, or with `do_zip` all growing and then all static ones."""
        caches = [layer.gen_cache(memory) for layer in self.layers]
        return list(zip(*caches, strict=True)) if do_zip else caches


def _share_out(attr: Any, name: str) -> tuple[Any, Any]:
    """A Transformer's attributes, as its encoder layers and its decoder layers take them."""
    if not isinstance(attr, list | tuple):
        return attr, attr
    require(1 <= len(attr) <= 3, f"{name} must have 1, 2 or 3 entries, but has {len(attr)}.")
    return [attr[0], attr[-1]], [attr[0], attr[1 if len(attr) == 3 else 0], attr[-1]]


class Transformer(Layer):
    """An encoder and a decoder, each of which ends in a `LayerNorm`.

    Args:
        d_model: The width of the inputs and outputs.
        nhead: The number of attention heads.
        num_encoder_layers: The encoder's depth.
        num_decoder_layers: The decoder's depth.
        dim_feedforward: The width inside each feed-forward network.
        dropout: The dropout on each residual branch.
        activation: The name of a function in `paddle.nn.functional`.
        attn_dropout: The dropout on the attention weights; by default `dropout`.
        act_dropout: The dropout after the activation; by default `dropout`.
        normalize_before: Whether to normalise each branch's input, and not the sum after it.
        weight_attr: How to make the weights. A pair is for attention and feed-forward; a triple
            for self-attention, cross-attention and feed-forward.
        bias_attr: The same for the biases; False leaves them out.
        custom_encoder: An encoder to use instead.
        custom_decoder: A decoder to use instead.

    Examples:
        >>> model = nn.Transformer(8, 2, 1, 1, 16)
        >>> list(model(paddle.ones([3, 5, 8]), paddle.ones([3, 4, 8])).shape)
        [3, 4, 8]
    """

    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str = "relu",
        attn_dropout: float | None = None,
        act_dropout: float | None = None,
        normalize_before: bool = False,
        weight_attr: ParamAttrLike | Sequence[ParamAttrLike] = None,
        bias_attr: ParamAttrLike | Sequence[ParamAttrLike] = None,
        custom_encoder: Layer | None = None,
        custom_decoder: Layer | None = None,
    ) -> None:
        super().__init__()
        self.d_model = d_model
        self.nhead = nhead
        options = dropout, activation, attn_dropout, act_dropout, normalize_before
        weights, biases = _share_out(weight_attr, "weight_attr"), _share_out(bias_attr, "bias_attr")

        if custom_encoder is None:
            first: Layer = TransformerEncoderLayer(
                d_model, nhead, dim_feedforward, *options, weights[0], biases[0]
            )
            custom_encoder = TransformerEncoder(first, num_encoder_layers, LayerNorm(d_model))
        if custom_decoder is None:
            first = TransformerDecoderLayer(
                d_model, nhead, dim_feedforward, *options, weights[1], biases[1]
            )
            custom_decoder = TransformerDecoder(first, num_decoder_layers, LayerNorm(d_model))
        self.encoder = custom_encoder
        self.decoder = custom_decoder

    def forward(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: Tensor | None = None,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
    ) -> Any:
        """Encode `src`, and decode `tgt` against it.

        Args:
            src: [batch, source length, d_model].
            tgt: [batch, target length, d_model].
            src_mask: The mask of the encoder, as `MultiHeadAttention` takes it.
            tgt_mask: The mask of the decoder's self-attention.
            memory_mask: The mask of the decoder's attention to the encoder's output.
        """
        memory = self.encoder(src, src_mask=_convert_attention_mask(src_mask, src.dtype))
        return self.decoder(
            tgt,
            memory,
            tgt_mask=_convert_attention_mask(tgt_mask, tgt.dtype),
            memory_mask=_convert_attention_mask(memory_mask, memory.dtype),
        )

    def generate_square_subsequent_mask(self, length: IntLike) -> Tensor:
        """The [length, length] mask that hides each position's future.

        Examples:
            >>> nn.Transformer(8, 2, 1, 1, 16).generate_square_subsequent_mask(2).tolist()
            [[0.0, -inf], [0.0, 0.0]]
        """
        return paddle.triu(paddle.full([length, length], -math.inf), 1)
