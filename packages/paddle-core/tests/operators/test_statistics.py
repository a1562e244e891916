"""Rows for spread, order statistics and histograms."""

import functools
import warnings

import numpy as np

import paddle
from optable import FLOATS, FULL_FLOATS, Sample, integers, normal, suite, uniform
from optable.shorthand import refuses, row

POINT, EMPTY, ROW, MATRIX, CUBE = normal(), normal(0, 3), normal(5), normal(3, 4), normal(2, 3, 2)
GAPS = np.array([[4, 1, 2, 3], [1, np.nan, 2, np.nan], [np.nan] * 4])
POINTS = uniform(9, 2)


def quietly(function):
    """NumPy warns about the empty and all-NaN lanes that the samples have on purpose."""

    def call(x, *args, **kwargs):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)
            return function(x, *args, **kwargs)

    return call


def axes(axis):
    return (tuple(axis) or None) if isinstance(axis, list) else axis


@quietly
def var(x, axis=None, unbiased=None, keepdim=False, correction=1):
    return np.var(
        x, axes(axis), ddof=correction if unbiased is None else unbiased, keepdims=keepdim
    )


@quietly
def quantile(x, q, axis=None, keepdim=False, interpolation="linear", find=np.quantile):
    return find(x, np.squeeze(q), axes(axis), method=interpolation, keepdims=keepdim)


def median(x, axis=None, keepdim=False, mode="avg", find=np.quantile):
    middle = quantile(x, 0.5, axis, True, "linear" if mode == "avg" else "lower", find)
    results = [middle]
    if mode == "min" and isinstance(axis, int):
        origins = ((x == middle) | (np.isnan(x) & np.isnan(middle))).argmax(axis, keepdims=True)
        results.append(np.where(np.isnan(middle) & (find is np.nanquantile), -1, origins))
    return results if keepdim else [each.squeeze(axes(axis)) for each in results]


def histogram(x, bins=100, min=0, max=0, weight=None, density=False):
    span = (min, max) if min != max else (x.min(), x.max())
    span = span if span[0] != span[1] else (span[0] - 1, span[1] + 1)
    return np.histogram(x, bins, span, density, weight)[0]


def histogramdd(x, bins=10, ranges=None, density=False, weights=None):
    ranges = ranges and np.reshape(ranges, (-1, 2))
    weights = None if weights is None else weights.ravel()
    return np.histogramdd(x.reshape(-1, x.shape[-1]), bins, ranges, density, weights)


SPREADS = [
    Sample(MATRIX),
    Sample(CUBE, [0, -1], keepdim=True),
    Sample(MATRIX, 1, unbiased=False).differs("the variance of complex numbers is real"),
    Sample(MATRIX, []),
    Sample(POINT).no_grad(),
    Sample(EMPTY, 0).no_grad(),
]
MEDIANS = [
    Sample(MATRIX),
    Sample(ROW, keepdim=True),
    Sample(MATRIX, mode="min"),
    Sample(CUBE, 1, True),
    Sample(MATRIX, -1, mode="min"),
    Sample(POINT),
    Sample(GAPS, 1).no_grad(),
    Sample(GAPS, 1, True, "min").no_grad(),
    Sample(integers(2, 4), 1),
]
QUANTILES = [
    Sample(MATRIX, 0.3),
    Sample(MATRIX, [0.3], 1),
    Sample(CUBE, [0, 0.3, 1], [0, 1], keepdim=True),
    Sample(MATRIX, np.array([0.25, 0.75]), 0).constant(1),
    *(
        Sample(normal(6), [0.1, 0.3, 0.5], interpolation=kind)
        for kind in ("lower", "higher", "nearest", "midpoint")
    ),
    Sample(POINT, 0.5),
    Sample(GAPS, [0, 0.4], 1).no_grad(),
]
BAD_QUANTILES = [
    refuses("1.5", ROW, 1.5),
    refuses("from 0 to 1", ROW, []),
    refuses("'cubic'", ROW, 0.5, interpolation="cubic"),
]

SPECS = [
    row(
        paddle.var,
        var,
        *SPREADS,
        Sample(MATRIX, 1, correction=0.5),
        Sample(MATRIX, 0, correction=4).no_grad(),
        errors=[refuses("not both", ROW, unbiased=True, correction=0)],
        dtypes=(*FLOATS, "complex128"),
    ),
    row(paddle.std, lambda *args, **kwargs: np.sqrt(var(*args, **kwargs)), *SPREADS, dtypes=FLOATS),
    row(
        paddle.median,
        median,
        *MEDIANS,
        errors=[refuses("one integer", MATRIX, [0, 1]), refuses("'max'", ROW, mode="max")],
        dtypes=FULL_FLOATS,
    ),
    row(
        paddle.nanmedian,
        functools.partial(median, find=np.nanquantile),
        *MEDIANS[:-1],
        Sample(CUBE, [0, 2], mode="min"),
        Sample(integers(2, 4), 1).differs("the mean of two integers is not rounded"),
        errors=[refuses("empty", MATRIX, [])],
        dtypes=FULL_FLOATS,
    ),
    row(paddle.quantile, quantile, *QUANTILES, errors=BAD_QUANTILES, dtypes=FLOATS),
    row(
        paddle.nanquantile,
        functools.partial(quantile, find=np.nanquantile),
        *QUANTILES,
        dtypes=FLOATS,
    ),
    row(
        paddle.bincount,
        np.bincount,
        Sample(integers(9)),
        Sample(integers(5, high=3).astype("int32"), ROW, minlength=6).differs(
            "weights get a gradient"
        ),
        Sample(integers(0), minlength=2),
        errors=[
            refuses("holds -1", np.array([-1])),
            refuses("integers", ROW, kind=TypeError),
            refuses(r"shape \[3\]", integers(3), ROW),
        ],
        dtypes=FULL_FLOATS,
    ),
    row(
        paddle.histogram,
        histogram,
        Sample(MATRIX, 3),
        Sample(MATRIX, 4, -1, 1),
        Sample(ROW, 3, weight=uniform(5)),
        Sample(ROW, 2, density=True),
        Sample(POINT, 3),
        Sample(integers(9), 4, 0, 7),
        Sample(GAPS, 2, 0, 5).differs("NaN is in no bin"),
        errors=[
            refuses("ascending", ROW, 2, 3, 2),
            refuses("finite", GAPS, alone=True),
            refuses("bins", ROW, 0),
        ],
        dtypes=("float32",),
        grad_order=0,
    ),
    row(
        paddle.histogram_bin_edges,
        lambda x, bins, *span: np.histogram_bin_edges(x, bins, span or None),
        Sample(MATRIX, 3),
        Sample(POINT, 2),
        Sample(integers(4), 2, 2, 2),
        Sample(ROW, 4, -1, 3),
        dtypes=("float32",),
        grad_order=0,
    ),
    row(
        paddle.histogramdd,
        histogramdd,
        Sample(POINTS, 3),
        Sample(POINTS, [2, 3], [0.0, 0.5, 0.2, 1.0], density=True),
        Sample(POINTS.reshape(3, 3, 2), 2, weights=uniform(3, 3)),
        Sample(POINTS, (np.array([0, 0.3, 1]), np.array([0.2, 0.8]))),
        errors=[
            refuses("rows", ROW, kind=AssertionError),
            refuses("2 items", POINTS, [2], kind=AssertionError),
        ],
        dtypes=FULL_FLOATS,
        grad_order=0,
    ),
]

TestStatistics = suite(SPECS)
