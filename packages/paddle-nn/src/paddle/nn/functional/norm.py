"""Normalisation."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.nn.functional._geometry import (
    along_channels,
    channels_first,
    is_channels_last,
    per_axis,
    to_format,
)
from paddle.nn.functional.common.padding import pad_constant
from paddle.tensor._operands import tensor, widened
from paddle.tensor.linalg import vector_norm

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.functional._geometry import Sizes

__all__ = [
    "batch_norm",
    "group_norm",
    "instance_norm",
    "layer_norm",
    "local_response_norm",
    "normalize",
    "rms_norm",
]


def _from_any_format(x: Tensor, data_format: str) -> Tensor:
    """View `x` as [N, C, ...]. The format need not name as many axes as `x` has."""
    check_rank(x, "x", 2, 3, 4, 5)
    return channels_first(x) if is_channels_last(data_format) else x


@op
def batch_norm(
    x: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-05,
    data_format: str = "NCHW",
    use_global_stats: bool | None = None,
    name: str | None = None,
) -> Tensor:
    """Standardise each channel over the batch and the spatial axes, then scale and shift it.

    A batch with one value per channel has no statistics, and passes through unchanged.

    Args:
        x: The input, with 2 to 5 axes.
        running_mean, running_var: The statistics so far. They are updated in place when the
            batch's own are used; the variance is the biased one.
        weight, bias: The scale and the shift of each channel.
        training: Whether to use the statistics of the batch.
        momentum: The weight of the old running statistics in an update.
        epsilon: Added to the variance.
        data_format: Says whether channels are the second axis or the last.
        use_global_stats: If given, whether to use the running statistics, despite `training`.

    Examples:
        >>> x = paddle.to_tensor([[1.0], [3.0]])
        >>> mean, variance = paddle.zeros([1]), paddle.ones([1])
        >>> F.batch_norm(x, mean, variance, training=True, momentum=0.5, epsilon=0.0).tolist()
        [[-1.0], [1.0]]
        >>> mean.tolist()
        [1.0]
    """
    x = _from_any_format(x, data_format)
    check_rank(running_mean, "running_mean", 1)
    from_batch = bool(training if use_global_stats is None else not use_global_stats)
    if from_batch and x._numel == running_mean._numel == x.shape[1]:
        return to_format(_C.clone(x), data_format)
    result = _C.batch_norm(
        x, weight, bias, running_mean, running_var, from_batch, momentum, epsilon
    )
    return to_format(result, data_format)


def _trailing_axes(x: Tensor, normalized_shape: Sizes) -> int:
    """How many axes `normalized_shape` covers, having checked that it ends the shape of `x`."""
    count = len(normalized_shape) if isinstance(normalized_shape, list | tuple) else 1
    sizes = list(per_axis(normalized_shape, count or 1, "normalized_shape", least=0))
    if tensor(x).shape[-count:] != sizes:
        raise invalid_argument(
            f"the shape of x must end with normalized_shape {sizes}, but is {list(x.shape)}."
        )
    return count


@op
def layer_norm(
    x: Tensor,
    normalized_shape: Sizes,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    epsilon: float = 1e-05,
    name: str | None = None,
) -> Tensor:
    """Standardise over the last axes, then scale and shift each element.

    Args:
        x: The input.
        normalized_shape: The sizes of the last axes.
        weight, bias: The scale and the shift of each element of those axes, flattened.
        epsilon: Added to the variance.

    Examples:
        >>> F.layer_norm(paddle.to_tensor([[1.0, 3.0]]), 2, epsilon=0.0).tolist()
        [[-1.0, 1.0]]
    """
    return _C.layer_norm(x, weight, bias, _trailing_axes(x, normalized_shape), epsilon)


@op
def rms_norm(
    input: Tensor,
    normalized_shape: Sizes,
    weight: Tensor | None = None,
    eps: float = 1e-05,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Divide by the root mean square over the last axes, then scale each element.

    Args:
        input: The input.
        normalized_shape: The sizes of the last axes.
        weight: The scale of each element of those axes.
        eps: Added to the mean square.

    Returns:
        The result, and the reciprocal of each root mean square.

    Examples:
        >>> result, factor = F.rms_norm(paddle.to_tensor([[2.0, -2.0]]), [2], eps=0.0)
        >>> result.tolist(), factor.tolist()
        ([[1.0, -1.0]], [0.5])
    """
    count = _trailing_axes(input, normalized_shape)
    scale = None if weight is None else _C.view(weight, [-1])
    mean_squares = _C.mean(_C.square(widened(input)), list(range(-count, 0)))
    return _C.layer_norm(input, scale, None, count, eps, False), _C.rsqrt(mean_squares + eps)


def _per_channel(values: Tensor, x: Tensor, name: str) -> Tensor:
    if tensor(values, name).shape != [x.shape[1]]:
        raise invalid_argument(
            f"{name} must hold one value for each of {x.shape[1]} channels, "
            f"but has shape {list(values.shape)}."
        )
    return along_channels(_C.cast(values, x.dtype), x.ndim)


def _standardise_groups(
    x: Tensor, groups: int, size: int, weight: Tensor | None, bias: Tensor | None, epsilon: float
) -> Tensor:
    """Normalise an [N, C, ...] tensor over each of `groups` runs of `size` channels."""
    rows = _C.view(x, [len(x), groups, size * prod(x.shape[2:])])
    x = _C.view(_C.layer_norm(rows, None, None, 1, epsilon), x.shape)
    if weight is None and bias is None:
        return x
    scale = 1 if weight is None else _per_channel(weight, x, "weight")
    return _C.multiply_add(x, scale, 0 if bias is None else _per_channel(bias, x, "bias"))


@op
def group_norm(
    x: Tensor,
    num_groups: int,
    epsilon: float = 1e-05,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Standardise each group of channels in each sample, then scale and shift each channel.

    Args:
        x: The input, with 2 to 5 axes.
        num_groups: How many groups of equal size the channels form.
        epsilon: Added to the variance.
        weight, bias: The scale and the shift of each channel.
        data_format: Says whether channels are the second axis or the last.

    Examples:
        >>> F.group_norm(paddle.to_tensor([[1.0, 3.0, 8.0, 0.0]]), 2, epsilon=0.0).tolist()
        [[-1.0, 1.0, 1.0, -1.0]]
    """
    x = _from_any_format(x, data_format)
    channels = x.shape[1]
    if num_groups < 1 or channels % num_groups:
        raise invalid_argument(f"num_groups must divide {channels} channels, but is {num_groups}.")
    result = _standardise_groups(x, num_groups, channels // num_groups, weight, bias, epsilon)
    return to_format(result, data_format)


@op
def instance_norm(
    x: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.9,
    eps: float = 1e-05,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Standardise each channel of each sample, then scale and shift it.

    Args:
        x: The input, with 2 to 5 axes.
        running_mean, running_var: Statistics to use instead of the input's; never updated.
        weight, bias: The scale and the shift of each channel.
        use_input_stats: If false, the running statistics are used where they are given.
        momentum: Has no effect, since the running statistics are never updated.
        eps: Added to the variance.
        data_format: Says whether channels are the second axis or the last.

    Examples:
        >>> F.instance_norm(paddle.to_tensor([[[1.0, 3.0]]]), eps=0.0).tolist()
        [[[-1.0, 1.0]]]
    """
    if not (use_input_stats or running_mean is None or running_var is None):
        return batch_norm(
            x, running_mean, running_var, weight, bias, False, momentum, eps, data_format
        )
    x = _from_any_format(x, data_format)
    return to_format(_standardise_groups(x, x.shape[1], 1, weight, bias, eps), data_format)


@op
def local_response_norm(
    x: Tensor,
    size: int,
    alpha: float = 0.0001,
    beta: float = 0.75,
    k: float = 1.0,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """`x / (k + alpha * m) ** beta`, where `m` is the mean square of neighbouring channels.

    Args:
        x: The input, with 3 to 5 axes.
        size: How many channels each mean covers; those past either end count as zero.
        alpha, beta, k: The constants of the formula.
        data_format: Says whether channels are the second axis or the last.

    Examples:
        >>> F.local_response_norm(paddle.full([1, 1, 1], 2.0), 1, alpha=1.0, beta=1.0, k=0.0).item()
        0.5
    """
    check_rank(x, "x", 3, 4, 5)
    (size,) = per_axis(size, 1, "size")
    axis = x.ndim - 1 if is_channels_last(data_format) else 1
    squares = pad_constant(_C.square(x), {axis: (size // 2, (size - 1) // 2)})
    first, *rest = (_C.slice(squares, axis, start, start + x.shape[axis]) for start in range(size))
    return x / _C.multiply_add(sum(rest, first), alpha / size, k) ** beta


@op
def normalize(
    x: Tensor,
    p: float = 2,
    axis: int = 1,
    epsilon: float = 1e-12,
    out: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """Scale the vectors along `axis` to unit norm.

    Args:
        x: The input.
        p: The order of the norm.
        axis: The axis that the vectors lie along.
        epsilon: The least norm to divide by.

    Examples:
        >>> F.normalize(paddle.to_tensor([[1.0, 3.0]]), p=1).tolist()
        [[0.25, 0.75]]
    """
    # In half precision the default epsilon would round to zero.
    wide = widened(tensor(x))
    return _C.cast(wide / _C.maximum(vector_norm(wide, p, axis, True), epsilon), x.dtype)
