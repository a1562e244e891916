"""Sparse functions against NumPy and SciPy, and their gradients against finite differences."""

import numpy as np
import pytest
import scipy.sparse

import paddle
from optable.derivatives import check_derivatives
from paddle import sparse


def shuffled(x):
    """COO with each entry in two halves, and out of order."""
    x = x.to_sparse_coo(x.ndim)
    indices, values = x.indices(), x.values() / 2
    both = paddle.concat([indices.flip(1), indices], 1), paddle.concat([values.flip(0), values])
    return sparse.sparse_coo_tensor(*both, x.shape)


LAYOUTS = {
    "coo": lambda x: x.to_sparse_coo(x.ndim),
    "csr": lambda x: x.to_sparse_csr(),
    "int32": lambda x: sparse.cast(x.to_sparse_csr(), "int32"),
    "hybrid": lambda x: x.to_sparse_coo(x.ndim - 1),
    "shuffled": shuffled,
    "empty": lambda x: (x * 0).to_sparse_coo(x.ndim),
}


@pytest.fixture(params=LAYOUTS)
def make(request):
    return lambda *shape, seed=0: LAYOUTS[request.param](patchy(*shape, seed=seed))


def dense(*shape, seed=0):
    return paddle.to_tensor(np.random.default_rng([seed, *shape]).uniform(0.1, 0.9, shape))


def patchy(*shape, seed=0):
    return dense(*shape, seed=seed) * (dense(*shape, seed=seed + 9) > 0.5)


def check(function, reference, *operands):
    """Compare the values, then two orders of derivative by whatever the operands store."""
    result = function(*operands)
    expected = reference(*(x.numpy() for x in operands))
    np.testing.assert_allclose(result.numpy(), expected, atol=1e-12, strict=True)

    def of_values(values):
        pairs = zip(operands, values, strict=True)
        return [function(*(x._holding(v) if x.is_sparse() else v for x, v in pairs)).to_dense()]

    point = [(x.values() if x.is_sparse() else x).numpy() for x in operands]
    check_derivatives(of_values, point, 2, 1.0)
    return result


UNARY = "abs asin asinh atan atanh deg2rad expm1 log1p neg rad2deg sin sinh sqrt square tan tanh"


@pytest.mark.parametrize("layout", ["coo", "csr"])
@pytest.mark.parametrize("name", UNARY.split())
def test_unary(name, layout):
    known = (
        "negative" if name == "neg" else name.replace("asin", "arcsin").replace("atan", "arctan")
    )
    x = LAYOUTS[layout](patchy(3, 4))
    assert type(check(getattr(sparse, name), getattr(np, known), x)) is type(x)


def test_pow_isnan_and_cast():
    x = patchy(3, 4).to_sparse_csr()
    check(lambda x: sparse.pow(x, 2.5), lambda x: x**2.5, x)
    assert sparse.isnan(sparse.sqrt(-x)).values().tolist() == [True] * x.nnz()
    narrow = sparse.cast(x, "int32", "float32")
    assert (narrow.crows().dtype, narrow.cols().dtype) == (paddle.int32, paddle.int32)
    assert narrow.dtype == paddle.float32


@pytest.mark.parametrize("other", ["coo", "hybrid", "shuffled"])
@pytest.mark.parametrize("name", ["add", "subtract", "multiply"])
def test_binary(make, name, other):
    x = make(2, 3, 2)
    for y in (LAYOUTS[other](patchy(2, 3, 2, seed=1)), x.clone()):
        assert type(check(getattr(sparse, name), getattr(np, name), x, y)) is type(x)


def test_operators_and_dense_operands(make):
    x = make(3, 4)
    check(
        lambda x, y: 2 * x * y - x / y + x / 4, lambda x, y: 2 * x * y - x / y + x / 4, x, dense(4)
    )
    check(lambda x, y: x / y.to_sparse_coo(2), np.divide, x, dense(3, 4))
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal((x / x).numpy(), x.numpy() / x.numpy())


def test_a_bias_reaches_the_stored_values_only():
    x = paddle.to_tensor([[1.0, 0.0], [0.0, 0.0]]).to_sparse_coo(1)
    assert sparse.add(x, paddle.to_tensor([10.0, 20.0])).numpy().tolist() == [[11, 20], [0, 0]]


def test_masks(make):
    mask = patchy(2, 3, 4, seed=1).to_sparse_csr()
    shown = mask.numpy() != 0
    for x in (dense(2, 3, 4), make(2, 3, 4)):
        check(lambda x: sparse.mask_as(x, mask), lambda x: x * shown, x)
    factors = dense(2, 3, 5), dense(2, 5, 4)
    check(lambda x, y: sparse.masked_matmul(x, y, mask), lambda x, y: x @ y * shown, *factors)


@pytest.mark.parametrize("perm", [[0, 1, 2], [1, 0, 2], [2, 0, 1], [0, -1, 1]])
def test_transpose(make, perm):
    check(lambda x: sparse.transpose(x, perm), lambda x: x.transpose(perm), make(2, 3, 4))


@pytest.mark.parametrize("shape", [[6, 4], [3, -1], [4, 3, 2]])
def test_reshape(make, shape):
    check(lambda x: sparse.reshape(x, shape), lambda x: x.reshape(shape), make(2, 3, 4))


def test_slice(make):
    x = make(2, 3, 4)
    check(lambda x: sparse.slice(x, [-1, 1], [1, -2], [9, -1]), lambda x: x[:, -2:-1, 1:], x)
    assert sparse.slice(x, [1], [2], [1]).shape == [2, 0, 4]


@pytest.mark.parametrize("axis", [None, 0, 1, -1, (0, 2)])
def test_sum(make, axis):
    x = make(2, 3, 4)
    check(lambda x: sparse.sum(x, axis, keepdim=True), lambda x: x.sum(axis, keepdims=True), x)
    np.testing.assert_allclose(sparse.sum(x, axis).numpy().squeeze(), x.numpy().sum(axis))


@pytest.mark.parametrize(
    ("layout", "shapes"),
    [("coo", [[1], [3], [2]]), ("csr", [[1, 1], [1, 3], [2, 1]]), ("hybrid", [[1], [1, 3], [2]])],
)
def test_a_sum_keeps_the_axes_that_its_layout_needs(layout, shapes):
    x = LAYOUTS[layout](patchy(2, 3))
    assert [sparse.sum(x, axis).shape for axis in (None, 0, 1)] == shapes


def test_sums_of_integers_are_wide():
    x = paddle.to_tensor([2**30] * 4, "int32").to_sparse_coo(1)
    assert sparse.sum(x).values().tolist() == [2**32]
    assert sparse.sum(x, dtype="float64").dtype == paddle.float64


@pytest.mark.parametrize("batch", [(), (2,)])
def test_products(make, batch):
    x, y = make(*batch, 3, 4), make(*batch, 4, 2, seed=1)
    assert check(sparse.matmul, np.matmul, x, dense(*batch, 4, 2)).is_dense()
    assert check(lambda x, y: x @ y, np.matmul, dense(*batch, 3, 4), y).is_dense()
    assert type(check(sparse.matmul, np.matmul, x, y)) is type(x)
    for start, right in [(dense(*batch, 3, 2), y.to_dense()), (make(*batch, 3, 2), y)]:
        check(
            lambda *xs: sparse.addmm(*xs, 2, 3), lambda a, x, y: 2 * a + 3 * x @ y, start, x, right
        )


def test_mv(make):
    check(sparse.mv, np.matmul, make(3, 4), dense(4))


@pytest.mark.parametrize("dtype", ["float32", "float16", "int32", "complex64"])
def test_a_product_matches_scipy(dtype):
    random = np.random.default_rng(0)
    matrix = scipy.sparse.csr_array(random.integers(0, 5, (70, 90)) // 3)
    right = random.integers(-3, 4, (90, 21))
    x = sparse.sparse_csr_tensor(matrix.indptr, matrix.indices, matrix.data, matrix.shape, dtype)
    result = (x @ paddle.to_tensor(right, dtype)).numpy()
    np.testing.assert_array_equal(result, (matrix @ right).astype(dtype), strict=True)
    square, expected = x @ sparse.transpose(x, [1, 0]), (matrix @ matrix.T).sorted_indices()
    assert square.crows().tolist() == expected.indptr.tolist()
    assert square.cols().tolist() == expected.indices.tolist()
    assert square.values().tolist() == expected.data.tolist()


@pytest.mark.parametrize("center", [False, True])
def test_principal_components(center):
    x = patchy(9, 4)
    expected = x.numpy() - center * x.numpy().mean(0)
    u, s, v = sparse.pca_lowrank(x.to_sparse_csr(), center=center)
    np.testing.assert_allclose((u * s @ v.T).numpy(), expected, atol=1e-10)
    np.testing.assert_allclose(s.numpy(), np.linalg.svd(expected)[1])


def test_nothing_becomes_dense():
    size = 2**31
    x = sparse.sparse_coo_tensor([[size - 1, 5], [5, size - 1]], [2.0, 3.0], [size, size])
    y = (x + sparse.transpose(x, [1, 0])) * x @ x
    y = sparse.slice(sparse.reshape(y, [1, size, -1]), [2], [1], [size])
    assert sparse.sum(y, 1).values().tolist() == [30, 30]
    cube = sparse.sparse_coo_tensor([[size, 1, size]] * 3, [1, 2, 3])
    assert cube.coalesce().values().tolist() == [2, 4]


def test_gradients_are_sparse():
    x = sparse.sparse_csr_tensor([0, 1, 2], [1, 0], [2.0, 3.0], stop_gradient=False)
    assert x.grad is None
    sparse.square(x).backward(paddle.to_tensor([[0.0, 1.0], [10.0, 0.0]]).to_sparse_coo(2))
    assert x.grad.is_sparse_csr() and x.grad.numpy().tolist() == [[0, 4], [60, 0]]
    (slope,) = paddle.grad(sparse.square(x), x, x)
    assert slope.is_sparse_csr() and slope.values().tolist() == [8, 18]
    x.clear_gradient()
    assert x.grad.values().tolist() == [0, 0]


def test_a_result_has_its_own_stop_gradient():
    values = paddle.ones([1]).requires_grad_()
    assert sparse.sparse_coo_tensor([[0]], values).stop_gradient
    x = sparse.sparse_coo_tensor([[0]], values, stop_gradient=False)
    for result in (x.coalesce().coalesce(), x.astype("float32"), sparse.reshape(x, [1, 1])):
        result.stop_gradient = True
    x.backward()
    assert values.grad.tolist() == [1]


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda x: sparse.sin(x.to_dense()), NotImplementedError, "sin: x must be a Sparse"),
        (lambda x: sparse.coalesce(x), NotImplementedError, "must be a SparseCooTensor"),
        (lambda x: x + x.to_dense(), NotImplementedError, "would be dense"),
        (lambda x: x + sparse.transpose(x, [1, 0]), ValueError, r"\[2, 3\] and \[3, 2\]"),
        (lambda x: x * np.ones(3), ValueError, "y must be a Tensor"),
        (lambda x: np.array(x), TypeError, "call numpy"),
        (lambda x: x @ x, ValueError, "matmul: expected shapes"),
        (lambda x: sparse.mv(x, dense(2)), ValueError, "mv: expected shapes"),
        (lambda x: sparse.masked_matmul(dense(2, 2), dense(2, 2), x), ValueError, "mask must"),
        (lambda x: sparse.mask_as(dense(3, 3), x), ValueError, "differ"),
        (lambda x: sparse.transpose(x, [0, 0]), ValueError, "perm"),
        (lambda x: sparse.reshape(x, [5, 1]), ValueError, r"\[5, 1\]"),
        (lambda x: sparse.reshape(x, [6]), ValueError, "2 or 3 axes"),
        (lambda x: sparse.slice(x, [0], [0, 1], [1]), ValueError, "differ in length"),
        (lambda x: sparse.cast(x, "float32"), ValueError, "cannot index"),
        (lambda x: sparse.pca_lowrank(x, 3), ValueError, "q must be from 0 to 2"),
    ],
)
def test_bad_arguments(call, kind, message):
    with pytest.raises(kind, match=message):
        call(patchy(2, 3).to_sparse_csr())
