"""Convolution layers."""

from __future__ import annotations

from math import prod, sqrt
from typing import TYPE_CHECKING, ClassVar

from paddle._arguments import one_of
from paddle._errors import invalid_argument, invalid_type
from paddle.framework.dtype import get_default_dtype
from paddle.nn import functional as F
from paddle.nn.functional._geometry import explicit_padding, is_channels_last, per_axis
from paddle.nn.initializer import Normal
from paddle.nn.layer._settings import describe, spelled, unusual
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import DTypeLike, PlaceLike
    from paddle.nn.functional._geometry import Padding, Sizes
    from paddle.nn.initializer.creation import ParamAttrLike

__all__ = [
    "Conv1D",
    "Conv1DTranspose",
    "Conv1d",
    "Conv2D",
    "Conv2DTranspose",
    "Conv2d",
    "Conv3D",
    "Conv3DTranspose",
    "Conv3d",
]


class _ConvNd(Layer):
    """The parameters and settings of a convolution, transposed or not."""

    _rank: ClassVar[int]
    _transposed: ClassVar[bool] = False
    _function: ClassVar[staticmethod[..., Tensor]]

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes,
        padding: Padding,
        dilation: Sizes,
        groups: int,
        weight_attr: ParamAttrLike,
        bias_attr: ParamAttrLike,
        data_format: str,
        padding_mode: str = "zeros",
        output_padding: Sizes = 0,
        device: PlaceLike | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__(dtype=dtype or get_default_dtype())
        if weight_attr is False:
            raise AssertionError("weight_attr must not be False: a convolution needs its weight.")
        if groups < 1 or in_channels % groups or out_channels % groups:
            raise invalid_argument(
                f"groups must divide in_channels and out_channels, {in_channels} and "
                f"{out_channels}, but is {groups}."
            )
        one_of(padding_mode, ("zeros", "reflect", "replicate", "circular"), "padding_mode")
        if padding_mode != "zeros" and not isinstance(padding, int):
            raise invalid_type(f"{padding_mode} padding must be one int, but is {padding!r}.")
        self._in_channels = in_channels
        self._out_channels = out_channels
        self._kernel_size = list(per_axis(kernel_size, self._rank, "kernel_size"))
        self._stride = list(per_axis(stride, self._rank, "stride"))
        self._dilation = list(per_axis(dilation, self._rank, "dilation"))
        self._groups = groups
        self._padding = padding
        self._padding_mode = padding_mode
        self.output_padding = output_padding
        self._data_format = data_format
        self._channel_dim = self._rank + 1 if is_channels_last(data_format) else 1
        self._param_attr = weight_attr
        self._bias_attr = bias_attr
        self._device = device
        self._resolve_padding()

        if self._transposed:
            channels, initializer = [in_channels, out_channels // groups], None
        else:
            fan_in = max(in_channels * prod(self._kernel_size), 1)
            channels, initializer = (
                [out_channels, in_channels // groups],
                Normal(0.0, sqrt(2 / fan_in)),
            )
        self.weight = self.create_parameter(
            channels + self._kernel_size,
            weight_attr,
            self._dtype,
            default_initializer=initializer,
            device=device,
        )
        self.bias = self.create_parameter(
            [out_channels], bias_attr, self._dtype, is_bias=True, device=device
        )

    def _resolve_padding(self) -> None:
        """Check the padding, and note it in the forms that subclasses read."""
        before, after = explicit_padding(self._padding, self._rank, self._data_format)
        sides = [size for pair in zip(before, after, strict=True) for size in pair]
        self._padding_algorithm = (
            self._padding.upper() if isinstance(self._padding, str) else "EXPLICIT"
        )
        self._updated_padding = list(before) if before == after else sides
        if self._padding_mode != "zeros":
            self._reversed_padding_repeated_twice = sides
            self._updated_padding = [0] * self._rank

    def extra_repr(self) -> str:
        ones = [1] * self._rank
        return describe(
            self._in_channels,
            self._out_channels,
            kernel_size=self._kernel_size,
            **unusual(
                stride=(self._stride, ones),
                padding=(self._padding, 0),
                padding_mode=(self._padding_mode, "zeros"),
                output_padding=(self.output_padding, 0),
                dilation=(self._dilation, ones),
                groups=(self._groups, 1),
            ),
            data_format=self._data_format,
        )


class _Conv(_ConvNd):
    """A convolution over any number of spatial axes."""

    @spelled(input="x")
    def forward(self, x: Tensor) -> Tensor:
        return self._convolve(x, self.weight, self.bias)

    def _convolve(self, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        padding = self._padding
        if self._padding_mode != "zeros":
            sides = self._reversed_padding_repeated_twice
            x, padding = F.pad(x, sides, self._padding_mode, data_format=self._data_format), 0
        return self._function(
            x, weight, bias, self._stride, padding, self._dilation, self._groups, self._data_format
        )


class _ConvTranspose(_ConvNd):
    """A transposed convolution over any number of spatial axes."""

    _transposed = True

    def forward(self, x: Tensor, output_size: Sizes | None = None) -> Tensor:
        return self._convolve(x, self.weight, self.bias, output_size)

    def _convolve(
        self, x: Tensor, weight: Tensor, bias: Tensor | None, output_size: Sizes | None
    ) -> Tensor:
        return self._function(
            x,
            weight,
            bias,
            self._stride,
            self._padding,
            self.output_padding if output_size is None else 0,
            dilation=self._dilation,
            groups=self._groups,
            output_size=output_size,
            data_format=self._data_format,
        )


class Conv1D(_Conv):
    """A learned convolution over sequences.

    Args:
        in_channels, out_channels, kernel_size, stride, padding, dilation, groups: As in `Conv2D`.
        bias, padding_mode, dtype, weight_attr, bias_attr, data_format: Likewise.

    Examples:
        >>> list(nn.Conv1D(2, 4, 3)(paddle.ones([1, 2, 5])).shape)
        [1, 4, 3]
    """

    _rank = 1
    _function = staticmethod(F.conv1d)

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Padding = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        *,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: PlaceLike | None = None,
        dtype: DTypeLike | None = None,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NCL",
    ) -> None:
        super().__init__(
            in_channels,
            out_channels,
            kernel_size,
            stride,
            padding,
            dilation,
            groups,
            weight_attr,
            bias_attr if bias else False,
            data_format,
            padding_mode,
            0,
            device,
            dtype,
        )


class Conv2D(_Conv):
    """A learned convolution over images.

    Args:
        in_channels, out_channels: The numbers of channels in the input and in the output.
        kernel_size: The size of the kernel, for all spatial axes or for each.
        stride, padding, dilation, groups, data_format: As in `functional.conv2d`.
        bias: Whether to add a learned bias.
        padding_mode: "zeros", or "reflect", "replicate" or "circular" with an int `padding`.
        dtype: That of the parameters.
        weight_attr, bias_attr: How to create the parameters; False leaves out the bias.

    Examples:
        >>> list(nn.Conv2D(2, 4, 3)(paddle.ones([1, 2, 5, 5])).shape)
        [1, 4, 3, 3]
    """

    _rank = 2
    _function = staticmethod(F.conv2d)

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Padding = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        *,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: PlaceLike | None = None,
        dtype: DTypeLike | None = None,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(
            in_channels,
            out_channels,
            kernel_size,
            stride,
            padding,
            dilation,
            groups,
            weight_attr,
            bias_attr if bias else False,
            data_format,
            padding_mode,
            0,
            device,
            dtype,
        )


class Conv3D(_Conv):
    """A learned convolution over volumes.

    Args:
        in_channels, out_channels, kernel_size, stride, padding, dilation, groups: As in `Conv2D`.
        bias, padding_mode, dtype, weight_attr, bias_attr, data_format: Likewise.

    Examples:
        >>> list(nn.Conv3D(2, 4, 3)(paddle.ones([1, 2, 5, 5, 5])).shape)
        [1, 4, 3, 3, 3]
    """

    _rank = 3
    _function = staticmethod(F.conv3d)

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Padding = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        *,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: PlaceLike | None = None,
        dtype: DTypeLike | None = None,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NCDHW",
    ) -> None:
        super().__init__(
            in_channels,
            out_channels,
            kernel_size,
            stride,
            padding,
            dilation,
            groups,
            weight_attr,
            bias_attr if bias else False,
            data_format,
            padding_mode,
            0,
            device,
            dtype,
        )


class Conv1DTranspose(_ConvTranspose):
    """A learned transposed convolution over sequences.

    Args:
        in_channels, out_channels, kernel_size, weight_attr, bias_attr: As in `Conv2D`.
        stride, padding, output_padding, dilation, groups, data_format: As in
            `functional.conv1d_transpose`.

    Examples:
        >>> list(nn.Conv1DTranspose(2, 4, 2, 2)(paddle.ones([1, 2, 3])).shape)
        [1, 4, 6]
    """

    _rank = 1
    _function = staticmethod(F.conv1d_transpose)

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Padding = 0,
        output_padding: Sizes = 0,
        groups: int = 1,
        dilation: Sizes = 1,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NCL",
    ) -> None:
        super().__init__(
            in_channels,
            out_channels,
            kernel_size,
            stride,
            padding,
            dilation,
            groups,
            weight_attr,
            bias_attr,
            data_format,
            output_padding=output_padding,
        )


class Conv2DTranspose(_ConvTranspose):
    """A learned transposed convolution over images.

    Args:
        in_channels, out_channels, kernel_size, weight_attr, bias_attr: As in `Conv2D`.
        stride, padding, output_padding, dilation, groups, data_format: As in
            `functional.conv2d_transpose`.

    Examples:
        >>> list(nn.Conv2DTranspose(2, 4, 2, 2)(paddle.ones([1, 2, 3, 3])).shape)
        [1, 4, 6, 6]
    """

    _rank = 2
    _function = staticmethod(F.conv2d_transpose)

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Padding = 0,
        output_padding: Sizes = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(
            in_channels,
            out_channels,
            kernel_size,
            stride,
            padding,
            dilation,
            groups,
            weight_attr,
            bias_attr,
            data_format,
            output_padding=output_padding,
        )


class Conv3DTranspose(_ConvTranspose):
    """A learned transposed convolution over volumes.

    Args:
        in_channels, out_channels, kernel_size, weight_attr, bias_attr: As in `Conv2D`.
        stride, padding, output_padding, dilation, groups, data_format: As in
            `functional.conv3d_transpose`.

    Examples:
        >>> list(nn.Conv3DTranspose(2, 4, 2, 2)(paddle.ones([1, 2, 3, 3, 3])).shape)
        [1, 4, 6, 6, 6]
    """

    _rank = 3
    _function = staticmethod(F.conv3d_transpose)

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Padding = 0,
        output_padding: Sizes = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NCDHW",
    ) -> None:
        super().__init__(
            in_channels,
            out_channels,
            kernel_size,
            stride,
            padding,
            dilation,
            groups,
            weight_attr,
            bias_attr,
            data_format,
            output_padding=output_padding,
        )


Conv1d = Conv1D
Conv2d = Conv2D
Conv3d = Conv3D
