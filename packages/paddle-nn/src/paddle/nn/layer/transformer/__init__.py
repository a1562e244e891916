"""The Transformer (Vaswani et al., 2017) and its parts."""

from paddle.nn.layer.transformer.attention import MultiHeadAttention
from paddle.nn.layer.transformer.attention import _convert_attention_mask as _convert_attention_mask
from paddle.nn.layer.transformer.blocks import TransformerDecoderLayer, TransformerEncoderLayer
from paddle.nn.layer.transformer.blocks import (
    _convert_param_attr_to_list as _convert_param_attr_to_list,
)
from paddle.nn.layer.transformer.stacks import Transformer, TransformerDecoder, TransformerEncoder

__all__ = [
    "MultiHeadAttention",
    "Transformer",
    "TransformerDecoder",
    "TransformerDecoderLayer",
    "TransformerEncoder",
    "TransformerEncoderLayer",
]
