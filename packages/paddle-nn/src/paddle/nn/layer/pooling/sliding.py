"""Layers that pool over windows at regular steps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle.nn import functional as F
from paddle.nn.layer._settings import alias, describe
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.functional._geometry import Padding, Sizes
    from paddle.nn.functional.pooling.sliding import Pooled

__all__ = [
    "AvgPool1D",
    "AvgPool2D",
    "AvgPool3D",
    "LPPool1D",
    "LPPool1d",
    "LPPool2D",
    "LPPool2d",
    "MaxPool1D",
    "MaxPool2D",
    "MaxPool3D",
]


class _Sliding(Layer):
    """What all pooling at regular steps is given."""

    kernel_size = alias("ksize")

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None,
        padding: Padding,
        ceil_mode: bool,
        name: str | None,
    ) -> None:
        super().__init__()
        self.ksize = kernel_size
        self.stride = stride
        self.padding = padding
        self.ceil_mode = ceil_mode
        self.name = name

    def extra_repr(self) -> str:
        return describe(kernel_size=self.ksize, stride=self.stride, padding=self.padding)


class MaxPool1D(_Sliding):
    """Takes the greatest element of each window over sequences.

    Args:
        kernel_size, stride, padding, return_mask, ceil_mode: As in `functional.max_pool1d`.

    Examples:
        >>> list(nn.MaxPool1D(2)(paddle.ones([1, 3, 4])).shape)
        [1, 3, 2]
    """

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Padding = 0,
        return_mask: bool = False,
        ceil_mode: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, padding, ceil_mode, name)
        self.return_mask = return_mask

    def forward(self, input: Tensor) -> Pooled:
        return F.max_pool1d(
            input, self.ksize, self.stride, self.padding, self.return_mask, self.ceil_mode
        )


class MaxPool2D(_Sliding):
    """Takes the greatest element of each window over images.

    Args:
        kernel_size, stride, padding, return_mask, ceil_mode, data_format: As in
            `functional.max_pool2d`.

    Examples:
        >>> list(nn.MaxPool2D(2)(paddle.ones([1, 3, 4, 4])).shape)
        [1, 3, 2, 2]
    """

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Padding = 0,
        return_mask: bool = False,
        ceil_mode: bool = False,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, padding, ceil_mode, name)
        self.return_mask = return_mask
        self.data_format = data_format

    def forward(self, x: Tensor) -> Pooled:
        return F.max_pool2d(
            x,
            self.ksize,
            self.stride,
            self.padding,
            self.return_mask,
            self.ceil_mode,
            self.data_format,
        )


class MaxPool3D(_Sliding):
    """Takes the greatest element of each window over volumes.

    Args:
        kernel_size, stride, padding, return_mask, ceil_mode, data_format: As in
            `functional.max_pool3d`.

    Examples:
        >>> list(nn.MaxPool3D(2)(paddle.ones([1, 3, 4, 4, 4])).shape)
        [1, 3, 2, 2, 2]
    """

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Padding = 0,
        return_mask: bool = False,
        ceil_mode: bool = False,
        data_format: str = "NCDHW",
        name: str | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, padding, ceil_mode, name)
        self.return_mask = return_mask
        self.data_format = data_format

    def forward(self, x: Tensor) -> Pooled:
        return F.max_pool3d(
            x,
            self.ksize,
            self.stride,
            self.padding,
            self.return_mask,
            self.ceil_mode,
            self.data_format,
        )


class AvgPool1D(_Sliding):
    """Takes the mean of each window over sequences.

    Args:
        kernel_size, stride, padding, exclusive, ceil_mode: As in `functional.avg_pool1d`.

    Examples:
        >>> list(nn.AvgPool1D(2)(paddle.ones([1, 3, 4])).shape)
        [1, 3, 2]
    """

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Padding = 0,
        exclusive: bool = True,
        ceil_mode: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, padding, ceil_mode, name)
        self.exclusive = exclusive

    def forward(self, x: Tensor) -> Tensor:
        return F.avg_pool1d(
            x, self.ksize, self.stride, self.padding, self.exclusive, self.ceil_mode
        )


class AvgPool2D(_Sliding):
    """Takes the mean of each window over images.

    Args:
        kernel_size, stride, padding, ceil_mode, exclusive, divisor_override, data_format: As in
            `functional.avg_pool2d`.

    Examples:
        >>> list(nn.AvgPool2D(2)(paddle.ones([1, 3, 4, 4])).shape)
        [1, 3, 2, 2]
    """

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Padding = 0,
        ceil_mode: bool = False,
        exclusive: bool = True,
        divisor_override: float | None = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, padding, ceil_mode, name)
        self.exclusive = exclusive
        self.divisor = divisor_override
        self.data_format = data_format

    def forward(self, x: Tensor) -> Tensor:
        return F.avg_pool2d(
            x,
            self.ksize,
            self.stride,
            self.padding,
            self.ceil_mode,
            self.exclusive,
            self.divisor,
            self.data_format,
        )


class AvgPool3D(_Sliding):
    """Takes the mean of each window over volumes.

    Args:
        kernel_size, stride, padding, ceil_mode, exclusive, divisor_override, data_format: As in
            `functional.avg_pool3d`.

    Examples:
        >>> list(nn.AvgPool3D(2)(paddle.ones([1, 3, 4, 4, 4])).shape)
        [1, 3, 2, 2, 2]
    """

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Padding = 0,
        ceil_mode: bool = False,
        exclusive: bool = True,
        divisor_override: float | None = None,
        data_format: str = "NCDHW",
        name: str | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, padding, ceil_mode, name)
        self.exclusive = exclusive
        self.divisor = divisor_override
        self.data_format = data_format

    def forward(self, x: Tensor) -> Tensor:
        return F.avg_pool3d(
            x,
            self.ksize,
            self.stride,
            self.padding,
            self.ceil_mode,
            self.exclusive,
            self.divisor,
            self.data_format,
        )


class LPPool1D(_Sliding):
    """Takes the p-norm of each window over sequences.

    Args:
        norm_type, kernel_size, stride, padding, ceil_mode, data_format: As in
            `functional.lp_pool1d`.

    Examples:
        >>> list(nn.LPPool1D(2, 2)(paddle.ones([1, 3, 4])).shape)
        [1, 3, 2]
    """

    def __init__(
        self,
        norm_type: float,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Padding = 0,
        ceil_mode: bool = False,
        data_format: str = "NCL",
        name: str | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, padding, ceil_mode, name)
        self.norm_type = float(norm_type)
        self.data_format = data_format

    def forward(self, x: Tensor) -> Tensor:
        return F.lp_pool1d(
            x,
            self.norm_type,
            self.ksize,
            self.stride,
            self.padding,
            self.ceil_mode,
            self.data_format,
        )

    def extra_repr(self) -> str:
        return f"norm_type={self.norm_type}, {super().extra_repr()}"


class LPPool2D(_Sliding):
    """Takes the p-norm of each window over images.

    Args:
        norm_type, kernel_size, stride, padding, ceil_mode, data_format: As in
            `functional.lp_pool2d`.

    Examples:
        >>> list(nn.LPPool2D(2, 2)(paddle.ones([1, 3, 4, 4])).shape)
        [1, 3, 2, 2]
    """

    def __init__(
        self,
        norm_type: float,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Padding = 0,
        ceil_mode: bool = False,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(
            kernel_size, kernel_size if stride is None else stride, padding, ceil_mode, name
        )
        self.norm_type = float(norm_type)
        self.data_format = data_format

    def forward(self, x: Tensor) -> Tensor:
        return F.lp_pool2d(
            x,
            self.norm_type,
            self.ksize,
            self.stride,
            self.padding,
            self.ceil_mode,
            self.data_format,
        )

    def extra_repr(self) -> str:
        return f"norm_type={self.norm_type}, {super().extra_repr()}"


LPPool1d = LPPool1D
LPPool2d = LPPool2D
