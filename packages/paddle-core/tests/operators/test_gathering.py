"""Rows for the operators that read or write at positions, or under a mask."""

import numpy as np

import paddle
from optable import Sample, normal, suite
from optable.shorthand import refuses, row
from paddle.tensor._indexing import getitem, setitem

NUMBERS = ("float32", "float64", "float16", "int64")
POINT, EMPTY, ROW, MATRIX, CUBE = normal(), normal(0, 2), normal(4), normal(3, 2), normal(2, 3, 2)
MASK = np.array([[True, False], [False, False], [True, True]])
NOWHERE = np.zeros(0, "int64")
LANES = np.array([[2, 0], [2, 1]])
COMBINERS = {"assign": lambda items: items[-1], "mean": np.mean, "amax": max, "amin": min}
COMBINERS |= {"add": sum, "sum": sum} | dict.fromkeys(("mul", "multiply", "prod"), np.prod)


def at(*positions):
    return np.array(positions)


def gather(x, index, axis=0):
    return x.take(index[:, 0] if index.ndim == 2 else index, axis)


def take_along_axis(x, index, axis, broadcast=True):
    if not broadcast:
        x = x[tuple(slice(None if each == axis else n) for each, n in enumerate(index.shape))]
    return np.take_along_axis(x, index, axis)


def put_along_axis(x, index, values, axis, reduce="assign", include_self=True, broadcast=True):
    axis %= x.ndim
    if broadcast and index.shape[axis] <= x.shape[axis]:
        index = np.broadcast_to(index, (*x.shape[:axis], index.shape[axis], *x.shape[axis + 1 :]))
    if broadcast or np.ndim(values) == 0:
        values = np.broadcast_to(values, index.shape)
    met = {}
    for place in np.ndindex(index.shape):
        target = (*place[:axis], index[place] % x.shape[axis], *place[axis + 1 :])
        met.setdefault(target, [x[target]] if include_self else []).append(values[place])
    x = x.copy()
    for target, items in met.items():
        combined = COMBINERS[reduce](items)
        x[target] = combined if x.dtype.kind == "f" else np.floor(combined)
    return x


def written(x, index, value, accumulate=False):
    x = x.copy()
    index = tuple(index) if isinstance(index, list) else index
    if accumulate:
        np.add.at(x, index, value)
    else:
        x[index] = value
    return x


def scatter(x, index, updates, overwrite=True):
    if index.ndim:
        index, updates = index.ravel(), updates[: len(index)]
    return written(written(x, index, 0), index, updates, not overwrite)


def scatter_nd_add(x, index, updates):
    return written(x, tuple(np.moveaxis(index, -1, 0)), updates, True)


def along(axis, x, index):
    return (slice(None),) * (axis % x.ndim) + (index,)


def masked_scatter(x, mask, value):
    x, mask = np.broadcast_arrays(x, mask)
    return written(x, mask, value.ravel()[: mask.sum()])


def shard_index(ids, index_num, nshards, shard_id, ignore_value=-1):
    size = int(np.ceil(index_num / nshards))
    return np.where(ids // size == shard_id, ids % size, ignore_value)


SPECS = [
    row(
        paddle.gather,
        gather,
        Sample(MATRIX, at(2, 0, 2)),
        Sample(CUBE, at(-1, 1).astype("int32"), axis=1),
        Sample(MATRIX, np.array(1)),
        Sample(MATRIX, at([1], [0]), 1),
        Sample(MATRIX, NOWHERE),
        errors=[
            refuses("5", MATRIX, at(5), kind=IndexError),
            refuses("int32 or int64", MATRIX, at(1.0)),
            refuses(r"\[2, 2\]", MATRIX, LANES),
            refuses("Tensor", MATRIX, [1]),
        ],
    ),
    row(
        paddle.gather_nd,
        lambda x, index: np.array([x[tuple(place)] for place in index]),
        Sample(CUBE, at([1, 0], [-1, 2], [1, 0])),
        Sample(MATRIX, at([2, 1])),
        Sample(MATRIX, np.zeros((2, 0), "int64")),
        errors=[refuses("4", MATRIX, at([4])), refuses("at most 2", MATRIX, at([0, 0, 0]))],
    ),
    row(
        paddle.index_select,
        gather,
        Sample(MATRIX, at(2, 2)),
        Sample(CUBE, at(1, -1), -1),
        Sample(EMPTY, at(1), 1),
        errors=[refuses("5", MATRIX, at(5))],
    ),
    row(
        paddle.index_sample,
        lambda x, index: np.take_along_axis(x, index, 1),
        Sample(normal(2, 3), LANES),
        errors=[refuses("3 rows", MATRIX, LANES), refuses("2", normal(2, 2), LANES)],
    ),
    row(
        paddle.take,
        np.take,
        Sample(MATRIX, at([5, -1], [0, 2])),
        Sample(MATRIX, at(-9, 7), mode="wrap"),
        Sample(MATRIX, at(-1, 7), mode="clip"),
        Sample(MATRIX, np.array(3)),
        errors=[
            refuses("7", MATRIX, at(7)),
            refuses("'bounce'", MATRIX, at(0), "bounce"),
            refuses("float32", MATRIX, at(1.0), kind=TypeError),
        ],
    ),
    row(
        paddle.take_along_axis,
        take_along_axis,
        Sample(MATRIX, LANES, 0),
        Sample(MATRIX, at([-1]), 0),
        Sample(normal(1, 3), LANES, -1),
        Sample(MATRIX, at([1], [0]), 1, broadcast=False),
        errors=[
            refuses("5", MATRIX, at([5]), 0, kind=IndexError),
            refuses("2 axes", MATRIX, at(1), 0),
            refuses("broadcast", MATRIX, at([1], [0]), 1),
            refuses("longer", MATRIX, at([0, 0, 0]), 0, False, kind=RuntimeError),
        ],
    ),
    row(
        paddle.shard_index,
        shard_index,
        Sample(at([16], [1], [7]), 20, 3, 0),
        Sample(at([16], [1]).astype("int32"), 20, 3, 2, -5),
        errors=[refuses("26", at([26]), 20, 3, 0), refuses("shard_id", at([6]), 20, 3, 3)],
        dtypes=("int64",),
    ),
    row(
        paddle.put_along_axis,
        put_along_axis,
        Sample(MATRIX, at([1]), 9.0, 0).differs("a number takes the dtype of arr"),
        Sample(MATRIX, at([1], [0], [2], [2]), 9.0, 0).differs("a number takes the dtype of arr"),
        Sample(MATRIX, at([1], [0]), normal(3, 3), -1, broadcast=False).differs(
            "upstream's gradient for the values is wrong"
        ),
        *(
            Sample(MATRIX, LANES, normal(2, 2), 0, reduce, include_self)
            for reduce in ("assign", "add", "mul", "mean", "amax", "amin")
            for include_self in (True, False)
        ),
        errors=[
            refuses("7", MATRIX, at([7]), 9.0, 0, kind=IndexError),
            refuses("'median'", MATRIX, LANES, 9.0, 0, "median"),
            refuses("int64", MATRIX, LANES, LANES, 0),
            refuses("longer", MATRIX, LANES, normal(1, 2), 0, broadcast=False, kind=RuntimeError),
        ],
        dtypes=NUMBERS,
    ),
    row(
        paddle.scatter,
        scatter,
        Sample(MATRIX, at(2, 0), normal(2, 2)),
        Sample(MATRIX, at(1, 1), normal(2, 2)).differs("an overwritten row gets no gradient"),
        Sample(MATRIX, at(1, 1), normal(2, 2), overwrite=False),
        Sample(MATRIX, np.array(1), normal(2)),
        Sample(MATRIX, at([-1]), normal(1, 2)),
        Sample(MATRIX, NOWHERE, EMPTY),
        errors=[
            refuses("4", MATRIX, at(4), normal(1, 2), kind=IndexError),
            refuses(r"shape \[2, 2\]", MATRIX, at(1, 0), normal(1, 2)),
        ],
        dtypes=NUMBERS,
    ),
    row(
        paddle.scatter_add,
        lambda x, dim, index, src: put_along_axis(x, index, src, dim, "add", True, False),
        Sample(MATRIX, 0, LANES, normal(2, 2)),
        dtypes=NUMBERS,
    ),
    row(
        paddle.scatter_reduce,
        lambda x, dim, index, src, reduce, include_self=True: put_along_axis(
            x, index, src, dim, reduce, include_self, False
        ),
        Sample(MATRIX, 0, LANES, normal(2, 2), "sum"),
        Sample(MATRIX, 0, LANES, normal(2, 2), "prod", include_self=False),
        dtypes=NUMBERS,
    ),
    row(
        paddle.scatter_nd_add,
        scatter_nd_add,
        Sample(CUBE, at([1, 0], [1, 0], [0, 2]), normal(3, 2)),
        Sample(ROW, at(1), POINT),
        errors=[
            refuses("5", ROW, at([5]), normal(1), kind=IndexError),
            refuses(r"shape \[1, 2\]", MATRIX, at([1]), normal(1, 1)),
        ],
        dtypes=NUMBERS,
    ),
    row(
        paddle.scatter_nd,
        lambda index, updates, shape: scatter_nd_add(
            np.zeros(shape, updates.dtype), index, updates
        ),
        Sample(at([1], [1]), normal(2, 2), [3, 2]),
        dtypes=NUMBERS,
    ),
    row(
        paddle.index_add,
        lambda x, index, axis, value, alpha=1: written(
            x, along(axis, x, index), value * alpha, True
        ),
        Sample(MATRIX, at(1, 1), 0, normal(2, 2)),
        Sample(CUBE, at(0), -1, normal(2, 3, 1), alpha=2),
        errors=[
            refuses("5", ROW, at(5), 0, normal(1)),
            refuses("shape", ROW, at(0), 0, ROW, alone=True),
        ],
        dtypes=NUMBERS,
    ),
    row(
        paddle.index_fill,
        lambda x, index, axis, value: written(x, along(axis, x, index), value),
        Sample(CUBE, at(2, 0), 1, -1),
        Sample(MATRIX, at(1), -1, POINT),
        errors=[
            refuses("5", ROW, at(5), 0, 1, kind=IndexError, alone=True),
            refuses("axes", ROW, at(0), 0, ROW),
        ],
        dtypes=NUMBERS,
    ),
    row(
        paddle.index_put,
        written,
        Sample(MATRIX, (at(1, 2), at(0)), normal(2)),
        Sample(MATRIX, (at(1, 1),), normal(2), accumulate=True),
        Sample(MATRIX, [MASK], POINT),
        Sample(CUBE, [at(True, False), at(2)], normal(2), True),
        errors=[
            refuses("5", MATRIX, [at(5)], POINT, kind=IndexError, alone=True),
            refuses("mask", CUBE, [MASK], POINT, kind=IndexError, alone=True),
        ],
        dtypes=NUMBERS,
    ),
    row(
        paddle.masked_fill,
        lambda x, mask, value: np.where(mask, np.asarray(value).astype(x.dtype), x),
        Sample(MATRIX, MASK, 2.5),
        Sample(normal(2), MASK, POINT).differs("upstream's gradient for the values is wrong"),
        Sample(MATRIX, at(1, 0), normal(2)).differs("upstream's gradient for the values is wrong"),
        Sample(EMPTY, MASK[0], 1),
    ),
    row(
        paddle.masked_select,
        lambda x, mask: np.extract(*np.broadcast_arrays(mask, x)),
        Sample(MATRIX, MASK),
        Sample(normal(2), MASK),
        Sample(MATRIX, MASK[1]),
        Sample(POINT, np.array(True)),
        errors=[refuses("bool", MATRIX, at(1, 0))],
    ),
    row(
        paddle.masked_scatter,
        masked_scatter,
        Sample(MATRIX, MASK, ROW),
        Sample(MATRIX, MASK[0], normal(2, 2)),
        errors=[
            refuses("selects 3", MATRIX, MASK, normal(2), alone=True),
            refuses("int64", MATRIX, MASK, at(1, 2, 3), kind=AssertionError),
        ],
    ),
    row(
        paddle.where,
        np.where,
        Sample(MASK, MATRIX, normal(2)),
        Sample(MASK, 2.5, MATRIX),
        Sample(np.array(False), POINT, ROW),
        Sample(MASK),
        errors=[refuses("bool", at(1, 0), POINT, POINT), refuses("both", MASK, MATRIX)],
        dtypes=("float32", "float64"),
    ),
    row(
        paddle.where_,
        np.where,
        Sample(MASK, MATRIX, normal(2)).mutates(1).no_grad(),
        errors=[refuses("shape", MASK, normal(2), POINT, alone=True)],
    ),
    row(
        getitem,
        lambda x, index: x[index],
        Sample(CUBE, (slice(None, None, -1), at(2, 0, 2))).differs("upstream has no such function"),
    ),
    row(
        setitem,
        written,
        Sample(MATRIX, MASK, POINT).mutates(0).no_grad().differs("upstream has no such function"),
    ),
]

TestGathering = suite(SPECS)
