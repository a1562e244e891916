"""Layers that compare vectors."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle.nn import functional as F
from paddle.nn.layer._settings import alias, describe, spelled, unusual
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["CosineSimilarity", "PairwiseDistance"]


class CosineSimilarity(Layer):
    """The cosine of the angle between corresponding vectors.

    Args:
        axis, eps: As in `functional.cosine_similarity`.

    Examples:
        >>> nn.CosineSimilarity()(paddle.ones([1, 4]), -paddle.ones([1, 4])).tolist()
        [-1.0]
    """

    dim = alias("_axis")

    @spelled(dim="axis")
    def __init__(self, axis: int = 1, eps: float = 1e-08) -> None:
        super().__init__()
        self._axis = axis
        self._eps = eps

    def forward(self, x1: Tensor, x2: Tensor) -> Tensor:
        return F.cosine_similarity(x1, x2, self._axis, self._eps)

    def extra_repr(self) -> str:
        return describe(axis=self._axis, eps=self._eps)


class PairwiseDistance(Layer):
    """The distance between corresponding vectors along the last axis.

    Args:
        p, epsilon, keepdim: As in `functional.pairwise_distance`.

    Examples:
        >>> nn.PairwiseDistance(epsilon=0)(paddle.ones([1, 4]), paddle.zeros([1, 4])).tolist()
        [2.0]
    """

    eps = alias("epsilon")
    norm = alias("p")

    @spelled(eps="epsilon")
    def __init__(
        self, p: float = 2.0, epsilon: float = 1e-06, keepdim: bool = False, name: str | None = None
    ) -> None:
        super().__init__()
        self.p = p
        self.epsilon = epsilon
        self.keepdim = keepdim
        self.name = name

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return F.pairwise_distance(x, y, self.p, self.epsilon, self.keepdim)

    def extra_repr(self) -> str:
        return describe(
            p=self.p,
            **unusual(epsilon=(self.epsilon, 1e-06), keepdim=(self.keepdim, False)),
            name=self.name,
        )
