"""Transforms that are made of others."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import paddle
from paddle._arguments import integer, one_axis
from paddle._errors import invalid_argument, invalid_type
from paddle._tensor import Tensor
from paddle.distribution import variable
from paddle.distribution._shared import (
    require_instance,
)
from paddle.distribution.transform.base import Transform

__all__ = ["ChainTransform", "IndependentTransform", "StackTransform"]


class _Composite(Transform):
    def __init__(self, transforms: Sequence[Transform]) -> None:
        if not isinstance(transforms, Sequence):
            raise invalid_type(f"transforms must be a sequence, but is {transforms!r}.")
        for transform in transforms:
            require_instance(transform, Transform, "each transform")
        self.transforms = transforms

    def _is_injective(self) -> bool:
        return all(transform._is_injective() for transform in self.transforms)


def _with_rank(space: variable.Variable, event_rank: int) -> variable.Variable:
    return variable.Independent(space, event_rank - space.event_rank)


class ChainTransform(_Composite):
    """Applies transforms one after another.

    Args:
        transforms: The steps, first to last.

    Examples:
        >>> from paddle.distribution import AbsTransform, ChainTransform, ExpTransform
        >>> chain = ChainTransform([AbsTransform(), ExpTransform()])
        >>> round(chain.forward(paddle.to_tensor(-1.0)).item(), 4)
        2.7183
    """

    def __init__(self, transforms: Sequence[Transform]) -> None:
        super().__init__(transforms)
        needed = gained = 0  # The event axes that the input needs, and that the steps have added.
        for step in transforms:
            needed = max(needed, step._domain.event_rank - gained)
            gained += step._codomain.event_rank - step._domain.event_rank
        if transforms:
            self._domain = _with_rank(transforms[0]._domain, needed)
            self._codomain = _with_rank(transforms[-1]._codomain, needed + gained)

    def _forward(self, x: Tensor) -> Tensor:
        for step in self.transforms:
            x = step.forward(x)
        return x

    def _inverse(self, y: Tensor) -> Tensor:
        for step in reversed(self.transforms):
            y = step.inverse(y)
        return y

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        total, rank = x.new_zeros([]), self._domain.event_rank
        for step in self.transforms:
            total = total + step._log_stretch(x, rank)
            x = step.forward(x)
            rank += step._codomain.event_rank - step._domain.event_rank
        return total

    def _forward_shape(self, shape: Sequence[int]) -> Sequence[int]:
        for step in self.transforms:
            shape = step.forward_shape(shape)
        return shape

    def _inverse_shape(self, shape: Sequence[int]) -> Sequence[int]:
        for step in reversed(self.transforms):
            shape = step.inverse_shape(shape)
        return shape


class IndependentTransform(ChainTransform):
    """The same map as `base`, with the log-determinant summed over further axes.

    Args:
        base: The transform of each component.
        reinterpreted_batch_rank: How many batch axes join the event.

    Examples:
        >>> joint = paddle.distribution.IndependentTransform(paddle.distribution.ExpTransform(), 1)
        >>> joint.forward_log_det_jacobian(paddle.ones([2, 3])).tolist()
        [3.0, 3.0]
    """

    def __init__(self, base: Transform, reinterpreted_batch_rank: int) -> None:
        super().__init__([require_instance(base, Transform, "base")])
        rank = integer(reinterpreted_batch_rank, "reinterpreted_batch_rank")
        if rank <= 0:
            raise invalid_argument(f"reinterpreted_batch_rank must be positive, but is {rank}.")
        self._domain = variable.Independent(base._domain, rank)
        self._codomain = variable.Independent(base._codomain, rank)


class StackTransform(_Composite):
    """Applies a different transform to each slice along an axis.

    Args:
        transforms: One for each slice.
        axis: The axis to slice.

    Examples:
        >>> from paddle.distribution import ExpTransform, StackTransform, TanhTransform
        >>> StackTransform([ExpTransform(), TanhTransform()]).forward(paddle.zeros([2])).tolist()
        [1.0, 0.0]
    """

    def __init__(self, transforms: Sequence[Transform], axis: int = 0) -> None:
        super().__init__(transforms)
        if not transforms:
            raise invalid_type("transforms must hold at least one transform.")
        self.axis = integer(axis, "axis")
        self._domain = variable.Stack([part._domain for part in transforms], axis)
        self._codomain = variable.Stack([part._codomain for part in transforms], axis)

    def _map(self, apply: Callable[[Transform, Tensor], Tensor], x: Tensor) -> Tensor:
        if not -x.ndim <= self.axis < x.ndim or x.shape[self.axis] != len(self.transforms):
            raise invalid_argument(
                f"axis {self.axis} must have {len(self.transforms)} slices, one for each "
                f"transform, but the input has shape {list(x.shape)}."
            )
        axis = one_axis(self.axis, x.ndim)
        return paddle.stack(list(map(apply, self.transforms, x.unbind(axis))), axis)

    def _forward(self, x: Tensor) -> Tensor:
        return self._map(lambda transform, part: transform.forward(part), x)

    def _inverse(self, y: Tensor) -> Tensor:
        return self._map(lambda transform, part: transform.inverse(part), y)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        rank = self._domain.event_rank
        return self._map(lambda transform, part: transform._log_stretch(part, rank), x)
