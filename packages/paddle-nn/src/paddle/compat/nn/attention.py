"""Multi-head attention with PyTorch's parameters, masks and layouts."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import paddle
from paddle import nn
from paddle._errors import require
from paddle.compat.nn import functional
from paddle.compat.nn.layers import Linear
from paddle.nn.initializer import XavierNormal, XavierUniform

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import DTypeLike, PlaceLike

__all__ = ["MultiheadAttention"]


def _additive(mask: Tensor, like: Tensor) -> Tensor:
    if mask.is_floating_point():
        return mask.astype(like.dtype)
    return paddle.zeros_like(mask, like.dtype).masked_fill(mask, -math.inf)


class MultiheadAttention(nn.Layer):
    """Attention with several heads, over inputs of shape [length, batch, width].

    Args:
        add_bias_kv: Whether to append a learned key and value.
        add_zero_attn: Whether to append a key and a value of zeros.
        batch_first: Whether the shapes are [batch, length, width] instead.

    Examples:
        >>> x = paddle.randn([5, 3, 8])
        >>> [list(y.shape) for y in paddle.compat.nn.MultiheadAttention(8, 2)(x, x, x)]
        [[5, 3, 8], [3, 5, 5]]
    """

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: PlaceLike | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__(dtype=dtype or paddle.get_default_dtype())
        require(
            num_heads > 0 and embed_dim % num_heads == 0,
            f"{num_heads} heads do not divide {embed_dim}.",
        )
        self.embed_dim, self.kdim, self.vdim = embed_dim, kdim or embed_dim, vdim or embed_dim
        self.num_heads, self.head_dim = num_heads, embed_dim // num_heads
        self.dropout, self.add_zero_attn, self.batch_first = dropout, add_zero_attn, batch_first

        def make(
            is_needed: bool, shape: list[int], rule: nn.initializer.Initializer
        ) -> Tensor | None:
            return (
                self.create_parameter(shape, default_initializer=rule, device=device)
                if is_needed
                else None
            )

        is_packed, zeros = self.kdim == self.vdim == embed_dim, nn.initializer.Constant()
        self.in_proj_weight = make(is_packed, [3 * embed_dim, embed_dim], XavierUniform())
        self.q_proj_weight, self.k_proj_weight, self.v_proj_weight = (
            make(not is_packed, [embed_dim, width], XavierUniform())
            for width in (embed_dim, self.kdim, self.vdim)
        )
        self.in_proj_bias = make(bias and is_packed, [3 * embed_dim], zeros)
        self.q_proj_bias, self.k_proj_bias, self.v_proj_bias = (
            make(bias and not is_packed, [embed_dim], zeros) for _ in "qkv"
        )
        self.bias_k, self.bias_v = (
            make(add_bias_kv, [1, 1, embed_dim], XavierNormal()) for _ in "kv"
        )
        self.out_proj = Linear(embed_dim, embed_dim, bias, device, dtype)
        if self.out_proj.bias is not None:
            zeros(self.out_proj.bias)

    def _heads(self, x: Tensor, role: str) -> Tensor:
        """The projection of a query, key or value, as [batch, heads, length, width]."""

        def part(kind: str) -> Tensor:
            packed, own = getattr(self, f"in_proj_{kind}"), getattr(self, f"{role}_proj_{kind}")
            found: Tensor = own if packed is None else packed.chunk(3)["qkv".index(role)]
            return found

        x = x[None] if x.ndim == 2 else x if self.batch_first else x.swapaxes(0, 1)
        x = functional.linear(x, part("weight"), part("bias"))
        if (learned := getattr(self, f"bias_{role}", None)) is not None:
            x = paddle.concat([x, learned.expand([x.shape[0], 1, -1])], 1)
        if self.add_zero_attn and role != "q":
            x = functional.pad(x, [0, 0, 0, 1])
        return x.unflatten(-1, [self.num_heads, self.head_dim]).swapaxes(1, 2)

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        """The result and the attention weights. A boolean mask is true where it forbids."""
        q, k, v = map(self._heads, (query, key, value), "qkv")
        appended = int(self.bias_k is not None) + self.add_zero_attn
        mask = paddle.zeros([q.shape[2], k.shape[2] - appended], q.dtype, device=q.place)
        if attn_mask is not None:
            mask = _additive(attn_mask, q)
            mask = mask.unflatten(0, [-1, self.num_heads]) if mask.ndim == 3 else mask
        elif is_causal:
            mask = paddle.full_like(mask, -math.inf).triu(1)
        if key_padding_mask is not None:
            mask = mask + _additive(key_padding_mask, q)[..., None, None, :]
        mask, rate, weights = (
            functional.pad(mask, [0, appended]),
            self.dropout * self.training,
            None,
        )
        if need_weights:
            weights = nn.functional.dropout(
                (q @ k.mT * self.head_dim**-0.5 + mask).softmax(-1), rate
            )
            attended = weights @ v
            weights = weights.mean(1) if average_attn_weights else weights
        else:
            attended = functional.scaled_dot_product_attention(q, k, v, mask, rate)
        result = self.out_proj(attended.swapaxes(1, 2).flatten(2))
        if query.ndim == 2:
            return result[0], None if weights is None else weights[0]
        return result if self.batch_first else result.swapaxes(0, 1), weights
