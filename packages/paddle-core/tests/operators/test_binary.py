"""Functions of two elements, comparisons, and logical and bitwise operators."""

import numpy as np
from scipy import special

import paddle
from optable import (
    FULL_FLOATS,
    INTEGERS,
    OpSpec,
    Raises,
    Sample,
    booleans,
    integers,
    normal,
    suite,
    uniform,
)

SHAPES = [((2, 3), (2, 3)), ((2, 1), (3,)), ((), ()), ((3,), ()), ((0, 3), (3,))]
EDGES = np.array([0.0, 1.0, -2.0, np.inf, -np.inf, np.nan])
ALL_EDGE_PAIRS = (EDGES[:, None], EDGES)
WHOLE = (np.array([7, -7, 0, 6]), np.array([[2], [-3]]))
COMPLEX_PAIR = (normal(3) + 1j, 0.5 - 1j * uniform(3))
SCALAR = "upstream takes no Python scalar here"
MISMATCH = Raises(ValueError, "broadcast", Sample(normal(2), normal(3)))


def row(op, reference, *more, low=-2.0, edges=ALL_EDGE_PAIRS, errors=(), **options):
    samples = [
        Sample(uniform(*left, low=low, high=2), uniform(*right, low=0.5, high=2, seed=1))
        for left, right in SHAPES
    ]
    samples += [Sample(*edges).no_grad(), *more]
    return OpSpec(op, samples, reference, errors=[MISMATCH, *errors], **options)


def predicate(op, reference, *more):
    return row(
        op, reference, Sample(*WHOLE), Sample(booleans(4), booleans(4, seed=1)), *more, grad_order=0
    )


def on_integers(op, reference, *more, errors=(), low=-9):
    samples = [
        Sample(
            integers(*left, low=low).astype(float), integers(*right, low=low, seed=1).astype(float)
        )
        for left, right in SHAPES
    ]
    return OpSpec(op, [*samples, *more], reference, errors=errors, dtypes=INTEGERS, grad_order=0)


def divide(x, y, rounding_mode=None):
    if rounding_mode is None:
        return x / y
    return getattr(np, rounding_mode)(x / y).astype(x.dtype)


def shift_right(x, y, is_arithmetic=True):
    return (
        x >> y
        if is_arithmetic
        else (x.view(f"u{x.itemsize}") >> y.view(f"u{y.itemsize}")).view(x.dtype)
    )


def tolerant(op, reference):
    x = np.array([1.0, 100.0, 0.0, np.nan])
    samples = [
        Sample(x, x),
        Sample(x, x, equal_nan=True),
        Sample(x[:3], x[:3] + 0.5, rtol=0.01),
        Sample(x[:3], x[:3] + 0.5, atol=0.6),
        Sample(normal(), normal()),
        Sample(normal(0), normal(0)),
        Sample(*np.broadcast_arrays(*ALL_EDGE_PAIRS)).differs("upstream finds 1 close to infinity"),
    ]
    errors = [Raises(RuntimeError, "same shape", Sample(normal(2), normal(1)))]
    return OpSpec(op, samples, reference, errors=errors, grad_order=0)


def incomplete_gamma(op, reference):
    samples = [
        Sample(uniform(2, 3, high=5), uniform(2, 3, high=9, seed=1)),
        Sample(np.array([200.0, 0.01, 3.0]), np.array([190.0, 2.0, 60.0])).differs(
            "upstream's gradient overflows"
        ),
        Sample(uniform(), uniform(seed=1)),
        Sample(uniform(0), uniform(0)),
        Sample(np.array([1.0, 0.0, 2.0]), np.array([0.0, 1.0, np.inf]))
        .no_grad()
        .differs("upstream misses the limits"),
    ]
    errors = [
        Raises(ValueError, "x must not be negative", Sample(-uniform(2), uniform(2))),
        Raises(ValueError, "y must not be negative", Sample(uniform(2), -uniform(2))),
    ]
    return OpSpec(op, [sample.constant(0) for sample in samples], reference, errors=errors)


BOOLS = Sample(booleans(4), booleans(4, seed=1))
FINITE_PAIRS = (EDGES[:3, None], EDGES[1:3])
INFINITIES = Sample(*ALL_EDGE_PAIRS).no_grad().differs("upstream gives NaN for infinities")
BYTES = np.array([-128, -8, 8, 127], "int8")

SPECS = [
    row(
        paddle.add,
        lambda x, y, alpha=1: x + alpha * y,
        Sample(*WHOLE, alpha=3),
        Sample(*COMPLEX_PAIR),
        Sample(normal(3), normal(1), alpha=0.5),
        Sample(normal(3), 2, alpha=2).differs(SCALAR),
    ),
    row(
        paddle.subtract,
        lambda x, y, alpha=1: x - alpha * y,
        Sample(*WHOLE),
        Sample(*COMPLEX_PAIR),
        Sample(normal(3), normal(1), alpha=0.5),
    ),
    row(paddle.multiply, np.multiply, Sample(*WHOLE), Sample(*COMPLEX_PAIR), BOOLS),
    row(
        paddle.divide,
        divide,
        Sample(*WHOLE),
        Sample(*COMPLEX_PAIR),
        *(
            Sample(*pair, rounding_mode=mode).no_grad()
            for pair in (WHOLE, (np.array([3.5, -3.5]), np.array([2.0])))
            for mode in ("trunc", "floor")
        ),
        errors=[
            Raises(ValueError, "rounding_mode", Sample(normal(2), normal(2), rounding_mode="up"))
        ],
    ),
    row(paddle.true_divide, np.true_divide, Sample(*WHOLE)),
    row(
        paddle.floor_divide,
        np.floor_divide,
        Sample(*WHOLE),
    ),
    row(paddle.remainder, np.remainder, Sample(*WHOLE)),
    row(
        paddle.pow,
        np.power,
        Sample(WHOLE[0], np.array([3])),
        Sample(WHOLE[0], 2),
        Sample(*COMPLEX_PAIR).differs("upstream's gradient lacks a conjugate"),
        *(Sample(uniform(3), exponent) for exponent in (0, 1, 2, 0.5, -1.5)),
        Sample(np.array([4, 9]), 0.5).differs("upstream truncates the exponent"),
        low=0.5,
    ),
    row(paddle.maximum, np.maximum, Sample(*WHOLE), Sample(normal(3), 0.0).differs(SCALAR)),
    row(paddle.minimum, np.minimum, Sample(*WHOLE)),
    row(paddle.fmax, np.fmax, Sample(*WHOLE)),
    row(paddle.fmin, np.fmin, Sample(*WHOLE)),
    row(paddle.hypot, np.hypot, Sample(*WHOLE), INFINITIES, edges=FINITE_PAIRS),
    row(paddle.logaddexp, np.logaddexp, Sample(*WHOLE), INFINITIES, edges=FINITE_PAIRS),
    row(paddle.atan2, np.arctan2, Sample(*WHOLE).differs("upstream computes in single precision")),
    row(
        paddle.copysign,
        np.copysign,
        Sample(normal(3), -1.0),
        Sample(normal(2), np.array([-0.0, 0.0])).constant(1),
    ),
    row(
        paddle.heaviside,
        lambda x, y: np.where(x == 0, y, x > 0),
        Sample(*WHOLE),
        Sample(np.zeros(2), normal(2)).constant(0),
    ),
    row(
        paddle.nextafter,
        np.nextafter,
        Sample(*(values.astype("float32") for values in ALL_EDGE_PAIRS)),
        dtypes=["float64"],
        grad_order=0,
    ),
    row(
        paddle.ldexp,
        lambda x, y: x * 2.0**y,
        Sample(*WHOLE),
        edges=FINITE_PAIRS,
        dtypes=FULL_FLOATS,
    ),
    incomplete_gamma(paddle.gammainc, special.gammainc),
    incomplete_gamma(paddle.gammaincc, special.gammaincc),
    on_integers(paddle.gcd, np.gcd, Sample(np.array([0, 0, -4]), np.array([0, -3, 0]))),
    on_integers(
        paddle.lcm,
        np.lcm,
        Sample(np.array([0, 0, 2**40]), np.array([0, -3, 2**41])).differs("upstream overflows"),
    ),
    predicate(
        paddle.equal,
        np.equal,
        Sample(*COMPLEX_PAIR),
        Sample(WHOLE[0], 7),
        Sample(WHOLE[0], 0.5).differs("upstream truncates the scalar"),
    ),
    predicate(paddle.not_equal, np.not_equal, Sample(*COMPLEX_PAIR)),
    predicate(paddle.less_than, np.less),
    predicate(paddle.less_equal, np.less_equal),
    predicate(paddle.greater_than, np.greater),
    predicate(paddle.greater_equal, np.greater_equal),
    predicate(paddle.logical_and, np.logical_and, Sample(*COMPLEX_PAIR)),
    predicate(paddle.logical_or, np.logical_or),
    predicate(paddle.logical_xor, np.logical_xor),
    OpSpec(
        paddle.logical_not,
        [Sample(EDGES), Sample(booleans(3)), Sample(normal()), Sample(normal(0))],
        np.logical_not,
        grad_order=0,
    ),
    tolerant(paddle.isclose, np.isclose),
    tolerant(paddle.allclose, np.allclose),
    OpSpec(
        paddle.equal_all,
        [
            Sample(normal(2, 3), normal(2, 3)),
            Sample(normal(3), normal(3, seed=1)),
            Sample(np.ones(2), np.ones((1, 2))),
            Sample(EDGES, EDGES),
            Sample(normal(0), normal(0)),
        ],
        np.array_equal,
        grad_order=0,
    ),
    *(
        on_integers(getattr(paddle, f"bitwise_{name}"), getattr(np, f"bitwise_{name}"), BOOLS)
        for name in ("and", "or", "xor")
    ),
    *(
        OpSpec(
            getattr(paddle, f"bitwise_{name}_"),
            [Sample(WHOLE[0], np.array([5])), BOOLS],
            getattr(np, f"bitwise_{name}"),
            errors=[Raises(ValueError, "shape", Sample(*WHOLE))],
            dtypes=["int64"],
            grad_order=0,
        )
        for name in ("and", "or", "xor")
    ),
    *(
        OpSpec(
            op,
            [Sample(BYTES), Sample(booleans(3)), Sample(np.array(5))],
            np.invert,
            dtypes=["int64"],
            grad_order=0,
        )
        for op in (paddle.bitwise_not, paddle.bitwise_not_)
    ),
    on_integers(
        paddle.bitwise_left_shift,
        lambda x, y, is_arithmetic=True: x << y,
        Sample(BYTES, np.array([1, 9, -1, 7], "int8")),
        Sample(BYTES, np.array([1], "int8"), is_arithmetic=False),
        low=0,
    ),
    on_integers(
        paddle.bitwise_right_shift,
        shift_right,
        *(
            Sample(BYTES, np.array([[0], [1], [9], [-1]], "int8"), is_arithmetic=flag)
            for flag in (True, False)
        ),
        Sample(np.array([-8]), np.array([1]), is_arithmetic=False),
        low=0,
    ),
]

TestOperators = suite(SPECS)
