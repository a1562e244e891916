"""Functions of one element."""

import numpy as np
from scipy import special

import paddle
from optable import (
    OpSpec,
    Raises,
    Sample,
    booleans,
    normal,
    suite,
    uniform,
)

EDGES = np.array([0.0, -0.0, 1.0, -1.0, 2.5, -2.5, 100.0, -100.0, np.inf, -np.inf, np.nan])
WHOLE = np.array([1, 2, 5])


def row(op, reference, low=-2.0, high=2.0, *, more=(), edges=EDGES, differs=None, **options):
    samples = [Sample(uniform(*shape, low=low, high=high)) for shape in [(2, 3), (), (0, 2)]]
    samples += [Sample(edges).no_grad(), *more]
    if differs:
        samples = [sample.differs(differs) for sample in samples]
    return OpSpec(op, samples, reference, **options)


def analytic(op, reference, low=-2.0, high=2.0, *, complex_differs=None):
    """A function that also takes complex numbers, and turns integers into floats."""
    on_complex = Sample(uniform(3) + 1j * normal(3))
    more = [on_complex.differs(complex_differs) if complex_differs else on_complex, Sample(WHOLE)]
    return row(op, reference, low, high, more=more)


def exact(op, reference, **options):
    """A function that keeps integers as they are."""
    return row(
        op, lambda x: np.asarray(reference(x)).astype(x.dtype), more=[Sample(-WHOLE)], **options
    )


def predicate(op, reference, *more):
    return row(op, reference, more=[Sample(WHOLE), *more], grad_order=0)


def logit(x, eps=None):
    return special.logit(x if eps is None else np.clip(x, eps, 1 - eps))


def softmax(input, dim=None, dtype=None):
    default = 0 if input.ndim in (0, 1, 3) else 1
    return special.softmax(input, default if dim is None else dim) if input.ndim else 1.0


COMPLEX_EDGES = Sample(np.array([0, 1j, -2, complex(np.inf, 1), complex(1, np.nan)])).no_grad()
FINITE = EDGES[:-3]
SINGLE = "upstream computes in single precision"
ONLY_COMPLEX = "upstream takes only complex tensors"

SPECS = [
    row(paddle.abs, np.abs, more=[Sample(-WHOLE), Sample(normal(3) + 1j)]),
    exact(paddle.neg, np.negative),
    exact(paddle.negative, np.negative, errors=[Raises(TypeError, "bool", Sample(booleans(2)))]),
    exact(paddle.positive, np.positive, errors=[Raises(TypeError, "bool", Sample(booleans(2)))]),
    row(paddle.sign, np.sign, more=[Sample(-WHOLE), Sample(np.array([0, 3 - 4j])).no_grad()]),
    exact(paddle.square, np.square),
    analytic(paddle.reciprocal, lambda x: 1 / x, 0.5),
    analytic(paddle.sqrt, np.sqrt, 0.5),
    row(paddle.rsqrt, lambda x: 1 / np.sqrt(x), 0.5),
    analytic(paddle.exp, np.exp, complex_differs=SINGLE),
    analytic(paddle.expm1, np.expm1),
    analytic(paddle.log, np.log, 0.5),
    analytic(paddle.log2, np.log2, 0.5),
    analytic(paddle.log10, np.log10, 0.5),
    analytic(paddle.log1p, np.log1p, 0.5),
    row(paddle.conj, np.conj, more=[Sample(normal(3) + 1j)]),
    row(paddle.angle, lambda x: np.angle(x + 0), more=[Sample(normal(3) + 1j)]),
    row(paddle.real, np.real, differs=ONLY_COMPLEX, more=[Sample(normal(3) + 1j)]),
    row(paddle.imag, np.imag, differs=ONLY_COMPLEX, more=[Sample(normal(3) + 1j)]),
    analytic(paddle.sin, np.sin),
    analytic(paddle.cos, np.cos),
    analytic(paddle.tan, np.tan, -1, 1),
    analytic(paddle.asin, np.arcsin, -0.9, 0.9),
    analytic(paddle.acos, np.arccos, -0.9, 0.9),
    analytic(paddle.atan, np.arctan),
    analytic(paddle.sinh, np.sinh),
    analytic(paddle.cosh, np.cosh),
    analytic(paddle.tanh, np.tanh),
    analytic(paddle.asinh, np.arcsinh),
    analytic(paddle.acosh, np.arccosh, 1.5, 3),
    analytic(paddle.atanh, np.arctanh, -0.9, 0.9),
    row(
        paddle.stanh,
        lambda x, scale_a=0.67, scale_b=1.7159: scale_b * np.tanh(scale_a * x),
        differs=SINGLE,
        more=[Sample(normal(3), scale_a=2.0, scale_b=-0.5), Sample(WHOLE)],
    ),
    row(paddle.sinc, np.sinc, edges=FINITE, more=[Sample(np.array([0.0, 1e-3, -0.03, 0.2]))]),
    row(paddle.deg2rad, np.deg2rad, more=[Sample(WHOLE)]),
    row(paddle.rad2deg, np.rad2deg, more=[Sample(WHOLE)]),
    exact(paddle.ceil, np.ceil),
    exact(paddle.floor, np.floor),
    exact(paddle.trunc, np.trunc),
    exact(paddle.frac, lambda x: x - np.trunc(x)),
    row(
        paddle.round,
        np.round,
        more=[
            Sample(np.array([0.5, 1.5, -2.5])).no_grad(),
            Sample(np.array([1.234, -5.678]), decimals=1),
            Sample(np.array([14.0, 26.0]), -1),
            Sample(WHOLE, 2),
            Sample(np.array([15, 25, -26]), -1).differs("upstream ignores decimals for integers"),
        ],
    ),
    predicate(paddle.isnan, np.isnan, COMPLEX_EDGES),
    predicate(paddle.isinf, np.isinf, COMPLEX_EDGES),
    predicate(paddle.isfinite, np.isfinite, COMPLEX_EDGES),
    predicate(paddle.isreal, np.isreal, COMPLEX_EDGES),
    predicate(paddle.isposinf, np.isposinf),
    predicate(paddle.isneginf, np.isneginf),
    predicate(paddle.signbit, np.signbit),
    row(
        paddle.frexp,
        lambda x: (np.frexp(x)[0], np.frexp(x)[1].astype(x.dtype)),
        edges=FINITE,
        more=[
            Sample(np.array([1e-45, 3e38, np.inf, np.nan], "float32")).differs("upstream overflows")
        ],
        errors=[Raises(TypeError, "int64", Sample(WHOLE))],
    ),
    OpSpec(
        paddle.nan_to_num,
        [
            Sample(normal(2, 3)),
            Sample(normal()),
            Sample(normal(0)),
            Sample(EDGES.astype("float32")),
            Sample(EDGES, 1.0, posinf=2.0, neginf=-3.0).no_grad(),
            Sample(WHOLE).differs("upstream takes only floats"),
            Sample(np.array([complex(np.nan, np.inf)], "complex64")).differs(
                "upstream takes only floats"
            ),
        ],
        lambda x, nan=0.0, **limits: np.nan_to_num(x, nan=nan, **limits),
    ),
    analytic(paddle.sigmoid, lambda x: 1 / (1 + np.exp(-x)), complex_differs=SINGLE),
    row(paddle.logit, logit, 0.1, 0.9, more=[Sample(np.array([-1.0, 0.05, 0.3, 0.99]), eps=0.1)]),
    OpSpec(
        paddle.softmax,
        [
            *(Sample(normal(*shape)) for shape in [(), (3,), (2, 3), (2, 3, 2), (1, 2, 3, 2)]),
            Sample(normal(2, 3), dim=0),
            Sample(normal(2, 3), -1, "float64"),
        ],
        softmax,
    ),
    row(paddle.erf, special.erf, more=[Sample(WHOLE)]),
    row(
        paddle.erfinv,
        special.erfinv,
        -0.9,
        0.9,
        edges=EDGES[:4],
        more=[Sample(EDGES).no_grad().differs("upstream is infinite beyond 1")],
    ),
    row(
        paddle.lgamma,
        lambda x: special.gammaln(np.where(np.isinf(x), np.inf, x)),
        0.5,
        4,
        more=[Sample(WHOLE)],
    ),
    row(paddle.digamma, special.digamma, 0.5, 4, more=[Sample(WHOLE)]),
    OpSpec(
        paddle.polygamma,
        [
            *(Sample(uniform(3, low=0.5, high=4), n) for n in (0, 1, 3)),
            Sample(np.array([-0.4, -2.3]), 1),
            Sample(uniform(), 2),
            Sample(uniform(0), 1),
        ],
        lambda x, n: special.polygamma(n, x),
        errors=[
            Raises(ValueError, "at least 0", Sample(uniform(2), -1)),
            Raises(TypeError, "integer", Sample(uniform(2), 1.0)),
        ],
    ),
    OpSpec(
        paddle.multigammaln,
        [Sample(uniform(2, 2) + 2, 3), Sample(uniform() + 2, 1)],
        special.multigammaln,
        errors=[Raises(AssertionError, "at least 1", Sample(uniform(2), 0))],
    ),
    *(
        row(
            getattr(paddle, name),
            getattr(special, name),
            -12,
            12,
            edges=FINITE,
            more=[
                Sample(np.array([1e-3, 0.4])),
                Sample(np.array([19.0, 31.0, -45.0])).no_grad(),
                Sample(WHOLE),
            ],
        )
        for name in ("i0", "i0e", "i1", "i1e")
    ),
]

TestOperators = suite(SPECS)
