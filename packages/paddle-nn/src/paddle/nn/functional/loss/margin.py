"""Losses that ask for a margin between scores or distances."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.framework.dtype import dtype
from paddle.nn.functional.loss._common import (
    before_padding,
    check_class_weight,
    check_shapes,
    class_indices,
    is_class,
    pick,
    reduce,
    widened,
)
from paddle.tensor.linalg import vector_norm
from paddle.tensor.linalg._matrices import check_tensor

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = [
    "cosine_embedding_loss",
    "hinge_embedding_loss",
    "margin_ranking_loss",
    "multi_label_margin_loss",
    "multi_margin_loss",
    "triplet_margin_loss",
    "triplet_margin_with_distance_loss",
]

# Added to squared lengths, so that the cosine with a zero vector is zero.
_LEAST_SQUARED_LENGTH = 1e-11


def _by_sign(label: Tensor, similar: Tensor, dissimilar: Tensor) -> Tensor:
    return _C.where(label == 1, similar, _C.where(label == -1, dissimilar, 0))


@op
def margin_ranking_loss(
    input: Tensor,
    other: Tensor,
    label: Tensor,
    margin: float = 0.0,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """`max(0, margin - label * (input - other))`, with broadcasting.

    Args:
        input: The first scores.
        other: The second scores.
        label: 1 where `input` should be the higher, and -1 where `other` should.
        margin: The lead that costs nothing.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> first, second = paddle.to_tensor([1.0, 5.0]), paddle.to_tensor([3.0, 3.0])
        >>> F.margin_ranking_loss(first, second, paddle.ones([2]), reduction="none").tolist()
        [2.0, 0.0]
    """
    return reduce(_C.relu(margin - _C.subtract(input, other) * label), reduction)


@op
def hinge_embedding_loss(
    input: Tensor,
    label: Tensor,
    margin: float = 1.0,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """`input` where `label` is 1, `max(0, margin - input)` where it is -1, and zero elsewhere.

    Args:
        input: Distances.
        label: 1 for a similar pair and -1 for a dissimilar one; broadcasts with `input`.
        margin: The distance beyond which a dissimilar pair costs nothing.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> distances, label = paddle.full([2], 0.25), paddle.to_tensor([1, -1])
        >>> F.hinge_embedding_loss(distances, label, reduction="none").tolist()
        [0.25, 0.75]
    """
    check_tensor(input, "input")
    check_tensor(label, "label")
    return reduce(_by_sign(label, input, _C.relu(margin - input)), reduction)


@op
def cosine_embedding_loss(
    input1: Tensor,
    input2: Tensor,
    label: Tensor,
    margin: float = 0,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """`1 - cosine` for similar pairs, and `max(0, cosine - margin)` for dissimilar ones.

    Args:
        input1: Embeddings of shape [N, features] or [features].
        input2: Embeddings of the same shape.
        label: Shape [N]: 1 for a similar pair and -1 for a dissimilar one.
        margin: The cosine below which a dissimilar pair costs nothing.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> first, second = paddle.to_tensor([[1.0, 0.0]]), paddle.to_tensor([[0.0, 1.0]])
        >>> F.cosine_embedding_loss(first, second, paddle.to_tensor([1])).item()
        1.0
    """
    check_rank(input1, "input1", 1, 2)
    check_shapes(input1=input1, input2=input2)
    check_rank(label, "label", 1)
    first, second = widened(input1), widened(input2)
    squares = [_C.sum(_C.square(each), -1) + _LEAST_SQUARED_LENGTH for each in (first, second)]
    cosine = _C.cast(_C.sum(first * second, -1) / _C.sqrt(squares[0] * squares[1]), input1.dtype)
    return reduce(_by_sign(label, 1 - cosine, _C.relu(cosine - margin)), reduction)


@op(spellings={"anchor": "input"})
def triplet_margin_loss(
    input: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    epsilon: float = 1e-06,
    swap: bool = False,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """`triplet_margin_with_distance_loss` with the p-norm of the difference as the distance.

    Args:
        input: The anchors, with features along the last axis.
        positive: Examples that should be near them, of the same shape.
        negative: Examples that should be far from them, of the same shape.
        margin: How much farther a negative must be to cost nothing; not negative.
        p: The order of the norm.
        epsilon: Added to each difference.
        swap: Whether a negative's distance is that to the nearer of the anchor and the positive.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> anchor, near, far = paddle.to_tensor([[[0.0]], [[2.0]], [[2.5]]])
        >>> round(F.triplet_margin_loss(anchor, near, far).item(), 4)
        0.5
    """

    def distance(first: Tensor, second: Tensor) -> Tensor:
        return vector_norm(first - second + epsilon, p, -1)

    return reduce(_triplet_losses(input, positive, negative, distance, margin, swap), reduction)


@op(spellings={"anchor": "input"})
def triplet_margin_with_distance_loss(
    input: Tensor,
    positive: Tensor,
    negative: Tensor,
    distance_function: Callable[[Tensor, Tensor], Tensor] | None = None,
    margin: float = 1.0,
    swap: bool = False,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """`max(0, distance(input, positive) - distance(input, negative) + margin)`.

    Args:
        input: The anchors.
        positive: Examples that should be near them, of the same shape.
        negative: Examples that should be far from them, of the same shape.
        distance_function: Gives distances, which must not be negative; Euclidean by default.
        margin: How much farther a negative must be to cost nothing; not negative.
        swap: Whether a negative's distance is that to the nearer of the anchor and the positive.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> anchor, near, far = paddle.to_tensor([[0.0], [2.0], [2.5]])
        >>> F.triplet_margin_with_distance_loss(anchor, near, far, lambda a, b: abs(a - b)).item()
        0.5
    """
    if distance_function is None:
        return triplet_margin_loss(
            input, positive, negative, margin, swap=swap, reduction=reduction
        )

    def distance(first: Tensor, second: Tensor) -> Tensor:
        distances = distance_function(first, second)
        _C.check_within(distances, 0, math.inf, "the result of distance_function")
        return distances

    return reduce(_triplet_losses(input, positive, negative, distance, margin, swap), reduction)


def _triplet_losses(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    distance: Callable[[Tensor, Tensor], Tensor],
    margin: float,
    swap: bool,
) -> Tensor:
    if margin < 0:
        raise invalid_argument(f"margin must not be negative, but is {margin}.")
    check_shapes(input=anchor, positive=positive, negative=negative)
    near, far = distance(anchor, positive), distance(anchor, negative)
    if swap:
        far = _C.minimum(far, distance(positive, negative))
    return _C.relu(near - far + margin)


@op
def multi_margin_loss(
    input: Tensor,
    label: Tensor,
    p: int = 1,
    margin: float = 1.0,
    weight: Tensor | None = None,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The hinge loss between the true class and each other one, divided by the number of classes.

    Args:
        input: Scores of shape [N, classes].
        label: Class indices of shape [N].
        p: The power that each hinge is raised to.
        margin: The lead of the true class that costs nothing.
        weight: One weight for each class; a sample gets that of its label.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> F.multi_margin_loss(paddle.to_tensor([[1.0, 3.0]]), paddle.to_tensor([0])).item()
        1.5
    """
    check_rank(input, "input", 2)
    indices = class_indices(input, label, 1)
    hinges = _C.relu(margin - pick(input, indices, 1) + input) ** p
    losses = _C.mean(_C.where(is_class(indices, input.shape[1]), 0, hinges), 1)
    if weight is not None:
        check_rank(weight, "weight", 1, 2)
        weight = _C.squeeze(weight, 1) if weight.shape[1:] == [1] else weight
        check_class_weight(weight, input.shape[1])
        losses = losses * _C.gather(weight, 0, [_C.squeeze(indices, 1)])
    return reduce(losses, reduction)


@op
def multi_label_margin_loss(
    input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """The hinge loss between each true and each false class, divided by the number of classes.

    Args:
        input: Scores of shape [N, classes].
        label: Of the same shape. Each row lists the true classes, up to its first -1.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> scores, label = paddle.to_tensor([[1.0, 3.0]]), paddle.to_tensor([[0, -1]])
        >>> F.multi_label_margin_loss(scores, label).item()
        1.5
    """
    check_rank(input, "input", 2)
    check_shapes(input=input, label=label)
    classes = input.shape[1]
    _C.check_within(label, -1, classes - 1, "label")
    is_listed = before_padding(label)
    indices = _C.where(is_listed, _C.cast(label, dtype.INT64), 0)
    is_true = _C.any(is_class(indices[..., None], classes) & is_listed[..., None], 1, True)
    hinges = _C.relu(1 - _C.take_along_axis(input, indices, 1)[..., None] + input[:, None])
    return reduce(
        _C.sum(_C.where(is_listed[..., None] & ~is_true, hinges, 0), [1, 2]) / classes, reduction
    )
