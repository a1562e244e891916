"""Calls between two ranks of the job. Tensors arrive in the order in which they were sent."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from paddle import Tensor
from paddle.distributed.communication.engine import Task
from paddle.distributed.communication.group import Group, or_world, settled

__all__ = ["P2POp", "batch_isend_irecv", "irecv", "isend", "recv", "send"]


def send(tensor: Tensor, dst: int = 0, group: Group | None = None, sync_op: bool = True) -> Task:
    """Send a tensor's elements.

    Args:
        tensor: It may be changed as soon as this returns.
        dst: The rank that calls `recv`.
        group: By default, the job.
        sync_op: Whether to wait.
    """
    group = or_world(group)
    return settled(group.channel.send(tensor, group.position(dst)), sync_op)


def recv(tensor: Tensor, src: int = 0, group: Group | None = None, sync_op: bool = True) -> Task:
    """Fill a tensor with the elements that another rank sends.

    Args:
        tensor: Has the shape and the dtype of the one that is sent.
        src: The rank that calls `send`.
        group: By default, the job.
        sync_op: Whether to wait.
    """
    group = or_world(group)
    return settled(group.channel.receive(tensor, group.position(src)), sync_op)


def isend(tensor: Tensor, dst: int, group: Group | None = None) -> Task:
    """`send` without waiting."""
    return send(tensor, dst, group, sync_op=False)


def irecv(tensor: Tensor, src: int | None = None, group: Group | None = None) -> Task:
    """`recv` without waiting."""
    return or_world(group).channel.receive(tensor, or_world(group).position(src))


class P2POp(NamedTuple):
    """A call of `isend` or `irecv`, for `batch_isend_irecv`."""

    op: Callable[[Tensor, int, Group | None], Task]
    tensor: Tensor
    peer: int
    group: Group | None = None


def batch_isend_irecv(p2p_op_list: Sequence[P2POp]) -> list[Task]:
    """Start several sends and receives, and return their tasks."""
    return [call.op(call.tensor, call.peer, call.group) for call in p2p_op_list]
