"""Distances and similarities between vectors."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._op import op
from paddle.tensor._operands import tensor, widened
from paddle.tensor.linalg import pdist, vector_norm

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["cosine_similarity", "pairwise_distance", "pdist"]


@op
def cosine_similarity(x1: Tensor, x2: Tensor, axis: int = 1, eps: float = 1e-08) -> Tensor:
    """The cosine of the angle between corresponding vectors.

    Args:
        x1, x2: Tensors that broadcast together.
        axis: The axis that the vectors lie along.
        eps: The least product of norms to divide by.

    Examples:
        >>> x1, x2 = paddle.to_tensor([[2.0, 0.0]]), paddle.to_tensor([[-4.0, 0.0], [0.0, 1.0]])
        >>> F.cosine_similarity(x1, x2).tolist()
        [-1.0, 0.0]
    """
    dtype = _C.result_type([tensor(x1, "x1"), tensor(x2, "x2")])
    x1, x2 = widened(x1), widened(x2)  # In half precision the default eps would round to zero.
    products = x1 * x2
    norm1, norm2 = (vector_norm(_C.broadcast_to(x, products.shape), 2, axis) for x in (x1, x2))
    return _C.cast(_C.sum(products, axis) / _C.maximum(norm1 * norm2, eps), dtype)


@op(spellings={"x1": "x", "x2": "y"})
def pairwise_distance(
    x: Tensor,
    y: Tensor,
    p: float = 2.0,
    epsilon: float = 1e-06,
    keepdim: bool = False,
    name: str | None = None,
) -> Tensor:
    """The norm of `x - y + epsilon` along the last axis.

    Args:
        x, y: Tensors that broadcast together.
        p: The order of the norm.
        epsilon: Added to each difference.
        keepdim: Whether the last axis stays, with size 1.

    Examples:
        >>> x = paddle.to_tensor([[3.0, 4.0]])
        >>> F.pairwise_distance(x, paddle.zeros([2]), epsilon=0).tolist()
        [5.0]
    """
    return vector_norm(tensor(x) - tensor(y, "y") + epsilon, p, -1, keepdim)
