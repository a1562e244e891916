"""Reductions along axes."""

import numpy as np

import paddle
from optable import (
    OpSpec,
    Raises,
    Sample,
    booleans,
    integers,
    normal,
    suite,
)

CUBE = normal(2, 3, 2)
GAPS = np.array([[1.0, np.nan, 3.0], [np.nan, np.nan, np.nan], [0.0, 2.0, 2.0]])
WHOLE = integers(2, 3, low=-4).astype("int32")
EMPTY = [Sample(normal(0, 3)).no_grad(), Sample(normal(0, 3), axis=0).no_grad()]
BAD_AXES = [Raises(ValueError, "axis|axes", Sample(CUBE, axis=axis)) for axis in (3, -4, [1, -2])]


def like_paddle(reduce):
    def reference(x, axis=None, keepdim=False, dtype=None):
        axes = None if axis is None or x.ndim == 0 else tuple(np.ravel(axis).astype(int)) or None
        return reduce(x if dtype is None else x.astype(dtype), axis=axes, keepdims=keepdim)

    return reference


def row(op, reduce, *more, errors=(), **options):
    samples = [
        Sample(CUBE),
        Sample(CUBE, 1),
        Sample(CUBE, axis=[0, -1], keepdim=True),
        Sample(CUBE, axis=[]),
        Sample(CUBE, keepdim=True),
        Sample(normal()),
        Sample(normal(), axis=-1),
        Sample(normal(0, 3), axis=1),
        Sample(GAPS, axis=1).no_grad(),
    ]
    return OpSpec(
        op, [*samples, *more], like_paddle(reduce), errors=[*BAD_AXES, *errors], **options
    )


def extremum(op, reduce):
    nothing = Sample(normal(0, 3), axis=0)
    if op in (paddle.amax, paddle.amin):
        nothing.differs("upstream returns uninitialised memory")
    return row(
        op,
        reduce,
        Sample(WHOLE, axis=0),
        errors=[Raises(ValueError, "empty", nothing)],
    )


def mean(x, axis, keepdims):
    total = np.sum(x, axis, keepdims=keepdims)
    result = total / np.sum(np.ones(x.shape), axis, keepdims=keepdims)
    return result.astype(x.dtype)


def nanmean(x, axis, keepdims):
    return np.nansum(x, axis, keepdims=keepdims) / np.sum(~np.isnan(x), axis, keepdims=keepdims)


def reduce_as(x, target):
    x = x.sum(tuple(range(x.ndim - target.ndim)))
    return x.sum(tuple(axis for axis, size in enumerate(target.shape) if size == 1), keepdims=True)


SPECS = [
    row(
        paddle.sum,
        np.sum,
        *EMPTY,
        Sample(WHOLE, 0),
        Sample(booleans(5)),
        Sample(CUBE + 1j, 0),
        Sample(CUBE, np.array([0, 2])),
        Sample(WHOLE, dtype="float64"),
        Sample(3 * CUBE, dtype="int32").no_grad(),
        Sample(CUBE, 1, True),
    ),
    row(
        paddle.mean,
        mean,
        *EMPTY,
        Sample(WHOLE, 1),
        Sample(WHOLE, dtype="float32"),
        Sample(CUBE + 1j, 0),
    ),
    row(
        paddle.prod,
        np.prod,
        *EMPTY,
        Sample(WHOLE, 1),
        Sample(WHOLE, dtype="float64"),
        Sample(np.array([[0.0, 2.0, 3.0], [0.0, 0.0, 3.0]]), 1).differs(
            "upstream's gradient is NaN at a zero"
        ),
    ),
    extremum(paddle.max, np.max),
    extremum(paddle.min, np.min),
    extremum(paddle.amax, np.max),
    extremum(paddle.amin, np.min),
    row(paddle.all, np.all, *EMPTY, Sample(booleans(3, 2), 1), Sample(WHOLE, 0), grad_order=0),
    row(paddle.any, np.any, *EMPTY, Sample(booleans(3, 2), 1), Sample(WHOLE, 0), grad_order=0),
    row(
        paddle.logsumexp,
        lambda x, **axes: np.logaddexp.reduce(x * 1.0, **axes),
        *EMPTY,
        Sample(WHOLE, 0),
        Sample(np.array([1000.0, 1001.0])),
        Sample(np.array([[-np.inf, -np.inf], [np.inf, 1.0], [-np.inf, 1.0]]), 1)
        .no_grad()
        .differs("upstream gives NaN"),
    ),
    row(
        paddle.nansum, np.nansum, *EMPTY, Sample(WHOLE, 0), Sample(GAPS, dtype="float64").no_grad()
    ),
    row(
        paddle.nanmean,
        nanmean,
        *EMPTY,
        Sample(WHOLE, 0).differs("upstream cannot promote its own count"),
    ),
    row(paddle.count_nonzero, np.count_nonzero, *EMPTY, Sample(booleans(3, 2), 1), grad_order=0),
    OpSpec(
        paddle.reduce_as,
        [
            Sample(CUBE, normal(*shape)).constant(1)
            for shape in [(), (2,), (3, 1), (1, 3, 1), (2, 3, 2)]
        ],
        reduce_as,
        errors=[Raises(ValueError, "cannot be summed", Sample(CUBE, normal(3)))],
    ),
]

TestOperators = suite(SPECS)
