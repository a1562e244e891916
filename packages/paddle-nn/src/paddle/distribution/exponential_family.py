"""Entropy and divergence from the log-normaliser alone."""

from __future__ import annotations

from collections.abc import Sequence

import paddle
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    sum_last,
)
from paddle.distribution.distribution import Distribution

__all__ = ["ExponentialFamily"]


class ExponentialFamily(Distribution):
    """The base of distributions with the density `exp(<t(x), θ> - F(θ) + k(x))`.

    A subclass that defines `_natural_parameters` (θ), `_log_normalizer` (F) and
    `_mean_carrier_measure` (the mean of k) gets its entropy and its KL divergence from the
    gradient of F.

    Args:
        batch_shape, event_shape: As in `Distribution`.

    Examples:
        >>> class Waiting(paddle.distribution.ExponentialFamily):
        ...     _natural_parameters = (paddle.to_tensor(-1.0),)
        ...     _mean_carrier_measure = 0.0
        ...
        ...     def _log_normalizer(self, theta):
        ...         return -paddle.log(-theta)
        >>> Waiting().entropy().item()
        1.0
    """

    @property
    def _natural_parameters(self) -> Sequence[Tensor]:
        raise self._lacks("_natural_parameters")

    @property
    def _mean_carrier_measure(self) -> Tensor | float:
        raise self._lacks("_mean_carrier_measure")

    def _log_normalizer(self, *natural: Tensor) -> Tensor:
        raise self._lacks("_log_normalizer")

    def _tangent(self, target: Sequence[Tensor]) -> Tensor:
        """The tangent of F at this distribution's parameters, evaluated at `target`."""
        natural = self._natural_parameters
        is_tracked = paddle.is_grad_enabled() and not all(x.stop_gradient for x in natural)
        with paddle.enable_grad():
            inputs = [
                x.detach().requires_grad_() if x.stop_gradient else x.clone() for x in natural
            ]
            total = self._log_normalizer(*inputs).sum()
            slopes = paddle.grad(total, inputs, create_graph=is_tracked)
        height = self._log_normalizer(*natural)
        rank = height.ndim
        for start, end, slope in zip(natural, target, slopes, strict=True):
            assert slope is not None
            height = height + sum_last((end - start) * slope, max(start.ndim - rank, 0))
        return height

    def entropy(self) -> Tensor:
        origin = [paddle.zeros_like(x) for x in self._natural_parameters]
        return self._tangent(origin) - self._mean_carrier_measure
