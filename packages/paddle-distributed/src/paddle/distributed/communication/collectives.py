"""Calls that every member of a group makes, in the same order. None records a gradient.

Each takes a `group`, by default the job, and does nothing on a process outside it. With `sync_op`
false it returns at once, and the results are in place after the `wait` of the task that it returns.
Ranks are those of the job.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import paddle
from paddle import _C, Tensor
from paddle._errors import invalid_argument
from paddle.distributed.communication.engine import ReduceOp, Task
from paddle.distributed.communication.group import Group, or_world, settled

__all__ = [
    "all_gather",
    "all_reduce",
    "alltoall",
    "alltoall_single",
    "broadcast",
    "gather",
    "reduce",
    "reduce_scatter",
    "scatter",
]

Tensors = Tensor | list[Tensor]
"""One tensor for each member, or one that is cut into as many along its first axis."""


def _run(group: Group | None, sync_op: bool, start: Callable[[Group], Task]) -> Task:
    with paddle.no_grad():
        return settled(start(or_world(group)) if or_world(group).is_member() else Task(), sync_op)


def _parts(whole: Tensors | None, count: int, sizes: Sequence[int] | None = None) -> list[Tensor]:
    if not isinstance(whole, Tensor):
        return list(whole or ())
    rows = len(whole) if whole.ndim else -1
    sizes = sizes or [rows // count] * count
    if sum(sizes) != rows or len(sizes) != count:
        raise invalid_argument(f"shape {list(whole.shape)} cannot be cut into {list(sizes)} rows.")
    return [whole[sum(sizes[:i]) : sum(sizes[: i + 1])] for i in range(count)]


def _places(results: Tensors, like: Sequence[Tensor]) -> list[Tensor]:
    """Where to put a tensor from each member. A list gets new ones, unless it has such already."""
    if isinstance(results, list) and len(results) != len(like):
        results[:] = map(paddle.empty_like, like)
    return _parts(results, len(like))


def _only(position: int, x: Tensor, count: int) -> list[Tensor | None]:
    return [x if each == position else None for each in range(count)]


def all_reduce(
    tensor: Tensor, op: int = ReduceOp.SUM, group: Group | None = None, sync_op: bool = True
) -> Task:
    """Join the members' tensors, in place on each.

    Examples:
        >>> _ = paddle.distributed.all_reduce(x := paddle.ones([2]))
        >>> x.tolist()
        [1.0, 1.0]
    """
    return _run(group, sync_op, lambda g: g.channel.reduce(tensor, op))


def reduce(
    tensor: Tensor,
    dst: int,
    op: int = ReduceOp.SUM,
    group: Group | None = None,
    sync_op: bool = True,
) -> Task:
    """Join the members' tensors, in place on the rank `dst`.

    Examples:
        >>> _ = paddle.distributed.reduce(paddle.ones([2]), 0)
    """
    return _run(group, sync_op, lambda g: g.channel.reduce(tensor, op, g.position(dst)))


def broadcast(tensor: Tensor, src: int, group: Group | None = None, sync_op: bool = True) -> Task:
    """Give each member the elements of the rank `src`, in place.

    Examples:
        >>> _ = paddle.distributed.broadcast(paddle.ones([2]), 0)
    """
    return _run(group, sync_op, lambda g: g.channel.broadcast(tensor, g.position(src)))


def all_gather(
    tensor_list: Tensors, tensor: Tensor, group: Group | None = None, sync_op: bool = True
) -> Task:
    """Fill `tensor_list` with the `tensor` of each member.

    Examples:
        >>> _ = paddle.distributed.all_gather(found := [], paddle.ones([1]))
        >>> [x.tolist() for x in found]
        [[1.0]]
    """

    def start(g: Group) -> Task:
        sent = [tensor] * g.nranks
        return g.channel.exchange("all_gather", sent, _places(tensor_list, sent))

    return _run(group, sync_op, start)


def gather(
    tensor: Tensor,
    gather_list: list[Tensor] | None = None,
    dst: int = 0,
    group: Group | None = None,
    sync_op: bool = True,
) -> Task:
    """Fill `gather_list`, on the rank `dst`, with the `tensor` of each member.

    Examples:
        >>> _ = paddle.distributed.gather(paddle.ones([1]), found := [])
        >>> len(found)
        1
    """

    def start(g: Group) -> Task:
        received: Sequence[Tensor | None] = [None] * g.nranks
        if g.position(dst) == g.rank:
            received = _places([] if gather_list is None else gather_list, [tensor] * g.nranks)
        return g.channel.exchange("gather", _only(g.position(dst), tensor, g.nranks), received)

    return _run(group, sync_op, start)


def scatter(
    tensor: Tensor,
    tensor_list: Tensors | None = None,
    src: int = 0,
    group: Group | None = None,
    sync_op: bool = True,
) -> Task:
    """Fill each member's `tensor` with its own item of the `tensor_list` of the rank `src`.

    Examples:
        >>> _ = paddle.distributed.scatter(x := paddle.zeros([1]), [paddle.ones([1])])
        >>> x.tolist()
        [1.0]
    """

    def start(g: Group) -> Task:
        sent: Sequence[Tensor | None] = [None] * g.nranks
        sent = _parts(tensor_list, g.nranks) if g.position(src) == g.rank else sent
        return g.channel.exchange("scatter", sent, _only(g.position(src), tensor, g.nranks))

    return _run(group, sync_op, start)


def reduce_scatter(
    tensor: Tensor,
    tensor_list: Tensors,
    op: int = ReduceOp.SUM,
    group: Group | None = None,
    sync_op: bool = True,
) -> Task:
    """Fill the `tensor` of member i by joining item i of every member's `tensor_list`.

    Examples:
        >>> _ = paddle.distributed.reduce_scatter(x := paddle.zeros([1]), [paddle.ones([1])])
        >>> x.tolist()
        [1.0]
    """
    if op not in range(5):
        raise invalid_argument(f"op must be one of ReduceOp, but is {op!r}.")

    def start(g: Group) -> Task:
        terms = tensor.new_empty([g.nranks, *tensor.shape])
        join = (terms.sum, terms.max, terms.min, terms.prod, terms.mean)[op]
        task = g.channel.exchange("reduce_scatter", _parts(tensor_list, g.nranks), list(terms))
        return task.then(lambda: _C.set_value(tensor, join(0)))

    return _run(group, sync_op, start)


def alltoall(
    out_tensor_list: Tensors,
    in_tensor_list: Tensors,
    group: Group | None = None,
    sync_op: bool = True,
) -> Task:
    """Give item i of `in_tensor_list` to member i, and fill `out_tensor_list` with what they give.

    Examples:
        >>> _ = paddle.distributed.alltoall(found := [], [paddle.ones([1])])
        >>> len(found)
        1
    """

    def start(g: Group) -> Task:
        sent = _parts(in_tensor_list, g.nranks)
        return g.channel.exchange("alltoall", sent, _places(out_tensor_list, sent))

    return _run(group, sync_op, start)


def alltoall_single(
    out_tensor: Tensor,
    in_tensor: Tensor,
    in_split_sizes: Sequence[int] | None = None,
    out_split_sizes: Sequence[int] | None = None,
    group: Group | None = None,
    sync_op: bool = True,
) -> Task:
    """`alltoall` of runs of rows, which are equal unless their sizes are given.

    Examples:
        >>> _ = paddle.distributed.alltoall_single(x := paddle.zeros([1]), paddle.ones([1]))
        >>> x.tolist()
        [1.0]
    """

    def start(g: Group) -> Task:
        sent = _parts(in_tensor, g.nranks, in_split_sizes)
        return g.channel.exchange("alltoall", sent, _parts(out_tensor, g.nranks, out_split_sizes))

    return _run(group, sync_op, start)
