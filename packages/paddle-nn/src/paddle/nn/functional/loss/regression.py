"""Losses for predicting quantities and distributions."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import one_of
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.nn.functional.loss._common import (
    REDUCTIONS,
    matching_label,
    reduce,
)
from paddle.tensor.linalg._matrices import check_tensor

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = [
    "gaussian_nll_loss",
    "kl_div",
    "l1_loss",
    "mse_loss",
    "poisson_nll_loss",
    "smooth_l1_loss",
    "square_error_cost",
]


@op
def square_error_cost(input: Tensor, label: Tensor) -> Tensor:
    """The squared difference of each pair of elements.

    Args:
        input: Predictions.
        label: Targets, which broadcast with them.

    Examples:
        >>> F.square_error_cost(paddle.to_tensor([1.0, 5.0]), paddle.to_tensor([0.0, 2.0])).tolist()
        [1.0, 9.0]
    """
    return _C.square(_C.subtract(input, label))


@op
def mse_loss(
    input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """The squared error.

    Args:
        input: Predictions.
        label: Targets, which broadcast with them.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> F.mse_loss(paddle.to_tensor([1.0, 5.0]), paddle.to_tensor([0.0, 2.0])).item()
        5.0
    """
    return reduce(_C.square(_C.subtract(input, label)), reduction)


@op
def l1_loss(
    input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """The absolute error.

    Args:
        input: Predictions.
        label: Targets, which broadcast with them.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> F.l1_loss(paddle.to_tensor([1.0, 5.0]), paddle.to_tensor([0.0, 2.0])).item()
        2.0
    """
    return reduce(_C.abs(_C.subtract(input, label)), reduction)


@op
def smooth_l1_loss(
    input: Tensor,
    label: Tensor,
    reduction: str = "mean",
    delta: float = 1.0,
    is_huber: bool = True,
    name: str | None = None,
) -> Tensor:
    """The Huber loss: half the squared error up to `delta`, and linear beyond it.

    Args:
        input: Predictions.
        label: Targets, of the same shape.
        reduction: "mean", "sum" or "none".
        delta: The error at which the loss turns linear; not negative.
        is_huber: If False, the loss is divided by `delta`, so that its linear part has slope 1.

    Examples:
        >>> errors = paddle.to_tensor([0.5, 3.0])
        >>> F.smooth_l1_loss(errors, paddle.zeros([2]), reduction="none").tolist()
        [0.125, 2.5]
    """
    if delta < 0:
        raise invalid_argument(f"delta must not be negative, but is {delta}.")
    error = input - matching_label(input, label)
    if delta == 0 and not is_huber:
        return reduce(_C.abs(error), reduction)
    bounded = _C.clip(error, -delta, delta)
    losses = bounded * (error - bounded / 2)
    return reduce(losses if is_huber else losses / delta, reduction)


@op
def kl_div(
    input: Tensor,
    label: Tensor,
    reduction: str = "mean",
    log_target: bool = False,
    name: str | None = None,
) -> Tensor:
    """The terms of the Kullback-Leibler divergence, `label * (log(label) - input)`.

    Args:
        input: Predicted log-probabilities.
        label: The true probabilities, of the same shape. One that is not positive costs nothing.
        reduction: "batchmean" divides the sum by the size of the first axis, which gives the mean
            divergence; or "mean", "sum" or "none", over all the terms.
        log_target: Whether `label` holds log-probabilities too.

    Examples:
        >>> logs = paddle.to_tensor([[0.5, 0.5]]).log()
        >>> round(F.kl_div(logs, paddle.to_tensor([[1.0, 0.0]]), "batchmean").item(), 4)
        0.6931
    """
    reduction = one_of(reduction or "none", ("batchmean", *REDUCTIONS), "reduction")
    label = matching_label(input, label)
    probability = _C.exp(label) if log_target else label
    is_absent = probability <= 0
    logs = label if log_target else _C.log(_C.where(is_absent, 1, label))
    losses = probability * _C.where(is_absent, 0, logs - input)
    if reduction == "batchmean":
        return _C.sum(losses) / (input.shape[0] if input.ndim else 1)
    return reduce(losses, reduction)


@op
def poisson_nll_loss(
    input: Tensor,
    label: Tensor,
    log_input: bool = True,
    full: bool = False,
    epsilon: float = 1e-08,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The negative log-likelihood of counts under Poisson distributions.

    Args:
        input: The predicted rates, or their logarithms.
        label: The counts, of the same shape.
        log_input: Whether `input` holds logarithms.
        full: Whether to add Stirling's approximation of `log(label!)` for counts above 1.
        epsilon: Added to a rate before taking its logarithm; positive.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> F.poisson_nll_loss(paddle.zeros([1]), paddle.to_tensor([3.0])).item()
        1.0
    """
    if epsilon <= 0:
        raise invalid_argument(f"epsilon must be positive, but is {epsilon}.")
    label = _C.cast(matching_label(input, label), input.dtype)
    losses = _C.exp(input) - label * input if log_input else input - label * _C.log(input + epsilon)
    if full:
        count = _C.maximum(label, 1)
        stirling = count * _C.log(count) - count + _C.log(math.tau * count) / 2
        losses = losses + _C.where(label > 1, stirling, 0)
    return reduce(losses, reduction)


@op(spellings={"var": "variance"})
def gaussian_nll_loss(
    input: Tensor,
    label: Tensor,
    variance: Tensor,
    full: bool = False,
    epsilon: float = 1e-06,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The negative log-likelihood of `label` under normal distributions.

    Args:
        input: The predicted means.
        label: Targets, which broadcast with them.
        variance: The predicted variances, not negative: shaped like `input`, or with its last axis
            left out or of size 1.
        full: Whether to add the constant `log(2 * pi) / 2`.
        epsilon: The least variance to use. The gradient passes through this bound.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> F.gaussian_nll_loss(paddle.zeros([1]), paddle.to_tensor([2.0]), paddle.ones([1])).item()
        2.0
    """
    check_tensor(input, "input")
    check_tensor(variance, "variance")
    if input.ndim and variance.shape == input.shape[:-1]:
        variance = _C.unsqueeze(variance, -1)
    if list(variance.shape) not in (list(input.shape), [*input.shape[:-1], 1]):
        raise invalid_argument(
            f"variance must fit input of shape {list(input.shape)}, but has {list(variance.shape)}."
        )
    _C.check_within(_C.fmin(variance, 0), 0, math.inf, "variance")  # NaN may pass.
    variance = variance + _C.detach(_C.relu(epsilon - variance))
    losses = (_C.log(variance) + _C.square(input - label) / variance) / 2
    return reduce(losses + math.log(math.tau) / 2 if full else losses, reduction)
