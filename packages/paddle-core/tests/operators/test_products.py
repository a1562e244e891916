"""Rows for products, einsum, norms, distances and covariance."""

import numpy as np

import paddle
from optable import FLOATS, FULL_FLOATS, Sample, integers, normal, suite, uniform
from optable.shorthand import refuses, row
from paddle import linalg

INF = float("inf")
REAL = ("float32", "float64", "float16")


def complex_normal(*shape, seed=0):
    return normal(*shape, seed=seed) + 1j * normal(*shape, seed=seed + 50)


def matmul(x, y, transpose_x=False, transpose_y=False):
    x = x.swapaxes(-1, -2) if transpose_x and x.ndim > 1 else x
    return x @ (y.swapaxes(-1, -2) if transpose_y and y.ndim > 1 else y)


def cross(x, y, axis=None):
    return np.cross(x, y, axis=x.shape.index(3) if axis is None else axis)


def vector_norm(x, p=2, axis=None, keepdim=False, dtype=None):
    axes = tuple(axis) if isinstance(axis, list) else axis
    if x.size == 0:
        return np.abs(x).sum(axes, keepdims=keepdim)
    return np.linalg.vector_norm(x, axis=axes, keepdims=keepdim, ord=p)


def matrix_norm(x, p="fro", axis=(-2, -1), keepdim=False):
    return np.linalg.norm(x, p, tuple(axis), keepdim)


def norm(x, p=2, axis=None, keepdim=False, dtype=None):
    if p == "nuc" or np.size(axis) == 2:
        return matrix_norm(x, p, axis or (0, 1), keepdim)
    return vector_norm(x, 2 if p == "fro" else p, axis, keepdim)


def cdist(x, y, p=2, compute_mode=None):
    return vector_norm(x[..., None, :] - y[..., None, :, :], p, -1)


def fused_gemm(
    x, y, transpose_x=False, transpose_y=False, bias=0, scale=1, output_dtype=None, act=None
):
    result = matmul(x, y, transpose_x, transpose_y) * scale + bias
    return np.maximum(result, 0) if act == "relu" else result


def cov(x, rowvar=True, ddof=True, fweights=None, aweights=None):
    return np.cov(x, rowvar=rowvar, ddof=int(ddof), fweights=fweights, aweights=aweights)


def einsum_sample(equation, *shapes):
    return Sample(equation, *(normal(*shape, seed=seed) for seed, shape in enumerate(shapes)))


MATRIX_ORDERS = ("fro", "nuc", 1, -1, 2, -2, INF, -INF)
SPECS = [
    row(
        paddle.matmul,
        matmul,
        Sample(normal(2, 3), normal(3, 4)),
        Sample(normal(3), normal(3, seed=1), True, True),
        Sample(normal(2, 1, 3, 2), normal(3, 4, 3), transpose_x=True, transpose_y=True),
        Sample(normal(2, 2, 3), normal(3)),
        Sample(normal(3), normal(2, 3, 2)),
        Sample(normal(2, 0), normal(0, 3)),
        Sample(normal(0, 2), normal(2, 3)),
        Sample(complex_normal(2, 3), complex_normal(2, 3, seed=1), transpose_y=True),
        Sample(integers(2, 3), integers(3, 2)),
        errors=[refuses(r"\[2, 3\]", normal(2, 3), normal(4, 2))],
        dtypes=FLOATS,
    ),
    row(
        paddle.mm,
        np.matmul,
        Sample(normal(2, 3), normal(3, 2)),
        Sample(normal(2, 2, 3), normal(3)),
        dtypes=REAL,
    ),
    row(
        paddle.bmm,
        np.matmul,
        Sample(normal(2, 2, 3), normal(2, 3, 1)),
        Sample(normal(0, 2, 3), normal(0, 3, 1)),
        errors=[
            refuses("equally long", normal(1, 2, 3), normal(2, 3, 1)),
            refuses("3 axes", normal(2, 3), normal(3, 1)),
        ],
        dtypes=REAL,
    ),
    row(
        paddle.mv,
        np.matmul,
        Sample(normal(2, 3), normal(3)),
        errors=[refuses("1 axes", normal(2, 3), normal(3, 1))],
        dtypes=REAL,
    ),
    row(
        paddle.dot,
        lambda x, y: (x * y).sum(-1),
        Sample(normal(3), normal(3, seed=1)),
        Sample(normal(2, 3), normal(2, 3, seed=1)),
        Sample(normal(0), normal(0)),
        Sample(complex_normal(3), complex_normal(3, seed=1)),
        Sample(integers(3), integers(3, seed=1)),
        errors=[refuses(r"\[1, 3\]", normal(1, 3), normal(2, 3), kind=RuntimeError)],
        dtypes=REAL,
    ),
    row(
        paddle.vecdot,
        lambda x, y, axis=-1: (x.conj() * y).sum(axis),
        Sample(normal(2, 3), normal(3)),
        Sample(complex_normal(2, 3), complex_normal(2, 3, seed=1), axis=0),
        dtypes=REAL,
    ),
    row(
        paddle.cross,
        cross,
        Sample(normal(2, 3, 3), normal(2, 3, 3, seed=1)),
        Sample(normal(3, 3), normal(3, 3, seed=1), axis=-1),
        Sample(normal(0, 3), normal(0, 3)),
        errors=[
            refuses("size 3", normal(2), normal(2)),
            refuses("size 3", normal(2, 3), normal(2, 3), 0),
            refuses("one shape", normal(1, 3), normal(2, 3)),
        ],
        dtypes=REAL,
    ),
    row(
        paddle.tensordot,
        np.tensordot,
        Sample(normal(2, 3), normal(2, 3, seed=1)),
        Sample(normal(2), normal(3), 0),
        Sample(normal(2, 3), normal(3, 2), 1),
        Sample(normal(2, 3, 4), normal(4, 2), [[-1, 0], [0, 1]]),
        Sample(normal(2, 0), normal(0, 3), 1),
        errors=[
            refuses("-1", normal(2), normal(2), -1, kind=AssertionError),
            refuses("one size", normal(2), normal(3), 1, kind=AssertionError),
        ],
        dtypes=REAL,
    ),
    row(
        linalg.multi_dot,
        np.linalg.multi_dot,
        Sample([normal(2, 3), normal(3, 4), normal(4, 1), normal(1, 3)]),
        Sample([normal(2), normal(2, 3), normal(3)]),
        Sample([normal(2), normal(2, 3)]),
        errors=[
            refuses("at least 2", [normal(2, 2)]),
            refuses(r"\[2, 1\] and \[2, 3\]", [normal(2, 1), normal(2, 3)]),
        ],
        dtypes=FULL_FLOATS,
    ),
    row(
        linalg.fp8_fp8_half_gemm_fused,
        fused_gemm,
        Sample(normal(2, 3), normal(3, 2), output_dtype="float16").differs(
            "Upstream has it only on the GPU."
        ),
        Sample(normal(3, 2), normal(4, 3), True, True, normal(4), 0.5, "bfloat16", "relu").differs(
            "Upstream has it only on the GPU."
        ),
        dtypes=("float32",),
        grad_order=0,
    ),
    row(
        paddle.t,
        np.transpose,
        Sample(normal(2, 3)),
        Sample(normal(3)),
        Sample(normal()),
        errors=[refuses(r"\[1, 2, 3\]", normal(1, 2, 3))],
        dtypes=REAL,
    ),
    row(
        paddle.matrix_transpose,
        np.matrix_transpose,
        Sample(normal(2, 3, 4)),
        errors=[refuses("2 axes", normal(3))],
        dtypes=REAL,
    ),
    row(
        paddle.einsum,
        np.einsum,
        einsum_sample("ij,jk", (2, 3), (3, 4)),
        einsum_sample("bhqd, bhkd -> bhqk", (2, 2, 3, 2), (2, 2, 4, 2)),
        einsum_sample("ji", (2, 3)),
        einsum_sample("ii", (3, 3)),
        einsum_sample("iij->ji", (2, 2, 3)).differs(
            "Upstream fails on a diagonal that it must move."
        ),
        einsum_sample("ij->", (2, 3)),
        einsum_sample("i,j", (2,), (3,)),
        einsum_sample(",i", (), (3,)),
        einsum_sample("ij,jk", (2, 1), (3, 2)),
        einsum_sample("...ij,...j->i...", (2, 1, 2, 3), (3, 3)),
        einsum_sample("ab,cd,bc,d->a", (2, 3), (4, 2), (3, 4), (2,)),
        einsum_sample("ij,ij,ik->i", (2, 3), (2, 3), (2, 2)),
        einsum_sample("ij,jk", (2, 0), (0, 3)),
        Sample("ij,j", complex_normal(2, 3), complex_normal(3)),
        errors=[
            refuses("2 operands", "i,i", normal(2), kind=AssertionError),
            refuses("'1'", "i1", normal(2, 2), kind=AssertionError),
            refuses("1 axes", "ij", normal(2), kind=AssertionError),
            refuses("must keep", "...i->i", normal(2, 2), kind=AssertionError),
            refuses("'j'", "i->j", normal(2)),
            refuses("2 and 3", "i,i", normal(2), normal(3)),
        ],
        dtypes=REAL,
    ),
    row(
        linalg.vector_norm,
        vector_norm,
        *(Sample(normal(2, 3), p, 1) for p in (0, 0.5, 1, 2, 4, -1, INF, -INF)),
        Sample(normal(2, 3, 2), 3, [0, 2], True).differs("Upstream rounds 1 / p to float32."),
        Sample(normal(2, 3), keepdim=True),
        Sample(normal()),
        Sample(normal(0, 3), INF, 0),
        Sample(normal(3), dtype="float64"),
        Sample(complex_normal(2, 3), axis=0),
        Sample(np.array([np.nan, 1.0])).no_grad(),
        Sample(np.zeros(2)).no_grad(),
        errors=[refuses("'fro'", normal(2), "fro")],
        dtypes=FLOATS,
    ),
    row(
        linalg.matrix_norm,
        matrix_norm,
        *(Sample(normal(2, 3, 2), p) for p in MATRIX_ORDERS),
        *(Sample(normal(2, 3, 4), p, [2, 0], True) for p in ("nuc", 1, -INF)),
        errors=[refuses("3", normal(2, 2), 3), refuses("2 axes", normal(2))],
        dtypes=FULL_FLOATS,
    ),
    row(
        paddle.norm,
        norm,
        Sample(normal(2, 3, 2)),
        Sample(normal(2, 3, 2), "fro", keepdim=True),
        Sample(normal(2, 3), "fro", 1),
        Sample(normal(2, 3), "nuc"),
        Sample(normal(2, 3), 1),
        Sample(normal(2, 3), 1, [0, 1]),
        Sample(normal(2, 3), axis=[0, 1]),
        Sample(normal(2, 3, 2), 4, [0, 1, 2]),
        Sample(normal(2, 3), INF, -1, True, dtype="float64"),
        errors=[refuses("'inf'", normal(2), "inf"), refuses("3", normal(2, 2), 3, [0, 1])],
        dtypes=FULL_FLOATS,
    ),
    row(
        linalg.cond,
        np.linalg.cond,
        Sample(normal(2, 3, 2)),
        *(Sample(normal(2, 2, 2), p) for p in MATRIX_ORDERS),
        errors=[refuses("square", normal(2, 3), 1), refuses("3", normal(2, 2), 3)],
        dtypes=FULL_FLOATS,
        tolerance=10,
    ),
    row(
        paddle.dist,
        lambda x, y, p=2: vector_norm(x - y, p),
        *(Sample(normal(2, 3), normal(3), p) for p in (2, 0, 1, 4, INF, -INF)),
        Sample(normal(0, 3), normal(3)),
        dtypes=REAL,
    ),
    row(
        paddle.cdist,
        cdist,
        *(Sample(normal(2, 2, 3), normal(4, 3), p) for p in (2, 0, 1, 4, INF)),
        Sample(normal(26, 2), normal(2, 2)),
        Sample(normal(2, 3), normal(4, 3), compute_mode="use_mm_for_euclid_dist"),
        Sample(normal(0, 3), normal(2, 3)),
        errors=[
            refuses("-1", normal(2, 2), normal(2, 2), -1, kind=AssertionError),
            refuses("wide", normal(2, 2), normal(2, 3), kind=AssertionError),
            refuses("'x'", normal(2, 2), normal(2, 2), compute_mode="x"),
        ],
        dtypes=REAL,
    ),
    row(
        paddle.pdist,
        lambda x, p=2: cdist(x, x, p)[np.triu_indices(len(x), 1)],
        Sample(normal(4, 3)),
        Sample(normal(3, 2), 1),
        Sample(normal(1, 3)),
        errors=[refuses("2 axes", normal(3), kind=AssertionError)],
        dtypes=REAL,
    ),
    row(
        linalg.cov,
        cov,
        Sample(normal(2, 4)),
        Sample(normal(4)),
        Sample(normal(4, 3), False, False),
        Sample(normal(2, 3), fweights=np.array([1, 2, 3]), aweights=uniform(3)),
        Sample(normal(2, 3), aweights=uniform(3)),
        errors=[
            refuses("0.5", normal(2, 2), fweights=np.array([1.5, 1])),
            refuses("-1", normal(2, 2), aweights=np.array([-1.0, 1])),
            refuses("2 observations", normal(2, 2), aweights=uniform(3)),
        ],
        dtypes=FULL_FLOATS,
    ),
    row(
        linalg.corrcoef,
        lambda x, rowvar=True: np.corrcoef(x, rowvar=rowvar),
        Sample(normal(2, 4)),
        Sample(normal(4, 3), False),
        Sample(normal(4)),
        dtypes=FULL_FLOATS,
    ),
]

TestProducts = suite(SPECS)
