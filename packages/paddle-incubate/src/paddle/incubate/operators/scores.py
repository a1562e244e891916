"""Masked softmaxes, and marking a value as the loss."""

from __future__ import annotations

from typing import TYPE_CHECKING

import paddle
from paddle._arguments import check_rank
from paddle._errors import invalid_type
from paddle._op import op
from paddle.nn import functional as F
from paddle.tensor._operands import tensor

if TYPE_CHECKING:
    from paddle import Tensor

__all__ = ["identity_loss", "softmax_mask_fuse", "softmax_mask_fuse_upper_triangle"]


@op
def softmax_mask_fuse(x: Tensor, mask: Tensor, name: str | None = None) -> Tensor:
    """`softmax(x + mask)` over the last axis.

    Args:
        x: Scores: [batch, heads, queries, keys].
        mask: [batch, 1, queries, keys].

    Examples:
        >>> softmax_mask_fuse(paddle.ones([1, 1, 1, 2]), paddle.zeros([1, 1, 1, 2])).tolist()
        [[[[0.5, 0.5]]]]
    """
    check_rank(x, "x", 4)
    return F.softmax(x + tensor(mask, "mask")).astype(x.dtype)


@op
def softmax_mask_fuse_upper_triangle(x: Tensor) -> Tensor:
    """A causal softmax: row i spreads over the columns up to i.

    Args:
        x: Scores: [batch, heads, tokens, tokens].

    Examples:
        >>> softmax_mask_fuse_upper_triangle(paddle.ones([1, 1, 2, 2]))[0, 0].tolist()
        [[1.0, 0.0], [0.5, 0.5]]
    """
    check_rank(x, "x", 4)
    return F.softmax(
        paddle.where(paddle.ones(x.shape[2:], "bool", device=x.place).tril(), x, -paddle.inf)
    )


@op
def identity_loss(x: Tensor, reduction: str | int = "none") -> Tensor:
    """Reduce a value that already is a loss.

    Args:
        x: The losses.
        reduction: "sum" or 0, "mean" or 1, "none" or 2.

    Examples:
        >>> identity_loss(paddle.to_tensor([1.0, 2.0]), "mean").item()
        1.5
    """
    match reduction.lower() if isinstance(reduction, str) else reduction:
        case "sum" | 0:
            return paddle.sum(x)
        case "mean" | 1:
            return paddle.mean(x)
        case "none" | 2:
            return paddle.clone(x)
    raise invalid_type(f"reduction must be 'sum', 'mean', 'none' or 0 to 2, but is {reduction!r}.")
