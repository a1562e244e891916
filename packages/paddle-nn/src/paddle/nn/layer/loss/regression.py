"""Loss layers for predicting quantities and distributions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle._errors import invalid_argument
from paddle.nn.functional.loss import (
    gaussian_nll_loss,
    kl_div,
    l1_loss,
    mse_loss,
    poisson_nll_loss,
    smooth_l1_loss,
)
from paddle.nn.layer.loss._base import ReducingLoss

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["GaussianNLLLoss", "KLDivLoss", "L1Loss", "MSELoss", "PoissonNLLLoss", "SmoothL1Loss"]


class MSELoss(ReducingLoss):
    """The squared error; see `mse_loss`.

    Args:
        reduction: "mean", "sum" or "none".

    Examples:
        >>> nn.MSELoss()(paddle.to_tensor([1.0, 3.0]), paddle.zeros([2])).item()
        5.0
    """

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return mse_loss(input, label, self.reduction)


class L1Loss(ReducingLoss):
    """The absolute error; see `l1_loss`.

    Args:
        reduction: "mean", "sum" or "none".

    Examples:
        >>> nn.L1Loss()(paddle.to_tensor([1.0, -3.0]), paddle.zeros([2])).item()
        2.0
    """

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return l1_loss(input, label, self.reduction)


class SmoothL1Loss(ReducingLoss):
    """The Huber loss; see `smooth_l1_loss`.

    Args:
        reduction: "mean", "sum" or "none".
        delta: The error at which the loss turns from quadratic to linear.
        is_huber: If False, the loss is divided by `delta`.

    Examples:
        >>> nn.SmoothL1Loss()(paddle.to_tensor([3.0]), paddle.zeros([1])).item()
        2.5
    """

    def __init__(
        self,
        reduction: str = "mean",
        delta: float = 1.0,
        is_huber: bool = True,
        name: str | None = None,
    ) -> None:
        super().__init__(reduction, name)
        self.delta = delta
        self.is_huber = is_huber

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return smooth_l1_loss(input, label, self.reduction, self.delta, self.is_huber)


class KLDivLoss(ReducingLoss):
    """The Kullback-Leibler divergence; see `kl_div`.

    Args:
        reduction: "batchmean", "mean", "sum" or "none".
        log_target: Whether the labels are log-probabilities, like the input.

    Examples:
        >>> nn.KLDivLoss("batchmean")(paddle.to_tensor([[-2.0]]), paddle.ones([1, 1])).item()
        2.0
    """

    _reductions = ("batchmean", *ReducingLoss._reductions)

    def __init__(self, reduction: str = "mean", log_target: bool = False) -> None:
        super().__init__(reduction or "none")
        self.log_target = log_target

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return kl_div(input, label, self.reduction, self.log_target)


class PoissonNLLLoss(ReducingLoss):
    """The negative log-likelihood of counts; see `poisson_nll_loss`.

    Args:
        log_input: Whether the input holds the logarithms of the rates.
        full: Whether to add Stirling's approximation of `log(label!)`.
        epsilon: Added to a rate before taking its logarithm; positive.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> nn.PoissonNLLLoss()(paddle.zeros([1]), paddle.to_tensor([3.0])).item()
        1.0
    """

    def __init__(
        self,
        log_input: bool = True,
        full: bool = False,
        epsilon: float = 1e-08,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(reduction, name)
        if epsilon <= 0:
            raise invalid_argument(f"epsilon must be positive, but is {epsilon}.")
        self._log_input = log_input
        self._full = full
        self._epsilon = epsilon

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return poisson_nll_loss(
            input, label, self._log_input, self._full, self._epsilon, self.reduction
        )


class GaussianNLLLoss(ReducingLoss):
    """The negative log-likelihood under normal distributions; see `gaussian_nll_loss`.

    Args:
        full: Whether to add the constant `log(2 * pi) / 2`.
        epsilon: The least variance to use.
        reduction: "mean", "sum" or "none".

    Examples:
        >>> nn.GaussianNLLLoss()(paddle.zeros([1]), paddle.ones([1]), paddle.ones([1])).item()
        0.5
    """

    full: bool  # type: ignore[assignment]  # Paddle's attribute hides the method `Layer.full`.

    def __init__(
        self,
        full: bool = False,
        epsilon: float = 1e-06,
        reduction: str = "mean",
        name: str | None = None,
    ) -> None:
        super().__init__(reduction, name)
        self.full = full
        self.epsilon = epsilon

    def forward(self, input: Tensor, label: Tensor, variance: Tensor) -> Tensor:
        return gaussian_nll_loss(input, label, variance, self.full, self.epsilon, self.reduction)
