"""The CPU predictor rounds as upstream's does, and converted models round nearly so."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import paddle
import paddle.nn.functional as F
from paddle import nn
from paddle.inference import Config, create_predictor
from paddle.inference.__main__ import main
from paddle.static import InputSpec

GAIN, OFFSET = np.float32(1.7), np.float32(0.3)
PAGE = np.full([2, 19, 300, 400], 0.7, "float32")


class Scaled(nn.Layer):
    """A convolution, and then a learnt gain and offset."""

    def __init__(self):
        super().__init__()
        self.convolution = nn.Conv2D(19, 21, 1)
        self.gain, self.offset = (
            self.create_parameter([1], default_initializer=nn.initializer.Constant(float(n)))
            for n in (GAIN, OFFSET)
        )

    def forward(self, x):
        return self.gain * self.convolution(x) + self.offset


def saved(layer, folder):
    paddle.jit.save(layer, str(folder / "model"), [InputSpec([None, 19, None, None], name="x")])
    return str(folder / "model")


def runs(prefix, x, without="no pass"):
    """The outputs of an interpreted run, if there is one, and of planned ones."""
    config = Config(f"{prefix}.json")
    config.delete_pass(without)
    predictor = create_predictor(config)
    return [predictor.run([x])[0].numpy() for _ in range(3)]


@pytest.fixture
def noise():
    return np.random.default_rng(0).normal(size=[2, 19, 9, 31]).astype("float32")


@pytest.fixture
def pool(tmp_path):
    return saved(nn.AdaptiveAvgPool2D(1), tmp_path)


def test_a_global_pool_sums_in_order(pool, noise):
    for x in (PAGE, noise):
        pixels = x.reshape(2, 19, -1)
        expected = pixels.cumsum(2, "float32")[..., -1] / np.float32(pixels.shape[2])
        for found in runs(pool, x):
            assert_array_equal(found, expected[..., None, None])


def test_a_global_pool_is_exact_without_its_pass(pool):
    assert abs(runs(pool, PAGE)[0] - 0.7).min() > 1e-4
    assert_allclose(runs(pool, PAGE, "pool_rounding_pass"), 0.7, 1e-6)


def test_a_sum_too_long_for_float32_is_exact(pool):
    assert_allclose(runs(pool, np.full([1, 19, 513, 512], 0.7, "float32")), 0.7, 1e-6)


def test_a_global_pool_takes_an_empty_batch(pool):
    assert runs(pool, PAGE[:0])[0].shape == (0, 19, 1, 1)


def test_a_gain_and_an_offset_are_steps_of_their_own(tmp_path, noise):
    layer = Scaled()
    prefix, expected = saved(layer, tmp_path), layer(paddle.to_tensor(noise)).numpy()
    assert main(["convert", prefix, f"{prefix}_converted"]) == 0
    for found in [*runs(prefix, noise), *runs(f"{prefix}_converted", noise)]:
        assert_array_equal(found, expected)
    folded = runs(prefix, noise, "activation_rounding_pass")[0]
    assert_allclose(folded, expected, atol=1e-5)
    assert (folded != expected).any()


def test_hardswish_is_a_product_with_hardsigmoid(tmp_path, noise):
    x = noise * 3
    x.flat[:5] = -3, 3, np.inf, np.nan, -0.0
    gate = x.astype("float64") * np.float32(1 / 6) + 0.5
    for found in runs(saved(nn.Hardswish(), tmp_path), x):
        assert_allclose(found, x * gate.clip(0, 1), 2e-7, 1e-7)
        assert_allclose(found, F.hardswish(paddle.to_tensor(x)), 3e-7, 2e-7)


def test_rounded_steps_run_within_the_convolution(tmp_path, noise):
    layer = nn.Sequential(Scaled(), nn.Hardswish())
    predictor = create_predictor(Config(f"{saved(layer, tmp_path)}.json"))
    interpreted, *planned = (predictor.run([noise * 3])[0] for _ in range(3))
    assert_array_equal(planned, [interpreted] * 2)
    (plan,) = predictor._engine.body.calls[0].function.plans()
    assert [name for name in plan.kernels if name != "copy"] == ["conv"]


@pytest.mark.parametrize("form", ["json", "float16", "onnx"])
def test_a_converted_model_has_only_public_operators(form, tmp_path, noise):
    layer = nn.Sequential(Scaled(), nn.Hardswish(), nn.AdaptiveAvgPool2D(1))
    result = str(tmp_path / "converted")
    assert main(["convert", saved(layer, tmp_path), result, "--to", form]) == 0
    if form == "onnx":
        session = pytest.importorskip("onnxruntime").InferenceSession(f"{result}.onnx")
        found = session.run(None, {"x": noise})[0]
    else:
        found = paddle.jit.load(result)(paddle.to_tensor(noise))
    expected = layer(paddle.to_tensor(noise))
    assert_allclose(found, expected, atol=1e-2 if form == "float16" else 1e-5)


def test_a_global_pool_over_a_large_image_stays_exact_in_onnx(pool):
    assert main(["convert", pool, pool, "--to", "onnx"]) == 0
    session = pytest.importorskip("onnxruntime").InferenceSession(f"{pool}.onnx")
    assert_allclose(session.run(None, {"x": PAGE})[0], 0.7, 1e-5)
