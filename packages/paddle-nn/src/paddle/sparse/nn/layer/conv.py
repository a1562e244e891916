"""Sparse convolution layers."""

from __future__ import annotations

from math import prod, sqrt
from typing import TYPE_CHECKING, ClassVar

from paddle._errors import require
from paddle.framework.dtype import get_default_dtype
from paddle.nn import Layer
from paddle.nn.functional._geometry import per_axis
from paddle.nn.initializer import Normal
from paddle.nn.layer._settings import describe, unusual
from paddle.sparse.nn.functional.conv import check_settings, convolve

if TYPE_CHECKING:
    from paddle.nn.functional._geometry import Padding, Sizes
    from paddle.nn.initializer.creation import ParamAttrLike
    from paddle.sparse import SparseCooTensor

__all__ = ["Conv2D", "Conv3D", "SubmConv2D", "SubmConv3D"]


class _Conv(Layer):
    """The parameters and settings of a sparse convolution."""

    _rank: ClassVar[int]
    _subm: ClassVar[bool] = False

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes,
        padding: Padding,
        dilation: Sizes,
        groups: int,
        padding_mode: str,
        weight_attr: ParamAttrLike,
        bias_attr: ParamAttrLike,
        data_format: str,
        key: str | None = None,
        backend: str | None = None,
    ) -> None:
        super().__init__(dtype=get_default_dtype())
        require(weight_attr is not False, "a convolution needs its weight: weight_attr is False.")
        require(padding_mode == "zeros", f"padding_mode must be 'zeros', but is {padding_mode!r}.")
        require(backend in (None, "igemm"), f"backend must be None or 'igemm', not {backend!r}.")
        check_settings(self._rank, padding, groups, data_format)
        self._in_channels, self._out_channels = in_channels, out_channels
        self._kernel_size = list(per_axis(kernel_size, self._rank, "kernel_size"))
        self._stride = list(per_axis(stride, self._rank, "stride"))
        self._dilation = list(per_axis(dilation, self._rank, "dilation"))
        self._padding, self._groups, self._data_format = padding, groups, data_format
        self._key, self._backend = key, backend
        fan_in = max(in_channels * prod(self._kernel_size), 1)
        self.weight = self.create_parameter(
            [*self._kernel_size, in_channels, out_channels],
            weight_attr,
            self._dtype,
            default_initializer=Normal(0.0, sqrt(2 / fan_in)),
        )
        self.bias = self.create_parameter([out_channels], bias_attr, self._dtype, is_bias=True)

    def forward(self, x: SparseCooTensor) -> SparseCooTensor:
        settings = self._stride, self._padding, self._dilation, self._groups, self._data_format
        return convolve(self._rank, self._subm, x, self.weight, self.bias, *settings)

    def extra_repr(self) -> str:
        ones = [1] * self._rank
        settings = unusual(
            stride=(self._stride, ones), padding=(self._padding, 0), dilation=(self._dilation, ones)
        )
        return describe(
            self._in_channels,
            self._out_channels,
            kernel_size=self._kernel_size,
            **settings,
            data_format=self._data_format,
        )


class Conv3D(_Conv):
    """A learned convolution of sparse volumes.

    Args:
        in_channels, out_channels: The numbers of channels in the input and in the output.
        kernel_size: The size of the kernel, for all spatial axes or for each.
        stride, padding, dilation, groups, data_format: As in `functional.conv3d`.
        padding_mode: Must be "zeros".
        weight_attr, bias_attr: How to create the parameters; False leaves out the bias.

    Examples:
        >>> x = paddle.ones([1, 4, 4, 4, 2]).to_sparse_coo(4)
        >>> list(paddle.sparse.nn.Conv3D(2, 5, 3)(x).shape)
        [1, 2, 2, 2, 5]
    """

    _rank = 3

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Padding = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        padding_mode: str = "zeros",
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NDHWC",
    ) -> None:
        window = kernel_size, stride, padding, dilation, groups, padding_mode
        super().__init__(in_channels, out_channels, *window, weight_attr, bias_attr, data_format)


class Conv2D(_Conv):
    """A learned convolution of sparse images.

    Args:
        in_channels, out_channels, kernel_size, padding_mode, weight_attr, bias_attr: As in
            `Conv3D`.
        stride, padding, dilation, groups, data_format: As in `functional.conv2d`.

    Examples:
        >>> x = paddle.ones([1, 4, 4, 2]).to_sparse_coo(3)
        >>> list(paddle.sparse.nn.Conv2D(2, 5, 3)(x).shape)
        [1, 2, 2, 5]
    """

    _rank = 2

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Padding = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        padding_mode: str = "zeros",
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NHWC",
    ) -> None:
        window = kernel_size, stride, padding, dilation, groups, padding_mode
        super().__init__(in_channels, out_channels, *window, weight_attr, bias_attr, data_format)


class SubmConv3D(_Conv):
    """A learned convolution of sparse volumes that keeps their sites.

    Args:
        in_channels, out_channels, kernel_size, padding_mode, weight_attr, bias_attr: As in
            `Conv3D`.
        stride, padding, dilation, groups, key, data_format: As in `functional.subm_conv3d`.
        backend: None or "igemm"; the result is the same.

    Examples:
        >>> x = paddle.ones([1, 4, 4, 4, 2]).to_sparse_coo(4)
        >>> list(paddle.sparse.nn.SubmConv3D(2, 5, 3)(x).shape)
        [1, 4, 4, 4, 5]
    """

    _rank = 3
    _subm = True

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Padding = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        padding_mode: str = "zeros",
        key: str | None = None,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NDHWC",
        backend: str | None = None,
    ) -> None:
        window = kernel_size, stride, padding, dilation, groups, padding_mode
        super().__init__(
            in_channels, out_channels, *window, weight_attr, bias_attr, data_format, key, backend
        )


class SubmConv2D(_Conv):
    """A learned convolution of sparse images that keeps their sites.

    Args:
        in_channels, out_channels, kernel_size, padding_mode, weight_attr, bias_attr: As in
            `Conv3D`.
        stride, padding, dilation, groups, key, data_format: As in `functional.subm_conv2d`.
        backend: None or "igemm"; the result is the same.

    Examples:
        >>> x = paddle.ones([1, 4, 4, 2]).to_sparse_coo(3)
        >>> list(paddle.sparse.nn.SubmConv2D(2, 5, 3)(x).shape)
        [1, 4, 4, 5]
    """

    _rank = 2
    _subm = True

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Padding = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        padding_mode: str = "zeros",
        key: str | None = None,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NHWC",
        backend: str | None = None,
    ) -> None:
        window = kernel_size, stride, padding, dilation, groups, padding_mode
        super().__init__(
            in_channels, out_channels, *window, weight_attr, bias_attr, data_format, key, backend
        )
