"""Loss layers for yes-or-no decisions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle.nn.functional.loss import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    multi_label_soft_margin_loss,
    soft_margin_loss,
)
from paddle.nn.layer.loss._base import ReducingLoss

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["BCELoss", "BCEWithLogitsLoss", "MultiLabelSoftMarginLoss", "SoftMarginLoss"]


class BCELoss(ReducingLoss):
    """The binary cross-entropy of probabilities; see `binary_cross_entropy`.

    Args:
        weight: Multiplies the losses, with broadcasting.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> round(nn.BCELoss()(paddle.to_tensor([0.5]), paddle.ones([1])).item(), 4)
        0.6931
    """

    def __init__(
        self, weight: Tensor | None = None, reduction: str = "mean", name: str | None = None
    ) -> None:
        super().__init__(reduction, name)
        self.weight = weight

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return binary_cross_entropy(input, label, self.weight, self.reduction)


class BCEWithLogitsLoss(ReducingLoss):
    """The binary cross-entropy of log-odds; see `binary_cross_entropy_with_logits`.

    Args:
        weight: Multiplies the losses, with broadcasting.
        reduction: "mean", "sum" or "none".
        pos_weight: Multiplies the term of the positive class.

    Examples:
        >>> nn.BCEWithLogitsLoss()(paddle.to_tensor([200.0]), paddle.zeros([1])).item()
        200.0
    """

    def __init__(
        self,
        weight: Tensor | None = None,
        reduction: str = "mean",
        pos_weight: Tensor | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(reduction, name)
        self.weight = weight
        self.pos_weight = pos_weight

    def forward(self, logit: Tensor, label: Tensor) -> Tensor:
        return binary_cross_entropy_with_logits(
            logit, label, self.weight, self.reduction, self.pos_weight
        )


class SoftMarginLoss(ReducingLoss):
    """The logistic loss for labels of 1 and -1; see `soft_margin_loss`.

    Args:
        reduction: "mean", "sum" or "none".

    Examples:
        >>> nn.SoftMarginLoss()(paddle.to_tensor([-200.0]), paddle.ones([1])).item()
        200.0
    """

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return soft_margin_loss(input, label, self.reduction)


class MultiLabelSoftMarginLoss(ReducingLoss):
    """One binary cross-entropy for each class; see `multi_label_soft_margin_loss`.

    Args:
        weight: Multiplies the losses, with broadcasting.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> logits, label = paddle.to_tensor([[80.0, 80.0]]), paddle.to_tensor([[1.0, 0.0]])
        >>> nn.MultiLabelSoftMarginLoss()(logits, label).item()
        40.0
    """

    def __init__(
        self, weight: Tensor | None = None, reduction: str = "mean", name: str | None = None
    ) -> None:
        super().__init__(reduction, name)
        self.weight = weight

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return multi_label_soft_margin_loss(input, label, self.weight, self.reduction)
