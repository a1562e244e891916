"""Covariance and correlation matrices."""

from __future__ import annotations

from paddle import _C
from paddle._arguments import check_rank
from paddle._errors import invalid_argument, invalid_type
from paddle._op import op
from paddle._tensor import Tensor
from paddle.tensor.linalg._matrices import (
    adjoint,
    as_column,
    as_row,
    main_diagonal,
    real_part,
)

__all__ = ["corrcoef", "cov"]


def _checked_weights(weights: Tensor, name: str, data: Tensor) -> Tensor:
    check_rank(weights, name, 1)
    if weights.shape[0] != data.shape[1]:
        raise invalid_argument(
            f"{name} must weigh {data.shape[1]} observations, but has {weights.shape[0]} elements."
        )
    _C.check_within(weights, 0, float("inf"), name)
    return _C.cast(weights, data.dtype)


@op
def cov(
    x: Tensor,
    rowvar: bool = True,
    ddof: bool = True,
    fweights: Tensor | None = None,
    aweights: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """The covariance of each pair of variables; for a single variable, a scalar.

    Args:
        x: A matrix of observations, or a vector of them for one variable.
        rowvar: Whether each row is a variable; if not, each column is.
        ddof: Whether to correct the bias, by dividing by one observation fewer.
        fweights: How often each observation was made: whole numbers, not negative.
        aweights: The importance of each observation, not negative.

    Examples:
        >>> paddle.linalg.cov(paddle.to_tensor([[0.0, 1.0, 2.0], [4.0, 2.0, 0.0]])).tolist()
        [[1.0, -2.0], [-2.0, 4.0]]
    """
    check_rank(x, "x", 1, 2)
    if not (x.dtype.is_floating_point or x.dtype.is_complex):
        raise invalid_type(f"x must be floating-point or complex, but is {x.dtype.label}.")
    data = as_row(x) if x.ndim == 1 else x
    if not rowvar and data.shape[0] != 1:
        data = _C.transpose(data, 0, 1)
    weights = importance = _C.full([data.shape[1]], 1, x.dtype, x._device)
    if aweights is not None:
        weights = importance = _checked_weights(aweights, "aweights", data)
    if fweights is not None:
        weights = weights * _checked_weights(fweights, "fweights", data)
        _C.check_within(fweights % 1, 0, 0, "the fractional part of fweights")
    total = _C.sum(weights)
    freedom = total - _C.sum(weights * importance) / total if ddof else total
    centred = data - _C.sum(data * weights, 1, True) / total
    result = (centred * weights) @ adjoint(centred) / _C.relu(real_part(freedom))
    return _C.view(result, []) if data.shape[0] == 1 else result


@op
def corrcoef(x: Tensor, rowvar: bool = True, name: str | None = None) -> Tensor:
    """Pearson's correlation coefficient of each pair of variables.

    Args:
        x: A matrix of observations, or a vector of them for one variable.
        rowvar: Whether each row is a variable; if not, each column is.

    Examples:
        >>> paddle.linalg.corrcoef(paddle.to_tensor([[0.0, 1.0, 2.0], [4.0, 2.0, 0.0]])).tolist()
        [[1.0, -1.0], [-1.0, 1.0]]
    """
    covariance = cov(x, rowvar)
    if covariance.ndim == 0:
        return covariance / covariance
    deviations = _C.sqrt(real_part(main_diagonal(covariance)))
    result = covariance / as_column(deviations) / as_row(deviations)
    # Rounding can leave a coefficient just past 1.
    if result.dtype.is_complex:
        return _C.complex(_C.clip(_C.real(result), -1, 1), _C.clip(_C.imag(result), -1, 1))
    return _C.clip(result, -1, 1)
