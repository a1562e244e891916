"""Sampling over several hops, against upstream's results."""

import pytest

import paddle
from paddle.incubate import graph_khop_sampler

ROW = paddle.to_tensor([3, 7, 0, 9, 1, 4, 2, 9, 3, 9, 1, 9, 7])
COLPTR = paddle.to_tensor([0, 2, 4, 5, 6, 7, 9, 11, 11, 13, 13])


@pytest.mark.parametrize(
    ("nodes", "sizes", "expected"),
    [
        (
            [0, 8, 1, 2],
            [5],
            [
                [4, 5, 6, 5, 0, 6, 2],
                [0, 0, 1, 1, 2, 2, 3],
                [0, 8, 1, 2, 3, 7, 9],
                [0, 1, 2, 3],
                [0, 1, 11, 12, 2, 3, 4],
            ],
        ),
        (
            [5, 0],
            [5, -1],
            [[4, 2, 2, 3, 5], [0, 0, 1, 1, 2], [5, 0, 3, 7, 9, 4], [0, 1], [7, 8, 0, 1, 5]],
        ),
        ([7], [2, 2], [[], [], [7], [0], []]),
    ],
)
def test_whole_neighbourhoods(nodes, sizes, expected):
    found = graph_khop_sampler(ROW, COLPTR, paddle.to_tensor(nodes), sizes, paddle.arange(13), True)
    assert [each.flatten().tolist() for each in found] == expected


def test_sampled_edges_are_edges_of_the_graph():
    source, target, nodes, _, ids = graph_khop_sampler(
        ROW, COLPTR, paddle.to_tensor([0, 1, 5]), [1, 1], paddle.arange(13), True
    )
    assert target[:3, 0].tolist() == [0, 1, 2] and nodes[source[:, 0]].equal_all(ROW[ids])
    assert nodes[target[:, 0]].equal_all(paddle.searchsorted(COLPTR, ids, right=True) - 1)
