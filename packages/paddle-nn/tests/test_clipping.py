"""Gradient clipping, by rule objects and in place."""

import math

import numpy as np
import pytest

import paddle
from paddle import nn


def with_gradients(*gradients, dtype="float32"):
    parameters = [paddle.create_parameter([len(values)], dtype) for values in gradients]
    for parameter, values in zip(parameters, gradients, strict=True):
        (parameter * paddle.to_tensor(values, dtype)).sum().backward()
    return parameters


def clipped(rule, parameters):
    pairs = rule([(p, p.grad) for p in parameters])
    return np.concatenate([grad.astype("float32").numpy() for _, grad in pairs])


@pytest.mark.parametrize(
    ("rule", "want"),
    [
        (nn.ClipGradByValue(3.5, -1.0), [3, -1, 3.5, 100]),
        (nn.ClipGradByNorm(6.0), [3, -4, 6, 100]),
        (nn.ClipGradByGlobalNorm(6.5), [1.5, -2, 6, 100]),
        (nn.ClipGradByGlobalNorm(20.0), [3, -4, 12, 100]),
    ],
)
def test_rules_spare_exempt_parameters_and_drop_missing_gradients(rule, want):
    parameters = with_gradients([3.0, -4.0], [12.0], [100.0])
    parameters[2].need_clip = False
    unused = paddle.create_parameter([1], "float32")
    np.testing.assert_allclose(clipped(rule, [*parameters, unused]), want, rtol=1e-6)


@pytest.mark.parametrize("rule", [nn.ClipGradByNorm(5.0), nn.ClipGradByGlobalNorm(5.0)])
def test_norms_neither_overflow_in_half_precision_nor_divide_by_zero(rule):
    large = with_gradients([3000.0, 4000.0], dtype="float16")
    np.testing.assert_allclose(clipped(rule, large), [3, 4], rtol=2e-3)
    assert clipped(rule, with_gradients([0.0])).tolist() == [0]


@pytest.mark.parametrize(("order", "norm"), [(0, 2), (1, 19), (2, 13), (math.inf, 12)])
def test_clip_grad_norm_returns_the_norm_and_scales_in_place(order, norm):
    parameters = with_gradients([3.0, -4.0], [12.0], [0.0])
    assert nn.utils.clip_grad_norm_(iter(parameters), 1.0, order).item() == pytest.approx(norm)
    assert parameters[1].grad.item() == pytest.approx(12 / norm, rel=1e-5)


def test_a_non_finite_norm_can_be_refused():
    [parameter] = with_gradients([3.0, math.inf])
    with pytest.raises(RuntimeError, match="inf"):
        nn.utils.clip_grad_norm_(parameter, 1.0, error_if_nonfinite=True)
    assert parameter.grad[0].item() == 3
