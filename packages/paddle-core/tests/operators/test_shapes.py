"""Rows for the operators that reshape, reorder, repeat and slice."""

import itertools
import math

import numpy as np

import paddle
from optable import COMPLEX, FULL_FLOATS, Sample, normal, suite
from optable.shorthand import refuses, row

POINT, EMPTY, ROW, MATRIX, CUBE = normal(), normal(0, 3), normal(5), normal(2, 3), normal(2, 3, 2)


def reshape(x, shape):
    return x.reshape([x.shape[at] if n == 0 and x.size else n for at, n in enumerate(shape)])


def flatten(x, start_axis=0, stop_axis=-1):
    first, last = start_axis % max(x.ndim, 1), stop_axis % max(x.ndim, 1) + 1
    return x.reshape(*x.shape[:first], math.prod(x.shape[first:last]), *x.shape[last:])


def squeeze(x, axis=None):
    if axis is None or axis == [] or x.ndim == 0:
        return x.squeeze()
    return x.squeeze(tuple(each for each in np.atleast_1d(axis) if x.shape[each] == 1))


def unsqueeze(x, axis):
    for each in np.atleast_1d(axis):
        x = np.expand_dims(x, each)
    return x


def expand(x, shape):
    sizes = [x.shape[at - len(shape)] if n == -1 else n for at, n in enumerate(shape)]
    return np.broadcast_to(x, sizes)


def region(x, axes, starts, ends, strides=None):
    index = [slice(None)] * x.ndim
    for at, axis in enumerate(axes):
        index[axis] = slice(starts[at], ends[at], strides and strides[at])
    return x[tuple(index)]


def crop(x, shape=None, offsets=None):
    offsets = offsets or [0] * x.ndim
    ends = [None if n == -1 else at + n for at, n in zip(offsets, shape or x.shape, strict=True)]
    return region(x, range(x.ndim), offsets, ends)


def unfold(x, axis, size, step):
    windows = np.lib.stride_tricks.sliding_window_view(x, size, axis)
    return region(windows, [axis % x.ndim], [0], [None], [step])


def as_strided(x, shape, stride, offset=0):
    return x.ravel()[np.tensordot(stride, np.indices(shape), 1) + offset]


def combinations(x, r=2, with_replacement=False):
    choose = itertools.combinations_with_replacement if with_replacement else itertools.combinations
    return np.array(list(choose(x, r)), x.dtype).reshape(-1, r) if r else x[:0]


def slice_scatter(x, value, *bounds):
    x = x.copy()
    region(x, *bounds)[...] = value
    return x


def select_scatter(x, values, axis, index):
    x = x.copy()
    np.moveaxis(x, axis, 0)[index] = values
    return x


def diagonal_scatter(x, y, *where):
    result = x.flatten()
    result[np.arange(x.size).reshape(x.shape).diagonal(*where)] = y
    return result.reshape(x.shape)


def fill_diagonal(x, value, offset=0, wrap=False):
    marks = np.zeros(x.shape, bool)
    np.fill_diagonal(marks, True, wrap)
    x = x.copy()
    for *leading, last in np.argwhere(marks):
        if 0 <= last + offset < x.shape[-1]:
            x[(*leading, last + offset)] = value
    return x


RANKS = [Sample(POINT), Sample(ROW), Sample(MATRIX, POINT, CUBE).no_grad()]
EXPANSIONS = [
    Sample(normal(1, 3), [2, 2, -1]),
    Sample(POINT, [2]),
    Sample(normal(1, 3), [0, 3]),
    Sample(MATRIX, [2, 3]),
]
TILINGS = [
    Sample(MATRIX, [2]),
    Sample(normal(2), [2, 1, 2]),
    Sample(POINT, [3]),
    Sample(POINT, []),
    Sample(EMPTY, [2, 2]),
    Sample(MATRIX, [0, 1]),
]
DIAGONALS = [
    Sample(MATRIX, normal(2)).differs("upstream gives y no gradient"),
    Sample(MATRIX, normal(1), -1).differs("upstream gives y no gradient"),
    Sample(CUBE, normal(3, 1), 1, 2, 0).differs("upstream gives y no gradient"),
]

SPECS = [
    row(
        paddle.reshape,
        reshape,
        Sample(CUBE, [0, -1]),
        Sample(MATRIX, [2, 3]),
        Sample(normal(1), []),
        Sample(EMPTY, [3, 0]),
        Sample(EMPTY, [-1, 3]),
        errors=[refuses(r"\[4\]", MATRIX, [4]), refuses("-1", MATRIX, [-1, -1])],
    ),
    row(
        paddle.view,
        np.reshape,
        Sample(MATRIX, [3, -1]),
        Sample(POINT, [1, 1]).differs("upstream cannot view a 0-d tensor"),
    ),
    row(paddle.view_as, lambda x, y: x.reshape(y.shape), Sample(MATRIX, normal(6)).constant(1)),
    row(
        paddle.flatten,
        flatten,
        Sample(CUBE),
        Sample(CUBE, 1),
        Sample(CUBE, start_axis=-3, stop_axis=1),
        Sample(POINT),
        Sample(normal(2, 0, 3), 1),
        errors=[refuses("comes after", CUBE, 2, 1), refuses("3", CUBE, 0, 3)],
    ),
    row(paddle.ravel, np.ravel, Sample(CUBE), Sample(POINT), Sample(EMPTY)),
    row(
        paddle.unflatten,
        lambda x, axis, shape: x.reshape(*x.shape[:axis], *shape, *x.shape[axis:][1:]),
        Sample(normal(2, 6), -1, [2, -1]),
        Sample(normal(4, 2), 0, [2, 2]),
        errors=[refuses("size 3 cannot take", MATRIX, 1, [2, -1])],
    ),
    row(
        paddle.squeeze,
        squeeze,
        *(Sample(normal(1, 2, 1), axis) for axis in (None, -1, [0, 1], [])),
        Sample(POINT, 0),
        Sample(normal(1, 0)),
        errors=[refuses("2", MATRIX, 2)],
    ),
    row(
        paddle.unsqueeze,
        unsqueeze,
        *(Sample(MATRIX, axis) for axis in (0, -1, [2, 0], [-1, 1])),
        Sample(POINT, 0),
        Sample(EMPTY, 1),
        errors=[refuses("3", MATRIX, 3)],
    ),
    row(paddle.atleast_1d, np.atleast_1d, *RANKS),
    row(paddle.atleast_2d, np.atleast_2d, *RANKS),
    row(paddle.atleast_3d, np.atleast_3d, *RANKS),
    row(
        paddle.cast,
        lambda x, dtype: x.astype(dtype),
        Sample(MATRIX, "float64"),
        Sample(MATRIX * 3, "int32").no_grad(),
        Sample(POINT, "bool").no_grad(),
        Sample(EMPTY, "float32"),
        dtypes=("float32", "float64", "int64"),
    ),
    row(
        paddle.as_complex,
        lambda x: x[..., 0] + 1j * x[..., 1],
        Sample(CUBE),
        Sample(normal(2)),
        errors=[refuses("2", MATRIX)],
        dtypes=FULL_FLOATS,
    ),
    row(
        paddle.as_real,
        lambda x: np.stack([x.real, x.imag], -1),
        Sample(MATRIX),
        Sample(POINT),
        Sample(ROW + 1j * ROW[::-1]),
        dtypes=COMPLEX,
    ),
    row(
        paddle.transpose,
        lambda x, *axes: x.swapaxes(*axes) if len(axes) == 2 else x.transpose(*axes),
        Sample(CUBE, [1, -1, 0]),
        Sample(normal(2, 2), [1, 0]),
        Sample(POINT, []),
        Sample(EMPTY, [1, 0]),
        errors=[refuses("0", MATRIX, [0, 0]), refuses("2", MATRIX, [0, 2])],
    ),
    row(paddle.permute, np.transpose, Sample(CUBE, [1, 2, 0]), Sample(EMPTY, [1, 0])),
    row(
        paddle.moveaxis,
        np.moveaxis,
        Sample(CUBE, 0, -1),
        Sample(CUBE, [0, 1], [2, 0]),
        errors=[
            refuses("differ in length", CUBE, [0, 1], [2], kind=AssertionError),
            refuses("axis 5", CUBE, 5, 0, kind=AssertionError),
            refuses("distinct", CUBE, [0, 0], [1, 2]),
        ],
    ),
    row(
        paddle.flip,
        np.flip,
        *(Sample(CUBE, axis) for axis in (1, [0, -1], [])),
        Sample(EMPTY, 0),
        errors=[refuses("distinct", CUBE, [0, -3], alone=True), refuses("0-d", POINT, 0)],
    ),
    row(
        paddle.roll,
        np.roll,
        Sample(MATRIX, 2),
        Sample(MATRIX, [1, -4], [0, 1]),
        Sample(MATRIX, [1, 1], axis=[1, 1]),
        Sample(MATRIX, 3, -1),
        Sample(EMPTY, 1, 0),
        errors=[refuses("one number per axis", MATRIX, 1, [0, 1])],
    ),
    row(
        paddle.rot90,
        np.rot90,
        *(Sample(MATRIX, k) for k in (-1, 0, 1, 6)),
        Sample(CUBE, 1, [-1, 1]),
        errors=[refuses("distinct", MATRIX, 1, [0, 0]), refuses("two axes", CUBE, 1, [0])],
    ),
    row(
        paddle.expand,
        expand,
        *EXPANSIONS,
        errors=[refuses("broadcast", MATRIX, shape) for shape in ([3], [1, 3], [-1, 2, 3])],
    ),
    row(paddle.broadcast_to, expand, *EXPANSIONS),
    row(paddle.expand_as, lambda x, y: expand(x, y.shape), Sample(normal(3), MATRIX).constant(1)),
    row(
        paddle.broadcast_tensors,
        lambda tensors: np.broadcast_arrays(*tensors),
        Sample([normal(2, 1), normal(3), POINT]),
        errors=[refuses(r"\[2, 3\] and \[5\]", [MATRIX, ROW])],
    ),
    row(paddle.tile, np.tile, *TILINGS, errors=[refuses("at least 0", ROW, [-1])]),
    row(paddle.tensor.repeat, np.tile, *TILINGS),
    row(
        paddle.repeat_interleave,
        lambda x, repeats, axis=None, output_size=None: np.repeat(x, repeats, axis),
        Sample(MATRIX, 2),
        Sample(MATRIX, 2, 0, output_size=4),
        Sample(MATRIX, np.array([2, 0, 1]), -1),
        Sample(MATRIX, np.array([0, 0], "int32"), 0),
        Sample(POINT, 2),
        Sample(EMPTY, 2, 1),
        errors=[
            refuses("holds -1", MATRIX, np.array([-1, 2]), 0),
            refuses(r"shape \[3\]", MATRIX, np.array([1, 2]), 1),
            refuses("should be 10", ROW, 2, output_size=3, alone=True),
        ],
    ),
    row(
        paddle.cartesian_prod,
        lambda x: np.stack(np.meshgrid(*x, indexing="ij"), -1).reshape(-1, len(x)).squeeze(),
        Sample([normal(2), normal(3), normal(1)]).differs("upstream crashes"),
        Sample([normal(2), normal(3)]),
        Sample([ROW]),
        Sample([normal(0), ROW]),
        errors=[refuses("1 axes", [MATRIX])],
    ),
    row(
        paddle.combinations,
        combinations,
        *(Sample(normal(3), r) for r in (0, 1, 2, 4)),
        Sample(normal(2), 3, with_replacement=True),
        errors=[refuses("at least 0", ROW, -1), refuses("1 axis", MATRIX, kind=TypeError)],
    ),
    row(
        paddle.slice,
        region,
        Sample(CUBE, [1, 0], [-9, 1], [2, 100]),
        Sample(ROW, [0], [3], [1]),
        errors=[refuses("starts", ROW, [0], [0, 1], [2]), refuses("empty", ROW, [], [], [])],
    ),
    row(
        paddle.strided_slice,
        region,
        Sample(ROW, [0], [-1], [-7], [-2]),
        Sample(MATRIX, [0, 1], [0, 0], [2, 3], [1, 2]),
        errors=[refuses("step", ROW, [0], [0], [3], [0])],
    ),
    row(
        paddle.narrow,
        lambda x, dim, start, length: x.take(np.arange(start, start + length), dim),
        Sample(MATRIX, 1, -2, 2),
        Sample(MATRIX, -2, 2, 0),
        errors=[
            refuses("do not fit", ROW, 0, 4, 2, kind=AssertionError),
            refuses("dim 1", ROW, 1, 0, 1, kind=IndexError),
        ],
    ),
    row(
        paddle.crop,
        crop,
        Sample(MATRIX, [1, -1], [1, 1]),
        Sample(MATRIX),
        Sample(MATRIX, [2, 0]),
        errors=[refuses("does not fit", MATRIX, [2, 2], [1, 0]), refuses("2 numbers", MATRIX, [1])],
    ),
    row(
        paddle.unfold,
        unfold,
        Sample(ROW, 0, 3, 1).differs("overlapping elements add their gradients"),
        Sample(normal(5, 2), 0, 2, 2),
        Sample(MATRIX, -1, 2, 9),
        errors=[refuses("size 6 exceeds", ROW, 0, 6, 1), refuses("step", ROW, 0, 2, 0)],
    ),
    row(
        paddle.diagonal,
        np.diagonal,
        *(Sample(MATRIX, offset) for offset in (0, 1, -1, 5)),
        Sample(CUBE, -1, axis1=-2, axis2=0),
        Sample(EMPTY),
        errors=[refuses("must differ", MATRIX, 0, 1, -1), refuses("range", ROW, kind=IndexError)],
    ),
    row(
        paddle.as_strided,
        as_strided,
        Sample(ROW, [3, 2], [1, 2]).differs("overlapping elements add their gradients"),
        Sample(MATRIX, [2, 2], [0, 3]).differs("overlapping elements add their gradients"),
        errors=[
            refuses("5 stored", ROW, [3, 3], [4, 2], alone=True),
            refuses("bytes", ROW, [1], [1], 1, alone=True),
        ],
        strided=False,
    ),
    row(
        paddle.slice_scatter,
        slice_scatter,
        Sample(MATRIX, normal(1), [1], [0], [3], [2]),
        Sample(MATRIX, normal(2, 2), [1], [2], [0], [-1]),
    ),
    row(
        paddle.select_scatter,
        select_scatter,
        Sample(CUBE, normal(2, 2), 1, -1),
        Sample(ROW, POINT, 0, 2),
        errors=[
            refuses(r"shape \[2\]", MATRIX, normal(1), 1, 0, kind=RuntimeError),
            refuses("4", MATRIX, normal(2), 1, 4, kind=IndexError, alone=True),
        ],
    ),
    row(
        paddle.diagonal_scatter,
        diagonal_scatter,
        *DIAGONALS,
        errors=[refuses(r"shape \[2\]", MATRIX, normal(1), kind=AssertionError)],
    ),
    row(paddle.Tensor.fill_diagonal_tensor, diagonal_scatter, *DIAGONALS),
    row(
        paddle.Tensor.fill_diagonal_,
        fill_diagonal,
        Sample(MATRIX, 1),
        Sample(MATRIX, 1, 1),
        Sample(normal(4, 2), 1, -1),
        Sample(normal(5, 2), 1, wrap=True),
        Sample(normal(2, 2, 2), 1),
        errors=[refuses("equal sizes", CUBE, 1, alone=True)],
    ),
]

TestShapes = suite(SPECS)
