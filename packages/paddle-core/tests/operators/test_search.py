"""Rows for sorting, searching and scanning."""

import functools

import numpy as np

import paddle
from optable import FULL_FLOATS, OpSpec, Sample, integers, normal, suite
from optable.shorthand import refuses, row

REAL = ("float32", "float64", "float16", "bfloat16", "int32", "int64", "bool")
POINT, EMPTY, ROW, MATRIX, CUBE = normal(), normal(0, 3), normal(5), normal(3, 4), normal(2, 3, 2)
TIES = np.array([[1.0, 2, 2, 1, 3], [5, 4, 3, 2, 1], [3, 3, 0, -0.0, 3]])
EXTREMES = np.array([2, np.nan, -np.inf, 0, np.inf, -1], "float32")
DISTINCT = np.array([[3.0, -1, 7, 0], [2, 9, -4, 5]])
SEQUENCE = np.array([-1.0, 0, 0, 2])


def argsort(x, axis=-1, descending=False, stable=False):
    if x.ndim == 0:
        return np.array(0)
    if not descending:
        return np.argsort(x, axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(argsort(np.flip(x, axis), axis), axis)


def with_values(x, order, axis, keepdim=True):
    picked = np.take_along_axis(x, order, axis), order
    return picked if keepdim else [each.squeeze(axis) for each in picked]


def topk(x, k, axis=-1, largest=True, sorted=True):
    return (
        with_values(x, argsort(x, axis, largest).take(range(k), axis), axis) if x.ndim else (x, 0)
    )


def kthvalue(x, k, axis=-1, keepdim=False):
    return with_values(x, argsort(x, axis).take([k - 1], axis), axis, keepdim) if x.ndim else (x, 0)


def mode(x, axis=-1, keepdim=False):
    def last_commonest(lane):
        values, counts = np.unique(lane, return_counts=True)
        return np.flatnonzero(lane == values[counts.argmax()])[-1:]

    return with_values(x, np.apply_along_axis(last_commonest, axis, x), axis, keepdim)


def extreme(find, x, axis=None, keepdim=False, dtype="int64"):
    return find(x, axis, keepdims=keepdim).astype(dtype)


def searchsorted(sequence, values, out_int32=False, right=False, side="left", sorter=None):
    if sequence.ndim > 1:
        return np.array(
            [searchsorted(*pair, right=right) for pair in zip(sequence, values, strict=True)]
        )
    return np.searchsorted(sequence, values, "right" if right else side, sorter)


def unique(x, *wanted, axis=None, dtype="int64", sorted=True):
    values, *extras = np.unique(x, True, True, True, axis, equal_nan=False)
    return [values, *(each.ravel() for each, asked in zip(extras, wanted, strict=False) if asked)]


def unique_consecutive(x, *wanted, axis=None, dtype="int64"):
    items = x.ravel() if axis is None else np.moveaxis(x, axis, 0)
    begins = np.array([at == 0 or (item != items[at - 1]).any() for at, item in enumerate(items)])
    extras = begins.cumsum() - 1, np.diff(np.flatnonzero(begins), append=len(items))
    asked = [each for each, asked in zip(extras, wanted, strict=False) if asked]
    return [np.compress(begins, x, axis), *asked]


def scan(ufunc, x, axis=None, dtype=None):
    x = x if dtype is None else x.real.astype(dtype)
    if x.ndim == 0 and axis is not None:
        return ufunc.accumulate(x.ravel())[0]
    return ufunc.accumulate(x.ravel() if axis is None else x, axis or 0)


def running_extreme(ufunc, x, axis=None, dtype="int64"):
    x = x.ravel() if axis is None else x
    values = scan(ufunc, x, axis or 0)
    holds = (x == values) | (x != x)
    return values, scan(np.maximum, holds * np.indices(x.shape)[axis or 0], axis or 0)


def check_top_p(result, x, ps, threshold=None, k=0, return_top=False, **options):
    probabilities, ids, *top = result
    np.testing.assert_allclose(probabilities, np.take_along_axis(x, ids, 1))
    likelier = np.where(x > probabilities, x, 0).sum(1)
    assert (likelier < ps).all()
    assert threshold is None or (probabilities[:, 0] >= threshold).all()
    assert len(top) == 2 * return_top
    if return_top:
        np.testing.assert_array_equal(top[1], topk(x, k)[1])


ORDERS = [
    Sample(MATRIX),
    Sample(CUBE, 1, descending=True),
    Sample(TIES, 0, stable=True).no_grad(),
    Sample(TIES, -1, True, True).no_grad(),
    Sample(EXTREMES),
    Sample(EXTREMES, descending=True),
    Sample(POINT),
    Sample(EMPTY),
]
POSITIONS = [
    Sample(MATRIX),
    Sample(CUBE, keepdim=True),
    Sample(TIES, -1, dtype="int32"),
    Sample(CUBE, 1, True),
    Sample(POINT),
    Sample(EMPTY, 1),
]
BAD_POSITIONS = [
    refuses("empty", EMPTY, 0, alone=True),
    refuses("int32 or int64", ROW, dtype="float32"),
]
SCANS = [Sample(MATRIX), Sample(CUBE, 1), Sample(MATRIX, -1), Sample(POINT), Sample(EMPTY, 0)]
ZEROS = np.array([[2.0, 0, 3, 0, 5], [0, 1, 2, 3, 4]])
RUNNING = [*SCANS, Sample(TIES, 1, "int32").no_grad(), Sample(EXTREMES, 0)]
TOKENS = np.array([[0.1, 0.5, 0.15, 0.25], [0.7, 0.05, 0.15, 0.1]])

SPECS = [
    row(paddle.argsort, argsort, *ORDERS, errors=[refuses("2", MATRIX, 2)], dtypes=REAL),
    row(
        paddle.sort,
        lambda x, axis=-1, *rest, **options: (
            with_values(x, argsort(x, axis, *rest, **options), axis)[0] if x.ndim else x
        ),
        *ORDERS,
        errors=[refuses("compat", ROW, dim=0, kind=TypeError)],
        dtypes=REAL,
    ),
    row(paddle.msort, lambda x: np.sort(x, 0), Sample(MATRIX), dtypes=REAL),
    row(
        paddle.topk,
        topk,
        Sample(DISTINCT, 2),
        Sample(CUBE, 3, 1, largest=False),
        Sample(DISTINCT[0], 1, sorted=False),
        Sample(TIES, 3).no_grad().differs("ties keep their order"),
        Sample(EXTREMES, 3),
        Sample(POINT, 1),
        Sample(EMPTY, 2),
        errors=[refuses("only 5", ROW, 6), refuses("at least 1", ROW, 0)],
        dtypes=REAL,
    ),
    row(
        paddle.kthvalue,
        kthvalue,
        Sample(DISTINCT, 2),
        Sample(CUBE, 3, 1, keepdim=True),
        Sample(EXTREMES, 6),
        Sample(POINT, 1).differs("upstream's gradient is always 1"),
        errors=[refuses("only 5", ROW, 6)],
        dtypes=REAL,
    ),
    row(
        paddle.mode,
        mode,
        Sample(TIES).no_grad(),
        Sample(TIES, 0, keepdim=True).no_grad(),
        Sample(CUBE, 1),
        errors=[refuses("empty", EMPTY, 0, alone=True)],
        dtypes=REAL,
    ),
    OpSpec(
        paddle.tensor.top_p_sampling,
        [
            Sample(TOKENS, np.array([0.6, 0.3])),
            Sample(TOKENS, np.array([0.99, 0.99]), np.array([0.4, 0.4]), seed=3),
            Sample(TOKENS, np.array([0.6, 0.8]), topp_seed=np.array([1, 2]), mode="non-truncated"),
            Sample(TOKENS, np.array([0.6, 0.8]), k=2, return_top=True),
        ],
        check=check_top_p,
        dtypes=FULL_FLOATS,
        grad_order=0,
    ),
    *(
        row(op, functools.partial(extreme, find), *POSITIONS, errors=BAD_POSITIONS, dtypes=REAL)
        for op, find in ((paddle.argmax, np.argmax), (paddle.argmin, np.argmin))
    ),
    row(
        paddle.nonzero,
        lambda x, as_tuple=False: np.nonzero(x) if as_tuple else np.argwhere(x),
        Sample(TIES),
        Sample(ZEROS, as_tuple=True),
        Sample(EXTREMES),
        Sample(EMPTY),
        errors=[refuses("0-d", POINT)],
        grad_order=0,
    ),
    row(paddle.argwhere, np.argwhere, Sample(ZEROS), grad_order=0),
    row(
        paddle.searchsorted,
        searchsorted,
        Sample(SEQUENCE, TIES - 1),
        Sample(SEQUENCE, TIES - 1, True, True),
        Sample(SEQUENCE, POINT, side="right"),
        Sample(np.sort(MATRIX), normal(3, 2)),
        Sample(ROW, normal(3), sorter=np.argsort(ROW)),
        Sample(SEQUENCE, EXTREMES).differs("-inf goes first"),
        Sample(normal(0), ROW),
        errors=[
            refuses("agree", MATRIX, ROW, kind=RuntimeError),
            refuses("'middle'", ROW, ROW, side="middle", alone=True),
        ],
        dtypes=REAL[:-1],
        grad_order=0,
    ),
    row(
        paddle.bucketize,
        lambda x, edges, **options: searchsorted(edges, x, **options),
        Sample(TIES, SEQUENCE),
        Sample(TIES, SEQUENCE, right=True, out_int32=True),
        errors=[refuses("1 axes", ROW, MATRIX)],
        dtypes=REAL[:-1],
        grad_order=0,
    ),
    row(
        paddle.isin,
        np.isin,
        Sample(TIES, SEQUENCE),
        Sample(SEQUENCE[2:], TIES[1], assume_unique=True, invert=True),
        Sample(EXTREMES, EXTREMES[:3]),
        Sample(ROW, EMPTY),
        Sample(POINT, POINT),
        errors=[refuses("float", ROW, 1.0, kind=TypeError)],
        dtypes=REAL,
        grad_order=0,
    ),
    row(
        paddle.unique,
        unique,
        Sample(TIES),
        Sample(TIES, True, True, True, dtype="int32"),
        Sample(integers(9, 2, high=2), True, True, True, axis=0),
        Sample(integers(2, 7, 1, high=2), False, True, axis=-2, sorted=False).differs(
            "upstream hangs"
        ),
        Sample(POINT, True, False, True),
        Sample(EMPTY, True, True, True).differs("the result is 1-d"),
        Sample(EXTREMES),
        dtypes=REAL,
        grad_order=0,
    ),
    row(
        paddle.unique_consecutive,
        unique_consecutive,
        Sample(TIES),
        Sample(TIES, True, True, dtype="int32"),
        Sample(integers(2, 9, high=2), True, True, axis=1),
        Sample(POINT, False, True),
        dtypes=REAL,
        grad_order=0,
    ),
    row(
        paddle.cumsum,
        functools.partial(scan, np.add),
        *SCANS,
        Sample(POINT, 0),
        Sample(ROW, dtype="float64"),
        Sample(EXTREMES[2:]),
        errors=[refuses("2", MATRIX, 2, kind=IndexError)],
        dtypes=(*REAL, "complex128"),
    ),
    row(paddle.cumsum_, functools.partial(scan, np.add), *SCANS, dtypes=REAL[:-1]),
    *(
        row(
            op,
            functools.partial(scan, np.multiply),
            *SCANS,
            Sample(ZEROS, 1),
            Sample(ROW, 0, dtype="float64"),
            dtypes=(*REAL[:-1], "complex128"),
        )
        for op in (paddle.cumprod, paddle.cumprod_)
    ),
    row(
        paddle.logcumsumexp,
        functools.partial(scan, np.logaddexp),
        *SCANS,
        Sample(ROW * 500, 0, "float64"),
        Sample(np.array([-np.inf, -np.inf, 1, np.inf, np.inf], "float32")).differs(
            "infinities stay"
        ),
        dtypes=REAL[:4],
    ),
    row(paddle.cummax, functools.partial(running_extreme, np.maximum), *RUNNING, dtypes=REAL),
    row(paddle.cummin, functools.partial(running_extreme, np.minimum), *RUNNING, dtypes=REAL),
]

TestSearch = suite(SPECS)
