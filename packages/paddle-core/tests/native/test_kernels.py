"""The CPU kernels at sizes that cross their tile, block and thread boundaries.

The operator table keeps its tensors tiny, so it never gets there.
"""

import itertools
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import special

import paddle
from paddle import _C

rng = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def three_threads():
    """An odd count, so that work never divides evenly."""
    before = _C.get_num_threads()
    _C.set_num_threads(3)
    yield
    _C.set_num_threads(before)


def noise(*shape, dtype="float32"):
    return rng.standard_normal(shape).astype(dtype)


def leaf(array):
    return paddle.to_tensor(array, stop_gradient=False)


def assert_close(got, want, tolerance=1e-5):
    """Within `tolerance` of the largest expected magnitude."""
    want = want.numpy() if isinstance(want, paddle.Tensor) else want
    assert got.shape == want.shape
    np.testing.assert_allclose(got.numpy(), want, rtol=0, atol=tolerance * np.abs(want).max())


def assert_matches_float64(function, *arrays):
    """The fused float32 kernel agrees with the decomposition that float64 takes."""
    outcomes = []
    for dtype in ("float32", "float64"):
        inputs = [leaf(array.astype(dtype)) for array in arrays]
        result = function(*inputs)
        seed = np.random.default_rng(1).standard_normal(result.shape).astype(dtype)
        outcomes.append([result, *paddle.grad(result, inputs, paddle.to_tensor(seed))])
    for got, want in zip(*outcomes, strict=True):
        assert_close(got, want, 2e-5)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("m", "n", "k"),
    [
        (1, 1, 1),
        (7, 17, 3),
        (1, 700, 300),
        (3, 333, 1001),
        (901, 2, 77),
        (65, 257, 530),
        (1600, 33, 40),
        (9, 6, 5000),
        (3, 5, 0),
    ],
)
def test_matmul_in_every_orientation(m, n, k, dtype):
    a, b, bias = noise(m, k, dtype=dtype), noise(k, n, dtype=dtype), noise(n, dtype=dtype)

    def layouts(array):
        spread = paddle.to_tensor(np.repeat(array[::-1], 2, axis=1))
        return paddle.to_tensor(array), paddle.to_tensor(array.T).T, spread[::-1, ::2]

    for left, right in itertools.product(layouts(a), layouts(b)):
        assert_close(_C.linear(left, right, paddle.to_tensor(bias)), a.astype(float) @ b + bias)


def convolve(x, weight, grad, strides, before, after, dilations, groups):
    """The result and both gradients, tap by tap in float64."""
    padded = np.pad(x.astype(float), [(0, 0), (0, 0), *zip(before, after, strict=True)])
    result, padded_grad, weight_grad = (np.zeros(a.shape) for a in (grad, padded, weight))

    def grouped(array):
        return array.reshape(len(array), groups, array.shape[1] // groups, -1)

    for tap in np.ndindex(weight.shape[2:]):
        steps = zip(tap, dilations, strides, grad.shape[2:], strict=True)
        at = (..., *(slice(t * d, t * d + (n - 1) * s + 1, s) for t, d, s, n in steps))
        filters = weight[(..., *tap)].reshape(groups, -1, weight.shape[1]).astype(float)
        patch = padded[at]
        result += (filters @ grouped(patch)).reshape(grad.shape)
        padded_grad[at] += (filters.swapaxes(1, 2) @ grouped(grad)).reshape(patch.shape)
        products = grouped(grad) @ grouped(patch).swapaxes(2, 3)
        weight_grad[(..., *tap)] = products.sum(0).reshape(weight.shape[:2])
    inside = (..., *(slice(b, b + n) for b, n in zip(before, x.shape[2:], strict=True)))
    return result, padded_grad[inside], weight_grad


@pytest.mark.parametrize(
    ("x_shape", "weight_shape", "strides", "before", "after", "dilations"),
    [
        ((2, 3, 45, 41), (70, 3, 7, 7), [2, 2], [3, 3], [3, 3], [1, 1]),
        ((2, 128, 9, 7), (130, 128, 3, 3), [1, 1], [1, 1], [1, 1], [1, 1]),
        # The next five take Winograd's route: in several batches, and with shared steps.
        ((3, 40, 62, 59), (50, 40, 3, 3), [1, 1], [1, 0], [2, 1], [1, 1]),
        ((9, 64, 14, 14), (48, 64, 3, 3), [1, 1], [0, 3], [0, 1], [1, 1]),
        ((6, 256, 15, 14), (250, 256, 3, 3), [1, 1], [1, 1], [1, 1], [1, 1]),
        ((2, 96, 40, 43), (24, 96, 3, 3), [1, 1], [1, 1], [1, 1], [1, 1]),
        ((2, 25, 41, 39), (67, 25, 3, 3), [1, 1], [1, 1], [1, 1], [1, 1]),
        ((3, 24, 28, 29), (144, 24, 1, 1), [1, 1], [0, 0], [0, 0], [1, 1]),
        ((2, 33, 14, 15), (20, 33, 1, 1), [2, 2], [0, 0], [0, 0], [1, 1]),
        ((2, 37, 30, 31), (37, 1, 3, 3), [1, 1], [1, 1], [1, 1], [1, 1]),
        ((2, 96, 29, 30), (96, 1, 5, 3), [2, 3], [2, 0], [1, 4], [1, 2]),
        ((2, 50, 13, 27), (50, 1, 5, 5), [1, 1], [2, 2], [2, 2], [1, 1]),
        ((2, 70, 13, 36), (70, 1, 3, 3), [2, 2], [1, 1], [1, 0], [1, 1]),
        ((1, 9, 20, 31), (9, 1, 9, 9), [1, 3], [4, 9], [4, 9], [1, 1]),
        # The gradients of the next two inputs are made of patches.
        ((3, 3, 44, 40), (70, 3, 4, 4), [4, 4], [0, 0], [0, 0], [1, 1]),
        ((2, 1, 30, 303), (24, 1, 2, 3), [2, 3], [0, 0], [0, 0], [1, 1]),
        ((2, 48, 12, 11), (72, 2, 3, 2), [2, 1], [0, 1], [2, 0], [2, 1]),
        ((2, 18, 300), (34, 9, 5), [3], [4], [1], [2]),
        ((1, 6, 7, 8, 9), (19, 6, 3, 2, 3), [2, 1, 2], [1, 0, 2], [1, 1, 0], [1, 2, 1]),
        ((2, 20, 5, 6, 7), (20, 1, 3, 3, 3), [1, 2, 1], [1, 1, 1], [1, 1, 1], [1, 1, 1]),
    ],
)
def test_all_three_passes_of_convolution(x_shape, weight_shape, strides, before, after, dilations):
    x, weight, bias = leaf(noise(*x_shape)), leaf(noise(*weight_shape)), noise(weight_shape[0])
    geometry = strides, before, after, dilations, x_shape[1] // weight_shape[1]
    result = _C.conv(x, weight, paddle.to_tensor(bias), *geometry)
    grad = noise(*result.shape)
    result.backward(paddle.to_tensor(grad))
    want, x_grad, weight_grad = convolve(x.numpy(), weight.numpy(), grad, *geometry)
    assert_close(result, want + bias.reshape(-1, *[1] * len(strides)))
    assert_close(x.grad, x_grad)
    assert_close(weight.grad, weight_grad)


@pytest.mark.parametrize("from_batch", [True, False])
@pytest.mark.parametrize("shape", [(4, 19, 31, 30), (700, 80), (3, 5, 4000)])
def test_batch_norm(shape, from_batch):
    def normalise(x, weight, bias):
        mean, variance = (paddle.full([shape[1]], value, x.dtype) for value in (0.5, 2.0))
        return _C.batch_norm(x, weight, bias, mean, variance, from_batch, 0.9, 1e-5)

    assert_matches_float64(normalise, noise(*shape) + 10, noise(shape[1]), noise(shape[1]))


@pytest.mark.parametrize("centred", [True, False])
@pytest.mark.parametrize("shape", [(600, 77), (5, 9001)])
def test_layer_norm(shape, centred):
    def normalise(x, weight, bias):
        return _C.layer_norm(x, weight, bias, 1, 1e-5, centred)

    assert_matches_float64(normalise, noise(*shape) + 10, noise(shape[1]), noise(shape[1]))


@pytest.mark.parametrize("shape", [(500, 37), (6, 5003)])
def test_softmax_and_cross_entropy(shape):
    logits = noise(*shape) * 5
    labels = paddle.to_tensor(rng.integers(0, 5, shape[0]))
    assert_matches_float64(lambda x: _C.softmax(x, 1), logits)
    assert_matches_float64(lambda x: _C.log_softmax(x, 0), logits)
    assert_matches_float64(lambda x: _C.softmax_cross_entropy(x, labels, 3), logits)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_pooling(dtype):
    array = noise(3, 21, 40, 38, dtype=dtype)
    patches = np.lib.stride_tricks.sliding_window_view(array, (3, 3), (2, 3))[:, :, ::2, ::2]
    windows = _C.Windows([[(2 * i, 2 * i + 3, 3) for i in range(n)] for n in patches.shape[2:4]])
    x = leaf(array)
    largest, positions = _C.max_pool(x, windows)
    assert_close(largest, patches.max((4, 5)), 0)
    flat = positions.numpy().reshape(63, -1)
    wins = np.stack([np.bincount(row, minlength=40 * 38) for row in flat])
    assert_close(paddle.grad(largest, x)[0], wins.reshape(array.shape), 0)
    average = _C.avg_pool(x, windows)
    assert_close(average, patches.mean((4, 5)))
    # A linear map and its gradient are adjoint.
    grad = paddle.grad(average, x, average)[0]
    assert_close((grad * x).sum(), (average * average).sum())


@pytest.mark.parametrize("dtype", ["bool", "float16", "float32", "int64"])
@pytest.mark.parametrize("shape", [(3, 9001), (9001, 3), (2, 9001), (301, 259)])
def test_transposing_copies(shape, dtype):
    array = np.maximum(noise(*shape) * 9, 0).astype(dtype)
    x = paddle.to_tensor(array).T
    np.testing.assert_array_equal(_C.contiguous(x), array.T)
    np.testing.assert_array_equal(x.astype("float64"), array.T.astype("float64"))


@pytest.mark.parametrize("k", [1, 5, 40])
@pytest.mark.parametrize("largest", [False, True])
def test_the_top_few_of_long_rows(k, largest):
    array = noise(6, 1001).round(1)
    array[0].sort()
    array[1] = 0
    expected = np.argsort(-array if largest else array, kind="stable")[:, :k]
    np.testing.assert_array_equal(paddle.to_tensor(array).topk(k, largest=largest)[1], expected)


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 3, 1), (3, 1, 0, 2)])
@pytest.mark.parametrize("axes", [None, (0,), (3,), (1, 2), (0, 2, 3), (0, 1, 2), (1, 3)])
def test_reductions_and_copies_in_any_memory_order(order, axes):
    array = noise(9, 70, 11, 53)
    x = paddle.to_tensor(array.transpose(order)).transpose(np.argsort(order).tolist())
    assert_close(_C.contiguous(x), array, 0)
    assert_close(_C.sum(x, axes), array.sum(axes, dtype=float), 1e-7)
    assert_close(_C.max(x, axes), array.max(axes), 0)
    assert_close(x * x[:1, :, :1] + 1, array * array[:1, :, :1] + 1, 1e-7)


@pytest.mark.parametrize("width", [2, 5, 12, 13, 600])
def test_short_runs_are_gathered_into_blocks(width):
    array = noise(7, 12_000 // width, width + 1)
    x = paddle.to_tensor(array)
    for pick in (np.s_[0, 0, 1:], np.s_[..., :1], np.s_[:, :1, 1:], np.s_[::-1, :, :0:-1]):
        assert_close(x[..., :-1] - x[pick].astype("float64"), array[..., :-1] - array[pick], 1e-7)
        x[..., :-1], array[..., :-1] = x[pick] * 2, array[pick] * 2
        assert_close(x, array, 0)


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("exp", np.exp),
        ("expm1", np.expm1),
        ("log", np.log),
        ("log1p", np.log1p),
        ("sin", np.sin),
        ("cos", np.cos),
        ("tanh", np.tanh),
        ("erf", special.erf),
        ("sigmoid", special.expit),
    ],
)
def test_vector_functions_are_within_three_ulps(name, reference):
    magnitudes = np.concatenate([np.geomspace(1e-44, 3e38, 20_000), np.linspace(0, 110, 20_000)])
    x = np.concatenate([magnitudes, -magnitudes, [np.inf, -np.inf, np.nan, -1]]).astype("float32")
    with np.errstate(all="ignore"):
        want = reference(x.astype(float)).astype("float32")
    got = getattr(_C, name)(paddle.to_tensor(x)).numpy()
    np.testing.assert_allclose(got, want, rtol=3 * 2.0**-23, atol=2.0**-126)


def test_float16_conversions_match_numpy():
    halves = np.arange(2**16, dtype="uint16").view("float16")
    with np.errstate(all="ignore"):
        floats = halves.astype("float32")
        np.testing.assert_array_equal(paddle.to_tensor(halves).astype("float32").numpy(), floats)
        ties = (floats[1:] + floats[:-1]) / 2
        x = np.concatenate([floats, ties, np.nextafter(ties, 0), floats * 3, floats / 3])
        np.testing.assert_array_equal(paddle.to_tensor(x).astype("float16").numpy(), x.astype("f2"))


def test_dropout_draws_from_philox():
    # The published first block for a zero key and counter: 6627e8d5 e169c58d bc57ac4c 9b00dbd8.
    for p, kept in [(0.39, [1, 1, 1, 1]), (0.4, [0, 1, 1, 1]), (0.61, [0, 1, 1, 0])]:
        paddle.seed(0)
        assert _C.dropout(paddle.ones([64]), p, 1.0)[::16].tolist() == kept


def test_dropout_is_the_same_on_any_number_of_threads():
    x = leaf(np.ones(100_003, "float32"))
    paddle.seed(3)
    threaded = _C.dropout(x, 0.25, 2.0)
    _C.set_num_threads(1)
    paddle.seed(3)
    assert_close(_C.dropout(x, 0.25, 2.0), threaded, 0)
    assert_close(paddle.grad(threaded, x)[0], threaded, 0)
    assert float(threaded.mean()) == pytest.approx(1.5, abs=0.01)


def test_one_optimizer_call_covers_every_element_once():
    arrays = [noise(size) for size in (0, 3, 40_000, 17, 0, 25_001)]
    params = [paddle.to_tensor(array) for array in arrays]
    rates = [0.1 * (i + 1) for i in range(len(arrays))]
    _C.sgd_step(params, [paddle.ones_like(p) for p in params], rates, [0.0] * len(rates))
    for param, array, rate in zip(params, arrays, rates, strict=True):
        np.testing.assert_allclose(param.numpy(), array - rate, atol=1e-6)


@pytest.mark.skipif("PADDLE_MAX_ISA" in os.environ, reason="this is the inner run")
@pytest.mark.parametrize("isa", ["baseline", "avx2"])
def test_the_narrower_instruction_sets_pass_too(isa):
    if _C.instruction_set() in (isa, "baseline", "neon"):
        pytest.skip(f"{isa} is not below this processor's own instruction set")
    command = [sys.executable, "-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", __file__]
    environment = os.environ | {"PADDLE_MAX_ISA": isa}
    run = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stdout[-3000:]
