"""Loss layers that ask for a margin between scores or distances."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from paddle._errors import invalid_argument
from paddle.nn.functional.loss import (
    cosine_embedding_loss,
    hinge_embedding_loss,
    margin_ranking_loss,
    multi_label_margin_loss,
    multi_margin_loss,
    triplet_margin_loss,
    triplet_margin_with_distance_loss,
)
from paddle.nn.layer.loss._base import ReducingLoss

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = [
    "CosineEmbeddingLoss",
    "HingeEmbeddingLoss",
    "MarginRankingLoss",
    "MultiLabelMarginLoss",
    "MultiMarginLoss",
    "TripletMarginLoss",
    "TripletMarginWithDistanceLoss",
]


class MarginRankingLoss(ReducingLoss):
    """The hinge loss on the order of two scores; see `margin_ranking_loss`.

    Args:
        margin: The lead that costs nothing.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> nn.MarginRankingLoss()(paddle.zeros([1]), paddle.ones([1]), paddle.ones([1])).item()
        1.0
    """

    def __init__(
        self, margin: float = 0.0, reduction: str = "mean", name: str | None = None
    ) -> None:
        super().__init__(reduction, name)
        self.margin = margin

    def forward(self, input: Tensor, other: Tensor, label: Tensor) -> Tensor:
        return margin_ranking_loss(input, other, label, self.margin, self.reduction)


class HingeEmbeddingLoss(ReducingLoss):
    """Pulls similar pairs together, pushes others apart; see `hinge_embedding_loss`.

    Args:
        margin: The distance beyond which a dissimilar pair costs nothing.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> nn.HingeEmbeddingLoss()(paddle.to_tensor([0.25]), paddle.to_tensor([-1])).item()
        0.75
    """

    def __init__(
        self, margin: float = 1.0, reduction: str = "mean", name: str | None = None
    ) -> None:
        super().__init__(reduction, name)
        self.margin = margin

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return hinge_embedding_loss(input, label, self.margin, self.reduction)


class CosineEmbeddingLoss(ReducingLoss):
    """Aligns similar embeddings, and turns others apart; see `cosine_embedding_loss`.

    Args:
        margin: The cosine, from -1 to 1, below which a dissimilar pair costs nothing.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> first, second = paddle.eye(2)
        >>> nn.CosineEmbeddingLoss()(first, second, paddle.to_tensor([1])).item()
        1.0
    """

    def __init__(self, margin: float = 0, reduction: str = "mean", name: str | None = None) -> None:
        super().__init__(reduction, name)
        if not -1 <= margin <= 1:
            raise invalid_argument(f"margin must be from -1 to 1, but is {margin}.")
        self.margin = margin

    def forward(self, input1: Tensor, input2: Tensor, label: Tensor) -> Tensor:
        return cosine_embedding_loss(input1, input2, label, self.margin, self.reduction)


class TripletMarginLoss(ReducingLoss):
    """Keeps positives nearer to anchors than negatives; see `triplet_margin_loss`.

    Args:
        margin: How much farther a negative must be to cost nothing.
        p: The order of the norm that measures distances.
        epsilon: Added to each difference.
        swap: Whether a negative's distance is that to the nearer of the anchor and the positive.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> anchor, near, far = paddle.to_tensor([[[0.0]], [[2.0]], [[2.5]]])
        >>> round(nn.TripletMarginLoss()(anchor, near, far).item(), 4)
        0.5
    """

    def __init__(
        self,
        margin: float = 1.0,
        p: float = 2.0,
        epsilon: float = 1e-06,
        swap: bool = False,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(reduction, name)
        self.margin = margin
        self.p = p
        self.epsilon = epsilon
        self.swap = swap

    def forward(self, input: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
        return triplet_margin_loss(
            input, positive, negative, self.margin, self.p, self.epsilon, self.swap, self.reduction
        )


class TripletMarginWithDistanceLoss(ReducingLoss):
    """A triplet loss for any distance; see `triplet_margin_with_distance_loss`.

    Args:
        distance_function: Gives distances, which must not be negative; Euclidean by default.
        margin: How much farther a negative must be to cost nothing.
        swap: Whether a negative's distance is that to the nearer of the anchor and the positive.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> anchor, near, far = paddle.to_tensor([[0.0], [2.0], [2.5]])
        >>> nn.TripletMarginWithDistanceLoss(lambda a, b: abs(a - b))(anchor, near, far).item()
        0.5
    """

    def __init__(
        self,
        distance_function: Callable[[Tensor, Tensor], Tensor] | None = None,
        margin: float = 1.0,
        swap: bool = False,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(reduction, name)
        self.distance_function = distance_function
        self.margin = margin
        self.swap = swap

    def forward(self, input: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
        return triplet_margin_with_distance_loss(
            input,
            positive,
            negative,
            self.distance_function,
            self.margin,
            self.swap,
            self.reduction,
        )


class MultiMarginLoss(ReducingLoss):
    """The hinge loss for one true class among several; see `multi_margin_loss`.

    Args:
        p: The power that each hinge is raised to.
        margin: The lead of the true class that costs nothing.
        weight: One weight for each class.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> nn.MultiMarginLoss()(paddle.to_tensor([[1.0, 3.0]]), paddle.to_tensor([0])).item()
        1.5
    """

    def __init__(
        self,
        p: int = 1,
        margin: float = 1.0,
        weight: Tensor | None = None,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(reduction, name)
        self.p = p
        self.margin = margin
        self.weight = weight

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return multi_margin_loss(input, label, self.p, self.margin, self.weight, self.reduction)


class MultiLabelMarginLoss(ReducingLoss):
    """The hinge loss for several true classes; see `multi_label_margin_loss`.

    Args:
        reduction: "mean", "sum" or "none".

    Examples:
        >>> scores, label = paddle.to_tensor([[1.0, 3.0]]), paddle.to_tensor([[0, -1]])
        >>> nn.MultiLabelMarginLoss()(scores, label).item()
        1.5
    """

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return multi_label_margin_loss(input, label, self.reduction)
