"""Loss layers for choosing one class among several."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle.nn.functional.loss import cross_entropy, nll_loss
from paddle.nn.layer.loss._base import ReducingLoss

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["CrossEntropyLoss", "NLLLoss"]


class CrossEntropyLoss(ReducingLoss):
    """The cross-entropy between softmaxed scores and labels; see `cross_entropy`.

    Args:
        weight: One weight for each class.
        ignore_index: A label whose loss is zero.
        reduction: "mean", "sum" or "none".
        soft_label: Whether the labels are probabilities.
        axis: The axis of the classes.
        use_softmax: If False, the input already holds probabilities.
        label_smoothing: The share of each label to spread evenly over all classes.

    Examples:
        >>> round(nn.CrossEntropyLoss()(paddle.zeros([1, 2]), paddle.to_tensor([1])).item(), 4)
        0.6931
    """

    def __init__(
        self,
        weight: Tensor | None = None,
        ignore_index: int = -100,
        reduction: str = "mean",
        soft_label: bool = False,
        axis: int = -1,
        use_softmax: bool = True,
        label_smoothing: float = 0.0,
        name: str | None = None,
    ) -> None:
        super().__init__(reduction, name)
        self.weight = weight
        self.ignore_index = ignore_index
        self.soft_label = soft_label
        self.axis = axis
        self.use_softmax = use_softmax
        self.label_smoothing = label_smoothing

    def forward(
        self, input: Tensor, label: Tensor | None = None, *, target: Tensor | None = None
    ) -> Tensor:
        """The loss of the scores `input`; `target` is PyTorch's name for `label`."""
        if label is None:
            label, target = target, None
        if label is None or target is not None:
            raise TypeError("CrossEntropyLoss takes exactly one of label and target.")
        return cross_entropy(
            input,
            label,
            self.weight,
            self.ignore_index,
            self.reduction,
            self.soft_label,
            self.axis,
            self.use_softmax,
            self.label_smoothing,
        )


class NLLLoss(ReducingLoss):
    """The negated log-probability of each label; see `nll_loss`.

    Args:
        weight: One weight for each class.
        ignore_index: A label whose loss is zero.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> nn.NLLLoss()(paddle.to_tensor([[-1.0, -2.0]]), paddle.to_tensor([1])).item()
        2.0
    """

    def __init__(
        self,
        weight: Tensor | None = None,
        ignore_index: int = -100,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(reduction, name)
        self._weight = weight
        self._ignore_index = ignore_index

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return nll_loss(input, label, self._weight, self._ignore_index, self.reduction)
