import numpy as np
import pytest

import paddle
from paddle import nn
from paddle._graph.inference import Probes
from paddle._graph.interpreter import as_function
from paddle._graph.tracer import NotCapturable, Tracer, tracing


def trace(function, *shapes):
    tracer = Tracer(has_symbolic_sizes=True)
    with tracing(tracer):
        inputs = [tracer.add_parameter(Probes.of_spec(shape, paddle.float32)) for shape in shapes]
        tracer.graph.body.results = tracer.values(function(*inputs))
    return tracer.graph


def test_a_network_runs_at_other_sizes_with_gradients_and_running_statistics():
    net = nn.Sequential(
        nn.Conv2D(3, 4, 3), nn.BatchNorm2D(4), nn.AdaptiveAvgPool2D(2), nn.Flatten()
    )
    graph = trace(net, [-1, 3, -1, 9])
    assert graph.body.results.shape == (-1, 16)
    assert not net[1]._mean.any()
    x = paddle.rand([5, 3, 7, 9])
    result = as_function(graph)(x)
    assert net[1]._mean.any()
    np.testing.assert_array_equal(result.numpy(), net(x).numpy())
    got, want = (paddle.grad(y.square().sum(), net[0].weight)[0] for y in (result, net(x)))
    np.testing.assert_array_equal(got.numpy(), want.numpy())


def test_sizes_masks_and_writes_through_views_are_not_baked_in():
    def function(x):
        y = paddle.zeros([x.shape[0], 2]) + x.reshape([x.shape[0], 2, 2]).sum(1)
        y[0][1:] = 7.0
        return y[y > 1], paddle.arange(x.shape[0] * 2)

    graph, x = trace(function, [-1, 4]), paddle.rand([3, 4])
    assert [value.shape for value in graph.body.results] == [(-1,), (-1,)]
    assert [t.tolist() for t in as_function(graph)(x)] == [t.tolist() for t in function(x)]


def test_a_branch_on_elements_is_refused():
    with pytest.raises(NotCapturable):
        trace(lambda x: x if x.sum() > 0 else -x, [2])
