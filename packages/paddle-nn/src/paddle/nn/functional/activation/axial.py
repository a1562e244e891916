"""Activations that combine the elements along an axis."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank, one_axis, one_of
from paddle._errors import invalid_argument
from paddle._op import inplace, op
from paddle.nn.functional._geometry import unflatten
from paddle.tensor._operands import tensor

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import DTypeLike

__all__ = ["glu", "gumbel_softmax", "log_softmax", "maxout", "softmax", "softmax_", "swiglu"]


@op
def softmax(
    x: Tensor,
    axis: int = -1,
    dtype: DTypeLike | None = None,
    name: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Exponentiate, and scale so that the elements along `axis` sum to one.

    Args:
        x: The logits.
        axis: The axis of the classes.
        dtype: What to cast `x` to first.

    Examples:
        >>> F.softmax(paddle.to_tensor([3.0, 3.0])).tolist()
        [0.5, 0.5]
    """
    return _C.softmax(x if dtype is None else _C.cast(x, dtype), axis)


softmax_ = inplace(softmax)


@op
def log_softmax(
    x: Tensor, axis: int = -1, dtype: DTypeLike | None = None, name: str | None = None
) -> Tensor:
    """The logarithm of `softmax`, accurate where that would underflow.

    Args:
        x: The logits.
        axis: The axis of the classes.
        dtype: What to cast `x` to first.

    Examples:
        >>> F.log_softmax(paddle.to_tensor([0.0, 200.0])).tolist()
        [-200.0, 0.0]
    """
    return _C.log_softmax(x if dtype is None else _C.cast(x, dtype), axis)


@op
def gumbel_softmax(
    x: Tensor, temperature: float = 1.0, hard: bool = False, axis: int = -1, name: str | None = None
) -> Tensor:
    """Draw a differentiable sample from the categorical distribution with logits `x`.

    Args:
        x: The logits.
        temperature: Positive; the lower, the nearer to one-hot the sample is.
        hard: Whether to give a one-hot sample, which keeps the gradient of the soft one.
        axis: The axis of the classes.

    Examples:
        >>> F.gumbel_softmax(paddle.to_tensor([0.0, 100.0]), hard=True).tolist()
        [0.0, 1.0]
    """
    if temperature <= 0:
        raise invalid_argument(f"temperature must be positive, but is {temperature}.")
    draws = _C.uniform(tensor(x).shape, "float64", 1e-300, 1.0, 0, x._device)
    soft = _C.softmax((x - _C.cast(_C.log(-_C.log(draws)), x.dtype)) / temperature, axis)
    if not hard or x.ndim == 0 or x._numel == 0:
        return soft
    chosen = _C.argmax(soft, axis, True)
    ones = _C.full(chosen.shape, 1, x.dtype, x._device)
    return _C.put_along_axis(soft - _C.detach(soft), chosen, ones, axis, "add")


def _groups(x: Tensor, axis: int, count: int) -> int:
    """The size of `axis` over `count`, which must divide it."""
    if x.ndim == 0 or count < 1 or x.shape[axis] % count:
        raise invalid_argument(
            f"the size of axis {axis} must be a multiple of {count}, "
            f"but x has shape {list(x.shape)}."
        )
    return x.shape[axis] // count


def _halves(x: Tensor, axis: int) -> list[Tensor]:
    axis = one_axis(axis, tensor(x).ndim)
    return _C.unbind(unflatten(x, axis, 2, _groups(x, axis, 2)), axis)


@op
def glu(x: Tensor, axis: int = -1, name: str | None = None) -> Tensor:
    """Gate the first half of `x` along `axis` by the sigmoid of the second half.

    Args:
        x: The input.
        axis: An axis of even size.

    Examples:
        >>> F.glu(paddle.to_tensor([2.0, 4.0, 0.0, 0.0])).tolist()
        [1.0, 2.0]
    """
    value, gate = _halves(x, axis)
    return value * _C.sigmoid(gate)


@op
def swiglu(x: Tensor, y: Tensor | None = None, name: str | None = None) -> Tensor:
    """`silu(x) * y`.

    Args:
        x: The gate.
        y: The values. If None, gate and values are the halves of the last axis of `x`.

    Examples:
        >>> F.swiglu(paddle.to_tensor([30.0, 2.0])).tolist()
        [60.0]
    """
    if y is None:
        x, y = _halves(x, -1)
    return _C.silu(x) * y


@op
def maxout(x: Tensor, groups: int, axis: int = 1, name: str | None = None) -> Tensor:
    """The greatest of every `groups` consecutive channels.

    Args:
        x: A batch of images.
        groups: How many channels compete for each output.
        axis: The axis of the channels: 1, or the last.

    Examples:
        >>> F.maxout(paddle.arange(4.0).reshape([1, 4, 1, 1]), 2).flatten().tolist()
        [1.0, 3.0]
    """
    check_rank(x, "x", 4)
    axis = one_of(axis, (1, -1, 3), "axis") % 4
    rivals = unflatten(x, axis, _groups(x, axis, groups), groups)
    # Unlike `max`, this gives the whole gradient to the first of equals.
    winners = _C.take_along_axis(rivals, _C.argmax(rivals, axis + 1, True), axis + 1)
    return _C.squeeze(winners, axis + 1)
