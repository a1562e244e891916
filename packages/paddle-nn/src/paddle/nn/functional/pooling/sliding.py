"""Pooling over windows at regular steps."""

from __future__ import annotations

from math import inf, prod
from typing import TYPE_CHECKING, Any, TypeAlias

from paddle import _C
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.nn.functional._geometry import (
    explicit_padding,
    from_format,
    is_named,
    per_axis,
    same_padding,
    to_format,
)
from paddle.nn.functional.pooling._windows import sliding_windows

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.functional._geometry import Padding, Sizes

__all__ = [
    "avg_pool1d",
    "avg_pool2d",
    "avg_pool3d",
    "lp_pool1d",
    "lp_pool2d",
    "max_pool1d",
    "max_pool2d",
    "max_pool3d",
]

Pooled: TypeAlias = "Tensor | Any"
"""The maxima, or with `return_mask` a pair of them and their positions."""


def _slide(
    x: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None,
    padding: Padding,
    ceil_mode: bool,
    data_format: str,
    divisor: str = "input",
) -> _C.Windows:
    """The windows over an [N, C, ...] input."""
    sizes = tuple(x.shape[2:])
    kernel = per_axis(kernel_size, len(sizes), "kernel_size")
    strides = kernel if stride is None else per_axis(stride, len(sizes), "stride")
    if is_named(padding, "SAME"):
        before, after = same_padding(sizes, kernel, strides)
        ceil_mode = False
    elif ceil_mode and is_named(padding, "VALID"):
        raise invalid_argument("ceil_mode must be False when padding is 'VALID'.")
    else:
        before, after = explicit_padding(padding, len(sizes), data_format)
    return sliding_windows(sizes, kernel, strides, before, after, ceil_mode, divisor)


def _max_pool(
    rank: int,
    x: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None,
    padding: Padding,
    return_mask: bool,
    ceil_mode: bool,
    data_format: str,
) -> Pooled:
    x = from_format(x, data_format, rank)
    if return_mask and data_format[1] != "C":
        raise invalid_argument(
            f"return_mask needs channels first, but data_format is {data_format}."
        )
    pooled = _C.max_pool(x, _slide(x, kernel_size, stride, padding, ceil_mode, data_format))
    return pooled if return_mask else to_format(pooled[0], data_format)


def _avg_pool(
    rank: int,
    x: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None,
    padding: Padding,
    ceil_mode: bool,
    exclusive: bool,
    divisor_override: float | None,
    data_format: str,
) -> Tensor:
    x = from_format(x, data_format, rank)
    divisor = "input" if exclusive else "padding"
    means = _C.avg_pool(x, _slide(x, kernel_size, stride, padding, ceil_mode, data_format, divisor))
    if divisor_override is not None:
        if divisor_override <= 0:
            raise invalid_argument(f"divisor_override must be positive, but is {divisor_override}.")
        means = means * (prod(per_axis(kernel_size, rank, "kernel_size")) / divisor_override)
    return to_format(means, data_format)


def _lp_pool(
    rank: int,
    x: Tensor,
    norm_type: float,
    kernel_size: Sizes,
    stride: Sizes | None,
    padding: Padding,
    ceil_mode: bool,
    data_format: str,
) -> Tensor:
    if norm_type == 0:
        raise invalid_argument("norm_type must not be 0.")
    if norm_type == inf:
        return _max_pool(rank, x, kernel_size, stride, padding, False, ceil_mode, data_format)
    x = from_format(x, data_format, rank)
    windows = _slide(x, kernel_size, stride, padding, ceil_mode, data_format, "one")
    sums = _C.avg_pool(x**norm_type, windows)
    if norm_type > 1:
        # The root has an infinite slope at zero, where a norm's gradient is taken to be zero.
        is_zero = sums == 0
        return to_format(
            _C.where(is_zero, 0.0, _C.where(is_zero, 1.0, sums) ** (1 / norm_type)), data_format
        )
    return to_format(sums ** (1 / norm_type), data_format)


@op
def max_pool1d(
    x: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Padding = 0,
    return_mask: bool = False,
    ceil_mode: bool = False,
    name: str | None = None,
) -> Pooled:
    """The greatest element of each window over a batch of sequences.

    Args:
        x: The input, with 3 axes.
        kernel_size, stride, padding, return_mask, ceil_mode: As in `max_pool2d`.

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 4])
        >>> F.max_pool1d(x, 2).flatten().tolist()
        [1.0, 3.0]
    """
    return _max_pool(1, x, kernel_size, stride, padding, return_mask, ceil_mode, "NCL")


@op
def max_pool2d(
    x: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Padding = 0,
    return_mask: bool = False,
    ceil_mode: bool = False,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Pooled:
    """The greatest element of each window over a batch of images.

    Args:
        x: The input, with 4 axes.
        kernel_size: The size of a window, for all spatial axes or for each.
        stride: The step between windows; their size if None.
        padding: As in `conv2d`. Padding never wins.
        return_mask: Whether to return the maxima's positions too, as int32 indices into the
            flattened spatial axes.
        ceil_mode: Whether a last window may reach past the padded input.
        data_format: "NCHW" or "NHWC".

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 1, 4])
        >>> F.max_pool2d(x, [1, 2]).flatten().tolist()
        [1.0, 3.0]
    """
    return _max_pool(2, x, kernel_size, stride, padding, return_mask, ceil_mode, data_format)


@op
def max_pool3d(
    x: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Padding = 0,
    return_mask: bool = False,
    ceil_mode: bool = False,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Pooled:
    """The greatest element of each window over a batch of volumes.

    Args:
        x: The input, with 5 axes.
        kernel_size, stride, padding, return_mask, ceil_mode: As in `max_pool2d`.
        data_format: "NCDHW" or "NDHWC".

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 1, 1, 4])
        >>> F.max_pool3d(x, [1, 1, 2]).flatten().tolist()
        [1.0, 3.0]
    """
    return _max_pool(3, x, kernel_size, stride, padding, return_mask, ceil_mode, data_format)


@op
def avg_pool1d(
    x: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Padding = 0,
    exclusive: bool = True,
    ceil_mode: bool = False,
    name: str | None = None,
) -> Tensor:
    """The mean of each window over a batch of sequences.

    Args:
        x: The input, with 3 axes.
        kernel_size, stride, padding, exclusive, ceil_mode: As in `avg_pool2d`.

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 4])
        >>> F.avg_pool1d(x, 2).flatten().tolist()
        [0.5, 2.5]
    """
    return _avg_pool(1, x, kernel_size, stride, padding, ceil_mode, exclusive, None, "NCL")


@op
def avg_pool2d(
    x: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    exclusive: bool = True,
    divisor_override: float | None = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """The mean of each window over a batch of images.

    Args:
        x: The input, with 4 axes.
        kernel_size, stride, padding, ceil_mode: As in `max_pool2d`.
        exclusive: Whether padding is left out of the count that a sum is divided by.
        divisor_override: If given, each mean is multiplied by the size of a full window and
            divided by this.
        data_format: "NCHW" or "NHWC".

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 1, 4])
        >>> F.avg_pool2d(x, [1, 2]).flatten().tolist()
        [0.5, 2.5]
    """
    return _avg_pool(
        2, x, kernel_size, stride, padding, ceil_mode, exclusive, divisor_override, data_format
    )


@op
def avg_pool3d(
    x: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    exclusive: bool = True,
    divisor_override: float | None = None,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Tensor:
    """The mean of each window over a batch of volumes.

    Args:
        x: The input, with 5 axes.
        kernel_size, stride, padding, ceil_mode, exclusive, divisor_override: As in `avg_pool2d`.
        data_format: "NCDHW" or "NDHWC".

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 1, 1, 4])
        >>> F.avg_pool3d(x, [1, 1, 2]).flatten().tolist()
        [0.5, 2.5]
    """
    return _avg_pool(
        3, x, kernel_size, stride, padding, ceil_mode, exclusive, divisor_override, data_format
    )


@op
def lp_pool1d(
    x: Tensor,
    norm_type: float,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    data_format: str = "NCL",
    name: str | None = None,
) -> Tensor:
    """`sum(x ** p) ** (1 / p)` for each window over a batch of sequences.

    Args:
        x: The input, with 3 axes.
        norm_type: The power `p`; not zero. Infinity gives the maximum.
        kernel_size, stride, padding, ceil_mode: As in `max_pool2d`.
        data_format: "NCL" or "NLC".

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 4])
        >>> F.lp_pool1d(x, 1, 2).flatten().tolist()
        [1.0, 5.0]
    """
    return _lp_pool(1, x, norm_type, kernel_size, stride, padding, ceil_mode, data_format)


@op
def lp_pool2d(
    x: Tensor,
    norm_type: float,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """`sum(x ** p) ** (1 / p)` for each window over a batch of images.

    Args:
        x: The input, with 4 axes.
        norm_type: The power `p`; not zero. Infinity gives the maximum.
        kernel_size, stride, padding, ceil_mode: As in `max_pool2d`.
        data_format: "NCHW" or "NHWC".

    Examples:
        >>> x = paddle.arange(4.0).reshape([1, 1, 1, 4])
        >>> F.lp_pool2d(x, 1, [1, 2]).flatten().tolist()
        [1.0, 5.0]
    """
    return _lp_pool(2, x, norm_type, kernel_size, stride, padding, ceil_mode, data_format)
