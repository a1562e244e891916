"""Drawing some neighbours of each node, from a graph stored as compressed columns."""

from __future__ import annotations

import math

from paddle import _C
from paddle._errors import invalid_argument
from paddle._op import op
from paddle._tensor import Tensor
from paddle.geometric._ids import ids, vector
from paddle.sparse._pattern import ranges
from paddle.tensor._positions import at_least, check_index

__all__ = ["sample_neighbors", "weighted_sample_neighbors"]


def _sample(
    row: Tensor,
    colptr: Tensor,
    weights: Tensor | None,
    input_nodes: Tensor,
    sample_size: int,
    eids: Tensor | None,
    return_eids: bool,
) -> tuple[Tensor, ...]:
    if return_eids and eids is None:
        raise invalid_argument("eids must be given if return_eids is True.")
    # Nothing here may touch the whole graph, which can be far larger than the sample.
    check_index(row, "row")
    check_index(colptr, "colptr")
    row, colptr = vector(row, "row"), vector(colptr, "colptr")
    weights = None if weights is None else vector(weights, "edge_weight", len(row))
    nodes = ids(input_nodes, "input_nodes")
    _C.check_within(nodes, 0, len(colptr) - 2, "input_nodes", is_index=True)
    starts, ends = _C.cast(colptr[nodes], "int64"), _C.cast(colptr[nodes + 1], "int64")
    _C.check_within(_C.stack([starts, ends], 0), 0, len(row), "colptr")
    degrees = counts = ends - starts
    _C.check_within(degrees, 0, len(row), "each step in colptr")
    owners, edges = ranges(starts, degrees)
    if at_least(sample_size, -1, "sample_size") >= 0:
        # A race of exponential clocks, whose first few are a sample without replacement.
        times = -_C.log1p(-_C.uniform([len(edges)], "float64", 0.0, 1.0, 0, row._device))
        if weights is not None:
            rates = _C.detach(weights)[edges]
            _C.check_within(rates, 0, math.inf, "edge_weight")
            times = times / _C.abs(rates)
        order = _C.argsort(_C.where(degrees[owners] > sample_size, times, 0), 0)
        order = order[_C.argsort(owners[order], 0)]
        counts = _C.minimum(degrees, sample_size)
        edges = edges[order[ranges(_C.cumsum(degrees, 0) - degrees, counts)[1]]]
    drawn = row[edges], _C.cast(counts, "int32")
    if return_eids and eids is not None:
        return (*drawn, vector(eids, "eids", len(row))[edges])
    return drawn


@op
def sample_neighbors(
    row: Tensor,
    colptr: Tensor,
    input_nodes: Tensor,
    sample_size: int = -1,
    eids: Tensor | None = None,
    return_eids: bool = False,
    perm_buffer: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, ...]:
    """Draw neighbours of each of some nodes, evenly and without replacement.

    Args:
        row: The neighbours of node 0, then those of node 1, and so on.
        colptr: Where each node's neighbours start in `row`, and the last one's end.
        input_nodes: The nodes to draw for.
        sample_size: The most neighbours to draw for a node; -1 takes them all.
        eids: An id for each edge.
        return_eids: Whether to return the ids of the edges drawn.
        perm_buffer: Scratch space, which is not needed.

    Returns:
        The neighbours, their number for each node as int32, and the edges' ids if asked for.

    Examples:
        >>> row, colptr, nodes = map(paddle.to_tensor, ([1, 2, 0, 0], [0, 2, 3, 4], [0, 2]))
        >>> [part.tolist() for part in paddle.geometric.sample_neighbors(row, colptr, nodes)]
        [[1, 2, 0], [2, 1]]
    """
    return _sample(row, colptr, None, input_nodes, sample_size, eids, return_eids)


@op
def weighted_sample_neighbors(
    row: Tensor,
    colptr: Tensor,
    edge_weight: Tensor,
    input_nodes: Tensor,
    sample_size: int = -1,
    eids: Tensor | None = None,
    return_eids: bool = False,
    name: str | None = None,
) -> tuple[Tensor, ...]:
    """Like `sample_neighbors`, but draw each edge in proportion to its weight.

    Args:
        row, colptr, input_nodes, sample_size, eids, return_eids: As in `sample_neighbors`.
        edge_weight: One for each edge, not negative.

    Examples:
        >>> row, colptr, weight = map(paddle.to_tensor, ([7, 8], [0, 2], [0.0, 1.0]))
        >>> node = paddle.to_tensor([0])
        >>> paddle.geometric.weighted_sample_neighbors(row, colptr, weight, node, 1)[0].tolist()
        [8]
    """
    weights = vector(edge_weight, "edge_weight")
    return _sample(row, colptr, weights, input_nodes, sample_size, eids, return_eids)
