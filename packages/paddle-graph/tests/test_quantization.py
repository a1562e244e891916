import numpy as np
import pytest
from numpy.testing import assert_allclose

import paddle
from paddle import nn
from paddle.quantization import PTQ, QAT, BaseQuanter, QuantConfig, observers, quanter, quanters

X = np.linspace(-1, 2, 8, dtype="float32").reshape(2, 1, 2, 2)


def network():
    paddle.seed(1)
    return nn.Sequential(nn.Conv2D(1, 2, 1), nn.ReLU(), nn.Flatten(), nn.Linear(8, 2))


def test_training_with_rounding_gives_upstreams_numbers():
    factory, x = quanters.FakeQuanterWithAbsMaxObserver(), paddle.to_tensor(X)
    qat = QAT(QuantConfig(factory, factory))
    model = qat.quantize(network())
    assert_allclose(model(x).flatten(), [-0.00429418, 0.3413873, 0.11945965, 0.12260625], atol=1e-6)
    model(x * 2).sum().backward()
    assert model[0].weight.grad.abs().min() > 0
    assert_allclose(model.state_dict()["1._observer._scale"], [0.90533], atol=1e-5)
    assert_allclose(model.eval()(x * 3).flatten(), [0.082842, 0.632494, 0.157475, 0.178861], 1e-4)
    assert_allclose(qat.convert(model)(x), model(x), atol=0.01)


@pytest.mark.parametrize("remain_weight", [False, True])
def test_calibration_gives_upstreams_numbers(remain_weight, tmp_path):
    factory, x, original = observers.AbsmaxObserver(), paddle.to_tensor(X), network()
    ptq = PTQ(QuantConfig(factory, factory))
    observed = ptq.quantize(original)
    with pytest.raises(RuntimeError, match="seen no data"):
        ptq.convert(observed)
    assert paddle.equal_all(observed(x), original(x))
    converted = ptq.convert(observed, remain_weight=remain_weight)
    assert (converted[0].weight.flatten().tolist() == [-127, 49]) != remain_weight
    paddle.jit.save(converted, tmp_path / "m", [x])
    expected = [-0.00418497, 0.34951183, 0.15497857, 0.15721571]
    assert_allclose(paddle.jit.load(tmp_path / "m")(x).flatten(), expected, atol=1e-6)


@quanter("Halving")
class HalvingLayer(BaseQuanter):
    def __init__(self, layer, factor):
        super().__init__()
        self.factor = factor

    def forward(self, input):
        return input * self.factor

    scales = zero_points = quant_axis = bit_length = lambda self: None


def test_a_layer_goes_before_its_type_and_a_stub_takes_its_own_quanter():
    halving = HalvingLayer.forward.__globals__["Halving"]
    model = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2), nn.quant.Stub(halving(0.125)))
    config = QuantConfig(None, None)
    config.add_type_config(nn.Linear, weight=halving(0.5))
    config.add_layer_config(model[1], activation=halving(0.25))
    x = paddle.ones([1, 2])
    assert_allclose(QAT(config).quantize(model)(x), model(x) / 64, 1e-6)


def test_weights_in_groups():
    ptq = PTQ(QuantConfig(None, observers.GroupWiseWeightObserver(4, 2)))
    observed, x = ptq.quantize(nn.Sequential(nn.Linear(6, 3))), paddle.eye(6)
    weight = observed(x)
    assert (ptq.convert(observed)(x) - weight).abs().max() <= weight.abs().max() / 14
