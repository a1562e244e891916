"""Losses for very many classes: hierarchical, adaptive and sampled softmaxes."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank, integer
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.framework.dtype import dtype
from paddle.nn.functional.activation import log_softmax
from paddle.nn.functional.loss._common import (
    IGNORE_INDEX,
    before_padding,
    check_shapes,
    class_indices,
    pick,
    reduce,
)
from paddle.tensor.linalg._matrices import positions

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = [
    "adaptive_log_softmax_with_loss",
    "class_center_sample",
    "hsigmoid_loss",
    "margin_cross_entropy",
]

_LARGEST_LOGIT = 40.0


@op
def hsigmoid_loss(
    input: Tensor,
    label: Tensor,
    num_classes: int,
    weight: Tensor,
    bias: Tensor | None = None,
    path_table: Tensor | None = None,
    path_code: Tensor | None = None,
    is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """The hierarchical sigmoid loss: one binary decision at each node on the path to a class.

    Logits are clipped to ±40, and a path shorter than the longest pays a constant `log(2)` for
    each missing node.

    Args:
        input: Features of shape [N, features].
        label: Class indices of shape [N] or [N, 1].
        num_classes: The number of leaves of the default, complete binary tree; at least 2.
        weight: One row for each inner node, shape [nodes, features].
        bias: One value for each inner node, shape [nodes, 1].
        path_table: For a tree of your own, each sample's nodes, padded with -1; shape [N, depth].
        path_code: With `path_table`, the turn to take at each node: 0 or 1.
        is_sparse: Makes no difference to the values: the gradient of `weight` is always dense.

    Returns:
        Shape [N, 1].

    Examples:
        >>> x, weight = paddle.ones([1, 3]), paddle.zeros([3, 3])
        >>> round(F.hsigmoid_loss(x, paddle.to_tensor([2]), 4, weight).item(), 4)
        1.3863
    """
    check_rank(input, "input", 2)
    check_rank(weight, "weight", 2)
    if integer(num_classes, "num_classes") < 2:
        raise invalid_argument(f"num_classes must be at least 2, but is {num_classes}.")
    indices = class_indices(input, label, 1)
    if path_table is None and path_code is None:
        _C.check_within(indices, 0, num_classes - 1, "label")
        # Numbering nodes from 1 at the root, the bits of a leaf's number spell its path.
        ancestors = (indices + num_classes) >> positions(int(num_classes - 1).bit_length(), input)
        path_table, path_code = (ancestors >> 1) - 1, ancestors & 1
    elif path_table is None or path_code is None:
        raise invalid_argument("path_table and path_code must be given together.")
    check_rank(path_table, "path_table", 2)
    check_shapes(path_table=path_table, path_code=path_code)
    on_path = before_padding(path_table)
    nodes = _C.where(on_path, path_table, 0)
    _C.check_within(nodes, 0, weight.shape[0] - 1, "each node, being a row of weight,")
    logits = _C.squeeze(_C.gather(weight, 0, [nodes]) @ _C.unsqueeze(input, -1), -1)
    if bias is not None:
        logits = logits + _C.gather(_C.view(bias, [-1]), 0, [nodes])
    logits = _C.where(on_path, _C.clip(logits, -_LARGEST_LOGIT, _LARGEST_LOGIT), 0)
    return _C.sum(_C.softplus(_C.where(path_code != 0, -logits, logits)), 1, True)


def cluster_log_probabilities(features: Tensor, weights: Sequence[Tensor]) -> Tensor:
    """The log-probabilities within one cluster of an adaptive softmax."""
    projection, classifier = weights
    return log_softmax(features @ projection @ classifier)


@op
def adaptive_log_softmax_with_loss(
    input: Tensor,
    label: Tensor,
    head_weight: Tensor,
    tail_weights: Sequence[Sequence[Tensor]],
    cutoffs: Sequence[int],
    head_bias: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The adaptive softmax of Grave et al., which scores a cluster of rare classes only on need.

    Args:
        input: Features of shape [N, features] or [features].
        label: Class indices of shape [N] or [], with frequent classes first.
        head_weight: Scores the first `cutoffs[0]` classes, then each cluster as a whole.
        tail_weights: For each cluster, a projection and the matrix that scores its classes.
        cutoffs: The first class of each cluster, followed by the number of classes.
        head_bias: Added to the head's scores.

    Returns:
        The log-probability of each label, and their negated mean.

    Examples:
        >>> head, tails = paddle.zeros([4, 2]), [[paddle.zeros([4, 1]), paddle.zeros([1, 2])]]
        >>> x, label = paddle.ones([2, 4]), paddle.to_tensor([0, 2])
        >>> logs, loss = F.adaptive_log_softmax_with_loss(x, label, head, tails, [1, 3])
        >>> [round(each, 4) for each in logs.exp().tolist()]
        [0.5, 0.25]
    """
    check_rank(input, "input", 1, 2)
    check_rank(label, "label", input.ndim - 1)
    if len(cutoffs) != len(tail_weights) + 1:
        raise invalid_argument(
            f"cutoffs must hold {len(tail_weights) + 1} numbers, one more than tail_weights, "
            f"but is {list(cutoffs)}."
        )
    features = input if input.ndim == 2 else input[None]
    indices = in_head = _C.view(class_indices(input, label, input.ndim - 1), [features.shape[0], 1])
    _C.check_within(indices, 0, cutoffs[-1] - 1, "label")
    logs = _C.full(indices.shape, 0, input.dtype, input._device)
    for cluster, (start, stop) in enumerate(itertools.pairwise(cutoffs)):
        belongs = (indices >= start) & (indices < stop)
        rows = _C.nonzero(belongs)[:, 0]
        within = cluster_log_probabilities(features[rows], tail_weights[cluster])
        logs = _C.scatter(logs, 0, [rows], pick(within, indices[rows] - start, 1), "add")
        in_head = _C.where(belongs, cutoffs[0] + cluster, in_head)
    head = _C.log_softmax(_C.linear(features, head_weight, head_bias), 1)
    logs = _C.view(logs + pick(head, in_head, 1), label.shape)
    return logs, -_C.mean(logs)


def _check_alone(group: object) -> None:
    if group is not None and group is not False and getattr(group, "nranks", None) != 1:
        raise invalid_argument(f"classes cannot be split across processes, but group is {group!r}.")


@op
def margin_cross_entropy(
    logits: Tensor,
    label: Tensor,
    margin1: float = 1.0,
    margin2: float = 0.5,
    margin3: float = 0.0,
    scale: float = 64.0,
    group: object = None,
    return_softmax: bool = False,
    reduction: str | None = "mean",
) -> Tensor | tuple[Tensor, Tensor]:
    """Cross-entropy where the true class scores `cos(margin1 * angle + margin2) - margin3`.

    Args:
        logits: The cosines between each sample and each class centre, shape [N, classes].
        label: Class indices of shape [N] or [N, 1].
        margin1: Multiplies the angle, as in SphereFace.
        margin2: Is added to the angle, as in ArcFace.
        margin3: Is subtracted from the cosine, as in CosFace.
        scale: Multiplies all the scores.
        group: None, False or a group of one process: this process holds all the classes.
        return_softmax: Whether to return the softmax of the scores too.
        reduction: "mean", "sum", or "none" or None for losses of shape [N, 1].

    Examples:
        >>> cosines, label = paddle.to_tensor([[0.0, 1.0]]), paddle.to_tensor([0])
        >>> round(F.margin_cross_entropy(cosines, label, margin2=0.0, margin3=0.5).item(), 3)
        96.0
    """
    check_rank(logits, "logits", 2)
    _check_alone(group)
    indices = class_indices(logits, label, 1)
    cosine = pick(logits, indices, 1)
    if margin1 != 1 or margin2 != 0:
        # Rounding can leave a cosine at or past ±1, where the angle has no finite gradient.
        is_extreme = _C.abs(cosine) >= 1
        extreme_angle = _C.acos(_C.sign(_C.detach(cosine)))
        angle = _C.where(is_extreme, extreme_angle, _C.acos(_C.where(is_extreme, 0, cosine)))
        cosine = _C.cos(margin1 * angle + margin2)
    scores = scale * _C.put_along_axis(logits, indices, cosine - margin3, 1, "assign")
    losses = _C.softmax_cross_entropy(scores, _C.squeeze(indices, 1), IGNORE_INDEX)
    loss = reduce(_C.unsqueeze(losses, 1), "none" if reduction is None else reduction)
    return (loss, _C.softmax(scores, 1)) if return_softmax else loss


@op
def class_center_sample(
    label: Tensor, num_classes: int, num_samples: int, group: object = None
) -> tuple[Tensor, Tensor]:
    """Choose the classes to score, as in Partial FC: those of the batch, then random others.

    Args:
        label: Class indices of shape [N].
        num_classes: The number of classes.
        num_samples: How many to choose. All the classes of the batch are kept, even if more.
        group: None, False or a group of one process: this process holds all the classes.

    Returns:
        The position of each label among the chosen classes, and the chosen classes.

    Examples:
        >>> labels, classes = F.class_center_sample(paddle.to_tensor([7, 2, 7]), 10, 4)
        >>> labels.tolist(), classes[:2].tolist(), len(classes)
        ([1, 0, 1], [2, 7], 4)
    """
    check_rank(label, "label", 1)
    _check_alone(group)
    if not 0 < integer(num_samples, "num_samples") <= integer(num_classes, "num_classes"):
        raise invalid_argument(
            f"num_samples must be from 1 to {num_classes}, but is {num_samples}."
        )
    _C.check_within(label, 0, num_classes - 1, "label")
    is_present = _C.scatter(
        _C.full([num_classes], 0, dtype.INT64, label._device), 0, [label], 1, "assign"
    )
    present = _C.nonzero(is_present)[:, 0]
    shuffled = _C.randperm(num_classes, dtype.INT64, label._device)
    others = shuffled[is_present[shuffled] == 0][: max(num_samples - len(present), 0)]
    remapped = is_present.cumsum(0)[label] - 1
    return _C.cast(remapped, label.dtype), _C.cast(_C.concat([present, others], 0), label.dtype)
