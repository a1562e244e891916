import pytest

import paddle
from paddle._graph import flow
from paddle._graph.inference import Probes
from paddle._graph.interpreter import as_function
from paddle._graph.tracer import Tracer, tracing


def traced(function, shape):
    tracer = Tracer(has_symbolic_sizes=True)
    with tracing(tracer):
        x = tracer.add_parameter(Probes.of_spec(shape, paddle.float32))
        tracer.graph.body.results = tracer.values(function(x))
    return as_function(tracer.graph)


def test_branches_merge_tensors_and_numbers_and_keep_what_is_equal():
    def function(x):
        return flow.cond(x.sum() > 0, lambda: (x * 2, 1, "same"), lambda: (-x, 2.5, "same"))

    run = traced(function, [-1])
    for value, expected in [(3.0, [6.0, 1.0]), (-3.0, [3.0, 2.5])]:
        y, number, text = run(paddle.to_tensor([value]))
        assert ([y.item(), number.item()], text) == (expected, "same")


def test_a_size_that_grows_in_a_loop_is_not_baked_in():
    def function(x):
        def body(i, y):
            return i + 1, paddle.concat([y, paddle.ones([y.shape[0]])])

        return flow.while_loop(lambda i, y: i < 3, body, [0, x])[1]

    assert traced(function, [1])(paddle.zeros([1])).tolist() == [0] + [1] * 7


def test_branches_of_different_structure_are_refused():
    with pytest.raises(ValueError, match="same structure"):
        traced(lambda x: flow.cond(x > 0, lambda: [x, x], lambda: x), [1])
