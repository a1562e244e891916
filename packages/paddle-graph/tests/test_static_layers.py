"""Layers and methods give the same values and gradients in a program as they do eagerly."""

import numpy as np
import pytest

import paddle
from paddle import nn, static
from paddle._graph.inference import Probes
from paddle._graph.interpreter import as_function
from paddle._graph.tracer import Tracer, tracing
from paddle.utils import flatten


class Cube(paddle.autograd.PyLayer):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x**3

    @staticmethod
    def backward(ctx, grad):
        return 7 * grad * ctx.saved_tensor()[0]


def lengths_of(x):
    return (x[:, 0, 0] > 0).astype("int64") + 1


def decoding():
    cell, head, table = nn.LSTMCell(4, 4), nn.Linear(4, 6), nn.Embedding(6, 4)
    decoder = nn.BeamSearchDecoder(cell, 0, 1, 2, table, head)
    return lambda x: nn.dynamic_decode(decoder, (x[:, 0], x[:, 1]), 3)[0]


def cached_attention():
    layer = nn.MultiHeadAttention(4, 2)
    return lambda x: layer(x, cache=layer.gen_cache(x))[0]


def transformer():
    layer = nn.Transformer(4, 2, 1, 1, 8, 0.0)
    return lambda x: layer(x, x)


def adaptive_softmax():
    layer = nn.AdaptiveLogSoftmaxWithLoss(4, 6, [2], div_value=2.0)
    return lambda x: (layer.log_prob(x[:, 0]), layer.predict(x[:, 0]))


def with_lengths(layer):
    return lambda x: layer(x, sequence_length=lengths_of(x))


def writes(x):
    y, out = x.clone(), paddle.zeros_like(x)
    y[:, 0].fill_(2.0)
    y.copy_(y * 2)
    paddle.add(x, y, out=out)
    z = x.detach().clone()
    z.data = z + 1
    z.set_value(z * 3)
    return y, out, z.apply_(paddle.exp), x.detach().clone().zero_()


def on_a_parameter():
    w = paddle.create_parameter([4, 2], "float32")
    return lambda x: (x @ w.T.astype("float64").to("float32").mT, [*w], w.data, w.new_ones([2]))


SEQUENCE, IMAGE = [-1, -1, 4], [-1, 4, -1, -1]
CASES = {
    "lstm": (lambda: with_lengths(nn.LSTM(4, 3, 2, "bidirect")), SEQUENCE),
    "projected_lstm": (lambda: nn.LSTM(4, 3, proj_size=2), SEQUENCE),
    "gru": (lambda: nn.GRU(4, 3, time_major=True), SEQUENCE),
    "cells": (lambda: with_lengths(nn.BiRNN(nn.GRUCell(4, 2), nn.LSTMCell(4, 2))), SEQUENCE),
    "unrolled_cell": (lambda: with_lengths(nn.RNN(nn.SimpleRNNCell(4, 2))), [-1, 5, 4]),
    "decoding": (decoding, SEQUENCE),
    "cached_attention": (cached_attention, SEQUENCE),
    "transformer": (transformer, SEQUENCE),
    "adaptive_softmax": (adaptive_softmax, SEQUENCE),
    "weight_norm": (lambda: nn.utils.weight_norm(nn.Linear(4, 2)), SEQUENCE),
    "spectral_norm": (lambda: nn.utils.spectral_norm(nn.Linear(4, 2)).eval(), SEQUENCE),
    "norms": (
        lambda: nn.Sequential(nn.BatchNorm2D(4), nn.GroupNorm(2, 4), nn.InstanceNorm2D(4)),
        IMAGE,
    ),
    "resampling": (
        lambda: nn.Sequential(nn.Upsample(scale_factor=2), nn.MaxPool2D(2), nn.PixelShuffle(2)),
        IMAGE,
    ),
    "py_layer": (lambda: Cube.apply, SEQUENCE),
    "writes": (lambda: writes, SEQUENCE),
    "parameter_methods": (on_a_parameter, SEQUENCE),
    "methods": (
        lambda: lambda x: (x.T, x.double().cpu(), x.to(x.place) * x.size, x.new_full([2], 3)),
        SEQUENCE,
    ),
    "inner_gradient": (lambda: lambda x: paddle.grad(x.sin(), x, create_graph=True), SEQUENCE),
}


def example(shape):
    sizes = iter([3, 5, 2])
    shape = [next(sizes) if size == -1 else size for size in shape]
    return np.random.default_rng(0).standard_normal(shape).astype("float32")


def with_gradient(function, x):
    results = flatten(function(x))
    total = sum(y.astype("float32").sin().sum() for y in results) + x.sum()
    return [*results, *paddle.grad(total, x)]


def in_a_program(function, shape, array):
    paddle.enable_static()
    with static.program_guard(main := static.Program()):
        x = static.data("x", shape)
        x.stop_gradient = False
        results = with_gradient(function, x)
    paddle.disable_static()
    return static.Executor().run(main, {"x": array}, results)


def with_symbolic_sizes(function, shape, array):
    tracer = Tracer(has_symbolic_sizes=True)
    with tracing(tracer):
        x = tracer.add_parameter(Probes.of_spec(shape, paddle.float32, False))
        tracer.graph.body.results = tracer.values(function(x))
    return with_gradient(as_function(tracer.graph), paddle.to_tensor(array, stop_gradient=False))


@pytest.mark.parametrize("run", [in_a_program, with_symbolic_sizes])
@pytest.mark.parametrize("name", CASES)
def test_a_graph_with_dynamic_sizes_agrees_with_eager_calls(name, run):
    make, shape = CASES[name]
    function, array = make(), example(shape)
    expected = with_gradient(function, paddle.to_tensor(array, stop_gradient=False))
    for got, want in zip(run(function, shape, array), expected, strict=True):
        np.testing.assert_allclose(np.array(got), want.numpy(), 1e-4, 1e-5, strict=True)


@pytest.mark.parametrize(
    ("function", "shape", "expected"),
    [
        (lambda x: x[:, :50], [-1, -1, 4], [-1, -1, 4]),
        (lambda x: x[:, -1:, :2], [-1, -1, 4], [-1, 1, 2]),
        (lambda x: x @ paddle.ones([4, 3]), [-1, -1], [-1, 3]),
        (lambda x: x.reshape([-1, 3, 4]), [-1, 4], [-1, 3, 4]),
        (lambda x: x.reshape([5, 7, 4]), [-1, 4], [5, 7, 4]),
        (lambda x: x.split(3)[0], [-1, 4], [-1, 4]),
        (lambda x: x.split([2, 5])[1], [-1, 4], [5, 4]),
        (lambda x: x[500], [-1, 4], [4]),
        (lambda x: paddle.concat([x[::2], x], 1), [-1, 4], [-1, 8]),
        (lambda x: (x > 0).nonzero(), [-1, 3, -1, -1], [-1, 4]),
        (lambda x: x[paddle.rand([2]) > 2], [2, 3], [-1, 3]),
        (lambda x: x.unique(), [6], [-1]),
        (lambda x: paddle.zeros(x.astype("int64")), [2], [-1, -1]),
    ],
)
def test_a_size_is_static_only_if_no_input_can_change_it(function, shape, expected):
    paddle.enable_static()
    with static.program_guard(static.Program()):
        assert function(static.data("x", shape)).shape == expected
