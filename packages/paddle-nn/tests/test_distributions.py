"""Distributions against SciPy: formulas, samplers, gradients and divergences."""

import math

import numpy as np
import pytest
from scipy import integrate, special, stats

import paddle
from paddle import distribution as D

DRAWS = 10_000
LEVEL = 1e-4
"""A sampler fails below this p-value. The seeds are fixed, so a pass is repeatable."""


@pytest.fixture(autouse=True)
def _seeded_float64():
    paddle.set_default_dtype("float64")
    paddle.seed(7)


def close(actual, expected, tolerance=1e-8):
    np.testing.assert_allclose(actual.numpy(), expected, rtol=tolerance, atol=tolerance)


def leaves(*values):
    return [paddle.to_tensor(np.array(value, float), stop_gradient=False) for value in values]


# Each class, SciPy's version of it, and two settings of its parameters.
CONTINUOUS = [
    (D.Normal, stats.norm, (0.3, 1.5), (-1.0, 0.7)),
    (D.Uniform, lambda a, b: stats.uniform(a, b - a), (0.5, 2.0), (-1.0, 3.0)),
    (D.Laplace, stats.laplace, (0.3, 1.5), (-1.0, 0.7)),
    (D.Cauchy, stats.cauchy, (0.3, 1.5), (-1.0, 0.7)),
    (D.Gumbel, stats.gumbel_r, (0.3, 1.5), (-1.0, 0.7)),
    (D.LogNormal, lambda m, s: stats.lognorm(s, scale=np.exp(m)), (0.3, 0.5), (-1.0, 0.7)),
    (D.Exponential, lambda rate: stats.expon(scale=1 / rate), (0.5,), (3.0,)),
    (D.Gamma, lambda a, rate: stats.gamma(a, scale=1 / rate), (1.0, 2.0), (0.4, 0.5)),
    (D.Chi2, stats.chi2, (7.0,), (1.5,)),
    (D.Beta, stats.beta, (2.0, 3.5), (0.6, 0.8)),
    (D.StudentT, stats.t, (5.0, 0.3, 1.5), (1.5, -1.0, 0.7)),
    (
        D.ContinuousBernoulli,
        lambda p: stats.truncexpon(-special.logit(p), scale=-1 / special.logit(p)),
        (0.2,),
        (0.4991,),
    ),
]
DISCRETE = [
    (D.Bernoulli, stats.bernoulli, (0.3,), (0.8,)),
    (D.Geometric, lambda p: stats.geom(p, loc=-1), (0.3,), (0.6,)),
    (D.Poisson, stats.poisson, (2.5,), (140.0,)),
    (D.Binomial, stats.binom, (6, 0.3), (900, 0.55)),
]
WITHOUT_KL = (D.Gumbel, D.StudentT)


def each(families):
    return pytest.mark.parametrize(
        ("kind", "reference", "first", "second"),
        families,
        ids=[family[0].__name__ for family in families],
    )


def assert_fits(draws, outcomes, masses):
    """A chi-squared test, in which the rare outcomes share one bin."""
    expected = np.asarray(masses) * len(draws)
    counts = np.array([np.all((draws == k).reshape(len(draws), -1), 1).sum() for k in outcomes])
    counts, expected = counts[expected > 10], expected[expected > 10]
    if (rest := len(draws) - expected.sum()) > 1e-6:
        counts, expected = [*counts, len(draws) - counts.sum()], [*expected, rest]
    assert stats.chisquare(counts, expected).pvalue > LEVEL


@each(CONTINUOUS + DISCRETE)
@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-8), ("float32", 2e-5)])
def test_formulas(kind, reference, first, second, dtype, tolerance):
    columns = np.array([first, second], dtype).T
    ours, theirs = kind(*columns), reference(*columns.astype(float))
    levels = np.array([[0.05], [0.5], [0.9]], dtype)
    x = theirs.ppf(levels.astype(float)).astype(dtype)
    log_density = getattr(theirs, "logpdf", None) or theirs.logpmf
    assert (ours.batch_shape, ours.event_shape) == ((2,), ())
    results = [
        (ours.log_prob(paddle.to_tensor(x)), log_density(x)),
        (ours.prob(paddle.to_tensor(x)), np.exp(log_density(x))),
        (ours.entropy(), [reference(*row).entropy() for row in columns.astype(float).T]),
    ]
    if kind is not D.Cauchy:
        results += [(ours.mean, theirs.mean()), (ours.stddev, theirs.std())]
    if hasattr(ours, "cdf"):
        results.append((ours.cdf(paddle.to_tensor(x)), theirs.cdf(x)))
    if hasattr(ours, "icdf"):
        results.append((ours.icdf(paddle.to_tensor(levels)), x))
    for actual, expected in results:
        assert actual.numpy().dtype == dtype
        close(actual, expected, tolerance)


@each(CONTINUOUS + DISCRETE)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_draws_fit(kind, reference, first, second, dtype):
    ours = kind(*np.array([first, second], dtype).T)
    assert ours.sample().shape == [2]
    assert ours.sample([3, 0]).shape == [3, 0, 2]
    draws = ours.sample([DRAWS])
    assert draws.numpy().dtype == dtype
    assert ours.log_prob(draws).isfinite().all()
    for column, theirs in zip(
        draws.numpy().T, [reference(*first), reference(*second)], strict=True
    ):
        if hasattr(theirs, "logpdf"):
            assert stats.kstest(column, theirs.cdf).pvalue > LEVEL
        else:
            assert_fits(column, range(700), theirs.pmf(range(700)))


@each([family for family in CONTINUOUS + DISCRETE if family[0] not in WITHOUT_KL])
def test_divergence_is_the_mean_log_ratio(kind, reference, first, second):
    p, q = reference(*first), reference(*second)
    if hasattr(p, "logpdf"):
        expected, _ = integrate.quad(lambda u: p.logpdf(p.ppf(u)) - q.logpdf(p.ppf(u)), 0, 1)
    else:
        k = np.arange(min(p.support()[1], 150) + 1)
        expected = p.pmf(k) @ (p.logpmf(k) - q.logpmf(k))
    batch = kind(*np.array([first, second], float).T)
    close(D.kl_divergence(kind(*first), batch), [0, expected], 1e-6)
    close(batch.kl_divergence(kind(*second)), [expected, 0], 1e-6)


@each([family for family in CONTINUOUS if family[0] not in (D.Beta, D.StudentT)])
def test_a_draw_moves_with_its_quantile(kind, reference, first, second):
    for setting in (first, second):
        inputs = leaves(*setting)
        draws = kind(*inputs).rsample([20])
        levels = reference(*setting).cdf(draws.numpy())
        slopes = paddle.grad(draws.sum(), inputs)
        for slope, step in zip(slopes, 1e-6 * np.eye(len(setting)), strict=True):
            above, below = (reference(*(setting + s)).ppf(levels).sum() for s in (step, -step))
            close(slope, (above - below) / 2e-6, 1e-5)


@pytest.mark.parametrize("shape", [0.02, 1.0, 3e4])
def test_gamma_gradients_hold_for_extreme_shapes(shape):
    (a,) = leaves([shape] * 20)
    draws = D.Gamma(a, 1.0).rsample()
    levels, step = special.gammainc(shape, draws.numpy()), 1e-6 * shape
    above, below = (special.gammaincinv(shape + s, levels) for s in (step, -step))
    close(paddle.grad(draws, a)[0] / draws, (above - below) / (2 * step * draws.numpy()), 1e-4)


@pytest.mark.parametrize(
    ("build", "setting", "noise"),
    [
        (D.Beta, (0.6, 2.0), 0.002),
        (D.Dirichlet, ([0.5, 2.0, 1.0],), 0.002),
        (D.StudentT, (9.0, 0.5, 1.0), 0.005),
        (D.MultivariateNormal, ([1.0, -1.0], [[1.0, 0.3], [0.3, 0.5]]), 0.035),
    ],
)
def test_gradients_of_draws_are_unbiased(build, setting, noise):
    inputs = leaves(*setting)
    ours = build(*inputs)
    estimates = paddle.grad(
        ours.rsample([5 * DRAWS]).square().mean(0).sum(), inputs, retain_graph=True
    )
    exact = paddle.grad((ours.variance + ours.mean.square()).sum(), inputs)
    for estimate, slope in zip(estimates, exact, strict=True):
        np.testing.assert_allclose(
            estimate.numpy(),
            slope.numpy(),
            rtol=0.05,
            atol=noise,
        )


@each(CONTINUOUS + DISCRETE)
def test_gradients_of_the_formulas(kind, reference, first, second):
    x = paddle.to_tensor(reference(*first).ppf([0.1, 0.7]))

    def total(*setting):
        return kind(*setting).log_prob(x).sum() + kind(*setting).entropy().sum()

    (last,) = leaves(first[-1])
    above, below = (total(*first[:-1], first[-1] + step).item() for step in (1e-6, -1e-6))
    close(paddle.grad(total(*first[:-1], last), last)[0], (above - below) / 2e-6, 1e-6)


def test_which_samples_carry_gradients():
    a, b = leaves(1.0, 2.0)
    for kind in (D.Normal, D.Uniform, D.LogNormal):
        assert not kind(a, b).sample().stop_gradient
    for kind in (D.Laplace, D.Cauchy, D.Gumbel, D.Gamma, D.Beta):
        assert kind(a, b).sample().stop_gradient


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (D.Normal, [-0.1584, 0.8371, 0.9183, 0.4006]),
        (D.Uniform, [0.3215, 1.671, 1.111, 0.6647]),
        (D.Laplace, [-4.697, 2.109, 0.9511, -4.163]),
        (D.Cauchy, [-26.38, 2.797, 1.226, -13.08]),
        (D.Gumbel, [-1.789, 3.234, 1.707, -1.646]),
        (D.Gamma, [1.192, 0.3057, 0.04608, 0.5853]),
        (lambda a, b: D.Exponential(b), [2.683, 0.134, 0.261, 1.537]),
        (lambda a, b: D.Geometric(a), [11, 0, 1, 3]),
    ],
)
def test_seeded_draws_are_those_of_upstream(build, expected):
    paddle.seed(1)
    close(build(*np.float32([[0.3, 0.6], [1.5, 2]])).sample([2]).flatten(), expected, 5e-4)


@pytest.mark.parametrize("kind", [D.Normal, D.Uniform])
def test_a_seed_of_its_own_repeats_a_draw(kind):
    first, again, other = (kind(0.0, 1.0).sample([4], seed=seed).tolist() for seed in (3, 3, 4))
    assert first == again != other


def test_normal_follows_updates_to_its_parameters():
    loc = paddle.zeros([1])
    normal = D.Normal(loc, paddle.ones([3]))
    loc.add_(paddle.ones([1]))
    close(normal.mean, [1, 1, 1])


def test_complex_normal_is_two_real_ones():
    p, q, root = D.Normal(1 + 2j, 2.0), D.Normal(0j, 3.0), math.sqrt(2)
    parts = D.Normal([1.0, 2.0], 2 / root)
    close(p.entropy(), parts.entropy().sum().item())
    close(p.log_prob(paddle.to_tensor(3 - 1j)), parts.log_prob([3.0, -1.0]).sum().item())
    close(p.kl_divergence(q), parts.kl_divergence(D.Normal(0.0, 3 / root)).sum().item())
    assert stats.kstest(p.sample([DRAWS]).numpy().imag, stats.norm(2, 2 / root).cdf).pvalue > LEVEL


def test_relaxed_bernoulli_draws_are_logistic():
    draws = D.Bernoulli(0.3).rsample([DRAWS], temperature=0.5).numpy()
    assert stats.kstest(draws, stats.logistic(special.logit(0.3) * 2, 2).cdf).pvalue > LEVEL


def test_dirichlet():
    weights, x = np.array([[0.5, 2, 1], [3, 3, 0.2]]), np.array([0.2, 0.3, 0.5])
    ours, theirs = D.Dirichlet(weights), [stats.dirichlet(row) for row in weights]
    close(ours.log_prob(x), [one.logpdf(x) for one in theirs])
    close(ours.entropy(), [one.entropy() for one in theirs])
    close(ours.variance, [one.var() for one in theirs])
    draws = ours.sample([DRAWS])
    close(draws.sum(-1), 1)
    assert stats.kstest(draws.numpy()[:, 1, 2], stats.beta(0.2, 6).cdf).pvalue > LEVEL


def test_tiny_concentrations_give_corners():
    sparse = D.Dirichlet(np.float32([1e-5, 3e-5]))
    draws = sparse.sample([DRAWS])
    assert sparse.log_prob(draws).isfinite().all()
    assert_fits(draws.numpy()[:, 1].round(), [0, 1], [0.25, 0.75])


def test_multinomial():
    chances = np.array([[0.2, 0.3, 0.1, 0.0, 0.4], [0.1, 0.1, 0.5, 0.2, 0.1]])
    ours, theirs = D.Multinomial(3, 7 * chances), stats.multinomial(3, chances)
    close(ours.log_prob(paddle.to_tensor([1, 0, 1, 0, 1])), theirs.logpmf([1, 0, 1, 0, 1]))
    close(ours.entropy(), theirs.entropy())
    close(ours.mean, theirs.mean())
    outcomes = [k for k in np.ndindex(*[4] * 5) if sum(k) == 3]
    for draws, row in zip(ours.sample([DRAWS]).numpy().swapaxes(0, 1), chances, strict=True):
        assert_fits(draws, outcomes, stats.multinomial(3, row).pmf(outcomes))


def test_huge_counts_need_little_memory():
    assert D.Multinomial(10**12, [1.0, 2.0, 3.0]).sample().sum().item() == 10**12
    close(D.Binomial(10**7, 0.5).entropy(), stats.norm(0, math.sqrt(10**7 / 4)).entropy(), 1e-6)
    close(D.Poisson(1e12).entropy(), stats.norm(0, 1e6).entropy())


def test_categorical_draws_from_the_softmax():
    logits = np.array([[0.5, -1, 2], [0, -np.inf, 1]])
    ours, chances = D.Categorical(logits), special.softmax(logits, -1)
    close(ours.entropy(), stats.entropy(chances, axis=-1))
    close(ours.kl_divergence(D.Categorical([0.0] * 3)), stats.entropy(chances, 1, axis=-1)[:, None])
    assert (ours.sample([4, 5]).shape, ours.sample([0]).shape) == ([4, 5, 2], [0, 2])
    for draws, row in zip(ours.sample([DRAWS]).numpy().T, chances, strict=True):
        assert_fits(draws, range(3), row)
    with pytest.warns(UserWarning, match="log_softmax"):
        ours.log_prob(paddle.to_tensor([0]))


@pytest.mark.parametrize(
    ("index", "sixths"),
    [([1, 0], [[2, 1], [1, 4]]), ([[2], [0]], [[3], [4]]), ([[1, 2]], [[2, 3], [1, 1]])],
)
def test_categorical_probs_are_shares_of_the_sum(index, sixths):
    ours = D.Categorical([[1.0, 2.0, 3.0], [4.0, 1.0, 1.0]])
    close(6 * ours.probs(paddle.to_tensor(index)), sixths)


@pytest.mark.parametrize(
    ("name", "convert"),
    [
        ("covariance_matrix", np.array),
        ("precision_matrix", np.linalg.inv),
        ("scale_tril", np.linalg.cholesky),
    ],
)
def test_multivariate_normal(name, convert):
    mean, other = np.array([1.0, -1, 0]), np.diag([1.0, 2, 3]) + 0.5
    covariances = np.stack([[[2, 0.5, -0.3], [0.5, 1, 0.2], [-0.3, 0.2, 1.5]], other])
    ours = D.MultivariateNormal(mean, **{name: convert(covariances)})
    theirs = [stats.multivariate_normal(mean, covariance) for covariance in covariances]
    close(ours.log_prob(np.ones((4, 1, 3))), [[one.logpdf([1, 1, 1]) for one in theirs]] * 4)
    close(ours.entropy(), [one.entropy() for one in theirs])
    close(ours.variance, covariances.diagonal(0, 1, 2))
    ratio = np.linalg.solve(other, covariances)
    spread = ratio.trace(0, 1, 2) - np.log(np.linalg.det(ratio)) - 3
    q = D.MultivariateNormal(np.zeros(3), **{name: convert(other)})
    close(D.kl_divergence(ours, q), (spread + mean @ np.linalg.solve(other, mean)) / 2)
    offsets = ours.sample([DRAWS]).numpy()[:, 0] - mean
    distances = (offsets @ np.linalg.inv(covariances[0]) * offsets).sum(-1)
    assert stats.kstest(distances, stats.chi2(3).cdf).pvalue > LEVEL


@pytest.mark.parametrize("method", ["onion", "cvine"])
@pytest.mark.parametrize("dim", [2, 4])
def test_every_lkj_correlation_has_its_beta_marginal(method, dim):
    factors = D.LKJCholesky(dim, [0.7, 3.0], method).sample([DRAWS // 2]).numpy()
    assert np.array_equal(factors, np.tril(factors))
    matrices = factors @ factors.swapaxes(-1, -2)
    np.testing.assert_allclose(matrices.diagonal(0, -2, -1), 1)
    for index, shape in enumerate(np.array([0.7, 3.0]) - 1 + dim / 2):
        for correlations in matrices[(slice(None), index, *np.tril_indices(dim, -1))].T:
            assert stats.kstest(correlations, stats.beta(shape, shape, -1, 2).cdf).pvalue > LEVEL


def test_lkj_density():
    close(
        D.LKJCholesky(2, 1.5).log_prob([[1, 0], [0.6, 0.8]]),
        stats.beta(1.5, 1.5, -1, 2).logpdf(0.6),
    )
    # The 3 x 3 correlation matrices fill a volume of pi ** 2 / 2.
    close(D.LKJCholesky(3).prob(paddle.eye(3)), 2 / math.pi**2)


@pytest.mark.parametrize(
    ("build", "value", "expected"),
    [
        (lambda: D.Exponential(1.0), -1, -math.inf),
        (lambda: D.Gamma(1.0, 2.0), [-1, 0], [-math.inf, math.log(2)]),
        (lambda: D.Beta(1.0, 1.0), [0, 1, 2], [0, 0, -math.inf]),
        (lambda: D.LogNormal(0.0, 1.0), [-1, 0, math.nan], [-math.inf, -math.inf, math.nan]),
        (lambda: D.Uniform(0.0, 1.0), [0, 0.5, 1], [-math.inf, 0, -math.inf]),
        (lambda: D.Poisson(0.0), [-1, 0, 1], [-math.inf, 0, -math.inf]),
        (lambda: D.Binomial(2, [1.0, 0.0, 0.5]), [2, 0, 3], [0, 0, -math.inf]),
        (lambda: D.Geometric(1.0), [-1, 0, 1], [-math.inf, 0, -math.inf]),
        (lambda: D.ContinuousBernoulli(0.5), [0, 1], [0, 0]),
    ],
)
def test_the_edges_of_the_support(build, value, expected):
    close(build().log_prob(value), expected)


def test_certain_outcomes_have_no_entropy():
    for certain in (
        D.Poisson(0.0),
        D.Binomial(5, [0.0, 1.0]),
        D.Geometric(1.0),
        D.Multinomial(4, [0.0, 1.0]),
    ):
        close(certain.entropy(), 0)


def test_divergence_is_infinite_beyond_the_other_support():
    assert D.kl_divergence(D.Uniform(-1.0, 2.0), D.Uniform(0.0, 1.0)).item() == math.inf
    assert D.kl_divergence(D.Binomial(500, 0.1), D.Binomial(499, 0.1)).item() == math.inf


def test_independent_sums_over_the_event():
    p, q = D.Normal(paddle.rand([2, 3, 4]), 1.0), D.Normal(paddle.rand([2, 3, 4]), 2.0)
    joint = D.Independent(p, 2)
    x = joint.rsample([5])
    close(joint.log_prob(x), p.log_prob(x).numpy().sum((2, 3)))
    close(joint.entropy(), p.entropy().numpy().sum((1, 2)))
    close(joint.kl_divergence(D.Independent(q, 2)), p.kl_divergence(q).numpy().sum((1, 2)))


class NaturalGamma(D.ExponentialFamily):
    _mean_carrier_measure = 0

    def __init__(self, concentration, rate):
        self.concentration, self.rate = concentration, rate
        super().__init__(rate.shape)

    @property
    def _natural_parameters(self):
        return self.concentration - 1, -self.rate

    def _log_normalizer(self, x, y):
        return paddle.lgamma(x + 1) - (x + 1) * paddle.log(-y)


def test_an_exponential_family_derives_its_formulas():
    a, b = leaves([2.0, 0.5], [1.0, 3.0])
    for formula in (
        lambda kind: kind(a, b).entropy(),
        lambda kind: kind(a, b).kl_divergence(kind(b, a)),
    ):
        derived, known = formula(NaturalGamma), formula(D.Gamma)
        close(derived, known.numpy())
        close(paddle.grad(derived, a)[0], paddle.grad(known, a)[0].numpy())
        with paddle.no_grad():
            close(formula(NaturalGamma), known.numpy())


def test_the_nearest_registered_formula_wins():
    class Parent(D.Distribution): ...

    class Child(Parent): ...

    D.register_kl(Parent, Parent)(lambda p, q: "general")
    D.register_kl(Child, Parent)(lambda p, q: "left")
    assert [D.kl_divergence(Parent(), Child()), Child().kl_divergence(Child())] == [
        "general",
        "left",
    ]
    D.register_kl(Parent, Child)(lambda p, q: "right")
    with pytest.warns(RuntimeWarning, match=r"\(Child, Child\)"):
        assert D.kl_divergence(Child(), Child()) == "left"


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: D.Normal("0", 1.0), TypeError, "loc must be.*'0'"),
        (lambda: D.Normal(0.0, 1j), TypeError, "scale must be real"),
        (lambda: D.Normal([0.0] * 2, [1.0] * 3), ValueError, r"\[2\] and \[3\]"),
        (lambda: D.Normal(0.0, 1.0).sample(3), TypeError, "sequence of sizes"),
        (lambda: D.Poisson(1.0).sample([-1]), ValueError, "negative size"),
        (lambda: D.Poisson(1.0).rsample(), NotImplementedError, "Poisson has no reparam"),
        (lambda: D.Cauchy(0.0, 1.0).mean, ValueError, "no mean"),
        (lambda: D.Cauchy(0.0, 1.0).stddev, ValueError, "no stddev"),
        (lambda: D.Chi2(-1.0), ValueError, "df must be positive.*-1"),
        (lambda: D.StudentT(1.0, 0.0, [1.0, 0.0]), ValueError, "scale must be positive"),
        (lambda: D.Beta(-0.5, 1.0).sample(), ValueError, "positive.*-0.5"),
        (lambda: D.Dirichlet(1.0), ValueError, "1 or more axes"),
        (lambda: D.Multinomial(0, [1.0]), ValueError, "total_count.*0"),
        (lambda: D.Multinomial(1, []), ValueError, "one category"),
        (lambda: D.Geometric(0.5).pmf(1.5), TypeError, "k must be an integer"),
        (lambda: D.Bernoulli(0.5).rsample(temperature=0), ValueError, "temperature"),
        (lambda: D.Categorical([1.0]).probs([5]), IndexError, "5"),
        (lambda: D.MultivariateNormal([0.0]), ValueError, "exactly one"),
        (lambda: D.MultivariateNormal([0.0] * 2, np.eye(3)), ValueError, "match loc"),
        (lambda: D.MultivariateNormal([0.0], [[-1.0]]), ValueError, "positive.definite"),
        (lambda: D.LKJCholesky(1), ValueError, "at least 2"),
        (lambda: D.LKJCholesky(2, 1.0, "vine"), ValueError, "sample_method"),
        (lambda: D.Independent(D.Normal(0.0, 1.0), 1), ValueError, "batch shape"),
        (lambda: D.Normal(0.0, 1.0).kl_divergence(D.Poisson(1.0)), TypeError, "Poisson"),
        (lambda: D.kl_divergence(D.Exponential(1.0), D.Chi2(1.0)), NotImplementedError, "Chi2"),
        (lambda: D.register_kl(int, D.Normal), TypeError, "int"),
    ],
)
def test_misuse_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()
