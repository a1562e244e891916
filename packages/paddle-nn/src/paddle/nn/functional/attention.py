"""Scaled dot-product attention, dense and with a sparse pattern."""

from __future__ import annotations

from typing import TYPE_CHECKING

import paddle
from paddle import _C
from paddle._arguments import check_rank
from paddle._errors import invalid_argument, require
from paddle._op import op
from paddle.nn.functional._attention import attend

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["scaled_dot_product_attention", "sparse_attention"]


def heads_first(rank: int, query: Tensor, key: Tensor, value: Tensor) -> list[Tensor]:
    """Views of [batch, positions, heads, width], with or without batch, for `attend`."""
    views = []
    for name, x in (("query", query), ("key", key), ("value", value)):
        check_rank(x, name, rank)
        views.append(_C.transpose(x if rank == 4 else _C.unsqueeze(x, 0), 1, 2))
    return views


@op
def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    training: bool = True,
    backend: str | None = None,
    scale: float | None = None,
    enable_gqa: bool = True,
    name: str | None = None,
) -> Tensor:
    """softmax(query @ key.T * scale + mask) @ value, in memory that is linear in the lengths.

    Args:
        query: [batch, queries, heads, width]; the batch axis may be left out of all three.
        key: [batch, keys, key heads, width].
        value: [batch, keys, key heads, value width].
        attn_mask: Broadcasts to [batch, heads, queries, keys]: True where a query may look, or
            numbers to add to the scores. A query that may look nowhere gives zeros.
        dropout_p: The chance that a weight is dropped in training.
        is_causal: Whether query i sees only the keys up to i.
        training: Whether dropout is on.
        backend: A hint about the implementation, which does not change the result.
        scale: What the scores are multiplied by; by default 1 / sqrt(width).
        enable_gqa: Whether several consecutive query heads may share one key head.

    Returns:
        [batch, queries, heads, value width].

    Examples:
        >>> zeros, value = paddle.zeros([2, 1, 1]), paddle.to_tensor([[[2.0]], [[4.0]]])
        >>> F.scaled_dot_product_attention(zeros, zeros, value, is_causal=True).flatten().tolist()
        [2.0, 3.0]
    """
    check_rank(query, "query", 3, 4)
    q, k, v = heads_first(query.ndim, query, key, value)
    heads, key_heads = q.shape[1], k.shape[1]
    require(
        heads == key_heads or (enable_gqa and key_heads and heads % key_heads == 0),
        f"{heads} query heads cannot share {key_heads} key heads with enable_gqa={enable_gqa}.",
    )
    dropout = dropout_p if training else 0.0
    output = _C.transpose(
        attend(q, k, v, attn_mask, scale, 0 if is_causal else None, dropout), 1, 2
    )
    return output if query.ndim == 4 else _C.squeeze(output, 0)


@op
def sparse_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    sparse_csr_offset: Tensor,
    sparse_csr_columns: Tensor,
    key_padding_mask: Tensor | None = None,
    attn_mask: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """Attention in which each query sees only the keys that a CSR pattern lists.

    Args:
        query: [batch, heads, length, width].
        key: The same shape.
        value: The same shape.
        sparse_csr_offset: [batch, heads, length + 1]: where each query's keys start in the columns.
        sparse_csr_columns: [batch, heads, entries]: the keys' positions.
        key_padding_mask: [batch, length], 0 for the keys to hide.
        attn_mask: [length, length], 0 for the pairs to hide.

    Examples:
        >>> zeros, value = paddle.zeros([1, 1, 2, 1]), paddle.to_tensor([[[[2.0], [4.0]]]])
        >>> offset, columns = paddle.to_tensor([[[0, 1, 3]]]), paddle.to_tensor([[[1, 0, 1]]])
        >>> F.sparse_attention(zeros, zeros, value, offset, columns).flatten().tolist()
        [4.0, 3.0]
    """
    check_rank(query, "query", 4)
    check_rank(key, "key", 4)
    check_rank(sparse_csr_columns, "sparse_csr_columns", 3)
    batch, heads, queries, _ = query.shape
    if sparse_csr_offset.shape != [batch, heads, queries + 1]:
        raise invalid_argument(
            f"sparse_csr_offset must have shape {[batch, heads, queries + 1]}, "
            f"but has {list(sparse_csr_offset.shape)}."
        )
    # Entries past the last offset are padding, and fall into a spare row.
    entries = paddle.arange(sparse_csr_columns.shape[-1], device=query.place).expand(
        sparse_csr_columns.shape
    )
    rows = paddle.searchsorted(sparse_csr_offset[..., 1:].astype("int64"), entries, right=True)
    indices = [
        paddle.arange(batch, device=query.place)[:, None, None],
        paddle.arange(heads, device=query.place)[:, None],
        rows,
    ]
    hidden = paddle.zeros([batch, heads, queries + 1, key.shape[2]], "bool", device=query.place)
    visible = _C.scatter(hidden, 0, [*indices, sparse_csr_columns], True, "assign")[:, :, :-1]
    if key_padding_mask is not None:
        visible = visible & (key_padding_mask != 0)[:, None, None]
    if attn_mask is not None:
        visible = visible & (attn_mask != 0)
    return attend(query, key, value, visible)
