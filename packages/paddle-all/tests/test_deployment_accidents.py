"""Export and inference, in ordinary but awkward conditions."""

import os
import threading

import numpy as np

import paddle
from accidents import (
    ORDINARY,
    assert_names,
    export,
    isolated,
    noise,
    open_predictor,
    predict,
    resident_mib,
    same,
)
from paddle import nn


def set_one_cell(x):
    y = x * 1
    y[0][1] = 5.0
    return y


@isolated
def test_to_static_never_silently_drops_a_write():
    try:
        out = paddle.jit.to_static(set_one_cell, full_graph=True)(paddle.ones([2, 2]))
    except ORDINARY as error:
        assert_names(error, ("view", "inplace", "in-place"))
    else:
        same(out, [[1, 5], [1, 1]])


@isolated
def test_default_predictor_runs_an_upsampling_model():
    net = nn.Sequential(
        nn.Conv2D(3, 8, 3, padding=1), nn.ReLU(), nn.Upsample(scale_factor=2), nn.Conv2D(8, 1, 1)
    )
    export(net, "det", [None, 3, None, None])
    a = noise(1, 3, 12, 20)
    same(predict(open_predictor("det"), a), net(paddle.to_tensor(a)).numpy(), atol=1e-4)


@isolated
def test_model_in_a_non_ascii_directory():
    net = nn.Linear(5, 3)
    prefix = os.path.join("用户 模型", "识别")
    export(net, prefix, [None, 5])
    a = noise(4, 5)
    same(predict(open_predictor(prefix), a), a @ net.weight.numpy() + net.bias.numpy(), atol=1e-5)


@isolated
def test_predictor_memory_is_flat_over_changing_input_sizes():
    export(
        nn.Sequential(nn.Conv2D(3, 16, 3, padding=1), nn.ReLU(), nn.Conv2D(16, 4, 3, padding=1)),
        "rec",
        [None, 3, None, None],
    )
    predictor = open_predictor("rec")
    for _ in range(3):
        predict(predictor, np.ones((1, 3, 48, 400), "float32"))  # the largest input comes first
    before = resident_mib()
    for i in range(300):
        predict(predictor, np.ones((1, 3, 32 + i % 16, 399 - i), "float32"))
    growth = resident_mib() - before
    assert growth < 64, f"grew by {growth:.0f} MiB"


@isolated
def test_cloned_predictors_serve_threads_correctly():
    net = nn.Sequential(nn.Linear(32, 32), nn.Tanh(), nn.Linear(32, 4))
    export(net, "cls", [None, 32])
    first = open_predictor("cls")
    inputs = [noise(10 + i, 32, seed=i) for i in range(4)]
    results = [[] for _ in inputs]

    def serve(predictor, array, out):
        out.extend(predict(predictor, array) for _ in range(100))

    threads = [
        threading.Thread(target=serve, args=(first.clone(), a, r))
        for a, r in zip(inputs, results, strict=False)
    ]
    for t in threads:
        t.start()
    for t in threads:
        t.join()
    for a, got in zip(inputs, results, strict=False):
        same(np.stack(got), np.stack([net(paddle.to_tensor(a)).numpy()] * 100), atol=1e-4)
