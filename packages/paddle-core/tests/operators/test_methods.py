"""The operators that exist only as methods."""

import numpy as np

import paddle
from optable import OpSpec, Raises, Sample, normal, suite

SAMPLES = [Sample(normal(2, 3)), Sample(normal()), Sample(normal(0, 2))]
PAIRS = [Sample(normal(*shape), normal(*shape, seed=1)) for shape in [(2, 3), ()]]


def returns_nothing(result, x, value):
    assert result is None


SPECS = [
    OpSpec(paddle.Tensor.detach, SAMPLES, lambda x: x, grad_order=0),
    OpSpec(paddle.Tensor.contiguous, SAMPLES, lambda x: x),
    OpSpec(paddle.Tensor.detach_, SAMPLES, lambda x: x, grad_order=0),
    OpSpec(paddle.Tensor.copy_, PAIRS, lambda x, y: y, grad_order=0),
    OpSpec(paddle.Tensor.set_, PAIRS, lambda x, y: y, grad_order=0),
    OpSpec(
        paddle.Tensor.set_value,
        [Sample(*pair.args).mutates(0) for pair in PAIRS],
        check=returns_nothing,
        errors=[Raises(AssertionError, "has shape", Sample(normal(2), normal(3)))],
        grad_order=0,
    ),
    OpSpec(
        paddle.Tensor.resize_,
        [Sample(normal(2, 3), [2, 2]), Sample(normal(3), [2, 2], fill_zero=True)],
        lambda x, shape, fill_zero=False: np.append(x, [0])[:4].reshape(shape),
        grad_order=0,
    ),
]

TestMethods = suite(SPECS)
