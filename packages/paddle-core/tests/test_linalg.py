"""What the operator table cannot say about linear algebra."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.linalg

import paddle
from optable import normal
from optable.derivatives import check_derivatives
from paddle import linalg
from paddle.tensor.linalg._contraction import cheapest_order


def adjoint(x):
    return x.conj().mT


def hermitian(x):
    return x @ adjoint(x) + paddle.eye(x.shape[-1], dtype=x.dtype)


def through_svd(x):
    u, s, vh = linalg.svd(x)
    return [u.abs(), s, vh.abs(), u @ vh]


def through_eig(decompose):
    def invariants(x):
        values, vectors = decompose(x)
        return [values, vectors.abs(), vectors[..., :1] @ adjoint(vectors[..., :1])]

    return invariants


# Functions of a factorization that do not depend on its arbitrary signs.
INVARIANTS = {
    "cholesky": (
        lambda x: [linalg.cholesky(hermitian(x)), linalg.cholesky(hermitian(x), True)],
        (2, 3, 3),
    ),
    "svd of tall": (through_svd, (2, 4, 2)),
    "svd of wide": (through_svd, (2, 3)),
    "eigh": (through_eig(lambda x: linalg.eigh(hermitian(x), "U")), (2, 3, 3)),
    "eigvalsh": (lambda x: [linalg.eigvalsh(hermitian(x))], (3, 3)),
    "eig": (through_eig(linalg.eig), (3, 3)),
    "eigvals": (lambda x: [linalg.eigvals(x)], (2, 3, 3)),
}


@pytest.mark.parametrize("imaginary", [0, 1j])
@pytest.mark.parametrize("name", INVARIANTS)
def test_first_and_second_derivatives_of_factorizations(name, imaginary):
    function, shape = INVARIANTS[name]
    point = normal(*shape) + imaginary * normal(*shape, seed=1)
    check_derivatives(lambda inputs: function(*inputs), [point], order=2, scale=10)


def gradient(function, values):
    x = paddle.to_tensor(values, "float64", stop_gradient=False)
    function(x).sum().backward()
    return x.grad.numpy()


@pytest.mark.parametrize(
    ("matrix", "cofactors"),
    [([[1, 2], [2, 4]], [[4, -2], [-2, 1]]), ([[0]], [[1]]), ([[0, 0], [0, 0]], [[0, 0], [0, 0]])],
)
def test_determinant_of_a_singular_matrix_has_its_cofactors_as_gradient(matrix, cofactors):
    np.testing.assert_allclose(gradient(linalg.det, matrix), cofactors, atol=1e-12)


@pytest.mark.parametrize("p", [0.5, 1, 2, 3])
def test_norm_of_zeros_has_a_zero_gradient(p):
    assert gradient(lambda x: paddle.norm(x, p), [0, 0]).tolist() == [0, 0]


@pytest.mark.parametrize("mode", ["use_mm_for_euclid_dist", "donot_use_mm_for_euclid_dist"])
def test_distance_of_a_point_to_itself_has_a_zero_gradient(mode):
    assert gradient(lambda x: paddle.cdist(x, x, compute_mode=mode), [[1, 2]]).tolist() == [[0, 0]]


def test_half_precision_norm_does_not_overflow():
    assert paddle.norm(paddle.to_tensor([3000, 4000], "float16")).item() == 5000


def test_equal_singular_values_keep_the_gradient_finite():
    np.testing.assert_allclose(gradient(lambda x: linalg.svd(x)[1], np.eye(3)), np.eye(3))


def test_complete_qr_of_a_tall_matrix_refuses_its_gradient():
    with pytest.raises(ValueError, match="mode 'reduced'"):
        gradient(lambda x: linalg.qr(x, "complete")[0], normal(3, 2))


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize(
    "name", ["svd", "svdvals", "eig", "eigvals", "eigh", "eigvalsh", "pinv", "matrix_exp"]
)
def test_a_matrix_that_is_not_finite_gives_nan_and_spares_its_batch(name, bad, capfd):
    batch = normal(2, 3, 3)
    batch[0, 1, 0] = bad
    results = getattr(linalg, name)(paddle.to_tensor(batch))
    for result in results if isinstance(results, tuple) else [results]:
        assert np.isnan(result.numpy()[0]).any()
        assert np.isfinite(result.numpy()[1]).all()
    assert capfd.readouterr() == ("", "")


def test_the_triangle_that_is_not_read_may_hold_anything():
    x = paddle.to_tensor([[4.0, np.nan], [0.0, 1.0]])
    assert linalg.eigvalsh(x).tolist() == [1, 4]
    assert linalg.cholesky(x).tolist() == [[2, 0], [0, 1]]


@pytest.mark.parametrize("dtype", ["int64", "float16"])
def test_dtypes_that_lapack_lacks_are_named(dtype):
    with pytest.raises(TypeError, match=f"det.*{dtype}"):
        linalg.det(paddle.ones([2, 2], dtype))


def test_lu_reports_the_first_zero_pivot():
    assert linalg.lu(paddle.ones([3, 3]), get_infos=True)[2].item() == 2


def test_ormqr_takes_the_square_q_when_only_that_fits():
    (packed, tau), _ = scipy.linalg.qr(normal(4, 2), mode="raw")
    product = linalg.ormqr(*map(paddle.to_tensor, (packed, tau, np.eye(4))))
    np.testing.assert_allclose(product.numpy(), scipy.linalg.qr(normal(4, 2))[0], atol=1e-12)


@pytest.mark.parametrize(
    ("axes", "equation"),
    [
        ([0, 1], "abc,abd->cd"),
        ([[1]], "abc,dbe->acde"),
        ([[0, 1], [0]], "abc,abd->cd"),
        ([], "abc,def->abcdef"),
        (np.array([0]), "abc,ade->bcde"),
    ],
)
def test_tensordot_completes_short_lists_of_axes(axes, equation):
    x, y = normal(2, 3, 4), normal(2, 3, 5)
    axes = paddle.to_tensor(axes) if isinstance(axes, np.ndarray) else axes
    result = paddle.tensordot(paddle.to_tensor(x), paddle.to_tensor(y), axes)
    np.testing.assert_allclose(result.numpy(), np.einsum(equation, x, y))


def test_einsum_ignores_case_and_fills_diagonals():
    assert paddle.einsum("I->ii", paddle.to_tensor([1.0, 2.0])).tolist() == [[1, 0], [0, 2]]


def test_einsum_of_one_operand_is_a_copy():
    x = paddle.zeros([2, 2])
    paddle.einsum("ij->ij", x)[0, 0] = 1
    assert x.sum().item() == 0


def test_contraction_starts_at_the_thin_end_of_a_chain():
    terms = (("a", "b"), ("b", "c"), ("c",))
    assert cheapest_order(terms, ("a",), (("a", 50), ("b", 50), ("c", 50))) == ((1, 2), (0, 1))


def test_a_long_chain_is_contracted_greedily():
    chain = [normal(3, 3, seed=seed) for seed in range(12)]
    result = linalg.multi_dot([paddle.to_tensor(each) for each in chain])
    np.testing.assert_allclose(result.numpy(), np.linalg.multi_dot(chain))


def inversion_error(size):
    x = paddle.to_tensor(normal(size, size))
    return (paddle.inverse(x) @ x - paddle.eye(size, dtype="float64")).abs().max().item()


def test_lapack_works_from_many_threads():
    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(inversion_error, [3, 300, 40, 300] * 2)) < 1e-8


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_lapack_works_after_a_fork():
    assert inversion_error(300) < 1e-8
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(inversion_error, [300]).get(timeout=60) < 1e-8


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_lapack_is_loaded_on_first_use():
    script = """
import paddle, paddle.linalg
def loaded(): return "scipy_openblas32" in open("/proc/self/maps").read()
assert not loaded()
paddle.linalg.det(paddle.ones([2, 2]))
assert loaded()
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


def test_transforms_of_infinity_do_not_warn(recwarn):
    assert paddle.fft.fft(paddle.to_tensor([np.inf, -np.inf])).real().isnan().any()
    assert not recwarn


def test_transforms_of_nothing_are_empty():
    assert paddle.fft.rfft(paddle.zeros([0, 4])).shape == [0, 3]
    assert paddle.fft.fft(paddle.zeros([0])).shape == [0]


@pytest.mark.parametrize(("shape", "axes"), [([], None), ([2, 2], [0, 0])])
def test_transforms_need_distinct_axes(shape, axes):
    with pytest.raises(ValueError, match="fftn"):
        paddle.fft.fftn(paddle.ones(shape), axes=axes)


def test_istft_recovers_a_windowed_signal():
    x, window = paddle.to_tensor(normal(2, 64)), paddle.to_tensor(np.hanning(17)[:16])
    np.testing.assert_allclose(
        x.stft(16, window=window).istft(16, window=window).numpy(), x.numpy()
    )
