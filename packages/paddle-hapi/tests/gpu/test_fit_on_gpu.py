"""`Model` trains on the current device."""

import numpy as np
import pytest

import paddle
from paddle import nn

pytestmark = pytest.mark.gpu

DATA = [(np.float32([i, 1 - i]), np.int64([i])) for i in (0, 1, 0, 1)]


def trained(folder):
    network = nn.Linear(2, 2, nn.initializer.Assign(np.float32([[0.1, 0.2], [0.4, 0.3]])))
    model = paddle.Model(network)
    optimizer = paddle.optimizer.Momentum(0.5, parameters=model.parameters())
    model.prepare(optimizer, nn.CrossEntropyLoss(), paddle.metric.Accuracy())
    for epochs in (1, 2):
        model.fit(DATA, None, 2, epochs, shuffle=False, verbose=0, save_dir=folder, resume=True)
    assert model.evaluate(DATA, 4, verbose=0)["acc"] == 1
    return network.weight, model.predict_batch([DATA[0][0][None]])[0]


def test_fit_gives_the_results_of_the_cpu(tmp_path):
    with paddle.device.device_guard("cpu"):
        _, expected = trained(tmp_path / "cpu")
    with paddle.device.device_guard("gpu"):
        weight, found = trained(tmp_path / "gpu")
    assert weight.is_cuda
    np.testing.assert_allclose(found, expected, atol=1e-5)
