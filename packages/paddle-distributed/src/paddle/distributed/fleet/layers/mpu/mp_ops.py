"""The steps of tensor parallelism, under the names by which model libraries call them."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument, require
from paddle.distributed.communication import Group, ReduceOp
from paddle.distributed.communication.differentiable import joined, kept, moved, own_part, summed
from paddle.distributed.communication.group import or_world
from paddle.nn import functional as F

__all__ = [
    "_c_concat",
    "_c_identity",
    "_c_lookup_table",
    "_c_softmax_with_cross_entropy",
    "_c_split",
    "_mp_allreduce",
]


def _c_identity(
    tensor: Tensor, group: Group | None = None, skip_c_identity_dynamic: bool = False
) -> Tensor:
    """The same tensor, whose gradient is summed over the group. The last argument is a hint."""
    return moved(tensor, kept, summed, or_world(group))


def _c_concat(tensor: Tensor, group: Group | None = None) -> Tensor:
    """The members' tensors, joined along the last axis."""
    return moved(tensor, joined, own_part, or_world(group), -1)


def _c_split(tensor: Tensor, group: Group | None = None) -> Tensor:
    """This member's part of the last axis."""
    return moved(tensor, own_part, joined, or_world(group), -1)


def _mp_allreduce(
    tensor: Tensor, op: int = ReduceOp.SUM, group: Group | None = None, *hints: Any, **more: Any
) -> Tensor:
    """The sum of the members' tensors, from which each goes on to the same loss."""
    require(op == ReduceOp.SUM, "only a sum has this gradient.")
    return moved(tensor, summed, kept, or_world(group))


def _c_lookup_table(
    table: Tensor,
    index: Tensor,
    start_index: int = 0,
    vocab_size: int = -1,
    name: str | None = None,
) -> Tensor:
    """The rows of a table that starts at `start_index` of a larger one, and zeros for the rest."""
    if vocab_size >= 0 and ((index < 0) | (index >= vocab_size)).any():
        raise invalid_argument(f"an index is outside the vocabulary of {vocab_size}.")
    local = index - start_index
    is_here = (local >= 0) & (local < len(table))
    rows = F.embedding(local.clip(0, len(table) - 1), table)
    return paddle.where(is_here.unsqueeze(-1), rows, 0.0)


def _c_softmax_with_cross_entropy(
    logits: Tensor,
    label: Tensor,
    group: Group | None = None,
    return_softmax: bool = False,
    ignore_index: int = -100,
) -> Any:
    """The loss of each position, where the members share the last axis of the logits."""
    group, classes = or_world(group), logits.shape[-1]
    label = label if label.ndim == logits.ndim else label.unsqueeze(-1)
    is_counted = label != ignore_index
    if (is_counted & ((label < 0) | (label >= classes * group.nranks))).any():
        raise invalid_argument(f"a label is outside the {classes * group.nranks} classes.")
    shifted = logits - summed(logits.max(-1, keepdim=True), group, op=ReduceOp.MAX)
    local, weights = label - group.rank * classes, shifted.exp()
    picked = shifted.take_along_axis(local.clip(0, classes - 1), -1)
    picked = paddle.where((local >= 0) & (local < classes), picked, 0.0)
    sums = _mp_allreduce(paddle.stack([weights.sum(-1, keepdim=True), picked]), group=group)
    loss = paddle.where(is_counted, sums[0].log() - sums[1], 0.0)
    return (loss, (weights / sums[0]).detach()) if return_softmax else loss
