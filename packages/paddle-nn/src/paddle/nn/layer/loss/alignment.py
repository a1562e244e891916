"""Loss layers that sum over every alignment of a transcript with a longer sequence."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle.nn.functional.loss import ctc_loss, rnnt_loss
from paddle.nn.layer.loss._base import ReducingLoss

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["CTCLoss", "RNNTLoss"]


class CTCLoss(ReducingLoss):
    """The connectionist temporal classification loss; see `ctc_loss`.

    Args:
        blank: The class that means "no new label".
        reduction: "mean", "sum" or "none".
        zero_infinity: Whether a transcript of probability zero costs zero rather than infinity.

    Examples:
        >>> logits, labels = paddle.zeros([2, 1, 2]), paddle.to_tensor([[1]])
        >>> loss = nn.CTCLoss()(logits, labels, paddle.to_tensor([2]), paddle.to_tensor([1]))
        >>> round(loss.item(), 4)
        0.2877
    """

    def __init__(
        self, blank: int = 0, reduction: str = "mean", zero_infinity: bool = False
    ) -> None:
        super().__init__(reduction)
        self.blank = blank
        self.zero_infinity = zero_infinity

    def forward(
        self,
        log_probs: Tensor,
        labels: Tensor,
        input_lengths: Tensor,
        label_lengths: Tensor,
        norm_by_times: bool = False,
    ) -> Tensor:
        return ctc_loss(
            log_probs,
            labels,
            input_lengths,
            label_lengths,
            self.blank,
            self.reduction,
            norm_by_times,
            self.zero_infinity,
        )


class RNNTLoss(ReducingLoss):
    """The transducer loss; see `rnnt_loss`.

    Args:
        blank: The class that advances to the next step.
        fastemit_lambda: The gradient of emitting a label is scaled by one plus this.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> logs, label = paddle.full([1, 2, 2, 2], 0.5).log(), paddle.to_tensor([[1]])
        >>> loss = nn.RNNTLoss()(logs, label, paddle.to_tensor([2]), paddle.to_tensor([1]))
        >>> round(loss.item(), 4)
        1.3863
    """

    def __init__(
        self,
        blank: int = 0,
        fastemit_lambda: float = 0.001,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(reduction, name)
        self.blank = blank
        self.fastemit_lambda = fastemit_lambda

    def forward(
        self, input: Tensor, label: Tensor, input_lengths: Tensor, label_lengths: Tensor
    ) -> Tensor:
        return rnnt_loss(
            input,
            label,
            input_lengths,
            label_lengths,
            self.blank,
            self.fastemit_lambda,
            self.reduction,
        )
