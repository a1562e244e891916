import numpy as np
from scipy import special

import paddle.nn.functional as F
from optable import FULL_FLOATS, OpSpec, Raises, Sample, normal, suite, uniform

X = normal(3, 7) * 3
KINKS = np.array([-3.0, -1.0, -0.5, 0.0, 0.5, 1.0, 3.0, 6.0])
EXTREMES = np.array([-1e4, -100.0, -30.0, 30.0, 100.0, 1e4])
NAN = np.array([np.nan, 1.5])


def elementwise(op, reference, *settings, nan=True, kinks=True, errors=()):
    samples = [Sample(X), Sample(normal()), Sample(normal(0, 3)), Sample(EXTREMES).no_grad()]
    samples += [Sample(X, **setting) for setting in settings]
    samples += [Sample(KINKS).no_grad()] * kinks + [Sample(NAN).no_grad()] * nan
    return OpSpec(op, samples, reference, errors=errors)


def elu(x, alpha=1.0):
    return np.where(x > 0, x, alpha * np.expm1(x))


def gelu(x, approximate=False):
    if approximate in (True, "tanh"):
        return x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2
    return x * special.ndtr(x)


def softplus(x, beta=1, threshold=20):
    return np.where(beta * x > threshold, x, np.logaddexp(beta * x, 0) / beta)


def prelu(x, weight, data_format="NCHW"):
    if weight.size == 1:
        weight = weight.reshape(())
    elif data_format[1] == "C":
        weight = weight.reshape(-1, *[1] * (x.ndim - 2))
    return np.where(x > 0, x, x * weight)


def check_rrelu(result, x, lower=1 / 8, upper=1 / 3, training=True):
    np.testing.assert_array_equal(result[x >= 0], x[x >= 0])
    slopes = result[x < 0] / x[x < 0]
    if training:
        assert lower - 0.01 < slopes.min() < (lower + upper) / 2 < slopes.max() < upper + 0.01
    else:
        np.testing.assert_allclose(slopes, (lower + upper) / 2, rtol=0.02)


def over_classes(function):
    def reference(x, axis=-1, dtype=None):
        return function(x, axis if x.ndim else None) if x.size else x

    return reference


def check_gumbel_softmax(result, x, temperature=1.0, hard=False, axis=-1):
    np.testing.assert_allclose(result.sum(axis), 1, rtol=1e-5)
    assert np.isin(result, [0, 1]).all() == hard
    if len(x) > 1000:
        np.testing.assert_allclose(result.mean(0), special.softmax(x[0]), atol=0.05)


def glu(x, axis=-1):
    value, gate = np.split(x, 2, axis)
    return value * special.expit(gate)


def swiglu(x, y=None):
    gate, value = np.split(x, 2, -1) if y is None else (x, y)
    return gate * special.expit(gate) * value


def maxout(x, groups, axis=1):
    return np.maximum.reduceat(x, range(0, x.shape[axis], groups), axis)


LOGITS = [
    Sample(X),
    Sample(normal(2, 17, 3), 1),
    Sample(normal(2, 70), axis=0),
    Sample(normal(2, 70)),
    Sample(normal()),
    Sample(normal(0, 3)),
    Sample(EXTREMES).no_grad().differs("upstream stops log_softmax at -64"),
]

SPECS = [
    elementwise(F.relu, lambda x: np.maximum(x, 0), nan=False),
    elementwise(F.relu6, lambda x: x.clip(0, 6)),
    elementwise(
        F.leaky_relu,
        lambda x, negative_slope=0.01: np.where(x > 0, x, x * negative_slope),
        {"negative_slope": 2.0},
        {"negative_slope": -0.5},
    ),
    elementwise(
        F.thresholded_relu,
        lambda x, threshold=1.0, value=0.0: np.where(x <= threshold, value, x),
        {"threshold": -0.5, "value": 4.0},
    ),
    elementwise(F.hardtanh, lambda x, min=-1, max=1: x.clip(min, max), {"min": -2.0, "max": 0.5}),
    elementwise(
        F.hardsigmoid,
        lambda x, slope=0.1666667, offset=0.5: (x * slope + offset).clip(0, 1),
        {"slope": 0.2, "offset": 0.25},
    ),
    elementwise(F.hardswish, lambda x: x * (x + 3).clip(0, 6) / 6),
    elementwise(
        F.hardshrink,
        lambda x, threshold=0.5: np.where(abs(x) < threshold, 0, x),
        {"threshold": 2.0},
    ),
    elementwise(
        F.softshrink,
        lambda x, threshold=0.5: np.sign(x) * np.maximum(abs(x) - threshold, 0),
        {"threshold": 2.0},
        errors=[Raises(ValueError, "-1", Sample(X, -1))],
    ),
    elementwise(F.elu, elu, {"alpha": 0.3}, {"alpha": -2.0}),
    elementwise(
        F.celu,
        lambda x, alpha=1.0: np.where(x > 0, x, alpha * np.expm1(x / alpha)),
        {"alpha": 0.5},
        {"alpha": -4.0},
        errors=[Raises(ZeroDivisionError, "alpha", Sample(X, 0))],
    ),
    elementwise(
        F.selu,
        lambda x, scale=1.0507009873554805, alpha=1.6732632423543772: scale * elu(x, alpha),
        {"scale": 2.0, "alpha": 0.5},
        errors=[
            Raises(ValueError, "0.5", Sample(X, 0.5)),
            Raises(ValueError, "-1", Sample(X, 2.0, -1)),
        ],
    ),
    elementwise(
        F.gelu,
        gelu,
        {"approximate": True},
        {"approximate": "tanh"},
        {"approximate": "none"},
        errors=[Raises(ValueError, "fast", Sample(X, "fast"))],
    ),
    elementwise(F.silu, lambda x: x * special.expit(x)),
    elementwise(F.swish, lambda x: x * special.expit(x)),
    elementwise(F.mish, lambda x: x * np.tanh(np.logaddexp(x, 0))),
    elementwise(F.softplus, softplus, {"beta": 2}, {"threshold": 1}, {"beta": 0.5, "threshold": 1}),
    elementwise(F.log_sigmoid, special.log_expit),
    elementwise(F.softsign, lambda x: x / (1 + abs(x))),
    elementwise(F.tanhshrink, lambda x: x - np.tanh(x)),
    OpSpec(
        F.prelu,
        [
            Sample(X, uniform(1)),
            Sample(X, uniform()),
            Sample(X, uniform(7)),
            Sample(normal(2, 3, 4, 2), uniform(3)),
            Sample(normal(2, 4, 2, 3), uniform(3), "NHWC"),
            Sample(normal(0, 3, 2), uniform(3), "NCL"),
            Sample(KINKS, uniform(1)).no_grad(),
        ],
        prelu,
        errors=[Raises(ValueError, "holds 2", Sample(X, uniform(2)).differs("not an assertion"))],
    ),
    OpSpec(
        F.rrelu,
        [Sample(normal(99)), Sample(normal(99), 0.5, 0.9), Sample(X, 0.2, 0.4, training=False)],
        check=check_rrelu,
        errors=[Raises(ValueError, "0.5 and 0.2", Sample(X, 0.5, 0.2))],
        grad_order=0,
    ),
    OpSpec(F.softmax, LOGITS, over_classes(special.softmax)),
    OpSpec(F.log_softmax, LOGITS, over_classes(special.log_softmax)),
    OpSpec(
        F.gumbel_softmax,
        [Sample(X / 3), Sample(X, 5.0, axis=0), Sample(np.tile(normal(3), (2000, 1)), hard=True)],
        check=check_gumbel_softmax,
        errors=[Raises(ValueError, "temperature", Sample(X, 0.0))],
        dtypes=FULL_FLOATS,
        grad_order=0,
    ),
    OpSpec(
        F.glu,
        [Sample(normal(3, 4)), Sample(normal(2, 5), axis=0), Sample(normal(0, 4))],
        glu,
        errors=[Raises(ValueError, r"\[3, 7\]", Sample(X))],
    ),
    OpSpec(F.swiglu, [Sample(normal(3, 4)), Sample(X, normal(3, 7, seed=1))], swiglu),
    OpSpec(
        F.maxout,
        [
            Sample(normal(2, 6, 2, 3), 3),
            Sample(normal(2, 1, 3, 4), 2, -1),
            Sample(np.zeros((1, 2, 1, 1)), 2).no_grad(),
        ],
        maxout,
        errors=[
            Raises(ValueError, "multiple of 4", Sample(normal(1, 6, 1, 1), 4)),
            Raises(ValueError, "axis", Sample(normal(1, 6, 2, 1), 2, 2)),
        ],
    ),
]

TestActivation = suite(SPECS)
