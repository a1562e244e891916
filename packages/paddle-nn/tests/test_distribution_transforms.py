"""Transforms against numerical Jacobians, and transformed distributions against SciPy."""

import numpy as np
import pytest
from scipy import special, stats

import paddle
from paddle import distribution as D

X = np.array([[0.3, 1.2, 0.7], [0.9, 0.1, 1.5]])
EXP, TANH, STICK = D.ExpTransform(), D.TanhTransform(), D.StickBreakingTransform()


def tensor(values):
    return paddle.to_tensor(np.array(values, float))


def affine(loc, scale):
    return D.AffineTransform(tensor(loc), tensor(scale))


def break_sticks(x):
    cuts = special.expit(x - np.log([3, 2, 1]))
    left = np.cumprod(np.c_[np.ones(len(x)), 1 - cuts], -1)
    return left * np.c_[cuts, np.ones(len(x))]


class Cube(D.Transform):
    def _forward(self, x):
        return x**3

    def _inverse(self, y):
        return y ** (1 / 3)

    def _inverse_log_det_jacobian(self, y):
        return (y ** (-2 / 3) / 3).log()


@pytest.mark.parametrize(
    ("build", "formula", "event_rank"),
    [
        (lambda: EXP, np.exp, 0),
        (lambda: TANH, np.tanh, 0),
        (D.SigmoidTransform, special.expit, 0),
        (Cube, lambda x: x**3, 0),
        (lambda: affine(1, [-2, 1, 3]), lambda x: 1 + x * [-2, 1, 3], 0),
        (lambda: D.PowerTransform(tensor(-1.5)), lambda x: x**-1.5, 0),
        (lambda: STICK, break_sticks, 1),
        (lambda: D.ReshapeTransform([3], [3, 1]), lambda x: x[..., None], 1),
        (lambda: D.IndependentTransform(affine(0, 2), 1), lambda x: 2 * x, 1),
        (lambda: affine(1, 2)(EXP), lambda x: np.exp(1 + 2 * x), 0),
        (lambda: D.ChainTransform([affine(0, 2), STICK]), lambda x: break_sticks(2 * x), 1),
        (
            lambda: D.StackTransform([EXP, TANH, affine(0, 2)], -1),
            lambda x: np.c_[np.exp(x[:, 0]), np.tanh(x[:, 1]), 2 * x[:, 2]],
            0,
        ),
    ],
)
def test_a_transform_its_inverse_and_its_jacobian(build, formula, event_rank):
    transform = build()
    y = transform(tensor(X))
    np.testing.assert_allclose(y.numpy(), formula(X))
    np.testing.assert_allclose(transform.inverse(y).numpy(), X)
    assert tuple(transform.forward_shape(X.shape)) == tuple(y.shape)
    assert tuple(transform.inverse_shape(y.shape)) == X.shape
    assert transform._codomain.constraint(y).all()

    columns = [(formula(X + step) - formula(X - step)) / 2e-6 for step in 1e-6 * np.eye(3)]
    jacobians = np.stack(columns, -1).reshape(2, -1, 3)[:, :3]
    slopes = np.linalg.det(jacobians) if event_rank else jacobians.diagonal(0, 1, 2)
    forward, inverse = (
        transform.forward_log_det_jacobian(tensor(X)),
        transform.inverse_log_det_jacobian(y),
    )
    for actual in (forward, -inverse):
        np.testing.assert_allclose(np.log(abs(slopes)) - actual.numpy(), 0, atol=1e-7)


def test_jacobians_stay_finite_in_saturation():
    x = paddle.to_tensor([-200.0, 200.0])
    for transform in (TANH, D.SigmoidTransform(), STICK):
        assert transform.forward_log_det_jacobian(x).isfinite().all()


def test_softmax_and_abs_are_not_injective():
    softmax = D.SoftmaxTransform()
    y = softmax(tensor(X))
    np.testing.assert_allclose(softmax(softmax.inverse(y)).numpy(), special.softmax(X, -1))
    for transform in (softmax, D.AbsTransform()):
        with pytest.raises(NotImplementedError, match="not injective"):
            transform.forward_log_det_jacobian(y)
        with pytest.raises(NotImplementedError, match="not injective"):
            transform(D.Normal(y, 1.0)).log_prob(y)


def test_a_constant_jacobian_counts_once_for_each_component():
    ours = affine(1, 2)(D.MultivariateNormal(np.zeros(3), np.eye(3)))
    expected = stats.multivariate_normal(np.ones(3), 4).logpdf(X)
    np.testing.assert_allclose(ours.log_prob(tensor(X)).numpy(), expected)


def test_a_transform_can_turn_batch_axes_into_the_event():
    ours = D.TransformedDistribution(D.Normal(X, 1.0), [STICK, D.ReshapeTransform([4], [2, 2])])
    assert (ours.batch_shape, ours.event_shape) == ((2,), (2, 2))
    y = ours.rsample([5])
    x = STICK.inverse(y.flatten(-2))
    expected = stats.norm(X).logpdf(x.numpy()).sum(-1) - STICK.forward_log_det_jacobian(x).numpy()
    np.testing.assert_allclose(ours.log_prob(y).numpy(), expected)


@pytest.mark.parametrize("base_shape", [(), (3,), (2, 1), (2, 3)])
def test_a_widened_batch_has_independent_draws(base_shape):
    paddle.seed(0)
    loc = 10 * np.arange(np.prod(base_shape)).reshape(base_shape)
    ours = affine(X, 1)(D.Normal(tensor(loc), 1.0))
    noise = ours.sample([4000]).numpy() - loc - X
    assert stats.kstest(noise.ravel(), "norm").pvalue > 1e-4
    np.testing.assert_allclose(np.corrcoef(noise.reshape(-1, 6).T), np.eye(6), atol=0.07)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: D.AffineTransform(0.0, 1.0), TypeError, "loc must be a Tensor"),
        (lambda: EXP.forward(1.0), TypeError, "x must be a Tensor"),
        (lambda: EXP.forward_shape(1), TypeError, "sequence of sizes"),
        (lambda: STICK.forward(tensor(1)), ValueError, "1 or more axes"),
        (lambda: STICK(D.Normal(0.0, 1.0)), ValueError, "1 or more axes"),
        (lambda: D.ChainTransform(EXP), TypeError, "must be a sequence"),
        (lambda: D.ChainTransform([abs]), TypeError, "must be a Transform"),
        (lambda: D.IndependentTransform(EXP, 0), ValueError, "must be positive"),
        (lambda: D.ReshapeTransform([2], [3]), ValueError, "same number of elements"),
        (lambda: D.ReshapeTransform([2], [2]).forward(tensor(X)), ValueError, r"end in \[2\]"),
        (lambda: D.StackTransform([]), TypeError, "at least one"),
        (lambda: D.StackTransform([EXP]).forward(tensor(X)), ValueError, "1 slices"),
        (lambda: D.TransformedDistribution(EXP, []), TypeError, "base must be a Distribution"),
        (lambda: EXP(D.Normal(0.0, 1.0)).sample(3), TypeError, "sequence of sizes"),
        (lambda: D.Transform().forward_log_det_jacobian(tensor(X)), NotImplementedError, "log-det"),
    ],
)
def test_misuse_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()
