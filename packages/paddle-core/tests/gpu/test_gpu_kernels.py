"""The GPU's kernels against the CPU's, at the sizes where they change their method."""

import numpy as np
import pytest

import paddle
from paddle import _C

pytestmark = pytest.mark.gpu

TOLERANCES = {"float64": 1e-11, "float32": 3e-5, "float16": 6e-3, "bfloat16": 5e-2}
FLOATS = ["float32", "bfloat16"]


def normal(*shape, dtype="float32", seed=0):
    values = np.random.default_rng([seed, *shape]).standard_normal(shape)
    return paddle.to_tensor(values, place="cpu").astype(dtype)


def integers(bound, *shape):
    return paddle.to_tensor(np.random.default_rng(shape).integers(0, bound, shape), place="cpu")


def results_on(device, function, inputs, differentiate):
    inputs = [x.detach().to(device) for x in inputs]
    variables = [x for x in inputs if differentiate and x.is_floating_point()]
    for x in variables:
        x.stop_gradient = False
    paddle.seed(7)
    result = function(*inputs)
    results = list(result) if isinstance(result, list | tuple) else [result]
    if variables:
        seed = normal(*results[0].shape, seed=1).astype(results[0].dtype).to(device)
        results += paddle.grad(results[0], variables, seed)
    return results


def assert_agree(function, *inputs, differentiate=False):
    before = _C.cuda_host_kernels()
    on_gpu = results_on("gpu", function, inputs, differentiate)
    assert _C.cuda_host_kernels() == before, "a kernel ran on the host"
    name = str(inputs[0].dtype).removeprefix("paddle.")
    for actual, expected in zip(
        on_gpu, results_on("cpu", function, inputs, differentiate), strict=True
    ):
        assert actual.place.is_gpu_place() and actual.dtype == expected.dtype
        if not expected.is_floating_point():
            np.testing.assert_array_equal(actual.numpy(), expected.numpy())
            continue
        actual, expected = (x.astype("float64").numpy() for x in (actual, expected))
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
        np.testing.assert_allclose(actual, expected, rtol=0, atol=TOLERANCES[name] * scale)


class TestElementwise:
    @pytest.mark.parametrize("dtype", TOLERANCES)
    @pytest.mark.parametrize("other", [(3, 4, 16), (16,), (3, 1, 1), (4, 1), ()])
    def test_packs_with_broadcasting(self, other, dtype):
        assert_agree(
            lambda x, y: x * y + 2, normal(3, 4, 16, dtype=dtype), normal(*other, dtype=dtype)
        )

    @pytest.mark.parametrize(
        "view", [lambda x: x[1:], lambda x: x[:, 1:9], lambda x: x.T, lambda x: x[::-1, ::-2]]
    )
    def test_views_that_packs_do_not_fit(self, view):
        assert_agree(lambda x: view(x).exp(), normal(5, 18))

    def test_a_long_tail_is_split_off(self):
        assert_agree(lambda x: x + 1, normal(2**16 + 3))

    def test_more_axes_than_a_launch_takes(self):
        assert_agree(lambda x: x.transpose(list(range(10))[::-1]).contiguous(), normal(*[2] * 10))

    def test_no_size_is_part_of_a_kernel(self):
        paddle.ones([8, 12], device="gpu").tanh()
        known = len(_C.cuda_loaded_kernels("gpu"))
        paddle.ones([4, 100], device="gpu").tanh()
        assert len(_C.cuda_loaded_kernels("gpu")) == known


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((30000,), None),
        ((3, 9000), 1),
        ((700, 16), 0),
        ((700, 3), 0),
        ((300, 5), 1),
        ((4, 5, 6, 8), (0, 2)),
        ((2,) * 18, tuple(range(0, 18, 2))),
    ],
)
@pytest.mark.parametrize("reduce", [paddle.mean, paddle.max])
def test_reductions(reduce, shape, axis, dtype):
    assert_agree(lambda x: reduce(x, axis), normal(*shape, dtype=dtype))


def test_the_first_extreme_wins_across_blocks():
    x = integers(5, 2, 20000).astype("float32")
    x[1, [15000, 9000]] = float("nan")
    assert_agree(lambda x: [x.argmax(1), x.argmin(1)], x)


@pytest.mark.parametrize("shape", [(1000,), (2, 300, 3), (1100, 2)])
@pytest.mark.parametrize(
    "scan", [paddle.cumsum, paddle.cumprod, paddle.logcumsumexp, paddle.cummax]
)
def test_scans(scan, shape):
    x = 1 + normal(*shape) / 50
    assert_agree(lambda x: scan(x, 1 if x.ndim > 1 else 0), x, differentiate=True)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("length", [31, 33, 200])
def test_sorting_is_stable(length, descending):
    x = integers(9, 3, length).astype("float32") - 4
    x[0, :3] = paddle.to_tensor([float("nan"), -0.0, float("inf")], place="cpu")
    assert_agree(lambda x: x.argsort(descending=descending, stable=True), x)


class TestIndexing:
    @pytest.mark.parametrize("dtype", FLOATS)
    def test_rows_that_repeat(self, dtype):
        assert_agree(
            lambda x, i: x[i], normal(9, 16, dtype=dtype), integers(9, 4, 5), differentiate=True
        )

    @pytest.mark.parametrize("mode", ["assign", "add", "multiply", "max", "min"])
    @pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "int64", "float64"])
    def test_scatters_that_collide(self, mode, dtype):
        x, values = (integers(5, *shape).astype(dtype) - 2 for shape in [(7, 3), (300, 3)])
        assert_agree(lambda x, i, v: _C.scatter(x, 0, [i], v, mode), x, integers(7, 300), values)

    def test_nonzero(self):
        assert_agree(paddle.nonzero, integers(2, 5, 40, 3))


class TestProducts:
    @pytest.mark.parametrize("dtype", [*TOLERANCES, "int64"])
    @pytest.mark.parametrize(
        "arrange",
        [
            lambda a, b: (a[0], b[0]),
            lambda a, b: (a, b[0]),
            lambda a, b: (a[0], b),
            lambda a, b: (b.mT, a.mT),
            lambda a, b: (a[:, 1:, 1:], b[:, 1:, 3:]),
            lambda a, b: (a[:, ::2, ::2], b[:, ::2, ::-1]),
            lambda a, b: (a[:, :1], b[:, :, :1]),
            lambda a, b: (a[:, :, :1], b[:, :1]),
            lambda a, b: (a[:, :, :0], b[:, :0]),
        ],
    )
    def test_layouts(self, arrange, dtype):
        a, b = (normal(*shape).astype(dtype) for shape in [(2, 17, 20), (2, 20, 18)])
        assert_agree(lambda a, b: paddle.matmul(*arrange(a, b)), a, b)

    @pytest.mark.parametrize("dtype", TOLERANCES)
    def test_a_bias(self, dtype):
        operands = (normal(*shape, dtype=dtype) for shape in [(2, 3, 8), (8, 5), (5,)])
        assert_agree(_C.linear, *operands, differentiate=True)

    def test_float32_is_not_rounded_to_tf32_unless_asked(self):
        x = paddle.full([64, 64], 1 + 2**-15, device="gpu")
        eye = paddle.eye(64, device="gpu")
        assert (x @ eye).max().item() == 1 + 2**-15
        image, weight = x.reshape([1, 64, 8, 8]), eye.reshape([64, 64, 1, 1])
        result = _C.conv(image, weight, None, [1, 1], [0, 0], [0, 0], [1, 1], 1)
        assert result.max().item() == 1 + 2**-15


@pytest.mark.parametrize("dtype", ["float64", *FLOATS])
@pytest.mark.parametrize(
    ("size", "kernel", "strides", "before", "after", "dilations", "groups"),
    [
        ([7, 6], [3, 3], [1, 1], [1, 1], [1, 1], [1, 1], 1),
        ([8, 8], [3, 2], [2, 3], [0, 2], [1, 0], [1, 2], 2),
        ([6, 6], [3, 3], [1, 1], [2, 2], [0, 0], [1, 1], 4),
        ([9], [3], [2], [1], [1], [2], 1),
        ([3, 4, 4], [2, 3, 1], [1, 2, 1], [1, 1, 0], [1, 1, 0], [1, 1, 1], 2),
    ],
)
def test_convolutions(size, kernel, strides, before, after, dilations, groups, dtype):
    shapes = [(2, 4, *size), (8, 4 // groups, *kernel), (8,)]
    assert_agree(
        lambda x, w, b: _C.conv(x, w, b, strides, before, after, dilations, groups),
        *(normal(*shape, dtype=dtype) for shape in shapes),
        differentiate=True,
    )


@pytest.mark.parametrize("dtype", FLOATS)
class TestFused:
    @pytest.mark.parametrize("length", [5, 64, 301, 2400])
    @pytest.mark.parametrize("function", [_C.softmax, _C.log_softmax])
    def test_softmax(self, function, length, dtype):
        assert_agree(lambda x: function(x, 1), normal(9, length, dtype=dtype), differentiate=True)

    @pytest.mark.parametrize("classes", [5, 2400])
    def test_cross_entropy(self, classes, dtype):
        assert_agree(
            lambda x, labels: _C.softmax_cross_entropy(x, labels, 1),
            normal(9, classes, dtype=dtype),
            integers(5, 9),
            differentiate=True,
        )

    @pytest.mark.parametrize("shape", [(300, 8), (3, 301), (2, 2400)])
    @pytest.mark.parametrize("centred", [False, True])
    def test_layer_norm(self, centred, shape, dtype):
        operands = normal(*shape, dtype=dtype) + 3, normal(shape[1]), normal(shape[1], seed=2)
        assert_agree(
            lambda *xs: _C.layer_norm(*xs, 1, 1e-5, centred), *operands, differentiate=True
        )

    @pytest.mark.parametrize("shape", [(5, 8, 20, 30), (2, 3, 5), (7, 40)])
    @pytest.mark.parametrize("is_training", [False, True])
    def test_batch_norm(self, is_training, shape, dtype):
        def normalize(x, weight, bias):
            mean, variance = paddle.zeros_like(bias), paddle.ones_like(bias)
            return (
                _C.batch_norm(x, weight, bias, mean, variance, is_training, 0.9, 1e-5),
                mean,
                variance,
            )

        operands = normal(*shape, dtype=dtype) + 3, normal(shape[1]), normal(shape[1], seed=2)
        assert_agree(normalize, *operands, differentiate=True)

    @pytest.mark.parametrize("channels", [3, 8])
    @pytest.mark.parametrize("pool", [_C.max_pool, _C.avg_pool])
    def test_pooling(self, pool, channels, dtype):
        windows = _C.Windows([[(0, 2, 3), (1, 4, 3), (5, 6, 1)], [(0, 5, 5)]])
        x = normal(2, channels, 6, 5, dtype=dtype)
        assert_agree(lambda x: pool(x, windows), x, differentiate=True)

    @pytest.mark.parametrize("count", [7, 200, 1001])
    def test_dropout_has_the_mask_of_the_cpu(self, count, dtype):
        assert_agree(
            lambda x: _C.dropout(x, 0.3, 2.0), normal(count, dtype=dtype), differentiate=True
        )

    @pytest.mark.parametrize("keys", [5, 64])
    def test_attention(self, keys, dtype):
        shapes = [(2, 4, 3, 8), (2, 2, keys, 8), (2, 2, keys, 16)]
        assert_agree(
            lambda *operands: _C.attention(*operands, None, 0.3, keys - 3, 0.25),
            *(normal(*shape, dtype=dtype) for shape in shapes),
            differentiate=True,
        )


class TestAttentionInTiles:
    def operands(self, width=3, value_width=3, dtype="float32"):
        shapes = [(2, 4, 70, width), (2, 2, 131, width), (2, 2, 131, value_width)]
        return [normal(*shape, dtype=dtype, seed=seed) for seed, shape in enumerate(shapes)]

    @pytest.mark.parametrize("dtype", FLOATS)
    @pytest.mark.parametrize(("diagonal", "dropout"), [(None, 0), (61, 0.25), (0, 0), (-66, 1)])
    def test_causal_masks_and_dropout(self, diagonal, dropout, dtype):
        assert_agree(
            lambda *operands: _C.attention(*operands, None, 0.3, diagonal, dropout),
            *self.operands(dtype=dtype),
            differentiate=True,
        )

    @pytest.mark.parametrize("widths", [(2, 67), (67, 2)])
    def test_rows_wider_than_a_tile(self, widths):
        assert_agree(
            lambda *operands: _C.attention(*(x[:1] for x in operands), None, 0.1, None, 0),
            *self.operands(*widths),
            differentiate=True,
        )

    def test_a_bias_that_hides_tiles_and_whole_rows(self):
        bias = normal(2, 1, 70, 131)
        bias[0, :, :, :64] = bias[1, :, 5] = -np.inf
        assert_agree(
            lambda *operands: _C.attention(*operands, bias.to(operands[0].place), 0.3, None, 0),
            *self.operands(),
            differentiate=True,
        )

    def test_the_scores_are_never_stored(self):
        x = normal(1, 1, 256, 2).cuda().requires_grad_()
        paddle.device.cuda.reset_max_memory_allocated()
        before = paddle.device.cuda.memory_allocated()
        _C.attention(x, x, x, None, 1.0, None, 0).sum().backward()
        assert paddle.device.cuda.max_memory_allocated() - before < 256 * 256


class TestAttentionByCudnn:
    @pytest.fixture(autouse=True)
    def at_once(self):
        self.choose(cudnn=True)
        yield
        self.choose(cudnn=False)
        paddle.set_flags({"FLAGS_cudnn_deterministic": False})

    def choose(self, cudnn):
        paddle.set_flags({"FLAGS_cudnn_exhaustive_search": cudnn})

    def check(self, function, shared=1, dtype="float16", width=8):
        shapes = [(2, 2, 140, width), (2, 2 // shared, 150, width), (2, 2 // shared, 150, 16)]
        operands = (normal(*shape, dtype=dtype, seed=seed) for seed, shape in enumerate(shapes))
        assert_agree(function, *operands, differentiate=True)

    @pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
    @pytest.mark.parametrize(("diagonal", "shared"), [(None, 1), (0, 1), (0, 2), (149, 2)])
    def test_both_passes(self, diagonal, shared, dtype):
        self.check(lambda *x: _C.attention(*x, None, 0.3, diagonal, 0), shared, dtype)

    @pytest.mark.parametrize("dropout", [0.25, 1])
    @pytest.mark.parametrize(("diagonal", "shared"), [(None, 1), (0, 2)])
    def test_short_sequences_drop_what_the_cpu_drops(self, diagonal, shared, dropout):
        self.check(lambda *x: _C.attention(*x, None, 0.3, diagonal, dropout), shared, width=16)

    @pytest.mark.parametrize("first", [False, True])
    def test_one_pass_follows_the_other_of_ours(self, first, calls):
        def attend(*operands):
            self.choose(cudnn=first)
            result = _C.attention(*operands, None, 0.3, 0, 0.25)
            self.choose(cudnn=not first)
            return result

        before = calls("cudnnBackendExecute")
        self.check(attend)
        assert calls("cudnnBackendExecute") == before + 1

    def test_it_takes_short_sequences_with_dropout(self, calls):
        before = calls("cudnnBackendExecute")
        self.check(lambda *x: _C.attention(*x, None, 0.3, None, 0.1), width=16)
        assert calls("cudnnBackendExecute") == before + 2

    def test_a_shape_is_compiled_once(self, calls):
        x = normal(1, 1, 136, 8, dtype="float16").cuda()
        _C.attention(x, x, x, None, 1.0, None, 0)
        before = calls("cudnnBackendFinalize")
        _C.attention(x, x, x, None, 0.5, None, 0)
        assert calls("cudnnBackendFinalize") == before + 1  # The addresses.

    @pytest.mark.parametrize("case", ["float32", "narrow", "shifted", "deterministic", "rare"])
    def test_what_stays_with_our_kernels(self, case, calls):
        paddle.set_flags({"FLAGS_cudnn_deterministic": case == "deterministic"})
        self.choose(cudnn=case != "rare")
        diagonal = 10 if case == "shifted" else None
        before = calls("cudnnBackendExecute")
        self.check(
            lambda *x: _C.attention(*x, None, 0.3, diagonal, 0),
            dtype="float32" if case == "float32" else "float16",
            width=4 if case == "narrow" else 8,
        )
        assert calls("cudnnBackendExecute") == before

    def test_our_kernels_take_over_if_it_declines(self, calls, monkeypatch):
        monkeypatch.setenv("GPU_SIMULATOR_REFUSE", "1")
        before = calls("cudnnBackendExecute"), calls("cudnnBackendGetAttribute")
        self.check(lambda *x: _C.attention(*(y[:1] for y in x), None, 0.3, None, 0))
        assert calls("cudnnBackendExecute") == before[0]
        assert calls("cudnnBackendGetAttribute") == before[1] + 2


@pytest.mark.parametrize(("mode", "gates"), [("RNN_TANH", 1), ("GRU", 3), ("LSTM", 4)])
@pytest.mark.parametrize("reverse", [False, True])
def test_recurrences(mode, gates, reverse):
    def run(projected, state, weight, bias, lengths):
        states = [state, state * 2] if mode == "LSTM" else [state]
        return _C.recurrence(mode, projected, states, weight, bias, lengths, reverse)

    shapes = [(4, 3, 5 * gates), (3, 5), (5 * gates, 5), (5 * gates,)]
    assert_agree(run, *(normal(*shape) for shape in shapes), integers(5, 3), differentiate=True)


class TestRandom:
    def test_distributions(self):
        paddle.seed(1)
        uniform, bell = paddle.rand([8000], device="gpu"), paddle.randn([8000], device="gpu")
        assert uniform.min() >= 0 and uniform.max() < 1 and abs(uniform.mean() - 0.5) < 0.02
        assert abs(bell.mean()) < 0.05 and abs(bell.std() - 1) < 0.05
        counts = _C.randint([8000], "int64", -2, 2, "gpu").add(2).bincount().numpy()
        np.testing.assert_allclose(counts, 2000, rtol=0.1)

    def test_a_permutation(self):
        order = paddle.randperm(100, device="gpu").tolist()
        assert sorted(order) == list(range(100)) != order

    def test_a_seed_of_its_own(self):
        first, again, other = (
            _C.uniform([4], "float32", 0, 1, n, "gpu").tolist() for n in (1, 1, 2)
        )
        assert first == again != other
