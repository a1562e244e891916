"""Random tensors: each row draws many numbers and compares them with their distribution."""

import numpy as np
from scipy import stats

import paddle
from optable import (
    FLOATS,
    FULL_FLOATS,
    OpSpec,
    Raises,
    Sample,
    suite,
    uniform,
)

MANY = 1000
BLANK = np.zeros(MANY)


def follows(distribution):
    """A check that the result was drawn from `distribution(*arguments)`."""

    def check(result, *args, **kwargs):
        expected = distribution(*args, **kwargs)
        assert result.size == MANY
        # Kolmogorov's distance, in a form that allows for ties and discrete values.
        points = np.unique(result).astype("float64")
        observed = np.searchsorted(np.sort(result, None), points, "right") / MANY
        assert np.abs(observed - expected.cdf(points)).max() < 2 / np.sqrt(MANY)

    return check


def row(op, distribution, *samples, dtypes=FULL_FLOATS, errors=()):
    return OpSpec(
        op, samples, check=follows(distribution), errors=errors, dtypes=dtypes, grad_order=0
    )


def even(_, dtype=None, min=0, max=1, seed=0):
    return stats.uniform(min, max - min)


def bell(_, mean=0, std=1, seed=0, dtype=None):
    return stats.norm(mean, std)


def whole(low, high=None):
    return stats.randint(0, low) if high is None else stats.randint(low, high)


def first(values):
    return np.ravel(values)[0]


def check_multinomial(result, x, num_samples=1, replacement=False):
    assert result.shape == (*x.shape[:-1], num_samples)
    assert (np.take_along_axis(x, result, -1) > 0).all()
    if not replacement:
        assert (np.diff(np.sort(result)) > 0).all()
    elif num_samples == MANY:
        np.testing.assert_allclose(
            np.bincount(result, minlength=x.size) / MANY, x / x.sum(), atol=0.05
        )


def check_permutation(result, n, dtype=None):
    np.testing.assert_array_equal(np.sort(result), np.arange(n))
    assert n < 10 or (result != np.arange(n)).any()


SHAPED = [Sample([MANY]), Sample([10, MANY // 10], dtype="float64")]
LIKE = [Sample(BLANK), Sample(BLANK.astype("int32"), dtype="float64")]
WEIGHTS = np.array([1.0, 0.0, 3.0, 6.0])
NOT_FLOAT = Raises(TypeError, "int32", Sample([2], "int32").differs("upstream lacks the kernel"))

SPECS = [
    row(paddle.rand, even, *SHAPED, errors=[NOT_FLOAT]),
    row(paddle.rand_like, even, *LIKE, dtypes=FLOATS),
    row(paddle.uniform, even, *SHAPED, Sample([MANY], min=-2, max=3.0, seed=5)),
    row(
        paddle.Tensor.uniform_,
        even,
        Sample(BLANK),
        Sample(BLANK, min=-2, max=3.0, seed=5),
        dtypes=FLOATS,
    ),
    row(paddle.randn, bell, *SHAPED, errors=[NOT_FLOAT]),
    row(paddle.standard_normal, bell, *SHAPED),
    row(paddle.randn_like, bell, *LIKE, dtypes=FLOATS),
    row(paddle.tensor.random.gaussian, bell, *SHAPED, Sample([MANY], 2.0, 3.0, seed=5)),
    row(paddle.tensor.random.gaussian_, bell, Sample(BLANK), Sample(BLANK, 2.0, 3.0, seed=5)),
    row(paddle.normal_, bell, Sample(BLANK), Sample(BLANK, 2.0, 3.0), dtypes=FLOATS),
    row(
        paddle.normal,
        lambda mean=0, std=1, shape=None: stats.norm(first(mean), first(std)),
        Sample(shape=[MANY]),
        Sample(2.0, 3.0, [MANY]),
        Sample(BLANK + 2),
        Sample(1.0, BLANK + 2),
        Sample(BLANK.reshape(10, -1), BLANK + 2),
        errors=[
            Raises(
                ValueError, "shape is needed", Sample().differs("upstream's is an AttributeError")
            )
        ],
    ),
    row(
        paddle.log_normal,
        lambda mean=1, std=2, shape=None: stats.lognorm(std, scale=np.exp(first(mean))),
        Sample(shape=[MANY]),
        Sample(BLANK, 0.5),
    ),
    row(
        paddle.log_normal_,
        lambda _, mean=1, std=2: stats.lognorm(std, scale=np.exp(mean)),
        Sample(BLANK),
        Sample(BLANK, 0.0, 0.5),
    ),
    row(
        paddle.Tensor.exponential_,
        lambda _, lam=1: stats.expon(scale=1 / lam),
        Sample(BLANK),
        Sample(BLANK, 4.0),
        dtypes=FLOATS,
        errors=[
            Raises(
                ValueError,
                "positive",
                Sample(BLANK, -1.0).differs("upstream gives negative numbers"),
            )
        ],
    ),
    row(
        paddle.cauchy_,
        lambda _, loc=0, scale=1: stats.cauchy(loc, scale),
        Sample(BLANK),
        Sample(BLANK, 2, 3),
    ),
    row(
        paddle.geometric_,
        lambda _, probs: stats.expon(scale=-1 / np.log1p(-first(probs))),
        Sample(BLANK, 0.3),
        Sample(BLANK, BLANK + 0.6),
    ),
    row(
        paddle.standard_gamma,
        lambda x: stats.gamma(x[0]),
        Sample(BLANK + 0.5),
        Sample(BLANK + 7),
        dtypes=FLOATS,
    ),
    row(
        paddle.randint,
        lambda low, high=None, shape=None, dtype=None: whole(low, high),
        Sample(5, shape=[MANY]),
        Sample(-3, 4, [MANY], "int32"),
        errors=[
            Raises(ValueError, "less than", Sample(3, 3)),
            Raises(ValueError, "less than", Sample(0)),
        ],
    ),
    row(
        paddle.randint_like,
        lambda _, low, high=None, dtype=None: whole(low, high),
        Sample(BLANK, 5),
        Sample(BLANK, -3, 4, "int32"),
    ),
    row(
        paddle.Tensor.random_,
        lambda _, low=2**31, high=None: whole(low, high),
        Sample(BLANK, 5),
        Sample(BLANK, -3, 4),
        Sample(BLANK.astype("int32")),
    ),
    row(
        paddle.bernoulli,
        lambda x, p=None: stats.bernoulli(p or x[0]),
        Sample(BLANK + 0.2),
        Sample(BLANK, 0.7),
        dtypes=FLOATS,
        errors=[Raises(IndexError, "1.5", Sample(BLANK + 1.5))],
    ),
    row(
        paddle.bernoulli_,
        lambda _, p=0.5: stats.bernoulli(first(p)),
        Sample(BLANK),
        Sample(BLANK, 0.2),
        Sample(BLANK, np.array([0.8])),
    ),
    row(
        paddle.poisson,
        lambda x: stats.poisson(x[0]),
        Sample(BLANK + 0.5),
        Sample(BLANK + 40),
        dtypes=FLOATS,
    ),
    row(
        paddle.binomial,
        lambda count, prob: stats.binom(count[0], first(prob)),
        Sample(np.full(MANY, 5), np.array([0.3])),
        Sample(np.full(MANY, 400), BLANK + 0.8),
    ),
    OpSpec(
        paddle.randperm,
        [Sample(20), Sample(5, "float32"), Sample(0)],
        check=check_permutation,
        dtypes=["float32"],
        grad_order=0,
    ),
    OpSpec(
        paddle.multinomial,
        [
            Sample(WEIGHTS),
            Sample(WEIGHTS, 3),
            Sample(WEIGHTS, MANY, True),
            Sample(uniform(3, 5), 5),
            Sample(uniform(2, 3), 7, replacement=True),
        ],
        check=check_multinomial,
        grad_order=0,
        errors=[
            Raises(ValueError, "without replacement", Sample(WEIGHTS, 4)),
            Raises(ValueError, "negative", Sample(-WEIGHTS)),
            Raises(ValueError, "zero", Sample(0 * WEIGHTS, 1, True)),
            Raises(ValueError, "num_samples", Sample(WEIGHTS, 0)),
            Raises(ValueError, "axes", Sample(uniform(1, 1, 2))),
        ],
    ),
]

TestOperators = suite(SPECS)
