"""Each pass removes the calls that it should, keeps the rest, and changes no result."""

import numpy as np
import pytest

import paddle
import paddle.nn.functional as F
from paddle._graph.inference import Probes
from paddle._graph.interpreter import as_function
from paddle._graph.passes import optimize
from paddle._graph.tracer import Tracer, tracing


def noise(*shape):
    return paddle.to_tensor(np.random.default_rng(sum(shape)).uniform(0.5, 1.5, shape), "float32")


X, WEIGHT, MATRIX, ROW, ONE = noise(2, 3, 3, 3), noise(3, 3, 1, 1), noise(3, 3), noise(3), noise(1)
COLUMN, LAST_KEPT = noise(3, 1, 1), noise(3, 1, 2, 2)


def normalized(x, **options):
    return F.batch_norm(x, ROW, ROW, ROW, ROW, **options)


def optimized(function):
    tracer = Tracer()
    with tracing(tracer):
        result = function(tracer.add_parameter(Probes.of_spec(X.shape, X.dtype)))
    tracer.graph.body.results = tracer.values([result])
    optimize(tracer.graph)
    return tracer.graph


def used_twice(x):
    y = F.conv2d(x, WEIGHT)
    return normalized(y) * y


def accumulates(x):
    total = paddle.zeros([6])
    total[:3].add_(x[0, 0, 0])
    return total


def with_dead_call(x):
    paddle.exp(x)
    return paddle.tanh(x)


@pytest.mark.parametrize(
    ("function", "remaining"),
    [
        (lambda x: normalized(F.conv2d(x, WEIGHT, ROW)), "conv2d"),
        (lambda x: ONE * (F.conv2d(x, WEIGHT) + ROW.reshape([1, 3, 1, 1])) + COLUMN, "conv2d"),
        (
            lambda x: normalized(F.conv2d_transpose(x, MATRIX[..., None, None]) * COLUMN),
            "conv2d_transpose",
        ),
        (lambda x: F.conv2d(x, WEIGHT, data_format="NHWC") * ROW, "conv2d"),
        (lambda x: F.conv2d(x, WEIGHT) * ROW, "conv2d multiply"),
        (lambda x: normalized(F.conv2d(x, WEIGHT), data_format="NHWC"), "conv2d batch_norm"),
        (
            lambda x: F.conv2d_transpose(x, LAST_KEPT, groups=3) * COLUMN,
            "conv2d_transpose multiply",
        ),
        (lambda x: paddle.add(F.conv2d(x, WEIGHT), COLUMN, alpha=2), "conv2d add"),
        (used_twice, "conv2d batch_norm multiply"),
        (lambda x: paddle.matmul(x, MATRIX) + ROW, "linear"),
        (lambda x: paddle.matmul(x, MATRIX, transpose_y=True) + ROW, "matmul add"),
        (lambda x: ONE * x + ONE, "scale"),
        (lambda x: x * paddle.exp(ROW), "multiply"),
        (lambda x: paddle.tanh(paddle.scale(F.dropout(x, training=False))), "tanh"),
        (with_dead_call, "tanh"),
        (accumulates, "zeros getitem getitem add_"),
    ],
)
def test_a_graph_is_simplified(function, remaining):
    before, expected = WEIGHT.clone(), function(X).numpy()
    graph = optimized(function)
    assert [call.function.__name__ for call in graph.body.calls] == remaining.split()
    for _ in range(2):
        np.testing.assert_allclose(as_function(graph)(X)[0].numpy(), expected, rtol=1e-5)
    assert paddle.equal_all(WEIGHT, before)


def test_random_numbers_are_not_constants():
    function = as_function(optimized(lambda x: x + paddle.rand([3])))
    assert not paddle.equal_all(function(X)[0], function(X)[0])


def test_statistics_in_training_are_not_constants():
    mean, variance = paddle.zeros([3]), paddle.ones([3])
    graph = optimized(lambda x: F.batch_norm(x, mean, variance, training=True) + mean * 2)
    function = as_function(graph)
    assert not paddle.allclose(function(X)[0], function(X)[0])
