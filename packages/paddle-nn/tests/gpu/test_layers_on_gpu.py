"""Layers move between devices, and their results stay where their inputs are."""

import numpy as np
import pytest

import paddle
from paddle import nn

pytestmark = pytest.mark.gpu


@pytest.fixture(autouse=True)
def _from_the_cpu():
    with paddle.device.device_guard("cpu"):
        yield


def test_a_layer_is_made_on_the_current_device():
    paddle.set_device("gpu")
    model = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1D(2))
    assert all(x.is_cuda for x in model.state_dict().values())


def test_moving_keeps_parameters_and_gradients():
    model = nn.Linear(2, 1)
    weight, values = model.weight, model.weight.tolist()
    model(paddle.ones([1, 2])).backward()
    assert model.cuda().weight is weight and weight.is_cuda and weight.grad.is_cuda
    model(paddle.ones([1, 2], device="gpu")).backward()
    assert model.cpu().weight.tolist() == values and weight.grad.is_cpu
    assert weight.grad.tolist() == [[2], [2]]


def test_loading_a_state_keeps_the_device():
    source, target = nn.Linear(2, 2), nn.Linear(2, 2).to("gpu")
    target.set_state_dict(source.state_dict())
    assert target.weight.is_cuda and target.weight.tolist() == source.weight.tolist()
    source.set_state_dict(target.state_dict())
    assert source.weight.is_cpu


@pytest.mark.parametrize(
    ("current", "home"), [("cpu", "gpu:0"), ("gpu:0", "cpu"), ("gpu:0", "gpu:1")]
)
@pytest.mark.parametrize(
    "make",
    [lambda: nn.GRU(2, 2), lambda: nn.RNN(nn.LSTMCell(2, 2)), lambda: nn.MultiHeadAttention(2, 1)],
)
def test_what_a_layer_makes_follows_its_input(make, current, home):
    if home == "gpu:1" and paddle.device.cuda.device_count() < 2:
        pytest.skip("there is one GPU")
    layer, x = make(), paddle.rand([1, 2, 2])
    expected = paddle.utils.flatten(layer(x))
    paddle.set_device(current)
    x = x.to(home)
    for found, wanted in zip(paddle.utils.flatten(layer.to(home)(x)), expected, strict=True):
        assert found.place == x.place
        np.testing.assert_allclose(found.numpy(), wanted.numpy(), atol=1e-5)
