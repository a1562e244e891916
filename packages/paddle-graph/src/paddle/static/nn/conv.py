"""Convolutions that make their own filters."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument
from paddle.nn import functional as F
from paddle.nn.initializer import Normal
from paddle.static.nn._parameters import Parameters, activated, channel_axis

if TYPE_CHECKING:
    from paddle.nn.initializer.creation import ParamAttrLike

    Sizes = int | Sequence[int]

__all__ = ["conv2d", "conv2d_transpose", "conv3d", "conv3d_transpose", "deform_conv2d"]


def _per_axis(sizes: Sizes, rank: int, label: str) -> list[int]:
    listed = [sizes] * rank if isinstance(sizes, int) else list(sizes)
    if len(listed) != rank:
        raise invalid_argument(f"{label} must be one size or {rank}, but is {sizes!r}.")
    return listed


def _channels(x: Tensor, rank: int, data_format: str, groups: int) -> int:
    if x.ndim != rank + 2:
        raise invalid_argument(f"the input must have {rank + 2} axes, but has {list(x.shape)}.")
    channels: int = x.shape[channel_axis(x, data_format)]
    if groups < 1 or channels < 0 or channels % groups:
        raise invalid_argument(f"{channels} input channels cannot be split into {groups} groups.")
    return channels


def _filters(
    parameters: Parameters,
    shape: Sequence[int],
    channels: int,
    attrs: tuple[ParamAttrLike, ParamAttrLike],
) -> tuple[Tensor, Tensor | None]:
    """He-normal filters of this shape, and a bias for each."""
    spread = math.sqrt(2 / max(channels * math.prod(shape[2:]), 1))
    return parameters.weight(shape, attrs[0], Normal(0.0, spread)), parameters.bias(
        shape[:1], attrs[1]
    )


def _convolution(rank: int, default_format: str) -> Any:
    kind = f"conv{rank}d"

    def convolve(
        input: Tensor,
        num_filters: int,
        filter_size: Sizes,
        stride: Sizes = 1,
        padding: Any = 0,
        dilation: Sizes = 1,
        groups: int | None = None,
        param_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        use_cudnn: bool = True,
        act: str | None = None,
        name: str | None = None,
        data_format: str = default_format,
    ) -> Tensor:
        parameters, groups = Parameters(kind, name, input), 1 if groups is None else groups
        channels = _channels(input, rank, data_format, groups)
        shape = [num_filters, channels // groups, *_per_axis(filter_size, rank, "filter_size")]
        weight, bias = _filters(parameters, shape, channels, (param_attr, bias_attr))
        result = getattr(F, kind)(
            input, weight, bias, stride, padding, dilation, groups, data_format
        )
        return activated(result, act)

    return _named(convolve, kind, rank, "", "", 6)


def _kernel_for(
    x: Tensor, output_size: Sizes | None, stride: Sizes, padding: Any, dilation: Sizes, layout: str
) -> list[int]:
    """The filter size with which a transposed convolution gives `output_size`."""
    rank = x.ndim - 2
    sizes = x.shape[2:] if channel_axis(x, layout) == 1 else x.shape[1:-1]
    if output_size is None or min(sizes) < 0:
        raise invalid_argument("without filter_size, output_size and the input's must be known.")
    pads: Any = [0] * rank if isinstance(padding, str) else padding
    pads = [pads] * rank if isinstance(pads, int) else list(pads)
    if pads and not isinstance(pads[0], int):
        spatial = pads[2:] if channel_axis(x, layout) == 1 else pads[1:-1]
        pads = [side for pair in spatial for side in pair]
    margins = (
        [2 * n for n in pads]
        if len(pads) == rank
        else map(sum, zip(pads[::2], pads[1::2], strict=True))
    )
    axes = zip(
        _per_axis(output_size, rank, "output_size"),
        sizes,
        _per_axis(stride, rank, "stride"),
        margins,
        _per_axis(dilation, rank, "dilation"),
        strict=True,
    )
    return [(out - (n - 1) * step + margin - 1) // gap + 1 for out, n, step, margin, gap in axes]


def _transposed(rank: int, default_format: str) -> Any:
    kind = f"conv{rank}d_transpose"

    def convolve(
        input: Tensor,
        num_filters: int,
        output_size: Sizes | None = None,
        filter_size: Sizes | None = None,
        padding: Any = 0,
        stride: Sizes = 1,
        dilation: Sizes = 1,
        groups: int | None = None,
        param_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        use_cudnn: bool = True,
        act: str | None = None,
        name: str | None = None,
        data_format: str = default_format,
    ) -> Tensor:
        parameters, groups = Parameters(kind, name, input), 1 if groups is None else groups
        channels = _channels(input, rank, data_format, groups)
        if filter_size is None:
            filter_size = _kernel_for(input, output_size, stride, padding, dilation, data_format)
        shape = [channels, num_filters // groups, *_per_axis(filter_size, rank, "filter_size")]
        weight, bias = (
            parameters.weight(shape, param_attr),
            parameters.bias([num_filters], bias_attr),
        )
        options = {"dilation": dilation, "groups": groups, "output_size": output_size}
        result = getattr(F, kind)(
            input, weight, bias, stride, padding, data_format=data_format, **options
        )
        return activated(result, act)

    more = (
        "\n        output_size: The spatial sizes of the result; it can stand in for `filter_size`."
    )
    return _named(convolve, kind, rank, " transposed", more, 10)


def _named(function: Any, name: str, rank: int, variety: str, more_args: str, side: int) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"""A {rank}-d{variety} convolution with new filters.

    Args:
        input: A batch with a channel axis and {rank} spatial ones.
        num_filters: The number of output channels.{more_args}
        filter_size: The filters' spatial sizes.
        stride, padding, dilation, groups, data_format: As in `nn.functional.{name}`.
        param_attr: How to make the filters.
        bias_attr: How to make the bias; False leaves it out.
        use_cudnn: Has no effect.
        act: The name of an activation.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(paddle.static.Program()):
        ...     x = paddle.static.data("x", {[None, 3] + [8] * rank})
        ...     paddle.static.nn.{name}(x, 4, filter_size=3).shape
        paddle.Size({[-1, 4] + [side] * rank})
    """
    return function


conv2d, conv3d = _convolution(2, "NCHW"), _convolution(3, "NCDHW")
conv2d_transpose, conv3d_transpose = _transposed(2, "NCHW"), _transposed(3, "NCDHW")


def deform_conv2d(
    x: Tensor,
    offset: Tensor,
    mask: Tensor | None,
    num_filters: int,
    filter_size: Sizes,
    stride: Sizes = 1,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    deformable_groups: int = 1,
    im2col_step: int = 1,
    weight_attr: ParamAttrLike = None,
    bias_attr: ParamAttrLike = None,
    name: str | None = None,
) -> Tensor:
    """A deformable convolution with new filters. It needs paddle-vision.

    Args:
        x, offset, mask, stride, padding, dilation, groups, deformable_groups: As in
            `vision.ops.deform_conv2d`.
        num_filters: The number of output channels.
        filter_size: The filters' height and width.
        im2col_step: A hint on memory use, which has no effect.
        weight_attr: How to make the filters.
        bias_attr: How to make the bias; False leaves it out.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 3, 5, 5])
        ...     offset = paddle.static.data("offset", [None, 18, 3, 3])
        ...     paddle.static.nn.deform_conv2d(x, offset, None, 4, 3).shape
        paddle.Size([-1, 4, 3, 3])
    """
    parameters, channels = Parameters("deformable_conv", name, x), _channels(x, 2, "NCHW", groups)
    shape = [num_filters, channels // groups, *_per_axis(filter_size, 2, "filter_size")]
    weight, bias = _filters(parameters, shape, channels, (weight_attr, bias_attr))
    return paddle.vision.ops.deform_conv2d(
        x, offset, weight, bias, stride, padding, dilation, deformable_groups, groups, mask
    )
