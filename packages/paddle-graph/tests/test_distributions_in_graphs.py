"""Distributions give the same results in a program, also when its batch size is dynamic."""

import numpy as np
import pytest

import paddle
from paddle import distribution as D

FEED = {"a": np.float32([[0.2, 0.3, 0.6]] * 2), "b": np.float32([[1.5, 2, 3], [4, 1, 2]])}
BUILDERS = {
    "Normal": lambda a, b: D.Normal(a, 2.0),
    "Uniform": lambda a, b: D.Uniform(0.0, b),
    "LogNormal": D.LogNormal,
    "Laplace": lambda a, b: D.Laplace(0.0, b),
    "Beta": D.Beta,
    "StudentT": lambda a, b: D.StudentT(b, a, 1.0),
    "Categorical": lambda a, b: D.Categorical(b),
    "Binomial": lambda a, b: D.Binomial(5, a),
    "Multinomial": lambda a, b: D.Multinomial(5, b),
    "MultivariateNormal": lambda a, b: D.MultivariateNormal(a, paddle.eye(3)),
}


@pytest.mark.parametrize("batch", [2, -1])
@pytest.mark.parametrize("name", BUILDERS)
def test_a_program_agrees_with_eager_calls(name, batch):
    def results(a, b):
        distribution = BUILDERS[name](a, b)
        draws = distribution.sample([4])
        return [draws, distribution.entropy(), distribution.log_prob(draws[0])]

    paddle.seed(1)
    expected = results(*map(paddle.to_tensor, FEED.values()))
    paddle.enable_static()
    try:
        with paddle.static.program_guard(program := paddle.static.Program()):
            outputs = results(*(paddle.static.data(key, [batch, 3]) for key in FEED))
        paddle.seed(1)
        actual = paddle.static.Executor().run(program, feed=FEED, fetch_list=outputs)
    finally:
        paddle.disable_static()
    for ours, eager in zip(actual, expected, strict=True):
        np.testing.assert_allclose(ours, eager.numpy(), rtol=1e-6)
