"""Symmetric rounding to a grid, written with public operators so that graphs can hold it."""

from __future__ import annotations

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument
from paddle.framework.parameter import Parameter

SMALLEST_SCALE = 1e-30


def levels(bits: int) -> int:
    """The largest whole number on the grid."""
    if not isinstance(bits, int) or not 2 <= bits <= 16:
        raise invalid_argument(f"the number of bits must be from 2 to 16, but is {bits!r}.")
    return (1 << (bits - 1)) - 1


def statistic(value: float, dtype: str, size: int = 1) -> Parameter:
    """State that is saved with the weights, and not trained."""
    return Parameter(paddle.full([size], value, dtype), trainable=False)


def largest(x: Tensor, axis: int | None = None) -> Tensor:
    """The largest magnitude: of all, with shape [1], or for each position along an axis."""
    others = [each for each in range(x.ndim) if axis is None or each != axis % x.ndim]
    magnitudes = x.detach().abs()
    return (magnitudes.max(others) if others else magnitudes).reshape([-1])


def spread(scale: Tensor, x: Tensor, axis: int | None) -> Tensor:
    """Scales shaped to broadcast against `x`. A matrix of them is for groups of its rows."""
    if scale.ndim == 2:
        return paddle.repeat_interleave(scale, x.shape[0] // scale.shape[0], 0)
    if axis is None or scale.size == 1:
        return scale.reshape([])
    return scale.reshape([-1] + [1] * (x.ndim - 1 - axis % x.ndim))


def to_grid(x: Tensor, scale: Tensor, bits: int) -> Tensor:
    """Whole numbers, as floats, of which `levels(bits)` stands for `scale`."""
    top = levels(bits)
    return paddle.round(x * (top / scale.clip(min=SMALLEST_SCALE))).clip(-top, top)


def fake_quantize(x: Tensor, scale: Tensor, bits: int, axis: int | None = None) -> Tensor:
    """`x` as it would be after rounding. The gradient passes straight through."""
    scale, plain = spread(scale.detach(), x, axis).astype(x.dtype), x.detach()
    return to_grid(plain, scale, bits) * (scale / levels(bits)) + (x - plain)


def assign(target: Tensor, value: Tensor) -> None:
    with paddle.no_grad():
        paddle.assign(value.astype(target.dtype), target)
