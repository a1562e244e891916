"""Convolutions and their transposes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle import _C
from paddle._arguments import check_rank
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

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.functional._geometry import Ints, Padding, Sizes

__all__ = ["conv1d", "conv1d_transpose", "conv2d", "conv2d_transpose", "conv3d", "conv3d_transpose"]


def _sliding(
    x: Tensor, weight: Tensor, stride: Sizes, padding: Padding, dilation: Sizes, data_format: str
) -> tuple[Ints, Ints, Ints, Ints]:
    """The strides, the padding before and after, and the dilations, for an [N, C, ...] input."""
    rank = x.ndim - 2
    check_rank(weight, "weight", rank + 2)
    strides = per_axis(stride, rank, "stride")
    dilations = per_axis(dilation, rank, "dilation")
    if is_named(padding, "SAME"):
        # Paddle does not dilate under "SAME", and published weights were trained that way.
        return strides, *same_padding(x.shape[2:], weight.shape[2:], strides), (1,) * rank
    return strides, *explicit_padding(padding, rank, data_format), dilations


def _conv(
    rank: int,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Sizes,
    padding: Padding,
    dilation: Sizes,
    groups: int,
    data_format: str,
) -> Tensor:
    x = from_format(x, data_format, rank)
    geometry = _sliding(x, weight, stride, padding, dilation, data_format)
    return to_format(_C.conv(x, weight, bias, *geometry, groups), data_format)


def _conv_transpose(
    rank: int,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Sizes,
    padding: Padding,
    output_padding: Sizes,
    dilation: Sizes,
    groups: int,
    output_size: Sizes | None,
    data_format: str,
) -> Tensor:
    x = from_format(x, data_format, rank)
    strides, before, after, dilations = _sliding(x, weight, stride, padding, dilation, data_format)
    least = [
        (size - 1) * strides[axis] + (width - 1) * dilations[axis] + 1 - before[axis] - after[axis]
        for axis, (size, width) in enumerate(zip(x.shape[2:], weight.shape[2:], strict=True))
    ]
    extra = per_axis(output_padding, rank, "output_padding", least=0)
    if any(added >= step for added, step in zip(extra, strides, strict=True)):
        raise invalid_argument(f"output_padding {extra} must be less than the stride {strides}.")
    if output_size is None:
        sizes = tuple(size + added for size, added in zip(least, extra, strict=True))
    elif any(extra):
        raise invalid_argument(f"output_padding {extra} cannot be given along with output_size.")
    else:
        sizes = per_axis(output_size, rank, "output_size")
        if not all(0 <= sizes[axis] - least[axis] < strides[axis] for axis in range(rank)):
            raise invalid_argument(
                f"output_size must be from {least} to less than a stride {strides} more, "
                f"but is {list(sizes)}."
            )
    if min(sizes) < 0:
        raise invalid_argument(f"padding {padding} leaves an output of size {list(sizes)}.")
    result = _C.conv_transpose(x, weight, bias, strides, before, sizes, dilations, groups)
    return to_format(result, data_format)


@op
def conv1d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Padding = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    data_format: str = "NCL",
    name: str | None = None,
) -> Tensor:
    """Cross-correlate a batch of sequences with a bank of kernels.

    Args:
        x: The input, with 3 axes.
        weight: The kernels, of shape `[out channels, in channels / groups, *kernel]`.
        bias, stride, padding, dilation, groups: As in `conv2d`.
        data_format: "NCL" or "NLC".

    Examples:
        >>> F.conv1d(paddle.ones([1, 2, 4]), paddle.ones([3, 2, 3])).shape == [1, 3, 2]
        True
    """
    return _conv(1, x, weight, bias, stride, padding, dilation, groups, data_format)


@op
def conv2d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Padding = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Cross-correlate a batch of images with a bank of kernels.

    Args:
        x: The input, with 4 axes.
        weight: The kernels, of shape `[out channels, in channels / groups, *kernel]`.
        bias: One value per output channel.
        stride: The step between windows, for all spatial axes or for each.
        padding: Zeros around the input: one size, one per axis, a flat list of before and after
            for each axis, a pair for every axis of `x`, "VALID" (none) or "SAME" (enough for
            `ceil(size / stride)` outputs).
        dilation: The step between the elements of the kernel. "SAME" padding turns it off.
        groups: How many independent blocks the channels form.
        data_format: "NCHW" or "NHWC".

    Examples:
        >>> F.conv2d(paddle.ones([1, 2, 4, 4]), paddle.ones([3, 2, 3, 3])).shape == [1, 3, 2, 2]
        True
    """
    return _conv(2, x, weight, bias, stride, padding, dilation, groups, data_format)


@op
def conv3d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Padding = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Tensor:
    """Cross-correlate a batch of volumes with a bank of kernels.

    Args:
        x: The input, with 5 axes.
        weight: The kernels, of shape `[out channels, in channels / groups, *kernel]`.
        bias, stride, padding, dilation, groups: As in `conv2d`.
        data_format: "NCDHW" or "NDHWC".

    Examples:
        >>> x, weight = paddle.ones([1, 2, 4, 4, 4]), paddle.ones([3, 2, 3, 3, 3])
        >>> F.conv3d(x, weight).shape == [1, 3, 2, 2, 2]
        True
    """
    return _conv(3, x, weight, bias, stride, padding, dilation, groups, data_format)


@op
def conv1d_transpose(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Padding = 0,
    output_padding: Sizes = 0,
    groups: int = 1,
    dilation: Sizes = 1,
    output_size: Sizes | None = None,
    data_format: str = "NCL",
    name: str | None = None,
) -> Tensor:
    """The transpose of `conv1d`: each input element adds a scaled kernel to the output.

    Args:
        x: The input, with 3 axes.
        weight: The kernels, of shape `[in channels, out channels / groups, *kernel]`.
        bias, stride, padding, output_padding, groups, dilation, output_size: As in
            `conv2d_transpose`.
        data_format: "NCL" or "NLC".

    Examples:
        >>> x, weight = paddle.ones([1, 2, 4]), paddle.ones([2, 3, 3])
        >>> F.conv1d_transpose(x, weight, stride=2).shape == [1, 3, 9]
        True
    """
    return _conv_transpose(
        1,
        x,
        weight,
        bias,
        stride,
        padding,
        output_padding,
        dilation,
        groups,
        output_size,
        data_format,
    )


@op
def conv2d_transpose(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Padding = 0,
    output_padding: Sizes = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    output_size: Sizes | None = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """The transpose of `conv2d`: each input element adds a scaled kernel to the output.

    Args:
        x: The input, with 4 axes.
        weight: The kernels, of shape `[in channels, out channels / groups, *kernel]`.
        bias: One value per output channel.
        stride, padding, dilation, groups: Those of the convolution that is transposed.
        output_padding: Extra size at the end of each axis, less than the stride.
        output_size: The spatial size to give, as an alternative to `output_padding`.
        data_format: "NCHW" or "NHWC".

    Examples:
        >>> x, weight = paddle.ones([1, 2, 4, 4]), paddle.ones([2, 3, 3, 3])
        >>> F.conv2d_transpose(x, weight, stride=2).shape == [1, 3, 9, 9]
        True
    """
    return _conv_transpose(
        2,
        x,
        weight,
        bias,
        stride,
        padding,
        output_padding,
        dilation,
        groups,
        output_size,
        data_format,
    )


@op
def conv3d_transpose(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Padding = 0,
    output_padding: Sizes = 0,
    groups: int = 1,
    dilation: Sizes = 1,
    output_size: Sizes | None = None,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Tensor:
    """The transpose of `conv3d`: each input element adds a scaled kernel to the output.

    Args:
        x: The input, with 5 axes.
        weight: The kernels, of shape `[in channels, out channels / groups, *kernel]`.
        bias, stride, padding, output_padding, groups, dilation, output_size: As in
            `conv2d_transpose`.
        data_format: "NCDHW" or "NDHWC".

    Examples:
        >>> x, weight = paddle.ones([1, 2, 4, 4, 4]), paddle.ones([2, 3, 3, 3, 3])
        >>> F.conv3d_transpose(x, weight, stride=2).shape == [1, 3, 9, 9, 9]
        True
    """
    return _conv_transpose(
        3,
        x,
        weight,
        bias,
        stride,
        padding,
        output_padding,
        dilation,
        groups,
        output_size,
        data_format,
    )
