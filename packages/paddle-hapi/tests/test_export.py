import numpy as np
import pytest

import paddle
from paddle import nn
from paddle.static import InputSpec

X = np.linspace(-1, 1, 16, dtype="float32").reshape(8, 2)
DATA = [(X, (X[:, :1] > 0).astype("int64"))]


def network():
    return nn.Sequential(nn.Linear(2, 4), nn.BatchNorm1D(4), nn.Dropout(0.1), nn.Linear(4, 2))


def trained(inputs=None, names_parameters=True):
    paddle.seed(0)
    model = paddle.Model(network(), inputs)
    adam = paddle.optimizer.Adam(0.1, parameters=model.parameters() if names_parameters else None)
    model.prepare(adam, nn.CrossEntropyLoss(), paddle.metric.Accuracy())
    model.fit(DATA, epochs=5, verbose=0)
    return model


@pytest.mark.parametrize("is_static", [False, True])
@pytest.mark.parametrize("inputs", [None, InputSpec([None, 2], "float32", "x")])
def test_an_export_predicts_batches_of_any_size(inputs, is_static, tmp_path):
    if is_static:
        paddle.enable_static()
    model = trained(inputs)
    model.save(tmp_path / "m", training=False)
    assert model.network.training
    assert not (tmp_path / "m.pdparams").exists()
    executor = paddle.static.Executor()
    program, names, outputs = paddle.static.load_inference_model(tmp_path / "m", executor)
    got = executor.run(program, {names[0]: X[:3]}, outputs)
    np.testing.assert_allclose(got, model.predict_batch(X[:3]), atol=1e-5)


def test_static_mode_trains_to_the_same_weights(tmp_path):
    expected = trained().predict_batch(X)
    paddle.enable_static()
    trained(names_parameters=False).save(tmp_path / "m")
    model = paddle.Model(network())
    model.load(tmp_path / "m")
    np.testing.assert_array_equal(model.predict_batch(X), expected)
    assert not paddle.in_dynamic_mode()
