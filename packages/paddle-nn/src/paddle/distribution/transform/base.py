"""The base class of all transforms."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from typing import overload

import paddle
from paddle._errors import invalid_type, unimplemented
from paddle._tensor import Tensor
from paddle.distribution import variable
from paddle.distribution._shared import (
    require_axes,
    require_instance,
    spread,
    sum_last,
)
from paddle.distribution.distribution import Distribution

__all__ = ["Transform"]


class Type(enum.Enum):
    """How a transform pairs inputs with outputs."""

    BIJECTION = "bijection"
    INJECTION = "injection"
    SURJECTION = "surjection"
    OTHER = "other"

    @classmethod
    def is_injective(cls, _type: Type) -> bool:
        """Whether different inputs always give different outputs."""
        return _type in (cls.BIJECTION, cls.INJECTION)


def _checked(x: Tensor, space: variable.Variable, name: str) -> Tensor:
    require_axes(require_instance(x, Tensor, name).shape, space.event_rank, name)
    return x


def checked_shape(shape: Sequence[int], name: str = "shape") -> Sequence[int]:
    if not isinstance(shape, Sequence):
        raise invalid_type(f"{name} must be a sequence of sizes, but is {shape!r}.")
    return shape


class Transform:
    """A map from one random variable to another, and the base class for new ones.

    A subclass defines `_forward`, `_inverse`, and either `_forward_log_det_jacobian` or
    `_inverse_log_det_jacobian`. Unless it works element by element, it also sets `_domain` and
    `_codomain`, and defines `_forward_shape` and `_inverse_shape` if it changes shapes.

    Examples:
        >>> class Double(paddle.distribution.Transform):
        ...     def _forward(self, x):
        ...         return 2 * x
        >>> Double()(paddle.to_tensor(4.0)).item()
        8.0
    """

    _type = Type.INJECTION
    _domain: variable.Variable = variable.real
    _codomain: variable.Variable = variable.real

    @overload
    def __call__(self, input: Tensor) -> Tensor: ...
    @overload
    def __call__(self, input: Distribution) -> Distribution: ...
    @overload
    def __call__(self, input: Transform) -> Transform: ...
    def __call__(
        self, input: Tensor | Distribution | Transform
    ) -> Tensor | Distribution | Transform:
        """Transform a tensor or a distribution; or chain another transform *after* this one."""
        if isinstance(input, Distribution):
            return paddle.distribution.TransformedDistribution(input, [self])
        if isinstance(input, Transform):
            return paddle.distribution.ChainTransform([self, input])
        return self.forward(input)

    def forward(self, x: Tensor) -> Tensor:
        """The image of `x`."""
        return self._forward(_checked(x, self._domain, "x"))

    def inverse(self, y: Tensor) -> Tensor:
        """What `forward` maps to `y`."""
        return self._inverse(_checked(y, self._codomain, "y"))

    def forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        """`log |det J|` of `forward` at `x`, for each event."""
        _checked(x, self._domain, "x")
        if not self._is_injective():
            raise unimplemented(f"{type(self).__name__} is not injective, so it has no Jacobian.")
        return self._forward_log_det_jacobian(x)

    def inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        """`log |det J|` of `inverse` at `y`, for each event."""
        return self._inverse_log_det_jacobian(_checked(y, self._codomain, "y"))

    def forward_shape(self, shape: Sequence[int]) -> Sequence[int]:
        """The shape that `forward` returns for an input of `shape`."""
        require_axes(checked_shape(shape), self._domain.event_rank, "the input")
        return self._forward_shape(shape)

    def inverse_shape(self, shape: Sequence[int]) -> Sequence[int]:
        """The shape that `inverse` returns for an input of `shape`."""
        require_axes(checked_shape(shape), self._codomain.event_rank, "the input")
        return self._inverse_shape(shape)

    def _is_injective(self) -> bool:
        return Type.is_injective(self._type)

    def _forward(self, x: Tensor) -> Tensor:
        raise unimplemented(f"{type(self).__name__} does not define _forward.")

    def _inverse(self, y: Tensor) -> Tensor:
        raise unimplemented(f"{type(self).__name__} does not define _inverse.")

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        if type(self)._inverse_log_det_jacobian is Transform._inverse_log_det_jacobian:
            raise unimplemented(f"{type(self).__name__} defines no log-determinant.")
        return -self._inverse_log_det_jacobian(self._forward(x))

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return -self.forward_log_det_jacobian(self._inverse(y))

    def _forward_shape(self, shape: Sequence[int]) -> Sequence[int]:
        return shape

    def _inverse_shape(self, shape: Sequence[int]) -> Sequence[int]:
        return shape

    def _log_stretch(self, x: Tensor, event_rank: int) -> Tensor:
        """The log-determinant for events that span the last `event_rank` axes of `x`."""
        own_rank = self._domain.event_rank
        each = self.forward_log_det_jacobian(x)  # A constant one may lack some axes of `x`.
        batch = paddle.broadcast_shape(each.shape, x.shape[: x.ndim - own_rank])
        return sum_last(spread(each, batch, sum_last(x, own_rank)), event_rank - own_rank)
