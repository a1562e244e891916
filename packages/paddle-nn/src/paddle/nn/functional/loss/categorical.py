"""Losses for choosing one class among several."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank, one_axis
from paddle._errors import failed_assertion, invalid_argument
from paddle._op import op
from paddle.nn.functional.loss._common import (
    IGNORE_INDEX,
    check_class_weight,
    check_shapes,
    class_indices,
    matching_label,
    pick,
    reduce,
    weighted_mean,
)
from paddle.tensor.linalg._matrices import check_matrices, check_tensor

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["cross_entropy", "dice_loss", "nll_loss", "npair_loss", "softmax_with_cross_entropy"]

# Stands for the logarithm of a probability of zero, so that a label of zero can cancel it.
_LOG_OF_ZERO = -1e20


@op
def cross_entropy(
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    soft_label: bool = False,
    axis: int = -1,
    use_softmax: bool = True,
    label_smoothing: float = 0.0,
    name: str | None = None,
) -> Tensor:
    """The cross-entropy between the softmax of `input` and the labels.

    Args:
        input: Scores, with the classes along `axis`.
        label: Class indices, shaped like `input` with `axis` left out or of size 1; or, with
            `soft_label` or `label_smoothing`, probabilities shaped like `input`.
        weight: One weight for each class. A loss is scaled by the weight that its label expects.
        ignore_index: A label whose loss is zero.
        reduction: "mean", "sum" or "none". With `weight`, the mean divides by the total weight of
            the labels that are not ignored. Without it, the mean divides by their number if
            `ignore_index` is not negative, and otherwise by the number of all labels.
        soft_label: Whether `label` holds probabilities.
        axis: The axis of the classes.
        use_softmax: If False, `input` already holds probabilities.
        label_smoothing: The share of each label, from 0 to 1, to spread evenly over all classes.

    Returns:
        Unreduced losses have the shape of `label`; for soft or smoothed labels, that of `input`
        with an `axis` of size 1.

    Examples:
        >>> scores = paddle.to_tensor([[0.0, 0.0], [50.0, 0.0]])
        >>> round(F.cross_entropy(scores, paddle.to_tensor([1, 0]), reduction="sum").item(), 4)
        0.6931
    """
    check_tensor(input, "input")
    check_tensor(label, "label")
    is_plain = use_softmax and weight is None and not soft_label and not label_smoothing
    if is_plain and input.ndim == 2 and axis in (-1, 1) and label.dtype.is_integer:
        if label.ndim == 1:
            losses = _C.softmax_cross_entropy(input, label, ignore_index)
            return _reduce_unweighted(losses, label, ignore_index, reduction)
        if label.shape[1:] == [1]:
            losses = _C.softmax_cross_entropy(input, _C.squeeze(label, 1), ignore_index)
            return _reduce_unweighted(_C.unsqueeze(losses, 1), label, ignore_index, reduction)

    if input.ndim == 0:
        raise invalid_argument("input must have an axis of classes, but is a scalar.")
    axis = one_axis(axis, input.ndim)
    if not 0 <= label_smoothing <= 1:
        raise invalid_argument(f"label_smoothing must be from 0 to 1, but is {label_smoothing}.")
    if soft_label and ignore_index >= 0:
        raise invalid_argument(
            f"soft labels cannot be ignored, but ignore_index is {ignore_index}."
        )
    if weight is not None:
        check_class_weight(weight, input.shape[axis])
    if label.shape == input.shape if label_smoothing else soft_label:
        target = _C.cast(matching_label(input, label), input.dtype)
        if label_smoothing:
            target = (1 - label_smoothing) * target + label_smoothing / input.shape[axis]
        losses = _soft_losses(_log_probabilities(input, axis, use_softmax), target, axis)
        if weight is None:
            return reduce(losses, reduction)
        along_axis = _C.view(weight, [-1] + [1] * (input.ndim - axis - 1))
        return _reduce_weighted(losses, _C.sum(target * along_axis, axis, True), reduction)

    indices = class_indices(input, label, axis)
    losses = _hard_losses(input, indices, axis, ignore_index, use_softmax)
    if label_smoothing:
        spread = -_C.mean(_log_probabilities(input, axis, use_softmax), axis, True)
        losses = _smoothed(losses, spread, indices != ignore_index, label_smoothing)
    else:
        losses, indices = _C.view(losses, label.shape), _C.view(indices, label.shape)
    if weight is None:
        return _reduce_unweighted(losses, indices, ignore_index, reduction)
    kept = indices != ignore_index
    weights = _C.gather(weight, 0, [_C.where(kept, indices, 0)])
    return _reduce_weighted(
        losses, _smoothed(weights, _C.mean(weight), kept, label_smoothing), reduction
    )


def _smoothed(own: Tensor, average: Tensor, kept: Tensor, smoothing: float) -> Tensor:
    return _C.where(kept, (1 - smoothing) * own + smoothing * average, 0)


def _log_probabilities(scores: Tensor, axis: int, use_softmax: bool) -> Tensor:
    if use_softmax:
        return _C.log_softmax(scores, axis)
    is_zero = scores == 0
    return _C.where(is_zero, _LOG_OF_ZERO, _C.log(_C.where(is_zero, 1, scores)))


def _soft_losses(logs: Tensor, target: Tensor, axis: int) -> Tensor:
    # A class that is masked with -inf costs nothing as long as its label is zero.
    return -_C.sum(target * _C.where(_C.isinf(logs) & (target == 0), 0, logs), axis, True)


def _hard_losses(
    scores: Tensor, indices: Tensor, axis: int, ignore_index: int, use_softmax: bool
) -> Tensor:
    if not use_softmax:
        kept = indices != ignore_index
        chosen = _C.where(kept, indices, 0)
        _C.check_within(chosen, 0, scores.shape[axis] - 1, "label", is_index=True)
        return _C.where(
            kept, -_log_probabilities(_C.take_along_axis(scores, chosen, axis), axis, False), 0
        )
    classes_last = [each for each in range(scores.ndim) if each != axis] + [axis]
    rows = _C.view(_C.permute(scores, classes_last), [indices._numel, scores.shape[axis]])
    losses = _C.softmax_cross_entropy(rows, _C.view(indices, [indices._numel]), ignore_index)
    return _C.view(losses, indices.shape)


def _reduce_unweighted(losses: Tensor, label: Tensor, ignore_index: int, reduction: str) -> Tensor:
    if reduction == "mean" and ignore_index >= 0:
        return weighted_mean(losses, label != ignore_index)
    return reduce(losses, reduction)


def _reduce_weighted(losses: Tensor, weights: Tensor, reduction: str) -> Tensor:
    losses = losses * weights
    return weighted_mean(losses, weights) if reduction == "mean" else reduce(losses, reduction)


@op
def softmax_with_cross_entropy(
    logits: Tensor,
    label: Tensor,
    soft_label: bool = False,
    ignore_index: int = -100,
    numeric_stable_mode: bool = True,
    return_softmax: bool = False,
    axis: int = -1,
) -> Tensor | tuple[Tensor, Tensor]:
    """The unreduced `cross_entropy`, with an `axis` of size 1.

    Args:
        logits: Scores, with the classes along `axis`.
        label: Class indices, or with `soft_label` probabilities.
        soft_label: Whether `label` holds probabilities.
        ignore_index: A class index whose loss is zero.
        numeric_stable_mode: Makes no difference: the computation is always stable.
        return_softmax: Whether to return the softmax of `logits` too.
        axis: The axis of the classes.

    Examples:
        >>> scores = paddle.to_tensor([[0.0, 50.0]])
        >>> F.softmax_with_cross_entropy(scores, paddle.to_tensor([[0]])).tolist()
        [[50.0]]
    """
    ignored = IGNORE_INDEX if soft_label else ignore_index
    losses = cross_entropy(logits, label, None, ignored, "none", soft_label, axis)
    if losses.ndim < logits.ndim:
        losses = _C.unsqueeze(losses, axis)
    return (losses, _C.softmax(logits, axis)) if return_softmax else losses


@op
def nll_loss(
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The negated log-probability of each label.

    Args:
        input: Log-probabilities of shape [N, classes, ...].
        label: Class indices of shape [N, ...].
        weight: One weight for each class.
        ignore_index: A label whose loss is zero.
        reduction: "mean", which divides by the total weight of the labels that are not ignored,
            "sum" or "none".

    Examples:
        >>> logs = paddle.to_tensor([[-1.0, -2.0], [-3.0, -4.0]])
        >>> F.nll_loss(logs, paddle.to_tensor([0, 1])).item()
        2.5
    """
    check_matrices(input, "input")
    indices = class_indices(input, label, 1)
    kept = indices != ignore_index
    chosen = _C.where(kept, indices, 0)
    losses = _C.where(kept, -pick(input, chosen, 1), 0)
    weights = _C.cast(kept, input.dtype)
    if weight is not None:
        check_class_weight(weight, input.shape[1])
        weights = weights * _C.gather(weight, 0, [chosen])
    return _reduce_weighted(_C.squeeze(losses, 1), _C.squeeze(weights, 1), reduction)


@op
def dice_loss(
    input: Tensor, label: Tensor, epsilon: float = 1e-05, name: str | None = None
) -> Tensor:
    """One minus the Dice overlap of each sample with its one-hot labels, averaged over the batch.

    Args:
        input: Probabilities of shape [N, ..., classes].
        label: Class indices of shape [N, ..., 1].
        epsilon: Added to the denominator.

    Examples:
        >>> F.dice_loss(paddle.to_tensor([[0.25, 0.75]]), paddle.to_tensor([[1]]), epsilon=0).item()
        0.25
    """
    check_matrices(input, "input", failed_assertion)
    check_tensor(label, "label")
    expected = [*input.shape[:-1], 1]
    if label.shape != expected or not label.dtype.is_integer:
        raise failed_assertion(
            f"label must hold integers of shape {expected}, "
            f"but is {label.dtype.label} of shape {list(label.shape)}."
        )
    sample_axes = list(range(1, input.ndim))
    overlap = _C.sum(pick(input, label, input.ndim - 1), sample_axes)
    sizes = _C.sum(input, sample_axes) + math.prod(expected[1:])
    return _C.mean(1 - 2 * overlap / (sizes + epsilon))


@op
def npair_loss(anchor: Tensor, positive: Tensor, labels: Tensor, l2_reg: float = 0.002) -> Tensor:
    """Sohn's N-pair loss: each anchor should score highest with the positives of its own class.

    Args:
        anchor: Embeddings of shape [N, features].
        positive: A second embedding of each sample's class, of the same shape.
        labels: The N classes.
        l2_reg: Scales a penalty of a quarter of the embeddings' squared lengths.

    Examples:
        >>> x = paddle.zeros([2, 3])
        >>> round(F.npair_loss(x, x, paddle.to_tensor([0, 1])).item(), 4)
        0.6931
    """
    check_rank(anchor, "anchor", 2)
    check_shapes(anchor=anchor, positive=positive)
    check_tensor(labels, "labels")
    count = anchor.shape[0]
    if labels._numel != count:
        raise invalid_argument(
            f"labels must hold {count} classes, but has shape {list(labels.shape)}."
        )
    same = _C.cast(_C.view(labels, [count, 1]) == _C.view(labels, [count]), anchor.dtype)
    logs = _C.log_softmax(anchor @ _C.transpose(positive, 0, 1), 1)
    lengths = _C.sum(_C.square(anchor) + _C.square(positive), 1, True)
    return _C.mean(_soft_losses(logs, same / _C.sum(same, 1, True), 1) + l2_reg / 4 * lengths)
