"""Transforms whose events span several numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence

import paddle
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle.distribution import constraint, variable
from paddle.distribution.transform.base import Transform, Type, checked_shape
from paddle.nn.functional import log_sigmoid, softmax

__all__ = ["ReshapeTransform", "SoftmaxTransform", "StickBreakingTransform"]


_VECTORS = variable.Independent(variable.real, 1)
_SIMPLEX = variable.Variable(event_rank=1, constraint=constraint.simplex)


class SoftmaxTransform(Transform):
    """`y = softmax(x)` along the last axis. It is not injective; `inverse` picks `log(y)`.

    Examples:
        >>> paddle.distribution.SoftmaxTransform().forward(paddle.ones([2])).tolist()
        [0.5, 0.5]
    """

    _type = Type.OTHER
    _domain, _codomain = _VECTORS, _SIMPLEX

    def _forward(self, x: Tensor) -> Tensor:
        return softmax(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return y.log()


class StickBreakingTransform(Transform):
    """Maps `n` numbers to `n + 1` shares of a whole; each decides a part of what is left.

    Examples:
        >>> shares = paddle.distribution.StickBreakingTransform().forward(paddle.zeros([3]))
        >>> [round(share, 4) for share in shares.tolist()]
        [0.25, 0.25, 0.25, 0.25]
    """

    _type = Type.BIJECTION
    _domain, _codomain = _VECTORS, _SIMPLEX

    @staticmethod
    def _offsets(x: Tensor) -> Tensor:
        """The shifts of the logits that make zeros give equal shares."""
        return paddle.arange(x.shape[-1], 0, -1, dtype=x.dtype, device=x.place).log()

    def _log_shares(self, x: Tensor) -> Tensor:
        logits, zero = x - self._offsets(x), x.new_zeros([*x.shape[:-1], 1])
        left = paddle.concat([zero, log_sigmoid(-logits).cumsum(-1)], -1)
        return left + paddle.concat([log_sigmoid(logits), zero], -1)

    def _forward(self, x: Tensor) -> Tensor:
        return self._log_shares(x).exp()

    def _inverse(self, y: Tensor) -> Tensor:
        # Summed from the end, since 1 - cumsum(y) would lose the small remainders.
        left = y[..., 1:].flip(-1).cumsum(-1).flip(-1)
        return y[..., :-1].log() - left.log() + self._offsets(left)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return self._log_shares(x).sum(-1)

    def _forward_shape(self, shape: Sequence[int]) -> Sequence[int]:
        return (*shape[:-1], shape[-1] + 1)

    def _inverse_shape(self, shape: Sequence[int]) -> Sequence[int]:
        return (*shape[:-1], shape[-1] - 1)


def _swap_ending(
    shape: Sequence[int], old: tuple[int, ...], new: tuple[int, ...]
) -> tuple[int, ...]:
    split = len(shape) - len(old)
    if tuple(shape[split:]) != old:
        raise invalid_argument(f"the shape must end in {list(old)}, but is {list(shape)}.")
    return (*shape[:split], *new)


class ReshapeTransform(Transform):
    """Gives each event another shape.

    Args:
        in_event_shape: The trailing axes of the input.
        out_event_shape: What they become, with the same number of elements.

    Examples:
        >>> paddle.distribution.ReshapeTransform([6], [2, 3]).forward_shape([5, 6])
        (5, 2, 3)
    """

    _type = Type.BIJECTION

    def __init__(self, in_event_shape: Sequence[int], out_event_shape: Sequence[int]) -> None:
        self.in_event_shape = tuple(checked_shape(in_event_shape, "in_event_shape"))
        self.out_event_shape = tuple(checked_shape(out_event_shape, "out_event_shape"))
        if math.prod(in_event_shape) != math.prod(out_event_shape):
            raise invalid_argument(
                f"the event shapes {list(in_event_shape)} and {list(out_event_shape)} must have "
                "the same number of elements."
            )
        self._domain = variable.Independent(variable.real, len(in_event_shape))
        self._codomain = variable.Independent(variable.real, len(out_event_shape))

    def _forward(self, x: Tensor) -> Tensor:
        return x.reshape(self._forward_shape(x.shape))

    def _inverse(self, y: Tensor) -> Tensor:
        return y.reshape(self._inverse_shape(y.shape))

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return x.new_zeros(_swap_ending(x.shape, self.in_event_shape, ()))

    def _forward_shape(self, shape: Sequence[int]) -> Sequence[int]:
        return _swap_ending(shape, self.in_event_shape, self.out_event_shape)

    def _inverse_shape(self, shape: Sequence[int]) -> Sequence[int]:
        return _swap_ending(shape, self.out_event_shape, self.in_event_shape)
