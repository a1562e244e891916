"""Deformable convolution (Dai et al., 2017; Zhu et al., 2019)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import paddle
from paddle import _C, Tensor, nn
from paddle._errors import invalid_argument, require
from paddle._op import op
from paddle.nn.functional._geometry import per_axis
from paddle.vision.ops._boxes import check_shape, widened

if TYPE_CHECKING:
    from paddle.nn.initializer.creation import ParamAttrLike

__all__ = ["DeformConv2D", "deform_conv2d"]

Pair = int | Sequence[int]


def _check_divides(count: int, name: str, channels: int, kind: str) -> None:
    if count < 1 or channels % count:
        raise invalid_argument(
            f"{name} must divide the {channels} {kind} channels, but is {count}."
        )


def _regular_taps(size: int, kernel: int, stride: int, padding: int, dilation: int) -> Tensor:
    """Where an ordinary convolution reads along one axis: [outputs, kernel]."""
    outputs = (size + 2 * padding - dilation * (kernel - 1) - 1) // stride + 1
    if outputs < 1:
        raise invalid_argument(f"a kernel of size {kernel} does not fit an axis of size {size}.")
    starts = paddle.arange(outputs, device="cpu") * stride - padding
    return starts.unsqueeze(1) + paddle.arange(kernel, device="cpu") * dilation


@op
def deform_conv2d(
    x: Tensor,
    offset: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Pair = 1,
    padding: Pair = 0,
    dilation: Pair = 1,
    deformable_groups: int = 1,
    groups: int = 1,
    mask: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """A convolution whose taps are displaced, differently at each position of the output.

    Args:
        x: [N, C, H, W].
        offset: A (y, x) displacement for each group, tap and position of the output:
            [N, deformable_groups * taps * 2, H_out, W_out].
        weight, bias, stride, padding, dilation, groups: As in `conv2d`.
        deformable_groups: How many groups of input channels have offsets of their own.
        mask: A factor for each displaced tap: [N, deformable_groups * taps, H_out, W_out].

    Examples:
        >>> x, weight = paddle.to_tensor([[[[2.0, 4.0]]]]), paddle.ones([1, 1, 1, 1])
        >>> half_right = paddle.to_tensor([[[[0.0, 0.0]], [[0.5, 0.5]]]])
        >>> paddle.vision.ops.deform_conv2d(x, half_right, weight).tolist()
        [[[[3.0, 2.0]]]]
    """
    check_shape(x, "x", "N", "C", "H", "W")
    batch, channels, *sizes = x.shape
    _check_divides(groups, "groups", channels, "input")
    _check_divides(deformable_groups, "deformable_groups", channels, "input")
    check_shape(weight, "weight", "C_out", channels // groups, "kH", "kW")
    outputs, width, *kernel = weight.shape
    _check_divides(groups, "groups", outputs, "output")
    ys, xs = map(
        _regular_taps,
        sizes,
        kernel,
        per_axis(stride, 2, "stride"),
        per_axis(padding, 2, "padding", least=0),
        per_axis(dilation, 2, "dilation"),
    )
    rows, columns, taps = ys.shape[0], xs.shape[0], math.prod(kernel)
    points = [batch, rows * columns * taps, deformable_groups]

    def by_point(values: Tensor, name: str, count: int) -> Tensor:
        """[count, N, rows, columns, kH, kW, deformable_groups]."""
        check_shape(values, name, batch, deformable_groups * taps * count, rows, columns)
        spread = _C.view(values, [batch, deformable_groups, *kernel, count, rows, columns])
        return spread.transpose([4, 0, 5, 6, 2, 3, 1])

    down, right = widened(by_point(offset, "offset", 2)).unbind()
    ys = down + ys.astype(down.dtype)[:, None, :, None, None]
    xs = right + xs.astype(down.dtype)[:, None, :, None]
    patches = _C.sample_points(x, _C.view(ys, points), _C.view(xs, points))
    if mask is not None:
        patches = _C.view(patches, [*points, channels // deformable_groups])
        patches = patches * _C.view(by_point(mask, "mask", 1), [*points, 1])

    count = batch * rows * columns
    patches = _C.view(patches, [count, taps, groups, width]).transpose([2, 0, 1, 3])
    filters = _C.view(weight, [groups, outputs // groups, width, taps]).transpose([0, 3, 2, 1])
    products = _C.view(patches, [groups, count, taps * width]) @ _C.view(
        filters, [groups, taps * width, outputs // groups]
    )
    result = _C.view(products.transpose([1, 0, 2]), [batch, rows, columns, outputs])
    if bias is not None:
        check_shape(bias, "bias", outputs)
        result = result + bias
    return result.transpose([0, 3, 1, 2])


class DeformConv2D(nn.Layer):
    """`deform_conv2d` as a layer, which is called with `x`, `offset` and perhaps `mask`.

    Args:
        in_channels, out_channels, kernel_size, stride, padding, dilation: As in `nn.Conv2D`.
        groups, weight_attr, bias_attr: Likewise.
        deformable_groups: As in `deform_conv2d`.

    Examples:
        >>> conv = paddle.vision.ops.DeformConv2D(4, 8, 3, padding=1)
        >>> list(conv(paddle.ones([1, 4, 5, 5]), paddle.zeros([1, 18, 5, 5])).shape)
        [1, 8, 5, 5]
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Pair,
        stride: Pair = 1,
        padding: Pair = 0,
        dilation: Pair = 1,
        deformable_groups: int = 1,
        groups: int = 1,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
    ) -> None:
        super().__init__()
        require(weight_attr is not False, "DeformConv2D cannot do without a weight.")
        _check_divides(groups, "groups", in_channels, "input")
        self._in_channels = in_channels
        self._out_channels = out_channels
        self._kernel_size = list(per_axis(kernel_size, 2, "kernel_size"))
        self._stride = list(per_axis(stride, 2, "stride"))
        self._padding = padding
        self._dilation = list(per_axis(dilation, 2, "dilation"))
        self._deformable_groups = deformable_groups
        self._groups = groups
        spread = math.sqrt(2 / (in_channels * math.prod(self._kernel_size)))
        self.weight = self.create_parameter(
            [out_channels, in_channels // groups, *self._kernel_size],
            weight_attr,
            default_initializer=nn.initializer.Normal(0.0, spread),
        )
        self.bias = self.create_parameter([out_channels], bias_attr, is_bias=True)

    def forward(self, x: Tensor, offset: Tensor, mask: Tensor | None = None) -> Tensor:
        return deform_conv2d(
            x,
            offset,
            self.weight,
            self.bias,
            self._stride,
            self._padding,
            self._dilation,
            self._deformable_groups,
            self._groups,
            mask,
        )
