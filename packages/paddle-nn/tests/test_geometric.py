"""Graphs large enough to be shared among threads, and the laws of the samplers."""

import numpy as np
import pytest
from scipy import stats

import paddle
from paddle import _C, geometric


@pytest.fixture
def threads():
    before = _C.get_num_threads()
    yield _C.set_num_threads
    _C.set_num_threads(before)


@pytest.mark.parametrize("is_sorted", [False, True])
@pytest.mark.parametrize(
    ("how", "ufunc", "start"), [("sum", np.add, 0), ("max", np.maximum, -np.inf)]
)
def test_threads_do_not_change_the_result(threads, is_sorted, how, ufunc, start):
    random = np.random.default_rng(0)
    x, weights = random.normal(size=(50, 37)), random.normal(size=(9000, 1))
    src, dst = random.integers(0, 50, (2, 9000))
    dst = np.sort(dst) if is_sorted else dst
    expected = np.full(x.shape, start, float)
    ufunc.at(expected, dst, x[src] * weights)

    def run(count):
        threads(count)
        inputs = [paddle.to_tensor(each, stop_gradient=False) for each in (x, weights)]
        result = geometric.send_ue_recv(*inputs, *map(paddle.to_tensor, (src, dst)), "mul", how)
        return [each.numpy() for each in (result, *paddle.grad(result.square(), inputs))]

    alone, shared = run(1), run(3)
    np.testing.assert_allclose(alone[0], expected, atol=1e-12)
    for first, second in zip(alone, shared, strict=True):
        np.testing.assert_array_equal(first, second)


def test_the_first_of_a_tie_gets_the_gradient():
    x = paddle.to_tensor([1.0, 2.0, 2.0], stop_gradient=False)
    geometric.segment_max(x, paddle.zeros([3], "int64")).backward()
    assert x.grad.tolist() == [0, 1, 0]


def test_a_long_mean_in_half_precision_does_not_overflow():
    mean = geometric.segment_mean(paddle.full([100], 1000, "float16"), paddle.zeros([100], "int64"))
    assert mean.dtype == paddle.float16 and mean.tolist() == [1000]


def test_a_repeated_centre_keeps_its_places():
    parts = geometric.reindex_graph(*map(paddle.to_tensor, ([1, 1, 2], [8, 1, 2], [1, 1, 1])))
    assert [part.tolist() for part in parts] == [[3, 1, 2], [1, 1, 2], [1, 1, 2, 8]]


@pytest.mark.parametrize("weights", [None, [1.0, 2.0, 3.0, 4.0]])
def test_pairs_of_neighbours_follow_their_law(weights):
    paddle.seed(0)
    graph, nodes = (paddle.arange(4), paddle.to_tensor([0, 4])), paddle.zeros([6000], "int64")
    if weights is None:
        drawn, _ = geometric.sample_neighbors(*graph, nodes, 2)
    else:
        drawn, _ = geometric.weighted_sample_neighbors(*graph, paddle.to_tensor(weights), nodes, 2)
    seen = np.bincount(drawn.numpy().reshape(-1, 2) @ [4, 1], minlength=16).reshape(4, 4)
    share = np.array(weights or [1] * 4) / sum(weights or [4])
    law, is_pair = np.outer(share / (1 - share), share), ~np.eye(4, dtype=bool)
    assert stats.chisquare(seen[is_pair], 6000 * law[is_pair]).pvalue > 0.001
