"""ONNX Runtime gives our results for what `onnx.export` writes."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import paddle
from paddle import nn
from paddle.static import InputSpec

onnx, onnxruntime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
LOWERED = runpy.run_path(str(Path(__file__).with_name("test_lowering.py")))
IMAGES, SEQUENCES = LOWERED["IMAGES"], LOWERED["SEQUENCES"]


def check(function, shape, tmp_path, opset=13, tolerance=1e-5):
    paddle.onnx.export(function, tmp_path / "m", [InputSpec(shape, name="x")], opset)
    onnx.checker.check_model(tmp_path / "m.onnx", full_check=True)
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    for sizes in ([3, 5], [4, 2]):
        x = paddle.rand([sizes.pop() if size == -1 else size for size in shape]) * 2 - 1
        expected = paddle.utils.flatten(function(x))
        for number, pair in enumerate(
            zip(session.run(None, {"x": x.numpy()}), expected, strict=True)
        ):
            found, wanted = pair[0], pair[1].numpy()
            np.testing.assert_allclose(found, wanted, 1e-4, tolerance, err_msg=number, strict=True)


@pytest.fixture(autouse=True)
def seeded():
    paddle.seed(0)


# Bitwise operators came with opset 18.
OPSETS = [(name, 13) for name in LOWERED["CASES"] if name != "elementwise"]
OPSETS += [(name, 18) for name in LOWERED["CASES"]]


@pytest.mark.parametrize(("name", "opset"), OPSETS)
def test_each_operation(name, opset, tmp_path):
    make, shape = LOWERED["CASES"][name]
    check(make(), shape, tmp_path, opset)


def test_branches_and_loops(tmp_path):
    def function(x):
        steps = paddle.zeros([], "int64")
        while x.abs().sum() > 1:
            x = x * 0.5 if x[0, 0, 0] > 0 else x * -0.25
            steps += 1
        return x, steps

    check(function, SEQUENCES, tmp_path)


def test_a_loaded_model(tmp_path):
    network = nn.Sequential(nn.Conv2D(4, 2, 3), nn.BatchNorm2D(2), nn.Flatten(), nn.Linear(40, 3))
    paddle.jit.save(network, tmp_path / "saved", [InputSpec(IMAGES)])
    check(paddle.jit.load(tmp_path / "saved"), IMAGES, tmp_path)


def test_every_missing_operator_is_listed(tmp_path):
    with pytest.raises(NotImplementedError, match="digamma, lgamma"):
        paddle.onnx.export(
            lambda x: x.lgamma().split(2)[0].digamma(), tmp_path / "m", [InputSpec([2])]
        )
    assert list(tmp_path.iterdir()) == []


def test_a_dtype_that_an_operator_lacks_in_onnx_is_refused(tmp_path):
    with pytest.raises(NotImplementedError, match=r"Exp.*complex64"):
        paddle.onnx.export(paddle.exp, tmp_path / "m", [InputSpec([2], "complex64")])
    assert list(tmp_path.iterdir()) == []


def test_an_open_size_may_be_squeezed(tmp_path):
    def function(x):
        return x.squeeze(1).transpose([1, 0])

    paddle.onnx.export(function, tmp_path / "m", [InputSpec([2, None, 3], name="x")])
    x = paddle.randn([2, 1, 3])
    (found,) = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, {"x": x.numpy()})
    np.testing.assert_array_equal(found, function(x))


def test_a_pool_is_refused_only_at_the_sizes_where_onnx_differs(tmp_path):
    pool = nn.MaxPool2D(2, 2, 1, ceil_mode=True)
    check(pool, [-1, 1, 6, 6], tmp_path)
    with pytest.raises(NotImplementedError, match="lies outside the input"):
        paddle.onnx.export(pool, tmp_path / "m", [InputSpec([1, 1, 5, 5])])


def test_a_quantised_model(tmp_path):
    observer = paddle.quantization.observers.AbsmaxObserver()
    ptq = paddle.quantization.PTQ(paddle.quantization.QuantConfig(observer, observer))
    observed = ptq.quantize(nn.Sequential(nn.Conv2D(4, 2, 3), nn.ReLU()))
    observed(paddle.rand([8, *IMAGES[1:]]) * 2 - 1)
    check(ptq.convert(observed), IMAGES, tmp_path, tolerance=0.05)
