import numpy as np
import pytest

import paddle
from paddle import nn

INPUTS = np.random.default_rng(0).standard_normal((64, 4)).astype("float32")
DATA = paddle.io.TensorDataset(
    [paddle.to_tensor(INPUTS), paddle.to_tensor((INPUTS[:, :1] > 0).astype("int64"))]
)


def prepared(amp_configs):
    paddle.seed(0)
    net = nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1D(8), nn.ReLU(), nn.Linear(8, 2))
    model = paddle.Model(net)
    adam = paddle.optimizer.Adam(0.05, parameters=net.parameters())
    model.prepare(adam, nn.CrossEntropyLoss(), paddle.metric.Accuracy(), amp_configs)
    return model


@pytest.mark.parametrize("configs", ["O1", "O2", {"level": "O2", "dtype": "bfloat16"}])
def test_fit_learns_in_mixed_precision(configs):
    model, seen = prepared(configs), set()
    model.network[0].register_forward_post_hook(lambda layer, x, y: seen.add(y.dtype))
    model.fit(DATA, batch_size=16, epochs=10, verbose=0)
    assert model.evaluate(DATA, batch_size=64, verbose=0)["acc"] > 0.9
    assert seen in ({paddle.float16}, {paddle.bfloat16})


def test_the_loss_scale_is_saved_with_the_model(tmp_path):
    prepared({"init_loss_scaling": 32.0}).save(tmp_path / "first")
    second = prepared("O1")
    second.load(tmp_path / "first")
    second.save(tmp_path / "second")
    assert paddle.load(tmp_path / "second.pdscaler")["scale"].item() == 32
