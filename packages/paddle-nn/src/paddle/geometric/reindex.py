"""Renumbering a sampled subgraph, so that its nodes count from 0."""

from __future__ import annotations

from collections.abc import Sequence

import paddle
from paddle import _C
from paddle._errors import invalid_argument
from paddle._op import op
from paddle._tensor import Tensor
from paddle.geometric._ids import ids
from paddle.sparse._pattern import owners, true_positions
from paddle.tensor._positions import positions, tensor_list

__all__ = ["reindex_graph", "reindex_heter_graph"]


def _reindex(
    x: Tensor, neighbors: Sequence[Tensor], counts: Sequence[Tensor]
) -> tuple[Tensor, Tensor, Tensor]:
    centres = ids(x, "x")
    listed, destinations = [centres], []
    for others, count in zip(neighbors, counts, strict=True):
        lengths = ids(count, "count", len(centres))
        listed.append(ids(others, "neighbors"))
        _C.check_within(lengths, 0, len(listed[-1]), "count")
        if (total := int(_C.sum(lengths))) != len(listed[-1]):
            raise invalid_argument(f"count adds up to {total} for {len(listed[-1])} neighbors.")
        destinations.append(owners(lengths))
    distinct, firsts, places = paddle.unique(_C.concat(listed, 0), True, True)
    fresh = true_positions(firsts >= len(centres))
    fresh = fresh[_C.argsort(firsts[fresh], 0)]
    order = _C.concat([places[: len(centres)], fresh], 0)
    numbers = _C.scatter(firsts, 0, [order], positions(len(order), x), "assign")[places]
    sources, targets = numbers[len(centres) :], numbers[_C.concat(destinations, 0)]
    return _C.cast(sources, x.dtype), _C.cast(targets, x.dtype), _C.cast(distinct[order], x.dtype)


@op
def reindex_graph(
    x: Tensor,
    neighbors: Tensor,
    count: Tensor,
    value_buffer: Tensor | None = None,
    index_buffer: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Number the nodes of `x` first, and then their other neighbours as they appear.

    Args:
        x: The nodes whose neighbours were sampled.
        neighbors, count: As `sample_neighbors` returns them.
        value_buffer, index_buffer: Scratch space, which is not needed.

    Returns:
        The new numbers of each edge's source and of its destination, and each node's old number.

    Examples:
        >>> x, neighbors, count = map(paddle.to_tensor, ([5, 7], [9, 7, 5], [2, 1]))
        >>> [part.tolist() for part in paddle.geometric.reindex_graph(x, neighbors, count)]
        [[2, 1, 0], [0, 0, 1], [5, 7, 9]]
    """
    return _reindex(x, [neighbors], [count])


@op
def reindex_heter_graph(
    x: Tensor,
    neighbors: Sequence[Tensor],
    count: Sequence[Tensor],
    value_buffer: Tensor | None = None,
    index_buffer: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Like `reindex_graph`, for several kinds of edge, which follow each other in the result.

    Args:
        x, value_buffer, index_buffer: As in `reindex_graph`.
        neighbors, count: A tensor for each kind of edge.

    Examples:
        >>> x, one = paddle.to_tensor([5]), paddle.to_tensor([1])
        >>> parts = paddle.geometric.reindex_heter_graph(x, [x + 4, x + 2], [one, one])
        >>> [part.tolist() for part in parts]
        [[1, 2], [0, 0], [5, 9, 7]]
    """
    if len(tensor_list(neighbors, "neighbors")) != len(tensor_list(count, "count")):
        raise invalid_argument(f"neighbors has {len(neighbors)} tensors, but count {len(count)}.")
    return _reindex(x, neighbors, count)
