"""Moves of a tensor among a group, and the means to pair one with another for its gradient."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument
from paddle.autograd import PyLayer
from paddle.distributed.communication.collectives import all_gather, reduce_scatter
from paddle.distributed.communication.engine import ReduceOp
from paddle.distributed.communication.group import Group

Move: TypeAlias = Callable[[Tensor, Group, int], Tensor]
"""Takes this rank's tensor, the group, and the axis that is cut or joined."""


def _equal_parts(x: Tensor, group: Group, axis: int) -> list[Tensor]:
    if x.shape[axis] % group.nranks:
        raise invalid_argument(
            f"axis {axis} of shape {list(x.shape)} cannot be shared by {group.nranks} ranks."
        )
    return list(x.split(group.nranks, axis))


def kept(x: Tensor, group: Group, axis: int = 0) -> Tensor:
    return x.clone()


def summed(x: Tensor, group: Group, axis: int = 0, op: int = ReduceOp.SUM) -> Tensor:
    group.channel.reduce(total := x.detach().clone(), op).wait()
    return total


def joined(x: Tensor, group: Group, axis: int) -> Tensor:
    all_gather(parts := list[Tensor](), x, group)
    return paddle.concat(parts, axis)


def own_part(x: Tensor, group: Group, axis: int) -> Tensor:
    return _equal_parts(x, group, axis)[group.rank]


def own_part_of_sum(x: Tensor, group: Group, axis: int) -> Tensor:
    parts = _equal_parts(x, group, axis)
    reduce_scatter(total := paddle.empty_like(parts[0]), parts, group=group)
    return total


class _Moved(PyLayer):
    @staticmethod
    def forward(ctx: Any, x: Tensor, there: Move, back: Move, group: Group, axis: int) -> Tensor:
        ctx.way_back = back, there, group, axis
        return there(x, group, axis)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return moved(grad, *ctx.way_back)


def moved(x: Tensor, there: Move, back: Move, group: Group, axis: int = 0) -> Tensor:
    """`there(x)`, whose gradient is `back(grad)`."""
    result: Tensor = x if group.nranks == 1 else _Moved.apply(x, there, back, group, axis)
    return result
