"""Simple layers with PyTorch's arguments."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import paddle
from paddle import nn
from paddle.compat.nn import functional
from paddle.nn.initializer import Uniform

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import DTypeLike, PlaceLike

__all__ = [
    "AvgPool1D",
    "AvgPool1d",
    "AvgPool2D",
    "AvgPool2d",
    "AvgPool3D",
    "AvgPool3d",
    "Linear",
    "Softmax",
    "Unfold",
]

_Size = int | Sequence[int]


class Linear(nn.Layer):
    """A linear layer whose weight has shape [out_features, in_features].

    Examples:
        >>> paddle.compat.nn.Linear(3, 2).weight.shape
        paddle.Size([2, 3])
    """

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: PlaceLike | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__(dtype=dtype or paddle.get_default_dtype())
        self.in_features, self.out_features = in_features, out_features
        self.weight = self.create_parameter([out_features, in_features], device=device)
        self.bias = (
            self.create_parameter([out_features], is_bias=True, device=device) if bias else None
        )
        self.reset_parameters()

    def reset_parameters(self) -> None:
        bound = 1 / math.sqrt(max(self.in_features, 1))
        for parameter in self.parameters():
            Uniform(-bound, bound)(parameter)

    def forward(self, input: Tensor) -> Tensor:
        return functional.linear(input, self.weight, self.bias)


class AvgPool1D(nn.AvgPool1D):
    """Average pooling that counts the padding unless `count_include_pad` is false.

    Examples:
        >>> paddle.compat.nn.AvgPool1D(2, padding=1)(paddle.ones([1, 1, 2])).tolist()
        [[[0.5, 0.5]]]
    """

    def __init__(
        self,
        kernel_size: _Size,
        stride: _Size | None = None,
        padding: _Size = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
    ) -> None:
        super().__init__(kernel_size, stride, padding, not count_include_pad, ceil_mode)


class AvgPool2D(nn.AvgPool2D):
    """Average pooling that counts the padding unless `count_include_pad` is false.

    Examples:
        >>> paddle.compat.nn.AvgPool2D(2, padding=1)(paddle.ones([1, 1, 1, 1])).item()
        0.25
    """

    def __init__(
        self,
        kernel_size: _Size,
        stride: _Size | None = None,
        padding: _Size = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__(
            kernel_size, stride, padding, ceil_mode, not count_include_pad, divisor_override
        )


class AvgPool3D(nn.AvgPool3D):
    """Average pooling that counts the padding unless `count_include_pad` is false.

    Examples:
        >>> paddle.compat.nn.AvgPool3D(2, padding=1)(paddle.ones([1, 1, 1, 1, 1])).item()
        0.125
    """

    def __init__(
        self,
        kernel_size: _Size,
        stride: _Size | None = None,
        padding: _Size = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__(
            kernel_size, stride, padding, ceil_mode, not count_include_pad, divisor_override
        )


AvgPool1d, AvgPool2d, AvgPool3d = AvgPool1D, AvgPool2D, AvgPool3D


class Softmax(nn.Layer):
    """Applies `compat.nn.functional.softmax`.

    Examples:
        >>> paddle.compat.nn.Softmax(0)(paddle.ones([2])).tolist()
        [0.5, 0.5]
    """

    def __init__(self, dim: int | None = None) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, input: Tensor) -> Tensor:
        return functional.softmax(input, self.dim)


class Unfold(nn.Layer):
    """Applies `compat.nn.functional.unfold`.

    Examples:
        >>> paddle.compat.nn.Unfold(2, stride=2)(paddle.ones([1, 3, 4, 4])).shape
        paddle.Size([1, 12, 4])
    """

    def __init__(
        self, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1
    ) -> None:
        super().__init__()
        self.kernel_size, self.dilation = kernel_size, dilation
        self.padding, self.stride = padding, stride

    def forward(self, input: Tensor) -> Tensor:
        return functional.unfold(input, self.kernel_size, self.dilation, self.padding, self.stride)
