"""Messages along edges. Those that are reduced are never stored edge by edge."""

from __future__ import annotations

import operator
from math import prod
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import integers, one_of
from paddle._errors import invalid_argument
from paddle._op import op
from paddle._tensor import Tensor
from paddle.geometric._ids import ids, row_count
from paddle.sparse._edges import as_nodes, quotient, reduce_edges, reduce_groups
from paddle.tensor._positions import broadcast_together

if TYPE_CHECKING:
    from paddle._typing import IntLike

__all__ = ["send_u_recv", "send_ue_recv", "send_uv"]

_MESSAGES = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "div": quotient}
_REDUCTIONS = ("sum", "mean", "max", "min")


def _edges(src_index: Tensor, dst_index: Tensor) -> tuple[Tensor, Tensor]:
    sources = ids(src_index, "src_index")
    return sources, ids(dst_index, "dst_index", len(sources))


def _target_count(x: Tensor, out_size: IntLike | None) -> int:
    rows, sizes = row_count(x, "x"), [0] if out_size is None else integers(out_size)
    if len(sizes) != 1:
        raise invalid_argument(f"out_size must be one integer, but is {sizes}.")
    return sizes[0] if sizes[0] > 0 else rows


def _with_same_rank(x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """Views whose axes after the first line up for broadcasting; there is at least one."""
    rows = row_count(x, "x"), row_count(y, "y")
    rank = max(x.ndim, y.ndim, 2)
    first, second = (
        _C.view(each, [count, *[1] * (rank - each.ndim), *each.shape[1:]])
        for each, count in zip((x, y), rows, strict=True)
    )
    return first, second


def _rows_at(x: Tensor, nodes: Tensor, name: str) -> Tensor:
    _C.check_within(nodes, 0, len(x) - 1, name, is_index=True)
    return _C.gather(x, 0, [nodes])


@op
def send_u_recv(
    x: Tensor,
    src_index: Tensor,
    dst_index: Tensor,
    reduce_op: str = "sum",
    out_size: IntLike | None = None,
    name: str | None = None,
) -> Tensor:
    """Send each node's features along its edges, and reduce what each node receives.

    Args:
        x: The features, [nodes, ...].
        src_index, dst_index: Where each edge starts and ends, in any order.
        reduce_op: "sum", "mean", "max" or "min". A node that receives nothing gets zeros, and the
            first of a tie gets the gradient.
        out_size: The number of rows in the result; that of `x` unless positive.

    Examples:
        >>> x = paddle.to_tensor([1.0, 2.0, 4.0])
        >>> src, dst = paddle.to_tensor([0, 2, 1]), paddle.to_tensor([1, 1, 0])
        >>> paddle.geometric.send_u_recv(x, src, dst).tolist()
        [2.0, 5.0, 0.0]
    """
    one_of(reduce_op, _REDUCTIONS, "reduce_op")
    count = _target_count(x, out_size)
    received = reduce_edges(as_nodes(x), *_edges(src_index, dst_index), count, reduce_op)
    return _C.view(received, [count, *x.shape[1:]])


@op
def send_ue_recv(
    x: Tensor,
    y: Tensor,
    src_index: Tensor,
    dst_index: Tensor,
    message_op: str = "add",
    reduce_op: str = "sum",
    out_size: IntLike | None = None,
    name: str | None = None,
) -> Tensor:
    """Like `send_u_recv`, but combine each message with the features of its edge.

    Args:
        x: The nodes' features, [nodes, ...].
        y: The edges' features, [edges, ...]. The other axes broadcast with those of `x`.
        src_index, dst_index, reduce_op, out_size: As in `send_u_recv`.
        message_op: "add", "sub", "mul" or "div", with the node's features first.

    Examples:
        >>> x, weights = paddle.to_tensor([[1.0], [2.0]]), paddle.to_tensor([10.0, 100.0])
        >>> src, dst = paddle.to_tensor([0, 1]), paddle.to_tensor([1, 1])
        >>> paddle.geometric.send_ue_recv(x, weights, src, dst, "mul").tolist()
        [[0.0], [210.0]]
    """
    one_of(message_op, _MESSAGES, "message_op")
    one_of(reduce_op, _REDUCTIONS, "reduce_op")
    count, (sources, targets) = _target_count(x, out_size), _edges(src_index, dst_index)
    x, y = _with_same_rank(x, y)
    if len(y) != len(sources):
        raise invalid_argument(f"y must have a row for each of {len(sources)} edges: {len(y)}.")
    features = broadcast_together([x[:0], y[:0]])[0].shape[1:]
    if message_op == "div" and x.dtype.is_integer and y.dtype.is_integer:
        # Each quotient is rounded on its own, so they cannot be summed as products.
        messages = quotient(_rows_at(x, sources, "src_index"), y)
        return reduce_groups(messages, targets, count, reduce_op)
    y = -y if message_op == "sub" else 1 / y if message_op == "div" else y

    # The axes along which y varies become the heads, and the others the width.
    order = [0, *sorted(range(1, y.ndim), key=lambda axis: y.shape[axis] == 1)]
    moved = _C.permute(_C.broadcast_to(x, [len(x), *features]), order)
    heads = prod(y.shape[1:])
    width = prod(size for size, own in zip(features, y.shape[1:], strict=True) if own == 1)
    nodes, weights = _C.view(moved, [len(x), heads, width]), _C.view(y, [len(y), heads])
    multiplies = message_op in ("mul", "div")
    received = reduce_edges(nodes, sources, targets, count, reduce_op, weights, multiplies)
    back = [order.index(axis) for axis in range(y.ndim)]
    return _C.contiguous(_C.permute(_C.view(received, [count, *moved.shape[1:]]), back))


@op
def send_uv(
    x: Tensor,
    y: Tensor,
    src_index: Tensor,
    dst_index: Tensor,
    message_op: str = "add",
    name: str | None = None,
) -> Tensor:
    """Features for each edge, from those at its two ends.

    Args:
        x: The features of the nodes as sources, [nodes, ...].
        y: Their features as destinations. The other axes broadcast with those of `x`.
        src_index, dst_index: Where each edge starts and ends.
        message_op: "add", "sub", "mul" or "div", with the source first.

    Examples:
        >>> x = paddle.to_tensor([[1.0], [5.0]])
        >>> paddle.geometric.send_uv(x, x, paddle.to_tensor([0]), paddle.to_tensor([1])).tolist()
        [[6.0]]
    """
    combine = _MESSAGES[one_of(message_op, _MESSAGES, "message_op")]
    sources, targets = _edges(src_index, dst_index)
    x, y = _with_same_rank(x, y)
    messages: Tensor = combine(_rows_at(x, sources, "src_index"), _rows_at(y, targets, "dst_index"))
    return messages
