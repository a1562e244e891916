"""Activations made of straight or quadratic pieces."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank
from paddle._errors import invalid_argument
from paddle._op import inplace, op
from paddle.nn.functional._geometry import along_channels, is_channels_last
from paddle.tensor._operands import tensor

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = [
    "hardshrink",
    "hardsigmoid",
    "hardswish",
    "hardtanh",
    "hardtanh_",
    "leaky_relu",
    "leaky_relu_",
    "prelu",
    "relu",
    "relu6",
    "relu_",
    "rrelu",
    "softshrink",
    "thresholded_relu",
    "thresholded_relu_",
]


@op
def relu(x: Tensor, name: str | None = None) -> Tensor:
    """Replace negative elements by zero.

    Args:
        x: The input.

    Examples:
        >>> F.relu(paddle.to_tensor([-1.0, 2.0])).tolist()
        [0.0, 2.0]
    """
    return _C.relu(x)


@op
def relu6(x: Tensor, name: str | None = None) -> Tensor:
    """Limit each element to the range from 0 to 6.

    Args:
        x: The input.

    Examples:
        >>> F.relu6(paddle.to_tensor([-1.0, 2.0, 9.0])).tolist()
        [0.0, 2.0, 6.0]
    """
    return _C.relu6(x)


@op
def leaky_relu(x: Tensor, negative_slope: float = 0.01, name: str | None = None) -> Tensor:
    """Scale negative elements, and keep the others.

    Args:
        x: The input.
        negative_slope: The factor for negative elements.

    Examples:
        >>> F.leaky_relu(paddle.to_tensor([-1.0, 2.0]), 0.5).tolist()
        [-0.5, 2.0]
    """
    return _C.leaky_relu(x, negative_slope)


@op
def prelu(x: Tensor, weight: Tensor, data_format: str = "NCHW", name: str | None = None) -> Tensor:
    """Scale negative elements by a slope that can be learned.

    Args:
        x: The input.
        weight: One slope, or one for each channel.
        data_format: Says whether channels are the second axis or the last.

    Examples:
        >>> F.prelu(paddle.to_tensor([[-1.0, -1.0]]), paddle.to_tensor([0.5, 2.0])).tolist()
        [[-0.5, -2.0]]
    """
    check_rank(weight, "weight", 0, 1)
    last = is_channels_last(data_format)
    if weight._numel == 1:
        return _C.prelu(x, _C.view(weight, []))
    if tensor(x).ndim < 2 or x.shape[-1 if last else 1] != weight._numel:
        raise invalid_argument(
            f"weight must hold one slope or one per channel, but holds {weight._numel} "
            f"for x of shape {list(x.shape)} in format {data_format}."
        )
    return _C.prelu(x, weight if last else along_channels(weight, x.ndim))


@op
def rrelu(
    x: Tensor,
    lower: float = 1 / 8,
    upper: float = 1 / 3,
    training: bool = True,
    name: str | None = None,
) -> Tensor:
    """Scale each negative element by a random slope.

    Args:
        x: The input.
        lower, upper: The range of the slopes, within 0 and 1.
        training: If false, every slope is the middle of the range.

    Examples:
        >>> F.rrelu(paddle.to_tensor([-1.0, 2.0]), 0.25, 0.75, training=False).tolist()
        [-0.5, 2.0]
    """
    if not 0 <= lower <= upper <= 1:
        raise invalid_argument(
            f"0 <= lower <= upper <= 1 must hold, but they are {lower} and {upper}."
        )
    if not training:
        return _C.leaky_relu(x, (lower + upper) / 2)
    return _C.leaky_relu(x, _C.uniform(tensor(x).shape, x.dtype, lower, upper, 0, x._device))


@op
def thresholded_relu(
    x: Tensor, threshold: float = 1.0, value: float = 0.0, name: str | None = None
) -> Tensor:
    """Keep the elements above a threshold, and replace the others.

    Args:
        x: The input.
        threshold: The greatest value that is replaced.
        value: The replacement.

    Examples:
        >>> F.thresholded_relu(paddle.to_tensor([1.0, 2.0])).tolist()
        [0.0, 2.0]
    """
    return _C.where(tensor(x) <= threshold, value, x)


@op
def hardtanh(x: Tensor, min: float = -1.0, max: float = 1.0, name: str | None = None) -> Tensor:
    """Limit each element to a range. Unlike in `clip`, the gradient at the limits is zero.

    Args:
        x: The input.
        min, max: The limits.

    Examples:
        >>> F.hardtanh(paddle.to_tensor([-3.0, 0.5])).tolist()
        [-1.0, 0.5]
    """
    return _C.hardtanh(x, min, max)


@op
def hardsigmoid(
    x: Tensor, slope: float = 0.1666667, offset: float = 0.5, name: str | None = None
) -> Tensor:
    """`slope * x + offset`, limited to the range from 0 to 1.

    Args:
        x: The input.
        slope, offset: The line between the limits.

    Examples:
        >>> F.hardsigmoid(paddle.to_tensor([-4.0, 0.0, 4.0])).tolist()
        [0.0, 0.5, 1.0]
    """
    return _C.hardsigmoid(x, slope, offset)


@op
def hardswish(x: Tensor, name: str | None = None) -> Tensor:
    """`x * relu6(x + 3) / 6`, a cheap likeness of `swish`.

    Args:
        x: The input.

    Examples:
        >>> F.hardswish(paddle.to_tensor([0.0, 4.0])).tolist()
        [0.0, 4.0]
    """
    return _C.hardswish(x)


@op(spellings={"lambd": "threshold"})
def hardshrink(x: Tensor, threshold: float = 0.5, name: str | None = None) -> Tensor:
    """Replace small elements by zero.

    Args:
        x: The input.
        threshold: The least magnitude that is kept.

    Examples:
        >>> F.hardshrink(paddle.to_tensor([0.25, -2.0])).tolist()
        [0.0, -2.0]
    """
    return _C.where(_C.abs(x) < threshold, 0.0, x)


@op(spellings={"lambd": "threshold"})
def softshrink(x: Tensor, threshold: float = 0.5, name: str | None = None) -> Tensor:
    """Move each element towards zero, stopping there.

    Args:
        x: The input.
        threshold: How far to move; not negative.

    Examples:
        >>> F.softshrink(paddle.to_tensor([0.25, -2.0])).tolist()
        [0.0, -1.5]
    """
    if threshold < 0:
        raise invalid_argument(f"threshold must not be negative, but is {threshold}.")
    return x - _C.clip(x, -threshold, threshold)


hardtanh_ = inplace(hardtanh)
leaky_relu_ = inplace(leaky_relu)
relu_ = inplace(relu)
thresholded_relu_ = inplace(thresholded_relu)
