"""Attention over a sparse set of pairs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank
from paddle._errors import invalid_argument
from paddle.sparse import SparseCooTensor, SparseTensor, masked_matmul, matmul
from paddle.sparse._pattern import true_positions
from paddle.sparse.layouts import check_sparse
from paddle.sparse.nn.functional.activation import softmax

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["attention"]


def _check_shape(x: Tensor | SparseTensor, name: str, shape: list[int]) -> None:
    if x.shape != shape:
        raise invalid_argument(f"attention: {name} must have shape {shape}, not {list(x.shape)}.")


def _where(pairs: SparseCooTensor, shown: Tensor) -> SparseCooTensor:
    kept, old = true_positions(shown), pairs._pattern
    pattern = old.changed([along[kept] for along in old.coordinates], old.sizes)
    return SparseCooTensor(pattern, pairs.values()[kept])


def attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    sparse_mask: SparseTensor,
    key_padding_mask: Tensor | None = None,
    attn_mask: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """Scaled dot-product attention, computed only for the pairs that `sparse_mask` stores.

    Args:
        query: [batch, heads, queries, width]. A query that sees no key gives zeros.
        key: [batch, heads, keys, width].
        value: [batch, heads, keys, any width].
        sparse_mask: [batch * heads, queries, keys]; its values do not matter.
        key_padding_mask: [batch, keys], 0 for the keys to hide.
        attn_mask: [queries, keys], 0 for the pairs to hide.

    Examples:
        >>> zeros, value = paddle.zeros([1, 1, 2, 1]), paddle.to_tensor([[[[2.0], [4.0]]]])
        >>> mask = paddle.to_tensor([[[0, 1], [1, 1]]]).to_sparse_csr()
        >>> paddle.sparse.nn.functional.attention(zeros, zeros, value, mask).flatten().tolist()
        [4.0, 3.0]
    """
    check_sparse("attention", "sparse_mask", sparse_mask)
    for label, operand in (("query", query), ("key", key), ("value", value)):
        check_rank(operand, label, 4)
    (batch, heads, queries, width), keys = query.shape, key.shape[2]
    _check_shape(key, "key", [batch, heads, keys, width])
    _check_shape(value, "value", [batch, heads, keys, value.shape[3]])
    _check_shape(sparse_mask, "sparse_mask", [batch * heads, queries, keys])
    pairs = sparse_mask.detach().to_sparse_coo(3)
    if key_padding_mask is not None:
        _check_shape(key_padding_mask, "key_padding_mask", [batch, keys])
        matrices, _, columns = pairs._pattern.coordinates
        pairs = _where(pairs, _C.gather(key_padding_mask, 0, [matrices // heads, columns]))
    if attn_mask is not None:
        _check_shape(attn_mask, "attn_mask", [queries, keys])
        pairs = _where(pairs, _C.gather(attn_mask, 0, pairs._pattern.coordinates[1:]))
    scores = masked_matmul(query.flatten(0, 1), key.flatten(0, 1).mT, pairs)
    mixed = matmul(softmax(scores * max(width, 1) ** -0.5), value.flatten(0, 1))
    return _C.view(mixed, [batch, heads, *mixed.shape[1:]])
