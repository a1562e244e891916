"""The multivariate normal distribution."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import paddle
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle.distribution._shared import (
    operand,
    parameters,
    require_axes,
    require_instance,
    spread,
    unit_normal,
)
from paddle.distribution.distribution import Distribution
from paddle.distribution.normal import LOG_SQRT_TWO_PI
from paddle.linalg import cholesky, triangular_solve

if TYPE_CHECKING:
    from paddle.distribution._shared import Values

__all__ = ["MultivariateNormal"]


def _invert_lower(factor: Tensor) -> Tensor:
    identity = paddle.eye(factor.shape[-1], dtype=factor.dtype, device=factor.place)
    return triangular_solve(factor, spread(identity, factor.shape, factor), upper=False)


def _apply(matrix: Tensor, vectors: Tensor) -> Tensor:
    if matrix.ndim == 2:
        return vectors @ matrix.mT
    return (matrix @ vectors.unsqueeze(-1)).squeeze(-1)


class MultivariateNormal(Distribution):
    """A normal distribution over vectors. Give exactly one of the three matrices.

    Args:
        loc: The mean, along the last axis.
        covariance_matrix: A positive definite covariance.
        precision_matrix: The inverse of the covariance.
        scale_tril: The lower Cholesky factor of the covariance.

    Examples:
        >>> factor = paddle.to_tensor([[1.0, 0.0], [2.0, 1.0]])
        >>> paddle.distribution.MultivariateNormal([0.0, 0.0], scale_tril=factor).variance.tolist()
        [1.0, 5.0]
    """

    def __init__(
        self,
        loc: Values,
        covariance_matrix: Values | None = None,
        precision_matrix: Values | None = None,
        scale_tril: Values | None = None,
    ) -> None:
        choices = {
            "covariance_matrix": covariance_matrix,
            "precision_matrix": precision_matrix,
            "scale_tril": scale_tril,
        }
        given = {name: matrix for name, matrix in choices.items() if matrix is not None}
        if len(given) != 1:
            raise invalid_argument(f"give exactly one of {list(choices)}, not {list(given)}.")
        (name,) = given
        mean, matrix = parameters(loc=loc, complex_ok="", **given)
        mean = mean if mean.ndim else mean.unsqueeze(0)
        require_axes(matrix.shape, 2, name)
        size = matrix.shape[-1]
        if matrix.shape[-2] != size or mean.shape[-1] not in (1, size):
            raise invalid_argument(
                f"{name} must be square and match loc, of shape {list(mean.shape)}, but has shape "
                f"{list(matrix.shape)}."
            )
        batch = paddle.broadcast_shape(mean.shape[:-1], matrix.shape[:-2])
        self.loc, self.dtype = spread(mean, [*batch, size], matrix[..., 0]), mean.dtype
        batched = spread(matrix, [*batch, size, size], mean.unsqueeze(-1))
        self.covariance_matrix = None if covariance_matrix is None else batched
        self.precision_matrix = None if precision_matrix is None else batched
        self.scale_tril = None if scale_tril is None else batched
        if covariance_matrix is not None:
            self._factor = cholesky(matrix)
        elif precision_matrix is not None:
            # Reversing both axes turns the factor of an inverse into the inverse of a factor.
            self._factor = _invert_lower(cholesky(matrix.flip([-2, -1])).flip([-2, -1]).mT)
        else:
            self._factor = matrix.tril()
        super().__init__(batch, [size])

    @property
    def mean(self) -> Tensor:
        return self.loc

    @property
    def variance(self) -> Tensor:
        return spread(self._factor.square().sum(-1), self.loc.shape, self.loc)

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self.loc + _apply(self._factor, unit_normal(self._extend_shape(shape), self.loc))

    def _log_normalizer(self) -> Tensor:
        return (self._factor.diagonal(0, -2, -1).abs().log() + LOG_SQRT_TWO_PI).sum(-1)

    def entropy(self) -> Tensor:
        return spread(
            self._log_normalizer() + self.event_shape[0] / 2, self.batch_shape, self.loc[..., 0]
        )

    def log_prob(self, value: Tensor) -> Tensor:
        offset = operand(value, self.loc).astype(self.dtype) - self.loc
        whitened = _apply(_invert_lower(self._factor), offset)
        return -0.5 * whitened.square().sum(-1) - self._log_normalizer()

    def kl_divergence(self, other: Distribution) -> Tensor:
        other = require_instance(other, MultivariateNormal, "other")
        if self.event_shape != other.event_shape:
            raise invalid_argument(
                f"other must have the event shape {self.event_shape}, but has {other.event_shape}."
            )
        trace = (_invert_lower(other._factor) @ self._factor).square().sum([-2, -1])
        return trace / 2 - other.log_prob(self.loc) - self.entropy()
