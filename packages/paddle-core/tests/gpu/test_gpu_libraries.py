"""Factorizations, Fourier transforms and complex numbers on the GPU, against the CPU's."""

import subprocess
import sys

import numpy as np
import pytest

import paddle
from paddle import _C, fft, linalg

pytestmark = pytest.mark.gpu

TOLERANCES = {"float32": 2e-4, "float64": 1e-10, "complex64": 2e-5, "complex128": 1e-11}


def normal(*shape, dtype="float64"):
    real, imaginary = np.random.default_rng(shape).standard_normal((2, *shape))
    return (real + 1j * imaginary if "complex" in dtype else real).astype(dtype)


def positive_definite(*shape, dtype="float64"):
    x = normal(*shape, shape[-1], dtype=dtype)
    return x @ x.swapaxes(-1, -2) / shape[-1] + np.eye(shape[-1], dtype=dtype)


def results_on(place, function, arrays, differentiate):
    inputs = [paddle.to_tensor(x, place=place, stop_gradient=not differentiate) for x in arrays]
    results = paddle.utils.flatten(function(*inputs))
    if differentiate:
        seed = normal(*results[0].shape, dtype=results[0].dtype.label)
        results += paddle.grad(results[0], inputs, paddle.to_tensor(seed, place=place))
    assert all(x.is_cuda == (place == "gpu") for x in results)
    return [x.numpy() for x in results]


def assert_agree(function, *arrays, differentiate=False, on_host=()):
    before = _C.cuda_host_kernels()
    found = results_on("gpu", function, arrays, differentiate)
    assert {name for name, _ in _C.cuda_host_kernels().items() - before.items()} == set(on_host)
    expected = results_on("cpu", function, arrays, differentiate)
    for actual, wanted in zip(found, expected, strict=True):
        scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=1)
        tolerance = TOLERANCES[arrays[0].dtype.name] * scale
        np.testing.assert_allclose(actual, wanted, rtol=0, atol=tolerance, strict=True)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
class TestFactorizations:
    @pytest.mark.parametrize("upper", [False, True])
    def test_cholesky(self, upper, dtype):
        x = positive_definite(2, 33, dtype=dtype)
        assert_agree(lambda x: linalg.cholesky(x, upper), x, differentiate=True)

    @pytest.mark.parametrize("shape", [(32, 32), (2, 41, 33), (1, 2, 33, 41)])
    def test_lu(self, shape, dtype):
        assert_agree(lambda x: linalg.lu(x, get_infos=True), normal(*shape, dtype=dtype))

    @pytest.mark.parametrize("upper", [False, True])
    @pytest.mark.parametrize("unit", [False, True])
    def test_triangular_systems(self, upper, unit, dtype):
        assert_agree(
            lambda a, b: linalg.triangular_solve(a, b, upper, unitriangular=unit),
            positive_definite(2, 34, dtype=dtype),
            normal(2, 34, 5, dtype=dtype),
            differentiate=True,
        )

    def test_general_systems(self, dtype):
        a, b = positive_definite(2, 32, dtype=dtype)[:, ::-1].copy(), normal(2, 32, 3, dtype=dtype)
        assert_agree(linalg.solve, a, b, differentiate=True, on_host=["pivot_order"])

    @pytest.mark.parametrize("mode", ["reduced", "complete"])
    @pytest.mark.parametrize("shape", [(2, 41, 33), (2, 33, 41)])
    def test_qr(self, shape, mode, dtype):
        def invariants(x):
            q, r = linalg.qr(x, mode)
            return r.abs(), q @ r, q.mT @ q

        assert_agree(invariants, normal(*shape, dtype=dtype))

    @pytest.mark.parametrize("is_full", [False, True])
    @pytest.mark.parametrize("shape", [(2, 41, 33), (2, 33, 41), (33, 33)])
    def test_svd(self, shape, is_full, dtype):
        def invariants(x):
            u, s, vh = linalg.svd(x, is_full)
            again = u[..., :33] * s.unsqueeze(-2) @ vh[..., :33, :]
            return s, linalg.svdvals(x), again, u.mT @ u, vh @ vh.mT

        assert_agree(invariants, normal(*shape, dtype=dtype))

    @pytest.mark.parametrize("side", "LU")
    def test_eigh_reads_one_triangle(self, side, dtype):
        def invariants(x):
            values, vectors = linalg.eigh(x, side)
            return values, linalg.eigvalsh(x, side), vectors * values.unsqueeze(-2) @ vectors.mT

        assert_agree(invariants, normal(2, 33, 33, dtype=dtype))


class TestWhatTheHostTakesOver:
    def test_a_failure_raises_at_once(self):
        x = positive_definite(2, 32)
        x[1, 4], x[1, :, 4] = 0, 0
        with pytest.raises(ValueError, match=r"matrix 1 is not positive-definite: .* order 5"):
            linalg.cholesky(paddle.to_tensor(x, place="gpu"))
        with pytest.raises(ValueError, match="matrix 1 is singular"):
            linalg.inv(paddle.to_tensor(x, place="gpu"))
        assert_agree(lambda x: linalg.lu(x, get_infos=True), x, on_host=["lu"])

    def test_nan_spoils_only_its_own_matrix(self):
        x = normal(2, 32, 32)
        x[0, 3, 3] = np.nan
        assert_agree(linalg.svdvals, x, on_host=["svd"])

    @pytest.mark.parametrize("x", [normal(50, 3, 3), normal(32, 32, dtype="complex64")])
    def test_small_and_complex_matrices(self, x):
        assert_agree(linalg.svdvals, x, on_host=["svd"])

    def test_the_work_of_a_library_that_is_missing(self):
        program = """
from paddle._cuda import libraries
libraries.find_beside = lambda nvrtc, library: "libabsent.so"
import paddle
x = paddle.eye(32, device="gpu") * 4
print(paddle.linalg.cholesky(x).sum().item(), paddle.fft.rfft(x)[0, 0].item())
print(paddle._C.cuda_host_kernels())
"""
        printed = subprocess.check_output([sys.executable, "-c", program], text=True)
        assert printed.splitlines() == ["64.0 (4+0j)", "{'cholesky': 1, 'fft': 1}"]


class TestFourier:
    @pytest.mark.parametrize("norm", ["backward", "ortho", "forward"])
    @pytest.mark.parametrize(
        ("transform", "dtype"),
        [
            *((each, "complex64") for each in (fft.fftn, fft.ifftn, fft.irfftn, fft.hfftn)),
            *((each, "float64") for each in (fft.fftn, fft.rfftn, fft.ihfftn, fft.irfftn)),
        ],
    )
    @pytest.mark.parametrize(("sizes", "axes"), [(None, None), ([7], [1]), ([3, 1], [2, 0])])
    def test_transforms(self, transform, dtype, sizes, axes, norm):
        x = normal(3, 6, 5, dtype=dtype)
        assert_agree(lambda x: transform(x, sizes, axes, norm), x, differentiate=True)

    def test_the_input_may_be_any_view_and_stays_as_it_is(self):
        def transforms(x):
            return fft.irfft(x), fft.rfft(x.real()[:, 1:]), fft.fft(x.T[::-2]), x

        assert_agree(transforms, normal(4, 9, dtype="complex128"))

    def test_a_spectrogram(self):
        signal = normal(2, 100, dtype="float32")
        assert_agree(lambda x: paddle.signal.stft(x, 16).abs(), signal, differentiate=True)

    def test_a_compiled_function_transforms_in_each_call(self):
        function = paddle.jit.to_static(lambda x: fft.rfft(x * 2).abs() + 1, full_graph=True)
        for x in normal(4, 8):
            found = function(paddle.to_tensor(x, place="gpu")).numpy()
            np.testing.assert_allclose(found, np.abs(np.fft.rfft(x * 2)) + 1)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
class TestComplexNumbers:
    def test_arithmetic_and_sums(self, dtype):
        def formula(x, y):
            z = paddle.where(x.real() > 0, x * y - 2j, x.conj() / y + y.reciprocal())
            return -z.square() * x.abs(), z.angle(), z.sum(0), z.T[::2].mean(), z == z.flip(0)

        x, y = normal(3, 5, dtype=dtype), normal(5, dtype=dtype)
        assert_agree(formula, x, y, differentiate=True)

    def test_extremes(self, dtype):
        large = np.finfo(dtype).max / 8
        x = np.array([1 + 1j, 0, large + large * 1j, complex(np.nan, 1), complex(1, np.inf)], dtype)
        assert_agree(lambda x: (x.isnan(), x.isinf(), x.isfinite(), x[:3].abs().log()), x)
        assert_agree(lambda x: x[:3] / x[[1, 1, 2]], x)

    def test_other_functions_go_through_the_host(self, dtype):
        assert_agree(paddle.sqrt, normal(4, dtype=dtype), on_host=["map"])
