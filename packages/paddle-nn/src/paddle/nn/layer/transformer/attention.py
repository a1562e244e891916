"""Multi-head attention."""

from __future__ import annotations

from collections import namedtuple
from typing import TYPE_CHECKING, Any

import paddle
from paddle._arguments import check_rank, size_of
from paddle._errors import require
from paddle.nn.functional._attention import attend, attend_with_weights
from paddle.nn.layer.common import Linear
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import DTypeLike
    from paddle.nn.initializer.creation import ParamAttrLike

Cache = namedtuple("Cache", ["k", "v"])
Cache.__doc__ = "Projected keys and values, [batch, heads, length, width], that each call extends."
StaticCache = namedtuple("StaticCache", ["k", "v"])
StaticCache.__doc__ = "Projected keys and values that stand in for those of every call."


def _convert_attention_mask(attn_mask: Tensor | None, dtype: DTypeLike) -> Tensor | None:
    """A mask to add to the scores: where a bool or integer mask is 0, this one is -1e9."""
    if attn_mask is None or attn_mask.dtype == dtype:
        return attn_mask
    if not attn_mask.is_floating_point():
        attn_mask = (attn_mask.astype("float32") - 1) * 1e9
    return attn_mask.astype(dtype)


class MultiHeadAttention(Layer):
    """Projects queries, keys and values into several heads, attends in each, and joins them.

    Args:
        embed_dim: The width of the queries and of the output.
        num_heads: The number of heads, which must divide `embed_dim`.
        dropout: The chance that an attention weight is dropped in training.
        kdim: The width of the keys; by default `embed_dim`.
        vdim: The width of the values; by default `embed_dim`.
        need_weights: Whether to return the attention weights too, which takes quadratic memory.
        weight_attr: How to make the projections' weights.
        bias_attr: How to make their biases; False leaves them out.

    Examples:
        >>> list(nn.MultiHeadAttention(8, 2)(paddle.ones([3, 5, 8])).shape)
        [3, 5, 8]
    """

    Cache = Cache
    StaticCache = StaticCache

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        kdim: int | None = None,
        vdim: int | None = None,
        need_weights: bool = False,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
    ) -> None:
        super().__init__()
        require(
            embed_dim > 0 and num_heads > 0 and embed_dim % num_heads == 0,
            f"embed_dim ({embed_dim}) must be positive and divisible by num_heads ({num_heads}).",
        )
        self.embed_dim = embed_dim
        self.kdim = embed_dim if kdim is None else kdim
        self.vdim = embed_dim if vdim is None else vdim
        self.num_heads = num_heads
        self.dropout = dropout
        self.need_weights = need_weights
        self.head_dim = embed_dim // num_heads
        self.q_proj = Linear(embed_dim, embed_dim, weight_attr, bias_attr)
        self.k_proj = Linear(self.kdim, embed_dim, weight_attr, bias_attr)
        self.v_proj = Linear(self.vdim, embed_dim, weight_attr, bias_attr)
        self.out_proj = Linear(embed_dim, embed_dim, weight_attr, bias_attr)

    def _split_heads(self, x: Tensor, name: str) -> Tensor:
        check_rank(x, name, 3)
        return x.unflatten(2, [self.num_heads, self.head_dim]).transpose([0, 2, 1, 3])

    def _prepare_qkv(
        self, query: Tensor, key: Tensor, value: Tensor, cache: Any = None
    ) -> tuple[Any, ...]:
        q = self._split_heads(self.q_proj(query), "query")
        k, v = cache if isinstance(cache, self.StaticCache) else self.compute_kv(key, value)
        if isinstance(cache, self.Cache):
            k, v = cache = self.Cache(
                paddle.concat([cache.k, k], 2), paddle.concat([cache.v, v], 2)
            )
        return (q, k, v) if cache is None else (q, k, v, cache)

    def compute_kv(self, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor]:
        """Project keys and values, and split them into [batch, heads, length, head_dim].

        Examples:
            >>> x = paddle.ones([3, 5, 8])
            >>> list(nn.MultiHeadAttention(8, 2).compute_kv(x, x)[0].shape)
            [3, 2, 5, 4]
        """
        keys = self._split_heads(self.k_proj(key), "key")
        return keys, self._split_heads(self.v_proj(value), "value")

    def gen_cache(self, key: Tensor, value: Tensor | None = None, type: type[Any] = Cache) -> Any:
        """Make the cache for decoding one step at a time.

        Args:
            key: For a `StaticCache`, the keys to project. For a `Cache`, the projected keys so far,
                or without `value` any tensor with the right batch size and dtype.
            value: The same for the values.
            type: `Cache` for self-attention, `StaticCache` for attention to a fixed memory.

        Examples:
            >>> attention, step = nn.MultiHeadAttention(8, 2), paddle.ones([3, 1, 8])
            >>> output, cache = attention(step, cache=attention.gen_cache(step))
            >>> list(cache.k.shape)
            [3, 2, 1, 4]
        """
        if type is StaticCache:
            return self.StaticCache(*self.compute_kv(key, key if value is None else value))
        if value is not None:
            return self.Cache(key, value)
        shape = [size_of(key, 0), self.num_heads, 0, self.head_dim]
        return self.Cache(
            paddle.zeros(shape, key.dtype, device=key.place),
            paddle.zeros(shape, key.dtype, device=key.place),
        )

    def forward(
        self,
        query: Tensor,
        key: Tensor | None = None,
        value: Tensor | None = None,
        attn_mask: Tensor | None = None,
        cache: Any = None,
    ) -> Any:
        """Return the output, followed by the weights if they are needed and the cache if given.

        Args:
            query: [batch, queries, embed_dim].
            key: [batch, keys, kdim]; by default `query`.
            value: [batch, keys, vdim]; by default `query`.
            attn_mask: Broadcasts to [batch, heads, queries, keys]: False or 0 where a query may
                not look, or floating-point numbers to add to the scores.
            cache: What `gen_cache` or the previous call returned.
        """
        key, value = query if key is None else key, query if value is None else value
        q, k, v, *extras = self._prepare_qkv(query, key, value, cache)
        mask = _convert_attention_mask(attn_mask, q.dtype)
        dropout = self.dropout if self.training else 0.0
        if self.need_weights:
            heads, weights = attend_with_weights(q, k, v, mask, dropout=dropout)
            extras.insert(0, weights)
        else:
            heads = attend(q, k, v, mask, dropout=dropout)
        output = self.out_proj(heads.transpose([0, 2, 1, 3]).flatten(2))
        return (output, *extras) if extras else output
