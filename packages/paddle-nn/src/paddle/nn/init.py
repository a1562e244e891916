"""The initializers as functions, under PyTorch's names. Each fills its tensor and returns it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import paddle
from paddle.nn import initializer
from paddle.nn.initializer.initializer import calculate_gain, fans

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = [
    "calculate_gain",
    "constant_",
    "dirac_",
    "eye_",
    "kaiming_normal_",
    "kaiming_uniform_",
    "normal_",
    "ones_",
    "orthogonal_",
    "trunc_normal_",
    "uniform_",
    "xavier_normal_",
    "xavier_uniform_",
    "zeros_",
]

_calculate_fan_in_and_fan_out = fans


def _fill(tensor: Tensor, rule: initializer.Initializer) -> Tensor:
    rule(tensor)
    return tensor


def constant_(tensor: Tensor, val: float) -> Tensor:
    """Set every element to one value.

    Args:
        tensor: The tensor to fill.
        val: The value.

    Examples:
        >>> nn.init.constant_(paddle.empty([2]), 0.5).tolist()
        [0.5, 0.5]
    """
    return _fill(tensor, initializer.Constant(val))


def ones_(tensor: Tensor) -> Tensor:
    """Set every element to one.

    Args:
        tensor: The tensor to fill.

    Examples:
        >>> nn.init.ones_(paddle.empty([2])).tolist()
        [1.0, 1.0]
    """
    return constant_(tensor, 1.0)


def zeros_(tensor: Tensor) -> Tensor:
    """Set every element to zero.

    Args:
        tensor: The tensor to fill.

    Examples:
        >>> nn.init.zeros_(paddle.empty([2])).tolist()
        [0.0, 0.0]
    """
    return constant_(tensor, 0.0)


def eye_(tensor: Tensor) -> Tensor:
    """Make a matrix the identity.

    Args:
        tensor: The matrix to fill.

    Examples:
        >>> nn.init.eye_(paddle.empty([1, 2])).tolist()
        [[1.0, 0.0]]
    """
    if tensor.ndim != 2:
        raise AssertionError(f"eye_ needs 2 axes, but the shape is {list(tensor.shape)}.")
    return _fill(tensor, initializer.Assign(paddle.eye(*tensor.shape)))


def dirac_(tensor: Tensor, groups: int = 1) -> Tensor:
    """Make a convolution's weight pass its input through; see `initializer.Dirac`.

    Args:
        tensor: The weight to fill.
        groups: The convolution's number of groups.

    Examples:
        >>> nn.init.dirac_(paddle.empty([1, 1, 3])).tolist()
        [[[0.0, 1.0, 0.0]]]
    """
    return _fill(tensor, initializer.Dirac(groups))


def uniform_(tensor: Tensor, a: float = 0.0, b: float = 1.0) -> Tensor:
    """Draw each element uniformly from an interval.

    Args:
        tensor: The tensor to fill.
        a: The lower bound.
        b: The upper bound.

    Examples:
        >>> bool(nn.init.uniform_(paddle.empty([9]), 2.0, 3.0).min() >= 2)
        True
    """
    return _fill(tensor, initializer.Uniform(a, b))


def normal_(tensor: Tensor, mean: float = 0.0, std: float = 1.0) -> Tensor:
    """Draw each element from a normal distribution.

    Args:
        tensor: The tensor to fill.
        mean: The mean.
        std: The standard deviation.

    Examples:
        >>> round(nn.init.normal_(paddle.empty([1000]), mean=5.0).mean().item())
        5
    """
    return _fill(tensor, initializer.Normal(mean, std))


def trunc_normal_(
    tensor: Tensor, mean: float = 0.0, std: float = 1.0, a: float = -2.0, b: float = 2.0
) -> Tensor:
    """Draw each element from a normal distribution that is cut off at two bounds.

    Args:
        tensor: The tensor to fill.
        mean: The mean before truncation.
        std: The standard deviation before truncation.
        a: The lower bound.
        b: The upper bound.

    Examples:
        >>> bool(nn.init.trunc_normal_(paddle.empty([1000])).abs().max() <= 2)
        True
    """
    return _fill(tensor, initializer.TruncatedNormal(mean, std, a, b))


def orthogonal_(tensor: Tensor, gain: float = 1) -> Tensor:
    """Make the rows or columns orthonormal; see `initializer.Orthogonal`.

    Args:
        tensor: The tensor to fill.
        gain: A factor on the values.

    Examples:
        >>> round(nn.init.orthogonal_(paddle.empty([1, 4])).norm().item(), 4)
        1.0
    """
    return _fill(tensor, initializer.Orthogonal(gain))


def xavier_uniform_(
    tensor: Tensor, gain: float = 1.0, fan_in: float | None = None, fan_out: float | None = None
) -> Tensor:
    """Fill a weight as `initializer.XavierUniform` does.

    Args:
        tensor: The weight to fill.
        gain: A factor on the values.
        fan_in: The inputs per output; by default read from the shape.
        fan_out: The outputs per input; by default read from the shape.

    Examples:
        >>> bool(nn.init.xavier_uniform_(paddle.empty([3, 3])).abs().max() <= 1)
        True
    """
    return _fill(tensor, initializer.XavierUniform(fan_in, fan_out, gain))


def xavier_normal_(
    tensor: Tensor, gain: float = 1.0, fan_in: float | None = None, fan_out: float | None = None
) -> Tensor:
    """Fill a weight as `initializer.XavierNormal` does.

    Args:
        tensor: The weight to fill.
        gain: A factor on the values.
        fan_in: The inputs per output; by default read from the shape.
        fan_out: The outputs per input; by default read from the shape.

    Examples:
        >>> round(nn.init.xavier_normal_(paddle.empty([100, 100])).std().item(), 2)
        0.1
    """
    return _fill(tensor, initializer.XavierNormal(fan_in, fan_out, gain))


def kaiming_uniform_(
    tensor: Tensor, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu"
) -> Tensor:
    """Fill a weight as `initializer.KaimingUniform` does.

    Args:
        tensor: The weight to fill.
        a: The slope of `"leaky_relu"`.
        mode: Which fan to read from the shape, `"fan_in"` or `"fan_out"`.
        nonlinearity: The activation whose gain applies.

    Examples:
        >>> bool(nn.init.kaiming_uniform_(paddle.empty([6, 3])).abs().max() <= 1)
        True
    """
    return _fill(tensor, initializer.KaimingUniform(None, a, nonlinearity, mode))


def kaiming_normal_(
    tensor: Tensor, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu"
) -> Tensor:
    """Fill a weight as `initializer.KaimingNormal` does.

    Args:
        tensor: The weight to fill.
        a: The slope of `"leaky_relu"`.
        mode: Which fan to read from the shape, `"fan_in"` or `"fan_out"`.
        nonlinearity: The activation whose gain applies.

    Examples:
        >>> round(nn.init.kaiming_normal_(paddle.empty([200, 50])).std().item(), 2)
        0.1
    """
    return _fill(tensor, initializer.KaimingNormal(None, a, nonlinearity, mode))
