"""Transforms that map each number on its own."""

from __future__ import annotations

import math
from collections.abc import Sequence

import paddle
from paddle._tensor import Tensor
from paddle.distribution import constraint, variable
from paddle.distribution._shared import (
    require_instance,
    xlogy,
)
from paddle.distribution.transform.base import Transform, Type
from paddle.nn.functional import log_sigmoid

__all__ = [
    "AbsTransform",
    "AffineTransform",
    "ExpTransform",
    "PowerTransform",
    "SigmoidTransform",
    "TanhTransform",
]


def _broadcast_shape(shape: Sequence[int], *tensors: Tensor) -> tuple[int, ...]:
    return tuple(paddle.broadcast_shapes(shape, *(x.shape for x in tensors)))


class AbsTransform(Transform):
    """`y = |x|`. The inverse and its log-determinant are pairs, with the negative branch first.

    Examples:
        >>> [x.item() for x in paddle.distribution.AbsTransform().inverse(paddle.to_tensor(2.0))]
        [-2.0, 2.0]
    """

    _type = Type.SURJECTION
    _codomain = variable.positive

    def _forward(self, x: Tensor) -> Tensor:
        return x.abs()

    def _inverse(self, y: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        return -y, y

    def _inverse_log_det_jacobian(self, y: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        return y.new_zeros([]), y.new_zeros([])


class AffineTransform(Transform):
    """`y = loc + scale * x`. The log-determinant has the shape of `scale`.

    Args:
        loc: The shift, a tensor.
        scale: The factor, a tensor.

    Examples:
        >>> one, two = paddle.to_tensor(1.0), paddle.to_tensor(2.0)
        >>> paddle.distribution.AffineTransform(one, two).forward(two).item()
        5.0
    """

    _type = Type.BIJECTION

    def __init__(self, loc: Tensor, scale: Tensor) -> None:
        self.loc = require_instance(loc, Tensor, "loc")
        self.scale = require_instance(scale, Tensor, "scale")

    def _forward(self, x: Tensor) -> Tensor:
        return self.loc + self.scale * x

    def _inverse(self, y: Tensor) -> Tensor:
        return (y - self.loc) / self.scale

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return self.scale.abs().log()

    def _forward_shape(self, shape: Sequence[int]) -> Sequence[int]:
        return _broadcast_shape(shape, self.loc, self.scale)

    _inverse_shape = _forward_shape


class ExpTransform(Transform):
    """`y = exp(x)`.

    Examples:
        >>> paddle.distribution.ExpTransform().inverse(paddle.to_tensor(1.0)).item()
        0.0
    """

    _type = Type.BIJECTION
    _codomain = variable.positive

    def _forward(self, x: Tensor) -> Tensor:
        return x.exp()

    def _inverse(self, y: Tensor) -> Tensor:
        return y.log()

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return x


class PowerTransform(Transform):
    """`y = x ** power`, which is invertible for positive `x`.

    Args:
        power: The exponent, a tensor.

    Examples:
        >>> square = paddle.distribution.PowerTransform(paddle.to_tensor(2.0))
        >>> square.inverse(paddle.to_tensor(9.0)).item()
        3.0
    """

    _type = Type.BIJECTION
    _codomain = variable.positive

    def __init__(self, power: Tensor) -> None:
        self.power = require_instance(power, Tensor, "power")

    def _forward(self, x: Tensor) -> Tensor:
        return x.pow(self.power)

    def _inverse(self, y: Tensor) -> Tensor:
        return y.pow(1 / self.power)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return self.power.abs().log() + xlogy(self.power - 1, x.abs())

    def _forward_shape(self, shape: Sequence[int]) -> Sequence[int]:
        return _broadcast_shape(shape, self.power)

    _inverse_shape = _forward_shape


class SigmoidTransform(Transform):
    """`y = 1 / (1 + exp(-x))`.

    Examples:
        >>> paddle.distribution.SigmoidTransform().forward(paddle.to_tensor(0.0)).item()
        0.5
    """

    _type = Type.BIJECTION
    _codomain = variable.Variable(constraint=constraint.Range(0.0, 1.0))

    def _forward(self, x: Tensor) -> Tensor:
        return paddle.sigmoid(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return y.log() - (-y).log1p()

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return log_sigmoid(x) + log_sigmoid(-x)


class TanhTransform(Transform):
    """`y = tanh(x)`.

    Examples:
        >>> squash = paddle.distribution.TanhTransform()
        >>> round(squash.forward_log_det_jacobian(paddle.to_tensor(50.0)).item(), 2)
        -98.61
    """

    _type = Type.BIJECTION
    _codomain = variable.Variable(constraint=constraint.Range(-1.0, 1.0))

    def _forward(self, x: Tensor) -> Tensor:
        return x.tanh()

    def _inverse(self, y: Tensor) -> Tensor:
        return y.atanh()

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return 2 * (math.log(2) - x + log_sigmoid(2 * x))  # 1 - tanh(x) ** 2 would underflow.
