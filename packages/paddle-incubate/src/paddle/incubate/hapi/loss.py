"""Losses that take a list of outputs and a list of labels."""

from __future__ import annotations

from collections.abc import Sequence

import paddle.nn.functional as F
from paddle import Tensor
from paddle.hapi.steps import as_list

__all__ = ["CrossEntropy", "Loss", "SoftmaxWithCrossEntropy"]

Tensors = Tensor | Sequence[Tensor]


class Loss:
    """The base of losses. A subclass defines `forward`.

    Args:
        average: Whether each loss is the mean of its elements, or their sum.
    """

    def __init__(self, average: bool = True) -> None:
        self.average = average

    def forward(self, outputs: list[Tensor], labels: list[Tensor]) -> Tensors:
        """One loss or several, not yet reduced."""
        raise NotImplementedError(f"{type(self).__name__} must define forward.")

    def __call__(self, outputs: Tensors, labels: Tensors | None = None) -> list[Tensor]:
        losses = as_list(self.forward(as_list(outputs), as_list(labels)))
        return [loss.mean() if self.average else loss.sum() for loss in losses]


class CrossEntropy(Loss):
    """The cross-entropy of each output, which holds probabilities, with its label."""

    _takes_logits = False

    def forward(self, outputs: list[Tensor], labels: list[Tensor]) -> Tensors:
        return [
            F.cross_entropy(output, label, reduction="none", use_softmax=self._takes_logits)
            for output, label in zip(outputs, labels, strict=True)
        ]


class SoftmaxWithCrossEntropy(CrossEntropy):
    """The cross-entropy of each output, which holds logits, with its label."""

    _takes_logits = True
