"""Losses that sum over every alignment of a transcript with a longer sequence."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank
from paddle._errors import precondition_not_met
from paddle._op import op
from paddle.nn.functional.loss._common import (
    reduce,
    widened,
)

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["ctc_loss", "rnnt_loss"]


def _with_gradient(
    name: str, logs: Tensor, losses: Tensor, slopes: Tensor, scale_shape: list[int]
) -> Tensor:
    """Give `losses` the gradient `slopes`, which the kernel found on the way."""

    def refuse(grads: list[Tensor], saved: list[Tensor]) -> list[Tensor]:
        raise precondition_not_met(f"{name} has no second derivative.")

    def gradient(grads: list[Tensor], saved: list[Tensor]) -> list[Tensor]:
        return [saved[0] * _C.view(grads[0], scale_shape)]

    saved = _C.attach_gradient(f"{name}_grad", [logs], [slopes], [], refuse)
    return _C.attach_gradient(name, [logs], [losses], saved, gradient)[0]


@op(spellings={"targets": "labels", "target_lengths": "label_lengths"})
def ctc_loss(
    log_probs: Tensor,
    labels: Tensor,
    input_lengths: Tensor,
    label_lengths: Tensor,
    blank: int = 0,
    reduction: str = "mean",
    norm_by_times: bool = False,
    zero_infinity: bool = False,
) -> Tensor:
    """The connectionist temporal classification loss of Graves et al.

    A sample whose transcript cannot fit into its steps has a loss and a gradient of zero.

    Args:
        log_probs: Logits or log-probabilities of shape [steps, N, classes]; a softmax is applied.
        labels: Padded transcripts of shape [N, length].
        input_lengths: The number of steps in each sample, shape [N].
        label_lengths: The length of each transcript, shape [N].
        blank: The class that means "no new label".
        reduction: "sum", "none", or "mean", which first divides each loss by its label length.
        norm_by_times: Whether to divide each sample's gradient, not its loss, by its steps.
        zero_infinity: Whether a transcript of probability zero costs zero rather than infinity.

    Examples:
        >>> logits, labels = paddle.zeros([2, 1, 2]), paddle.to_tensor([[1]])
        >>> loss = F.ctc_loss(logits, labels, paddle.to_tensor([2]), paddle.to_tensor([1]))
        >>> round(paddle.exp(-loss).item(), 4)  # Three of the four paths spell the label.
        0.75
    """
    check_rank(log_probs, "log_probs", 3)
    logs = _C.log_softmax(widened(log_probs), 2)
    losses, slopes = _C.ctc_loss(logs, labels, input_lengths, label_lengths, blank)
    if norm_by_times:
        slopes = slopes / _at_least_one(input_lengths, slopes)[:, None]
    losses = _with_gradient("ctc_loss", logs, losses, slopes, [1, logs.shape[1], 1])
    if zero_infinity:
        losses = _C.where(_C.isinf(losses), 0, losses)
    if reduction == "mean":
        losses = losses / _at_least_one(label_lengths, losses)
    return _C.cast(reduce(losses, reduction), log_probs.dtype)


def _at_least_one(lengths: Tensor, like: Tensor) -> Tensor:
    return _C.maximum(_C.cast(_C.view(lengths, [lengths._numel]), like.dtype), 1)


@op
def rnnt_loss(
    input: Tensor,
    label: Tensor,
    input_lengths: Tensor,
    label_lengths: Tensor,
    blank: int = 0,
    fastemit_lambda: float = 0.001,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """Graves's transducer loss.

    Args:
        input: Log-probabilities of shape [N, steps, length + 1, classes]; no softmax is applied.
        label: Padded transcripts of shape [N, length].
        input_lengths: The number of steps in each sample, at least 1, shape [N].
        label_lengths: The length of each transcript, shape [N].
        blank: The class that advances to the next step.
        fastemit_lambda: The gradient of emitting a label is scaled by one plus this, which favours
            early emission (FastEmit, Yu et al.). The loss is unchanged.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> logs, label = paddle.full([1, 2, 2, 2], 0.5).log(), paddle.to_tensor([[1]])
        >>> loss = F.rnnt_loss(logs, label, paddle.to_tensor([2]), paddle.to_tensor([1]))
        >>> round(paddle.exp(-loss).item(), 4)  # Two paths of three choices each.
        0.25
    """
    check_rank(input, "input", 4)
    logs = widened(input)
    losses, slopes = _C.rnnt_loss(
        logs, label, input_lengths, label_lengths, blank, 1 + fastemit_lambda
    )
    losses = _with_gradient("rnnt_loss", logs, losses, slopes, [logs.shape[0], 1, 1, 1])
    return _C.cast(reduce(losses, reduction), input.dtype)
