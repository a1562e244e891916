"""Reductions along edges, which sparse tensors and graph networks have in common."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING

from paddle import _C
from paddle.sparse._pattern import tally, true_positions
from paddle.tensor._positions import positions

if TYPE_CHECKING:
    from paddle._tensor import Tensor


def as_nodes(x: Tensor) -> Tensor:
    """View each row of `x` as a node with one head."""
    return _C.view(x, [len(x), 1, prod(x.shape[1:])])


def reduce_edges(
    x: Tensor,
    sources: Tensor,
    targets: Tensor,
    count: int,
    reduction: str,
    weights: Tensor | None = None,
    multiplies: bool = True,
) -> Tensor:
    """Reduce, for each of `count` targets, the messages that it gets; zeros if there are none.

    Args:
        x: The features, [nodes, heads, width].
        sources, targets: The two ends of each edge.
        count: The number of targets.
        reduction: "sum", "mean", "max" or "min".
        weights: [edges, heads], which each message is multiplied by or has added to it.
        multiplies: Which of the two.
    """
    if reduction in ("max", "min"):
        return _extremes(x, sources, targets, count, reduction == "max", weights, multiplies)
    dtype = x.dtype if weights is None else _C.result_type([x, weights])
    if reduction == "mean":
        x, weights = widened(x), None if weights is None else widened(weights)
    sums = _C.edge_sum(x, weights if multiplies else None, sources, targets, count)
    if weights is not None and not multiplies:
        sums = sums + _C.unsqueeze(reduce_groups(weights, targets, count, "sum"), 2)
    if reduction == "sum":
        return sums
    degrees = _C.view(_C.maximum(tally(targets, count), 1), [count, 1, 1])
    return _C.cast(quotient(sums, degrees), dtype)


def quotient(x: Tensor, y: Tensor) -> Tensor:
    """`x / y`, which for integers is an integer, rounded towards zero."""
    is_whole = x.dtype.is_integer and y.dtype.is_integer
    return x.divide(y, rounding_mode="trunc") if is_whole else x / y


def widened(x: Tensor) -> Tensor:
    """`x` in float32 if it is in half precision, in which a long sum would overflow."""
    return _C.cast(x, "float32") if x.dtype.label in ("float16", "bfloat16") else x


def _extremes(
    x: Tensor,
    sources: Tensor,
    targets: Tensor,
    count: int,
    largest: bool,
    weights: Tensor | None,
    multiplies: bool,
) -> Tensor:
    # Only the winning messages are formed, so the gradient flows back through their gathers.
    winners = _C.edge_winners(x, weights, sources, targets, count, largest, multiplies)
    reached = true_positions(tally(targets, count))
    is_everywhere = len(reached) == count
    winners = winners if is_everywhere else winners[reached]
    heads, lanes = _C.unsqueeze(positions(x.shape[1], x), 1), positions(x.shape[2], x)
    messages = _C.gather(x, 0, [sources[winners], heads, lanes])
    if weights is not None:
        weights = _C.gather(weights, 0, [winners, heads])
        messages = messages * weights if multiplies else messages + weights
    return messages if is_everywhere else placed(messages, [reached], [count])


def reduce_groups(values: Tensor, groups: Tensor, count: int, reduction: str) -> Tensor:
    """Reduce the rows of `values` that are in each of `count` groups."""
    rows = reduce_edges(as_nodes(values), positions(len(values), values), groups, count, reduction)
    return _C.view(rows, [count, *values.shape[1:]])


def placed(values: Tensor, coordinates: list[Tensor], sizes: list[int]) -> Tensor:
    """Zeros with leading axes of `sizes`, and the rows of `values` added at `coordinates`."""
    zeros = _C.full([*sizes, *values.shape[1:]], 0, values.dtype, values._device)
    return _C.scatter(zeros, 0, coordinates, values, "add")
