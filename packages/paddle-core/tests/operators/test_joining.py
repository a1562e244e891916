"""Rows for the operators that join tensors or split them."""

import numpy as np
import scipy.linalg

import paddle
from optable import Sample, normal, suite
from optable.shorthand import refuses, row

POINT, EMPTY, ROW, MATRIX, CUBE = normal(), normal(0, 3), normal(4), normal(2, 3), normal(2, 3, 2)
OTHER_ROW = normal(4, seed=1)


def split(x, sections, axis=0):
    if isinstance(sections, int):
        return np.split(x, sections, axis)
    sizes = [x.shape[axis] - sum(sections) - 1 if size == -1 else size for size in sections]
    return np.split(x, np.cumsum(sizes)[:-1], axis)


def unstack(x, axis=0, num=None):
    return list(np.moveaxis(x, axis, 0))


SPECS = [
    row(
        paddle.concat,
        np.concatenate,
        Sample([MATRIX, EMPTY, normal(1, 3)]),
        Sample((MATRIX, normal(2, 1)), axis=-1),
        Sample([EMPTY, normal(0, 2)], 1),
        Sample([ROW]),
        errors=[
            refuses("shape", [MATRIX, normal(2, 2)]),
            refuses("int64", [ROW, np.arange(2)]),
            refuses("at least one", []),
            refuses("list of tensors", MATRIX),
            refuses("0-d|axis", [POINT, POINT]),
        ],
    ),
    row(
        paddle.stack,
        np.stack,
        *(Sample([ROW, OTHER_ROW], axis) for axis in (0, -1)),
        Sample([POINT, normal(seed=1)]),
        Sample([EMPTY, EMPTY], 1),
        errors=[refuses(r"\[4\] and \[3\]", [ROW, normal(3)]), refuses("2", [ROW], 2)],
    ),
    row(paddle.hstack, np.hstack, Sample([POINT, ROW]), Sample([MATRIX, normal(2, 1)])),
    row(paddle.vstack, np.vstack, Sample([normal(3), MATRIX]), Sample([POINT])),
    row(paddle.dstack, np.dstack, Sample([ROW, OTHER_ROW]), Sample([MATRIX, CUBE])),
    row(paddle.column_stack, np.column_stack, Sample([normal(2), MATRIX]), Sample([POINT])),
    row(
        paddle.block_diag,
        lambda blocks: scipy.linalg.block_diag(*blocks),
        Sample([normal(2), POINT, MATRIX]),
        errors=[refuses("axes", [CUBE]), refuses("int64", [ROW, np.arange(2)])],
    ),
    row(
        paddle.split,
        split,
        Sample(ROW, 2),
        Sample(MATRIX, [1, -1, 0], -1),
        Sample(EMPTY, 2),
        errors=[
            refuses("no 3 equal parts", ROW, 3),
            refuses("at least 1", ROW, 0),
            refuses("add up", ROW, [2, 1]),
            refuses("add up", ROW, [-1, -1]),
            refuses("int or a list", ROW, np.array([2]), kind=TypeError),
            refuses("compat", ROW, 2, dim=0, kind=TypeError),
        ],
    ),
    row(paddle.chunk, split, Sample(ROW, 2), Sample(MATRIX, 3, axis=1)),
    row(
        paddle.Tensor.split_with_sizes,
        split,
        Sample(MATRIX, [1, 2], 1),
        errors=[refuses("at least 0", ROW, [1, -1])],
    ),
    row(
        paddle.tensor_split,
        np.array_split,
        Sample(ROW, 3),
        Sample(MATRIX, 4, axis=-1),
        Sample(ROW, [3, 1, -1, 9]),
        errors=[refuses("at least 1", ROW, 0)],
    ),
    row(
        paddle.hsplit,
        lambda x, cuts: np.array_split(x, cuts, min(x.ndim - 1, 1)),
        Sample(ROW, 3),
        Sample(CUBE, [1]),
    ),
    row(paddle.vsplit, np.array_split, Sample(CUBE, 2), errors=[refuses("2 axes", ROW, 2)]),
    row(paddle.dsplit, np.dsplit, Sample(CUBE, [1]), errors=[refuses("3 axes", MATRIX, 1)]),
    row(
        paddle.unbind,
        unstack,
        Sample(MATRIX, -1),
        Sample(ROW),
        Sample(EMPTY, 1),
        errors=[refuses("0-d", POINT)],
    ),
    row(
        paddle.unstack,
        unstack,
        Sample(MATRIX),
        Sample(CUBE, 1, num=3),
        errors=[refuses("num is 3", MATRIX, 0, 3)],
    ),
]

TestJoining = suite(SPECS)
