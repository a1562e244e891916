"""The one attention operator beneath every public entry point. Heads come before positions here."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank
from paddle._errors import invalid_type
from paddle._op import op

if TYPE_CHECKING:
    from paddle._tensor import Tensor


def _bias(mask: Tensor | None, query: Tensor) -> Tensor | None:
    if mask is None:
        return None
    check_rank(mask, "the mask", 0, 1, 2, 3, 4)
    if mask.is_floating_point():
        return mask
    if mask.dtype.label != "bool":
        raise invalid_type(f"a mask must be bool or floating-point, but is {mask.dtype}.")
    return _C.where(mask, _C.full([], 0, query.dtype, query._device), -math.inf)


def _scale(scale: float | None, query: Tensor) -> float:
    return max(query.shape[-1], 1) ** -0.5 if scale is None else scale


@op
def attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None = None,
    scale: float | None = None,
    diagonal: int | None = None,
    dropout: float = 0.0,
) -> Tensor:
    """Average the values by how well their keys match each query, in linear memory.

    Args:
        query: [batch, heads, queries, width].
        key: [batch, key heads, keys, width]. Consecutive query heads share a key head.
        value: [batch, key heads, keys, value width].
        mask: Broadcasts to [batch, heads, queries, keys]: True where a query may look, or numbers
            to add to the scores. A query that may look nowhere gives zeros.
        scale: What the scores are multiplied by; by default 1 / sqrt(width).
        diagonal: If given, query i sees only the keys up to i + diagonal.
        dropout: The chance that a weight is dropped.

    Examples:
        >>> zeros, value = paddle.zeros([1, 1, 2, 1]), paddle.to_tensor([[[[2.0], [4.0]]]])
        >>> attend(zeros, zeros, value, diagonal=0).flatten().tolist()
        [2.0, 3.0]
    """
    bias = _bias(mask, query)
    return _C.attention(query, key, value, bias, _scale(scale, query), diagonal, dropout)


@op
def attend_with_weights(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None = None,
    scale: float | None = None,
    diagonal: int | None = None,
    dropout: float = 0.0,
) -> tuple[Tensor, Tensor]:
    """Like `attend`, but also return the weights, as they are after dropout.

    Examples:
        >>> zeros = paddle.zeros([1, 1, 2, 1])
        >>> attend_with_weights(zeros, zeros, zeros, diagonal=0)[1][0, 0].tolist()
        [[1.0, 0.0], [0.5, 0.5]]
    """
    bias = _bias(mask, query)
    output, weights = _C.attention_with_weights(
        query, key, value, bias, _scale(scale, query), diagonal, dropout
    )
    return output, weights
