"""Special functions: logistic, error, gamma and Bessel."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import integer
from paddle._errors import failed_assertion, invalid_argument
from paddle._op import inplace, op
from paddle.tensor._operands import (
    converted,
    floating,
    holds_anywhere,
    tensor,
    widened,
)
from paddle.tensor._positions import at_least

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import (
        DTypeLike,
    )

__all__ = [
    "digamma",
    "digamma_",
    "erf",
    "erf_",
    "erfinv",
    "erfinv_",
    "gammainc",
    "gammainc_",
    "gammaincc",
    "gammaincc_",
    "gammaln",
    "gammaln_",
    "i0",
    "i0_",
    "i0e",
    "i1",
    "i1e",
    "lgamma",
    "lgamma_",
    "logit",
    "logit_",
    "multigammaln",
    "multigammaln_",
    "polygamma",
    "polygamma_",
    "sigmoid",
    "sigmoid_",
    "softmax",
]


@op
def sigmoid(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """The logistic function `1 / (1 + exp(-x))` of each element.

    Args:
        x: A tensor of any numeric dtype; integers give the default floating-point dtype.

    Examples:
        >>> paddle.sigmoid(paddle.to_tensor([0.0, 2.0])).numpy().round(3)
        array([0.5  , 0.881], dtype=float32)
    """
    return _C.sigmoid(x)


@op
def logit(x: Tensor, eps: float | None = None, name: str | None = None) -> Tensor:
    """`log(x / (1 - x))` for each element: the inverse of `sigmoid`.

    Args:
        x: Probabilities. Outside [0, 1] the result is NaN, unless `eps` is given.
        eps: If given, `x` is first clipped to [eps, 1 - eps].

    Examples:
        >>> paddle.logit(paddle.to_tensor([0.5, 0.75])).numpy().round(3)
        array([0.   , 1.099], dtype=float32)
    """
    if not eps:
        return _C.logit(x)
    x = floating(x)
    return _C.cast(_C.logit(_C.clip(widened(x), eps, 1 - eps)), x.dtype)


@op
def softmax(
    input: Tensor,
    dim: int | None = None,
    dtype: DTypeLike | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Exponentials scaled to sum to 1 along an axis, with PyTorch's parameters.

    Args:
        input: A floating-point tensor.
        dim: The axis. If None, 0 for a tensor with 0, 1 or 3 axes, and otherwise 1.
        dtype: If given, `input` is converted to it first.

    Examples:
        >>> paddle.softmax(paddle.to_tensor([1.0, 1.0]), dim=0).tolist()
        [0.5, 0.5]
    """
    if dim is None:
        dim = 0 if tensor(input, "input").ndim in (0, 1, 3) else 1
    return _C.softmax(converted(input, dtype), dim)


@op
def erf(x: Tensor, name: str | None = None) -> Tensor:
    """The error function of each element.

    Args:
        x: A real tensor; integers give the default floating-point dtype.

    Examples:
        >>> paddle.erf(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([0.   , 0.843], dtype=float32)
    """
    return _C.erf(x)


@op
def erfinv(x: Tensor, name: str | None = None) -> Tensor:
    """The inverse error function of each element: infinite at ±1, and NaN beyond.

    Args:
        x: A real tensor; integers give the default floating-point dtype.

    Examples:
        >>> paddle.erfinv(paddle.to_tensor([0.0, 0.5])).numpy().round(3)
        array([0.   , 0.477], dtype=float32)
    """
    return _C.erfinv(x)


@op
def lgamma(x: Tensor, name: str | None = None) -> Tensor:
    """The logarithm of the magnitude of the gamma function of each element.

    Args:
        x: A real tensor; integers give the default floating-point dtype.

    Examples:
        >>> paddle.lgamma(paddle.to_tensor([1.0, 4.0])).numpy().round(3)
        array([0.   , 1.792], dtype=float32)
    """
    return _C.lgamma(x)


@op
def digamma(x: Tensor, name: str | None = None) -> Tensor:
    """The derivative of `lgamma` at each element.

    Args:
        x: A real tensor; integers give the default floating-point dtype.

    Examples:
        >>> paddle.digamma(paddle.to_tensor([1.0, 4.0])).numpy().round(3)
        array([-0.577,  1.256], dtype=float32)
    """
    return _C.digamma(x)


@op
def polygamma(x: Tensor, n: int, name: str | None = None) -> Tensor:
    """The `n`-th derivative of `digamma` at each element.

    Args:
        x: A real tensor; integers give the default floating-point dtype.
        n: The order, from 0.

    Examples:
        >>> paddle.polygamma(paddle.to_tensor([1.0, 4.0]), 1).numpy().round(3)
        array([1.645, 0.284], dtype=float32)
    """
    return _C.polygamma(floating(x), n) if at_least(n, 0, "n") else _C.digamma(x)


@op
def multigammaln(x: Tensor, p: int, name: str | None = None) -> Tensor:
    """The logarithm of the multivariate gamma function of each element.

    Args:
        x: Values above `(p - 1) / 2`.
        p: The dimension, from 1.

    Examples:
        >>> paddle.multigammaln(paddle.to_tensor([3.0]), 2).numpy().round(3)
        array([1.55], dtype=float32)
    """
    if integer(p, "p") < 1:
        raise failed_assertion(f"p must be at least 1, but is {p}.")
    x = floating(x)
    values = _C.unsqueeze(widened(x), x.ndim)
    terms = _C.lgamma(values - _C.arange(0, 0.5, p, values.dtype, x._device))
    return _C.cast(_C.sum(terms, -1) + p * (p - 1) / 4 * math.log(math.pi), x.dtype)


def _non_negative(values: Tensor, name: str) -> Tensor:
    if holds_anywhere(tensor(values, name) < 0):
        smallest = _C.item(_C.min(values))
        raise invalid_argument(f"{name} must not be negative, but holds {smallest}.")
    return values


@op
def gammainc(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """The regularised lower incomplete gamma function. It is differentiable in `y` only.

    Args:
        x: The non-negative shape parameters.
        y: The non-negative limits of integration, which broadcast with `x`.

    Examples:
        >>> paddle.gammainc(paddle.to_tensor([1.0, 2.0]), paddle.to_tensor([1.0])).numpy().round(3)
        array([0.632, 0.264], dtype=float32)
    """
    return _C.gammainc(_C.detach(_non_negative(x, "x")), _non_negative(y, "y"))


@op
def gammaincc(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """`1 - gammainc(x, y)`, accurate also where it is tiny. It is differentiable in `y` only.

    Args:
        x: The non-negative shape parameters.
        y: The non-negative limits of integration, which broadcast with `x`.

    Examples:
        >>> paddle.gammaincc(paddle.to_tensor([1.0, 2.0]), paddle.to_tensor([1.0])).numpy().round(3)
        array([0.368, 0.736], dtype=float32)
    """
    return _C.gammaincc(_C.detach(_non_negative(x, "x")), _non_negative(y, "y"))


@op
def i0(x: Tensor, name: str | None = None) -> Tensor:
    """The modified Bessel function of the first kind and order 0, for each element.

    Args:
        x: A real tensor; integers give the default floating-point dtype.

    Examples:
        >>> paddle.i0(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([1.   , 1.266], dtype=float32)
    """
    return _C.bessel_i(x, 0)


@op
def i0e(x: Tensor, name: str | None = None) -> Tensor:
    """`exp(-abs(x)) * i0(x)` for each element, which does not overflow.

    Args:
        x: A real tensor; integers give the default floating-point dtype.

    Examples:
        >>> paddle.i0e(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([1.   , 0.466], dtype=float32)
    """
    return _C.scaled_bessel_i(x, 0)


@op
def i1(x: Tensor, name: str | None = None) -> Tensor:
    """The modified Bessel function of the first kind and order 1, for each element.

    Args:
        x: A real tensor; integers give the default floating-point dtype.

    Examples:
        >>> paddle.i1(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([0.   , 0.565], dtype=float32)
    """
    return _C.bessel_i(x, 1)


@op
def i1e(x: Tensor, name: str | None = None) -> Tensor:
    """`exp(-abs(x)) * i1(x)` for each element, which does not overflow.

    Args:
        x: A real tensor; integers give the default floating-point dtype.

    Examples:
        >>> paddle.i1e(paddle.to_tensor([0.0, 1.0])).numpy().round(3)
        array([0.   , 0.208], dtype=float32)
    """
    return _C.scaled_bessel_i(x, 1)


sigmoid_ = inplace(sigmoid)
logit_ = inplace(logit)
erf_ = inplace(erf)
erfinv_ = inplace(erfinv)
lgamma_ = inplace(lgamma)
digamma_ = inplace(digamma)
polygamma_ = inplace(polygamma)
multigammaln_ = inplace(multigammaln)
gammainc_ = inplace(gammainc)
gammaincc_ = inplace(gammaincc)
i0_ = inplace(i0)

gammaln = lgamma
gammaln_ = lgamma_
