"""Rows for the operators that run on LAPACK."""

import numpy as np
import scipy.linalg

import paddle
from optable import FULL_FLOATS, OpSpec, Raises, Sample, normal, suite, uniform
from optable.shorthand import refuses, row
from paddle import linalg

NOT_COMPLEX = "Upstream has no complex kernel, or no right complex result."
WRONG = "Upstream disagrees with the reference, or with finite differences."
UNCHECKED = "Upstream does not check the shape."


def complex_normal(*shape, seed=0):
    return normal(*shape, seed=seed) + 1j * normal(*shape, seed=seed + 50)


def adjoint(x):
    return x.conj().swapaxes(-1, -2)


def regular(*shape, draw=normal):
    return draw(*shape) + 4 * np.eye(shape[-1])[::-1]


def definite(*shape, draw=normal):
    return draw(*shape) @ adjoint(draw(*shape)) + np.eye(shape[-1])


def near(actual, expected):
    tolerance = 1e-4 if actual.dtype in (np.float32, np.complex64) else 1e-9
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


def orthonormal(columns):
    gram = adjoint(columns) @ columns
    near(gram, np.broadcast_to(np.eye(gram.shape[-1]), gram.shape))


def lapack(op, reference, *samples, **options):
    return row(op, reference, *samples, dtypes=FULL_FLOATS, tolerance=5, **options)


def up_to_signs(op, check, *samples, **options):
    """A row whose gradients are tested through invariant functions, in `test_linalg.py`."""
    return OpSpec(op, samples, check=check, dtypes=FULL_FLOATS, grad_order=0, **options)


def triangular_solve(x, y, upper=True, transpose=False, unitriangular=False):
    x = np.triu(x) if upper else np.tril(x)
    x = np.where(np.eye(x.shape[-1]), 1, x) if unitriangular else x
    return np.linalg.solve(x.swapaxes(-1, -2) if transpose else x, y)


def from_cholesky(factor, upper):
    lower = np.tril(adjoint(factor) if upper else factor)
    return lower @ adjoint(lower)


def solve(x, y, left=True):
    if not left:
        return y @ np.linalg.inv(x)
    return (
        np.linalg.solve(x, y[..., None])[..., 0]
        if y.shape == x.shape[:-1]
        else np.linalg.solve(x, y)
    )


def lu(x, pivot=True, get_infos=False):
    if x.ndim > 2:  # Older SciPy takes one matrix.
        return tuple(map(np.stack, zip(*(lu(each, pivot, get_infos) for each in x), strict=True)))
    factors, pivots = scipy.linalg.lu_factor(x)
    return (factors, pivots + 1, np.zeros(x.shape[:-2], int))[: 2 + get_infos]


def lu_unpack(x, y, unpack_ludata=True, unpack_pivots=True):
    (rows, columns), size = x.shape, min(x.shape)
    swaps = np.eye(rows)
    for step, other in enumerate(y - 1):
        swaps[:, [step, other]] = swaps[:, [other, step]]
    triangles = (np.tril(x, -1) + np.eye(rows, columns))[:, :size], np.triu(x)[:size]
    return swaps if unpack_pivots else np.zeros(0), *(
        triangles if unpack_ludata else np.zeros((2, 0))
    )


def lu_solve(b, factors, pivots, trans="N"):
    return scipy.linalg.lu_solve((factors, pivots - 1), b, "NTC".index(trans))


def reflections(x, tau):
    product = np.eye(x.shape[-2])
    for index in range(tau.shape[-1]):
        vector = (np.tril(x, -1) + np.eye(*x.shape[-2:]))[..., [index]]
        product = product - tau[..., index, None, None] * product @ vector @ adjoint(vector)
    return product[..., : x.shape[-1]]


def ormqr(x, tau, y, left=True, transpose=False):
    q = adjoint(reflections(x, tau)) if transpose else reflections(x, tau)
    return q @ y if left else y @ q


def lstsq(x, y, rcond=None, driver="gelsy"):
    solution, residuals, rank, values = np.linalg.lstsq(x, y, rcond)
    nothing = np.zeros(0)
    return (
        solution,
        nothing if driver == "gelsy" else residuals,
        np.zeros(0, int) if driver == "gels" else rank,
        values if driver in ("gelsd", "gelss") else nothing,
    )


def matrix_rank(x, tol=None, hermitian=False, atol=0, rtol=1e-6):
    values = np.linalg.svd(x, compute_uv=False)
    threshold = np.maximum(atol, rtol * values.max(-1, initial=0)) if tol is None else tol
    return (values > np.asarray(threshold)[..., None]).sum(-1)


def check_svd(result, x, full_matrices=False):
    u, s, vh = result
    assert [u.shape, s.shape, vh.shape] == [each.shape for each in np.linalg.svd(x, full_matrices)]
    near(s, np.linalg.svdvals(x))
    near(u[..., : s.shape[-1]] * s[..., None, :] @ vh[..., : s.shape[-1], :], x)
    orthonormal(u)
    orthonormal(adjoint(vh))


def check_eigh(result, x, UPLO="L"):
    values, vectors = result
    near(values, np.linalg.eigvalsh(x, UPLO))
    triangle = np.tril if UPLO == "L" else np.triu
    near(triangle(vectors * values[..., None, :] @ adjoint(vectors)), triangle(x))
    orthonormal(vectors)


def check_eigvals(values, x):
    assert values.dtype.kind == "c"
    for power in range(1, x.shape[-1] + 1):  # These sums fix the values, whatever their order.
        near((values**power).sum(-1), np.linalg.trace(np.linalg.matrix_power(x, power)))


def check_eig(result, x):
    values, vectors = result
    check_eigvals(values, x)
    near(vectors * values[..., None, :], x @ vectors)
    near(np.linalg.norm(vectors, axis=-2), np.ones(values.shape))


def check_low_rank(result, x, q=None, niter=2, M=0):
    u, s, v = result
    assert s.shape[-1] == (q or min(6, *x.shape[-2:]))
    near(u * s[..., None, :] @ adjoint(v), x - M)
    orthonormal(u)
    orthonormal(v)


def check_pca(result, x, q=None, center=True, niter=2):
    check_low_rank(result, x, q, M=x.mean(-2, keepdims=True) if center else 0)


SHAPES = [(3, 3), (2, 4, 2), (2, 3), (0, 2, 2)]
RANK_TWO = normal(5, 2) @ normal(2, 4)
PIVOTS = np.array([3, 3, 3], "int32")
TRIANGLES = normal(2, 3, 3) + 4 * np.eye(3)
COMPLEX_TRIANGLES = complex_normal(3, 3) + 4 * np.eye(3)
SPECS = [
    lapack(
        linalg.triangular_solve,
        triangular_solve,
        Sample(TRIANGLES, normal(3, 2)),
        Sample(TRIANGLES[0], normal(2, 3, 1), False, True),
        Sample(TRIANGLES, normal(2, 3, 2), False, unitriangular=True).differs(WRONG),
        Sample(COMPLEX_TRIANGLES, complex_normal(3, 2), transpose=True),
        Sample(TRIANGLES[0], normal(3, 0)),
        errors=[
            Raises(ValueError, "rows", Sample(normal(2, 2), normal(3, 1)).differs(UNCHECKED)),
            refuses("2 axes", normal(2, 2), normal(2)),
            refuses("broadcast", normal(2, 1, 1), normal(3, 1, 1), kind=RuntimeError),
        ],
    ),
    lapack(
        linalg.cholesky,
        lambda x, upper=False: np.linalg.cholesky(x, upper=upper),
        Sample(definite(2, 3, 3)),
        Sample(definite(3, 3), True),
        Sample(definite(0, 2, 2)),
        Sample(definite(3, 3, draw=complex_normal), True).differs(NOT_COMPLEX),
        errors=[
            refuses("positive-definite", -definite(2, 2)),
            refuses("square", normal(2, 3), kind=AssertionError),
        ],
        grad_order=0,
    ),
    lapack(
        linalg.cholesky_solve,
        lambda x, y, upper=False: np.linalg.solve(from_cholesky(y, upper), x),
        Sample(normal(3, 2), TRIANGLES[0]).no_grad(),
        Sample(normal(3, 2), TRIANGLES).differs(WRONG),
        Sample(normal(2, 3, 1), TRIANGLES[0], True).differs(WRONG),
        Sample(complex_normal(3, 2), COMPLEX_TRIANGLES).differs(NOT_COMPLEX),
    ),
    lapack(
        linalg.cholesky_inverse,
        lambda x, upper=False: np.linalg.inv(from_cholesky(x, upper)),
        Sample(np.tril(TRIANGLES[0])).no_grad(),
        Sample(np.triu(TRIANGLES[0]), True).no_grad(),
        Sample(TRIANGLES).differs("Upstream takes one matrix, and reads all of it."),
    ),
    lapack(
        linalg.lu,
        lu,
        Sample(normal(3, 3)),
        Sample(normal(4, 2)),
        Sample(normal(2, 4)),
        Sample(normal(2, 3, 3), get_infos=True),
        Sample(complex_normal(3, 2)),
        Sample(complex_normal(2, 3)),
        errors=[refuses("pivot", normal(2, 2), False)],
    ),
    lapack(
        linalg.lu_unpack,
        lu_unpack,
        Sample(normal(3, 3), PIVOTS),
        Sample(normal(3, 2), PIVOTS[:2]),
        Sample(normal(3, 4), PIVOTS),
        Sample(normal(3, 3), PIVOTS, False).no_grad().differs("What is left out keeps the dtype."),
        Sample(normal(3, 3), PIVOTS, True, False).differs("What is left out keeps the dtype."),
        errors=[refuses("7", normal(2, 2), np.array([7, 2], "int32"))],
    ),
    lapack(
        linalg.lu_solve,
        lu_solve,
        Sample(normal(3, 2), TRIANGLES[0], PIVOTS),
        Sample(normal(3, 2), TRIANGLES[0], PIVOTS, "T").differs(WRONG),
        *(
            Sample(complex_normal(3, 2), COMPLEX_TRIANGLES, PIVOTS, trans).differs(NOT_COMPLEX)
            for trans in "TC"
        ),
    ),
    lapack(
        linalg.solve,
        solve,
        Sample(regular(3, 3), normal(3)),
        Sample(regular(2, 3, 3), normal(2, 3)),
        Sample(regular(2, 3, 3), normal(3, 1)),
        Sample(regular(3, 3), normal(2, 3, 2)),
        Sample(regular(3, 3), normal(2, 3), False),
        Sample(regular(3, 3, draw=complex_normal), complex_normal(3, 2)).differs(NOT_COMPLEX),
        Sample(regular(0, 2, 2), normal(0, 2, 1)),
        errors=[
            refuses("singular", np.ones((2, 2)), normal(2)),
            refuses("square", normal(2, 3), normal(2)),
            Raises(ValueError, "rows", Sample(normal(2, 2), normal(3)).differs(UNCHECKED)),
        ],
    ),
    lapack(
        paddle.inverse,
        np.linalg.inv,
        Sample(regular(2, 3, 3)),
        Sample(regular(2, 2, draw=complex_normal)),
        Sample(normal(0, 0)),
        errors=[refuses("matrix 1 ", np.array([[[1.0]], [[0.0]]]))],
    ),
    lapack(
        linalg.det,
        np.linalg.det,
        Sample(normal(2, 3, 3)),
        Sample(complex_normal(3, 3)),
        Sample(normal(0, 0)),
        Sample(normal(0, 2, 2)),
        errors=[
            refuses("square", normal(2, 3)),
            Raises(ValueError, "2 axes", Sample(normal(2)).differs(UNCHECKED)),
        ],
    ),
    lapack(
        linalg.slogdet,
        lambda x: np.stack(np.linalg.slogdet(x)),
        Sample(regular(2, 3, 3)),
        Sample(complex_normal(3, 3)).differs(NOT_COMPLEX),
        Sample(np.ones((2, 2))).no_grad(),
    ),
    lapack(
        linalg.qr,
        np.linalg.qr,
        *(Sample(normal(*shape)) for shape in SHAPES),
        Sample(normal(3, 2), "r"),
        Sample(normal(2, 3), "complete"),
        Sample(normal(3, 2), "complete").no_grad(),
        Sample(complex_normal(3, 2)),
        Sample(complex_normal(2, 3)),
        errors=[refuses("'full'", normal(2, 2), "full")],
    ),
    lapack(
        linalg.householder_product,
        reflections,
        Sample(normal(4, 3), uniform(3)),
        Sample(normal(2, 3, 2), uniform(2, 1)),
        Sample(complex_normal(3, 2), complex_normal(2)),
        errors=[refuses("m >= n", normal(2, 3), normal(2), kind=AssertionError)],
    ),
    lapack(
        linalg.ormqr,
        ormqr,
        Sample(normal(3, 2), uniform(2), normal(2, 4)),
        Sample(normal(3, 2), uniform(2), normal(3, 4), transpose=True),
        Sample(normal(2, 3, 3), uniform(2, 3), normal(2, 1, 3), False, True),
        errors=[refuses("fit", normal(3, 2), normal(2), normal(4, 1), kind=AssertionError)],
    ),
    up_to_signs(
        linalg.svd,
        check_svd,
        *(Sample(normal(*shape), full) for shape in SHAPES for full in (False, True)),
        Sample(complex_normal(2, 3), True),
        Sample(normal(0, 3), True),
        errors=[refuses("2 axes", normal(3))],
    ),
    lapack(
        linalg.svdvals,
        np.linalg.svdvals,
        *(Sample(normal(*shape)) for shape in SHAPES),
        Sample(complex_normal(3, 2)).differs(NOT_COMPLEX),
    ),
    up_to_signs(
        linalg.eigh,
        check_eigh,
        Sample(normal(2, 3, 3)),
        Sample(normal(3, 3), "U"),
        Sample(definite(3, 3, draw=complex_normal)),
        Sample(normal(0, 2, 2)),
        errors=[refuses("'l'", normal(2, 2), "l"), refuses("square", normal(2, 3))],
    ),
    lapack(
        linalg.eigvalsh,
        np.linalg.eigvalsh,
        Sample(normal(2, 3, 3)),
        Sample(complex_normal(3, 3), "U"),
        grad_order=0,
    ),
    up_to_signs(
        linalg.eig,
        check_eig,
        Sample(normal(2, 4, 4)),
        Sample(complex_normal(3, 3)),
        Sample(normal(0, 2, 2)),
        errors=[refuses("square", normal(2, 3))],
    ),
    up_to_signs(
        linalg.eigvals, check_eigvals, Sample(normal(2, 4, 4)), Sample(complex_normal(3, 3))
    ),
    lapack(
        linalg.matrix_rank,
        matrix_rank,
        Sample(RANK_TWO.astype("float32")),
        Sample(normal(2, 3, 3), 0.9),
        Sample(definite(3, 3), hermitian=True),
        Sample(normal(2, 3, 3), np.array([0.1, 9.0])),
        Sample(normal(3, 3), atol=0.1, rtol=0.5),
        Sample(normal(0, 3)),
        errors=[refuses("not both", normal(2, 2), 0.1, atol=0.1)],
        grad_order=0,
    ),
    lapack(
        linalg.pinv,
        np.linalg.pinv,
        *(Sample(normal(*shape)) for shape in SHAPES),
        Sample(RANK_TWO, 1e-4).no_grad(),
        Sample(complex_normal(3, 2)).differs(NOT_COMPLEX),
        Sample(normal(3, 3), hermitian=True).differs(
            "The gradient goes to the triangle that is read."
        ),
        Sample(np.eye(2)).differs("Equal singular values give upstream no gradient."),
    ),
    lapack(
        linalg.lstsq,
        lstsq,
        *(
            Sample(normal(4, 2), normal(4, 3), driver=driver).no_grad()
            for driver in ("gels", "gelsy", "gelsd", "gelss")
        ),
        Sample(normal(2, 3), normal(2, 1)).no_grad(),
        Sample(RANK_TWO, normal(5, 1), 1e-4, "gelsd").no_grad(),
        Sample(normal(4, 2), normal(4, 1), driver="gelsd").differs("Upstream has no gradient."),
        errors=[refuses("'qr'", normal(2, 2), normal(2, 1), driver="qr")],
    ),
    up_to_signs(
        linalg.svd_lowrank,
        check_low_rank,
        Sample(normal(2, 3, 4)),
        Sample(RANK_TWO + 1, 2, 1, np.ones((5, 4))),
        errors=[refuses("9", normal(2, 2), 9), refuses("-1", normal(2, 2), 1, -1)],
    ),
    up_to_signs(
        linalg.pca_lowrank,
        check_pca,
        Sample(RANK_TWO + 1, 2),
        Sample(normal(3, 4), center=False, niter=0),
    ),
    lapack(
        linalg.matrix_power,
        np.linalg.matrix_power,
        *(Sample(regular(2, 2, 2) / 4, n) for n in (0, 1, 2, 5, -1, -3)),
        Sample(complex_normal(2, 2), 3).differs(NOT_COMPLEX),
    ),
    lapack(
        linalg.matrix_exp,
        lambda x: scipy.linalg.expm(x) if x.ndim else np.exp(x),
        Sample(normal(3, 3)),
        Sample(np.stack([normal(2, 2), np.array([[0, 30.0], [-30, 0]])])).differs(WRONG),
        Sample(normal(2, 1, 1)),
        Sample(normal()),
        Sample(complex_normal(2, 2)).differs(NOT_COMPLEX),
    ),
]

TestFactorizations = suite(SPECS)
