"""Scaling, clipping, differences and products."""

import numpy as np
from scipy import integrate

import paddle
from optable import (
    OpSpec,
    Raises,
    Sample,
    booleans,
    integers,
    normal,
    suite,
    uniform,
)

MORE_GRADIENTS = "upstream has no gradient for the last argument"
MATRIX = normal(2, 3)
WHOLE = integers(2, 3, low=-4)


def scale(x, scale=1.0, bias=0.0, bias_after_scale=True, act=None):
    scale, bias = (np.reshape(value, ()).astype(x.dtype) for value in (scale, bias))
    result = scale * x + bias if bias_after_scale else scale * (x + bias)
    return {None: np.asarray, "relu": lambda y: np.maximum(y, 0), "tanh": np.tanh}[act](result)


def renorm(x, p, axis, max_norm):
    slices = np.moveaxis(x, axis, 0)
    norms = np.linalg.norm(slices.reshape(len(slices), -1), p, axis=1)
    return np.moveaxis((slices.T * np.minimum(max_norm / norms, 1)).T, 0, axis)


def add_product(input, x, y, beta=1.0, alpha=1.0):
    return alpha * (x @ y) + (beta * input if beta else 0)


def trapezoid_samples():
    return [
        Sample(MATRIX),
        Sample(MATRIX, dx=0.5),
        Sample(MATRIX, dx=normal()).differs(MORE_GRADIENTS),
        Sample(MATRIX, normal(3)),
        Sample(MATRIX, normal(2), axis=0),
        Sample(MATRIX, normal(2, 3, seed=1)),
    ]


TRAPEZOID_ERRORS = [
    Raises(ValueError, "not both", Sample(MATRIX, normal(3), dx=1.0)),
    Raises(ValueError, "points", Sample(MATRIX, normal(4))),
    Raises(TypeError, "int64", Sample(WHOLE)),
]
CANDIDATES = [normal(3, 2), normal(3, 2, seed=1)]

SPECS = [
    OpSpec(
        paddle.scale,
        [
            Sample(MATRIX),
            Sample(MATRIX, 2.0, 1.0),
            Sample(MATRIX, 2.0, 1.0, bias_after_scale=False),
            Sample(normal(), np.array([3.0])).constant(1),
            Sample(MATRIX, -1.0, act="relu"),
            Sample(MATRIX, act="tanh"),
            Sample(WHOLE, 2.5, 1.5),
            Sample(normal(0), 2.0),
            Sample(MATRIX + 1j, 2.0),
        ],
        scale,
        errors=[
            Raises(ValueError, "single number", Sample(MATRIX, normal(3))),
            Raises(
                ValueError,
                "act",
                Sample(MATRIX, act="soft").differs("upstream's is an AttributeError"),
            ),
        ],
    ),
    OpSpec(
        paddle.increment,
        [
            Sample(*args).mutates(0)
            for args in [(normal(1),), (normal(), 2.5), (np.array([3]), 2.0)]
        ],
        lambda x, value=1.0: (x + value).astype(x.dtype),
        errors=[Raises(ValueError, "one element", Sample(normal(2)))],
    ),
    OpSpec(
        paddle.clip,
        [
            Sample(MATRIX, -0.5, 0.5),
            Sample(MATRIX, min=0),
            Sample(MATRIX, max=0.0),
            Sample(MATRIX),
            Sample(normal(0), 0, 1),
            Sample(normal(), np.array([5.0])).constant(1),
            Sample(WHOLE, -1, 2),
            Sample(WHOLE, max=1.5),
            Sample(np.array([np.nan, 0.0, 1.0]), 0, 1).no_grad(),
            Sample(MATRIX, -uniform(3), uniform(2, 1)).differs(
                "upstream's bounds have one element"
            ),
        ],
        lambda x, min=None, max=None: np.clip(x, None if min is None else np.squeeze(min), max),
        errors=[Raises(ValueError, "exceed", Sample(MATRIX, 2, 1))],
    ),
    OpSpec(
        paddle.lerp,
        [
            Sample(MATRIX, normal(3), 0.25),
            Sample(MATRIX, normal(3), 1.5),
            Sample(normal(3), normal(2, 1), uniform(2, 3)).differs(MORE_GRADIENTS),
            Sample(normal(), normal(seed=1), uniform()).constant(2),
            Sample(normal(0), normal(0), 0.5),
        ],
        lambda x, y, weight: x + weight * (y - x),
    ),
    OpSpec(
        paddle.add_n,
        [
            Sample([*CANDIDATES, uniform(3, 2)]),
            Sample(MATRIX),
            Sample([WHOLE, WHOLE]),
            Sample([normal()]),
        ],
        lambda inputs: sum(inputs) if isinstance(inputs, list) else inputs,
        errors=[
            Raises(ValueError, "one shape", Sample([MATRIX, normal(3)])),
            Raises(ValueError, "non-empty", Sample([])),
        ],
    ),
    OpSpec(
        paddle.multiplex,
        [
            Sample(CANDIDATES, np.array([[1], [0], [1]], "int32")),
            Sample(CANDIDATES, np.array([[1]], "int32")).differs(
                "upstream's gradient has the wrong shape"
            ),
        ],
        lambda inputs, index: np.stack(inputs)[index[:, 0], np.arange(len(index))],
        errors=[
            Raises(RuntimeError, "holds 2", Sample(CANDIDATES, np.array([[2]], "int32"))),
            Raises(RuntimeError, "holds -1", Sample(CANDIDATES, np.array([[-1]], "int32"))),
            Raises(RuntimeError, "rows, 1", Sample(CANDIDATES, np.array([1], "int32"))),
            Raises(ValueError, "at least two", Sample(CANDIDATES[:1], np.array([[0]], "int32"))),
        ],
    ),
    OpSpec(
        paddle.renorm,
        [
            Sample(MATRIX, 2.0, 0, 1.0),
            Sample(normal(2, 3, 2), 1.0, -2, 3.0),
            Sample(np.array([0.5, -3.0]), 3.0, 0, 1.0),
            Sample(np.array([[0.0, 0.0], [3.0, 4.0]]), 2.0, 0, 1.0),
            Sample(MATRIX, np.inf, 1, 0.5).differs("upstream leaves x as it is"),
        ],
        renorm,
        errors=[Raises(ValueError, "axis", Sample(MATRIX, 2.0, 2, 1.0))],
    ),
    OpSpec(
        paddle.diff,
        [
            Sample(MATRIX),
            Sample(MATRIX, 2),
            Sample(MATRIX, 5),
            Sample(booleans(5)),
            Sample(WHOLE, axis=0),
            Sample(MATRIX, axis=0, prepend=normal(1, 3), append=normal(2, 3, seed=1)),
        ],
        np.diff,
        errors=[
            Raises(ValueError, "at least 1", Sample(MATRIX, 0)),
            Raises(IndexError, "0-d", Sample(normal())),
        ],
    ),
    OpSpec(
        paddle.cumulative_trapezoid,
        trapezoid_samples(),
        integrate.cumulative_trapezoid,
        errors=TRAPEZOID_ERRORS,
    ),
    OpSpec(paddle.trapezoid, trapezoid_samples(), integrate.trapezoid, errors=TRAPEZOID_ERRORS),
    OpSpec(
        paddle.addmm,
        [
            Sample(normal(2, 2), MATRIX, normal(3, 2)),
            Sample(normal(2), MATRIX, normal(3, 2), beta=0.5, alpha=-2.0),
            Sample(normal(2, 1), MATRIX, normal(3, 2), beta=0.0),
            Sample(np.full((1, 1), np.nan), MATRIX, normal(3, 2), beta=0.0).no_grad(),
        ],
        add_product,
        errors=[
            Raises(ValueError, "broadcast", Sample(normal(3), MATRIX, normal(3, 2))),
            Raises(ValueError, "axes", Sample(normal(), MATRIX, normal(3, 2))),
        ],
    ),
    OpSpec(
        paddle.baddbmm,
        [
            Sample(normal(2, 2, 2), normal(2, 2, 3), normal(2, 3, 2)),
            Sample(normal(1, 2, 1), normal(2, 2, 3), normal(2, 3, 2), beta=2.0, alpha=0.5),
        ],
        add_product,
        errors=[
            Raises(
                ValueError, "broadcast", Sample(normal(3, 2, 2), normal(2, 2, 3), normal(2, 3, 2))
            )
        ],
    ),
    OpSpec(
        paddle.inner,
        [
            Sample(normal(3), normal(3, seed=1)),
            Sample(MATRIX, normal(2, 2, 3)),
            Sample(normal(), MATRIX),
            Sample(WHOLE, WHOLE),
            Sample(normal(0, 3), MATRIX),
        ],
        np.inner,
        errors=[Raises(ValueError, "last sizes", Sample(MATRIX, normal(2)))],
    ),
    OpSpec(
        paddle.outer,
        [
            Sample(MATRIX, normal(2)),
            Sample(normal(), normal(2)),
            Sample(WHOLE, WHOLE),
            Sample(normal(0), normal(2)),
        ],
        np.outer,
    ),
    OpSpec(
        paddle.kron,
        [
            Sample(MATRIX, normal(2, 2)),
            Sample(normal(2), MATRIX),
            Sample(MATRIX, normal()),
            Sample(WHOLE, WHOLE),
            Sample(normal(0, 2), MATRIX),
        ],
        np.kron,
    ),
    OpSpec(
        paddle.trace,
        [
            Sample(MATRIX),
            Sample(MATRIX, 1),
            Sample(MATRIX, 9),
            Sample(WHOLE),
            Sample(normal(2, 3, 3), -1, 2, 1),
            Sample(normal(0, 2)),
        ],
        np.trace,
        errors=[Raises(IndexError, "at least 2", Sample(normal(3)))],
    ),
]

TestOperators = suite(SPECS)
