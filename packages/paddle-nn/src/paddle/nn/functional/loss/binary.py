"""Losses for yes-or-no decisions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank
from paddle._op import op
from paddle.nn.functional.loss._common import (
    IGNORE_INDEX,
    check_shapes,
    matching_label,
    reduce,
    widened,
)

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = [
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "log_loss",
    "multi_label_soft_margin_loss",
    "sigmoid_focal_loss",
    "soft_margin_loss",
]

# These bounds keep the loss and the gradient of a probability of exactly 0 or 1 finite.
_LOWEST_LOGARITHM = -100.0
_LOWEST_VARIANCE = 1e-12


def _weighted(losses: Tensor, weight: Tensor | None) -> Tensor:
    return losses if weight is None else losses * weight


@op
def binary_cross_entropy(
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """`-label * log(input) - (1 - label) * log(1 - input)`, with logarithms of at least -100.

    Args:
        input: Probabilities, from 0 to 1.
        label: The true probabilities, of the same shape.
        weight: Multiplies the losses, with broadcasting.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> round(F.binary_cross_entropy(paddle.to_tensor([0.5]), paddle.ones([1])).item(), 4)
        0.6931
    """
    label = matching_label(input, label)
    _C.check_within(input, 0, 1, "input")
    (yes, no), truth = _logarithms(_C.detach(input)), _C.detach(label)
    losses, inputs = -truth * yes - (1 - truth) * no, [input, label]
    (losses,) = _C.attach_gradient(
        "binary_cross_entropy", inputs, [losses], inputs, _bounded_gradient
    )
    return reduce(_weighted(losses, weight), reduction)


def _logarithms(probability: Tensor) -> tuple[Tensor, Tensor]:
    yes, no = _C.log(probability), _C.log1p(-probability)
    return _C.maximum(yes, _LOWEST_LOGARITHM), _C.maximum(no, _LOWEST_LOGARITHM)


def _bounded_gradient(grads: list[Tensor], saved: list[Tensor]) -> list[Tensor | None]:
    (grad,), (input, label) = grads, saved
    probability = widened(input)
    slope = (probability - label) / _C.maximum(probability * (1 - probability), _LOWEST_VARIANCE)
    input_grad = _C.cast(grad * slope, input.dtype)
    if label.stop_gradient:
        return [input_grad, None]
    yes, no = _logarithms(input)
    return [input_grad, _C.cast(grad * (no - yes), label.dtype)]


def _logistic_losses(logit: Tensor, label: Tensor, pos_weight: Tensor | None = None) -> Tensor:
    # softplus(logit) and softplus(-logit) share their curved part. With `abs` and `relu` in place
    # of `where`, the gradient at a logit of zero would be wrong.
    above = _C.where(logit > 0, logit, 0)
    below = _C.where(logit > 0, 0, -logit)
    curve = _C.log1p(_C.exp(-(above + below)))
    return _weighted(label, pos_weight) * (below + curve) + (1 - label) * (above + curve)


@op(spellings={"input": "logit"})
def binary_cross_entropy_with_logits(
    logit: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """The `binary_cross_entropy` of `sigmoid(logit)`, exact even for large logits.

    Args:
        logit: Log-odds.
        label: The true probabilities, of the same shape. A label of -100 has a loss of zero.
        weight: Multiplies the losses, with broadcasting.
        reduction: "mean", "sum" or "none".
        pos_weight: Multiplies the term of the positive class, with broadcasting.

    Examples:
        >>> logit, label = paddle.to_tensor([200.0]), paddle.to_tensor([0.0])
        >>> F.binary_cross_entropy_with_logits(logit, label).item()
        200.0
    """
    label = matching_label(logit, label)
    losses = _C.where(label == IGNORE_INDEX, 0, _logistic_losses(logit, label, pos_weight))
    return reduce(_weighted(losses, weight), reduction)


@op
def log_loss(
    input: Tensor, label: Tensor, epsilon: float = 0.0001, name: str | None = None
) -> Tensor:
    """`-label * log(input + epsilon) - (1 - label) * log(1 - input + epsilon)`, unreduced.

    Args:
        input: Probabilities of shape [N, 1].
        label: The true probabilities, of the same shape.
        epsilon: Keeps the logarithms finite.

    Examples:
        >>> round(F.log_loss(paddle.to_tensor([[0.5]]), paddle.to_tensor([[1.0]])).item(), 3)
        0.693
    """
    check_rank(input, "input", 2)
    label = matching_label(input, label)
    return -label * _C.log(input + epsilon) - (1 - label) * _C.log(1 - input + epsilon)


@op
def sigmoid_focal_loss(
    logit: Tensor,
    label: Tensor,
    normalizer: Tensor | None = None,
    alpha: float = 0.25,
    gamma: float = 2.0,
    reduction: str = "sum",
    name: str | None = None,
) -> Tensor:
    """The focal loss of Lin et al.: a binary cross-entropy that plays down easy examples.

    Args:
        logit: Log-odds.
        label: 1 for a positive example and 0 for a negative one, of the same shape.
        normalizer: Divides the losses; usually the number of positive examples.
        alpha: The weight of positive examples; negative ones get `1 - alpha`.
        gamma: Each loss is scaled by the probability of a mistake, raised to this power.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> round(F.sigmoid_focal_loss(paddle.zeros([1, 1]), paddle.ones([1, 1])).item(), 4)
        0.0433
    """
    label = matching_label(logit, label)
    if normalizer is not None:
        check_rank(normalizer, "normalizer", 0, 1)
    mistake = label * _C.sigmoid(-logit) + (1 - label) * _C.sigmoid(logit)
    balance = alpha * label + (1 - alpha) * (1 - label)
    # Below a power of 1, a certain and correct prediction would have an infinite gradient.
    focus = mistake**gamma if gamma >= 1 else _C.where(mistake == 0, 1, mistake) ** gamma
    losses = balance * focus * _logistic_losses(logit, label)
    return reduce(losses if normalizer is None else losses / normalizer, reduction)


@op
def soft_margin_loss(
    input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """`log(1 + exp(-label * input))`.

    Args:
        input: Scores.
        label: 1 or -1, of the same shape.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> F.soft_margin_loss(paddle.to_tensor([200.0]), paddle.to_tensor([-1])).item()
        200.0
    """
    check_shapes(input=input, label=label)
    return reduce(_C.softplus(-_C.cast(label, input.dtype) * input), reduction)


@op
def multi_label_soft_margin_loss(
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The binary cross-entropy of each class's logit, averaged over the classes.

    Args:
        input: Log-odds of shape [..., classes].
        label: 1 for each class that applies and 0 for the others, of the same shape.
        weight: Multiplies the classes' losses, with broadcasting.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> logits, label = paddle.to_tensor([[80.0, 80.0]]), paddle.to_tensor([[1.0, 0.0]])
        >>> F.multi_label_soft_margin_loss(logits, label).item()
        40.0
    """
    losses = _logistic_losses(input, matching_label(input, label))
    return reduce(_C.mean(_weighted(losses, weight), -1), reduction)
