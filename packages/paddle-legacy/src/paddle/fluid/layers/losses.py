"""Losses and scores. A loss has one value for each example."""

from __future__ import annotations

import paddle
import paddle.nn.functional as F
from paddle import Tensor
from paddle.fluid.layers.arithmetic import at_least_1d

__all__ = ["accuracy", "cos_sim", "cross_entropy", "sigmoid_cross_entropy_with_logits"]


def cross_entropy(
    input: Tensor, label: Tensor, soft_label: bool = False, ignore_index: int = -100
) -> Tensor:
    """The cross-entropy of probabilities, with a last axis of size 1."""
    if not soft_label and label.ndim < input.ndim:
        label = label.unsqueeze(-1)
    return F.cross_entropy(input, label, None, ignore_index, "none", soft_label, use_softmax=False)


def sigmoid_cross_entropy_with_logits(
    x: Tensor,
    label: Tensor,
    ignore_index: int = -100,
    name: str | None = None,
    normalize: bool = False,
) -> Tensor:
    """The binary cross-entropy of each logit; `normalize` divides by how many are not ignored."""
    counts = (label != ignore_index).astype(x.dtype)
    losses = F.binary_cross_entropy_with_logits(x, label * counts, reduction="none") * counts
    return losses / counts.sum().clip(min=1) if normalize else losses


def accuracy(input: Tensor, label: Tensor, k: int = 1) -> Tensor:
    """The share of examples whose label is among the `k` best scores, of shape [1]."""
    return at_least_1d(paddle.metric.accuracy(input, label, k))


def cos_sim(X: Tensor, Y: Tensor) -> Tensor:
    """The cosine between each row of `X` and that of `Y`, which may have just one; a column."""
    return F.cosine_similarity(X.flatten(1), Y.flatten(1), axis=1).unsqueeze(1)
