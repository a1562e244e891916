"""The older spellings of `paddle.geometric`, and sampling over several hops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import paddle
from paddle import geometric
from paddle._arguments import one_of
from paddle._errors import invalid_argument
from paddle.geometric import segment_max, segment_mean, segment_min, segment_sum

if TYPE_CHECKING:
    from paddle import Tensor

__all__ = [
    "graph_khop_sampler",
    "graph_reindex",
    "graph_sample_neighbors",
    "graph_send_recv",
    "segment_max",
    "segment_mean",
    "segment_min",
    "segment_sum",
]


def graph_send_recv(
    x: Tensor,
    src_index: Tensor,
    dst_index: Tensor,
    pool_type: str = "sum",
    out_size: int | Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """`geometric.send_u_recv`, whose `reduce_op` is `pool_type` here.

    Examples:
        >>> source, target = paddle.to_tensor([[0, 1], [1, 1]])
        >>> graph_send_recv(paddle.to_tensor([[1.0], [2.0]]), source, target).tolist()
        [[0.0], [3.0]]
    """
    one_of(pool_type, ("sum", "mean", "max", "min"), "pool_type")
    return geometric.send_u_recv(x, src_index, dst_index, pool_type, out_size)


def graph_reindex(
    x: Tensor,
    neighbors: Tensor,
    count: Tensor,
    value_buffer: Tensor | None = None,
    index_buffer: Tensor | None = None,
    flag_buffer_hashtable: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """`geometric.reindex_graph`. The flag says that the buffers are given.

    Examples:
        >>> x, neighbors, count = map(paddle.to_tensor, ([7], [9, 7], [2]))
        >>> [each.tolist() for each in graph_reindex(x, neighbors, count)]
        [[1, 0], [0, 0], [7, 9]]
    """
    if flag_buffer_hashtable and (value_buffer is None or index_buffer is None):
        raise invalid_argument("flag_buffer_hashtable needs value_buffer and index_buffer.")
    return geometric.reindex_graph(x, neighbors, count, value_buffer, index_buffer)


def graph_sample_neighbors(
    row: Tensor,
    colptr: Tensor,
    input_nodes: Tensor,
    eids: Tensor | None = None,
    perm_buffer: Tensor | None = None,
    sample_size: int = -1,
    return_eids: bool = False,
    flag_perm_buffer: bool = False,
    name: str | None = None,
) -> tuple[Tensor, ...]:
    """`geometric.sample_neighbors`. The flag says that `perm_buffer` is given.

    Examples:
        >>> row, colptr, nodes = map(paddle.to_tensor, ([1, 0], [0, 1, 2], [0]))
        >>> [each.tolist() for each in graph_sample_neighbors(row, colptr, nodes)]
        [[1], [1]]
    """
    if flag_perm_buffer and perm_buffer is None:
        raise invalid_argument("flag_perm_buffer needs perm_buffer.")
    return geometric.sample_neighbors(
        row, colptr, input_nodes, sample_size, eids, return_eids, perm_buffer
    )


def graph_khop_sampler(
    row: Tensor,
    colptr: Tensor,
    input_nodes: Tensor,
    sample_sizes: Sequence[int],
    sorted_eids: Tensor | None = None,
    return_eids: bool = False,
    name: str | None = None,
) -> tuple[Tensor, ...]:
    """Sample the nodes' neighbours, then theirs, and so on, and number the subgraph from 0.

    Args:
        row: The source of each edge, with the edges sorted by target.
        colptr: Where each target's edges start.
        input_nodes: The nodes to start from.
        sample_sizes: The most neighbours that a node gets in each hop; -1 takes all.
        sorted_eids: The id of each edge.
        return_eids: Whether to return the sampled edges' ids as well.

    Returns:
        The edges' sources and targets in the new numbers, each [edges, 1]; the old number of each
        node; and the new numbers of `input_nodes`.

    Examples:
        >>> row, colptr, nodes = map(paddle.to_tensor, ([1, 2, 0], [0, 1, 2, 3], [1]))
        >>> [each.flatten().tolist() for each in graph_khop_sampler(row, colptr, nodes, [1, 1])]
        [[1, 2], [0, 1], [1, 2, 0], [0]]
    """
    if not sample_sizes:
        raise invalid_argument("sample_sizes must have an entry for at least one hop.")
    frontier = starts = input_nodes.flatten()
    frontiers, sources, targets, ids = [], [], [], []
    for size in sample_sizes:
        neighbors, counts, *hop_ids = geometric.sample_neighbors(
            row, colptr, frontier, size, sorted_eids, return_eids
        )
        frontiers.append(frontier)
        sources.append(neighbors)
        targets.append(frontier.repeat_interleave(counts))
        ids += hop_ids
        frontier = paddle.unique(neighbors)

    # Nodes are numbered as they first appear.
    parts = [paddle.concat(each) for each in (frontiers, sources, targets)]
    nodes, first, inverse = paddle.unique(paddle.concat(parts), True, True)
    order = paddle.argsort(first)
    numbers = paddle.argsort(order)[inverse].astype(row.dtype)
    visited, source, target = numbers.split([len(part) for part in parts])
    result = source[:, None], target[:, None], nodes[order], visited[: len(starts)]
    return (*result, paddle.concat(ids)) if return_eids else result
