"""After `paddle.seed`, the samplers give the numbers that were recorded from upstream 3.3.1."""

import numpy as np
import pytest

import paddle

T = paddle.to_tensor
WEIGHTS = [0.1, 0.2, 0.3, 0.4]
RECORDED = {
    "rand": (lambda: paddle.rand([3]), [0.01788, 0.76492, 0.67606]),
    "complex rand": (
        lambda: paddle.rand([2], "complex64"),
        [0.01788 + 0.67606j, 0.76492 + 0.04621j],
    ),
    "own seed": (lambda: paddle.uniform([2], seed=3), [0.55877, 0.19576]),
    "randn": (lambda: paddle.randn([3]), [-0.30558, 0.11855, 0.4122]),
    "complex normal": (
        lambda: paddle.normal(1 + 1j, 1.0, [2]),
        [0.78393 + 1.08383j, 1.29147 + 0.92951j],
    ),
    "normal": (lambda: paddle.normal(paddle.zeros([2]), 2.0), [-0.61115, 0.23711]),
    "log_normal": (lambda: paddle.log_normal(shape=[2]), [1.47528, 3.44563]),
    "exponential_": (lambda: paddle.zeros([2]).exponential_(2.0), [0.00902, 0.72392]),
    "cauchy_": (lambda: paddle.zeros([2]).cauchy_(1, 2), [2.40023, -4.11928]),
    "geometric_": (lambda: paddle.zeros([2]).geometric_(0.3), [11.28277, 0.75133]),
    "standard_gamma": (
        lambda: paddle.standard_gamma(T([0.5, 1, 3, 10])),
        [2.09278, 1.06304, 3.62155, 13.70697],
    ),
    "randint": (lambda: paddle.randint(0, 10, [6]), [0, 7, 6, 0, 3, 9]),
    "random_": (lambda: paddle.zeros([3]).random_(), [2820915, 12806314, 815556]),
    "randperm": (lambda: paddle.randperm(6), [1, 3, 5, 4, 0, 2]),
    "bernoulli": (lambda: paddle.bernoulli(paddle.full([6], 0.5)), [1, 0, 0, 1, 1, 0]),
    "poisson": (lambda: paddle.poisson(T([1.0, 5, 20, 100, 0, 3])), [0, 5, 22, 110, 0, 6]),
    "with replacement": (lambda: paddle.multinomial(T(WEIGHTS), 6, True), [0, 3, 3, 0, 2, 3]),
    "without replacement": (
        lambda: paddle.multinomial(T([WEIGHTS] * 2), 4),
        [[0, 3, 2, 1], [2, 3, 1, 0]],
    ),
}


@pytest.mark.parametrize("name", RECORDED)
def test_stream(name):
    draw, expected = RECORDED[name]
    paddle.seed(1)
    np.testing.assert_allclose(draw().numpy(), expected, atol=2e-5)


def test_extreme_parameters_give_answers():
    extremes = T([np.inf, 1e300, 1e15, -1.0], "float64")
    for draw in (paddle.poisson, paddle.standard_gamma):
        np.testing.assert_allclose(draw(extremes).numpy(), [np.inf, 1e300, 1e15, 0], rtol=1e-5)
    successes = paddle.binomial(T([2**62, 2**62, 5, -1]), T([0.25, 1.0, np.nan, 0.5]))
    np.testing.assert_allclose(successes.numpy(), [2**60, 2**62, 0, 0], rtol=1e-6)


@pytest.mark.parametrize("weight", [np.nan, np.inf])
def test_multinomial_refuses_weights_that_are_not_finite(weight):
    with pytest.raises(ValueError, match=str(weight)):
        paddle.multinomial(T([1.0, weight]))
