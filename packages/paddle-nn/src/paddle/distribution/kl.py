"""The Kullback-Leibler divergence, and the table of formulas for it."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any, TypeVar

from paddle._errors import invalid_type, unimplemented
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    require_instance,
    sum_last,
)
from paddle.distribution.bernoulli import Bernoulli
from paddle.distribution.beta import Beta
from paddle.distribution.binomial import Binomial
from paddle.distribution.categorical import Categorical
from paddle.distribution.cauchy import Cauchy
from paddle.distribution.continuous_bernoulli import ContinuousBernoulli
from paddle.distribution.dirichlet import Dirichlet
from paddle.distribution.distribution import Distribution
from paddle.distribution.exponential import Exponential
from paddle.distribution.exponential_family import ExponentialFamily
from paddle.distribution.gamma import Gamma
from paddle.distribution.geometric import Geometric
from paddle.distribution.independent import Independent
from paddle.distribution.laplace import Laplace
from paddle.distribution.lognormal import LogNormal
from paddle.distribution.multivariate_normal import MultivariateNormal
from paddle.distribution.normal import Normal
from paddle.distribution.poisson import Poisson
from paddle.distribution.uniform import Uniform

__all__ = ["kl_divergence", "register_kl"]


Formula = TypeVar("Formula", bound=Callable[[Any, Any], Tensor])

_FORMULAS: dict[tuple[type, type], Callable[[Any, Any], Tensor]] = {
    (kind, kind): lambda p, q: p.kl_divergence(q)
    for kind in (
        Bernoulli,
        Beta,
        Binomial,
        Categorical,
        Cauchy,
        ContinuousBernoulli,
        Dirichlet,
        Exponential,
        Gamma,
        Geometric,
        Laplace,
        LogNormal,
        MultivariateNormal,
        Normal,
        Poisson,
        Uniform,
    )
}


def _no_formula(p: Distribution, q: Distribution) -> NotImplementedError:
    return unimplemented(
        f"no KL divergence is known from {p!r} to {q!r}. Supply a formula with register_kl."
    )


def kl_divergence(p: Distribution, q: Distribution) -> Tensor:
    """KL(p ‖ q) in nats, by the formula registered for the nearest base classes.

    Args:
        p: The distribution over which the mean is taken.
        q: The one that approximates it.

    Examples:
        >>> from paddle.distribution import Normal, kl_divergence
        >>> kl_divergence(Normal(0.0, 1.0), Normal(2.0, 1.0)).item()
        2.0
    """
    left = type(require_instance(p, Distribution, "p")).__mro__
    right = type(require_instance(q, Distribution, "q")).__mro__
    matches = [(a, b) for a in left for b in right if (a, b) in _FORMULAS]
    if not matches:
        raise _no_formula(p, q)
    best, rival = matches[0], min(matches, key=lambda pair: right.index(pair[1]))
    if _FORMULAS[best] is not _FORMULAS[rival]:
        warnings.warn(
            f"Two KL formulas fit {left[0].__name__} and {right[0].__name__} equally well. "
            f"Register one for ({best[0].__name__}, {rival[1].__name__}) to settle it.",
            RuntimeWarning,
            stacklevel=2,
        )
    return _FORMULAS[best](p, q)


def register_kl(
    cls_p: type[Distribution], cls_q: type[Distribution]
) -> Callable[[Formula], Formula]:
    """A decorator that makes a function of `(p, q)` a formula of `kl_divergence`.

    Args:
        cls_p, cls_q: The classes that it applies to, with their subclasses.

    Examples:
        >>> class Point(paddle.distribution.Distribution):
        ...     location = paddle.to_tensor(2.0)
        >>> @paddle.distribution.register_kl(Point, paddle.distribution.Poisson)
        ... def surprise(p, q):
        ...     return -q.log_prob(p.location)
        >>> round(Point().kl_divergence(paddle.distribution.Poisson(1.0)).item(), 4)
        1.6931
    """
    for kind in (cls_p, cls_q):
        if not (isinstance(kind, type) and issubclass(kind, Distribution)):
            raise invalid_type(f"register_kl takes subclasses of Distribution, but got {kind!r}.")

    def register(formula: Formula) -> Formula:
        _FORMULAS[cls_p, cls_q] = formula
        return formula

    return register


@register_kl(ExponentialFamily, ExponentialFamily)
def _bregman_divergence(p: ExponentialFamily, q: ExponentialFamily) -> Tensor:
    if type(p) is not type(q):
        raise _no_formula(p, q)
    return q._log_normalizer(*q._natural_parameters) - p._tangent(q._natural_parameters)


@register_kl(Independent, Independent)
def _sum_over_components(p: Independent, q: Independent) -> Tensor:
    if p._reinterpreted_batch_rank != q._reinterpreted_batch_rank:
        raise _no_formula(p, q)
    parts = kl_divergence(p._base, q._base)
    extra_axes = int(isinstance(p._base, Categorical))
    return sum_last(parts, p._reinterpreted_batch_rank + extra_axes)
