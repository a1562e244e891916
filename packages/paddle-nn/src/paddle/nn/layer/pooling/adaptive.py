"""Layers that pool to a given output size."""

from __future__ import annotations

from typing import TYPE_CHECKING

from paddle.nn import functional as F
from paddle.nn.layer._settings import alias, describe, spelled
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.functional._geometry import Sizes
    from paddle.nn.functional.pooling.adaptive import OutputSize
    from paddle.nn.functional.pooling.sliding import Pooled

__all__ = [
    "AdaptiveAvgPool1D",
    "AdaptiveAvgPool1d",
    "AdaptiveAvgPool2D",
    "AdaptiveAvgPool2d",
    "AdaptiveAvgPool3D",
    "AdaptiveAvgPool3d",
    "AdaptiveMaxPool1D",
    "AdaptiveMaxPool1d",
    "AdaptiveMaxPool2D",
    "AdaptiveMaxPool2d",
    "AdaptiveMaxPool3D",
    "AdaptiveMaxPool3d",
    "FractionalMaxPool2D",
    "FractionalMaxPool3D",
]


class _Adaptive(Layer):
    """What all pooling to an output size is given."""

    output_size = alias("_output_size")
    name = alias("_name")

    def __init__(self, output_size: OutputSize, name: str | None) -> None:
        super().__init__()
        self._output_size = output_size
        self._name = name

    def extra_repr(self) -> str:
        return describe(output_size=self._output_size)


class _AdaptiveMax(_Adaptive):
    """Max pooling to an output size, which can also return the positions of the maxima."""

    return_mask = alias("_return_mask")
    return_indices = alias("_return_mask")

    @spelled(return_indices="return_mask")
    def __init__(
        self, output_size: OutputSize, return_mask: bool = False, name: str | None = None
    ) -> None:
        super().__init__(output_size, name)
        self._return_mask = return_mask

    def extra_repr(self) -> str:
        return describe(output_size=self._output_size, return_mask=self._return_mask)


class _Fractional(_AdaptiveMax):
    """Max pooling to an output size at pseudo-random steps."""

    def __init__(
        self,
        output_size: OutputSize,
        kernel_size: Sizes | None = None,
        random_u: float | None = None,
        return_mask: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(output_size, return_mask, name)
        self._kernel_size = kernel_size
        self._random_u = random_u


class AdaptiveAvgPool1D(_Adaptive):
    """Shrinks sequences to a given size by averaging.

    Args:
        output_size: As in `functional.adaptive_avg_pool1d`.

    Examples:
        >>> list(nn.AdaptiveAvgPool1D(2)(paddle.ones([1, 3, 5])).shape)
        [1, 3, 2]
    """

    def __init__(self, output_size: OutputSize, name: str | None = None) -> None:
        super().__init__(output_size, name)

    def forward(self, input: Tensor) -> Tensor:
        return F.adaptive_avg_pool1d(input, self._output_size)


class AdaptiveAvgPool2D(_Adaptive):
    """Shrinks images to a given size by averaging.

    Args:
        output_size, data_format: As in `functional.adaptive_avg_pool2d`.

    Examples:
        >>> list(nn.AdaptiveAvgPool2D(2)(paddle.ones([1, 3, 5, 5])).shape)
        [1, 3, 2, 2]
    """

    def __init__(
        self, output_size: OutputSize, data_format: str = "NCHW", name: str | None = None
    ) -> None:
        super().__init__(output_size, name)
        self._data_format = data_format

    def forward(self, x: Tensor) -> Tensor:
        return F.adaptive_avg_pool2d(x, self._output_size, self._data_format)


class AdaptiveAvgPool3D(_Adaptive):
    """Shrinks volumes to a given size by averaging.

    Args:
        output_size, data_format: As in `functional.adaptive_avg_pool3d`.

    Examples:
        >>> list(nn.AdaptiveAvgPool3D(2)(paddle.ones([1, 3, 5, 5, 5])).shape)
        [1, 3, 2, 2, 2]
    """

    def __init__(
        self, output_size: OutputSize, data_format: str = "NCDHW", name: str | None = None
    ) -> None:
        super().__init__(output_size, name)
        self._data_format = data_format

    def forward(self, x: Tensor) -> Tensor:
        return F.adaptive_avg_pool3d(x, self._output_size, self._data_format)


class AdaptiveMaxPool1D(_AdaptiveMax):
    """Shrinks sequences to a given size by taking maxima.

    Args:
        output_size, return_mask: As in `functional.adaptive_max_pool1d`.

    Examples:
        >>> list(nn.AdaptiveMaxPool1D(2)(paddle.ones([1, 3, 5])).shape)
        [1, 3, 2]
    """

    def forward(self, input: Tensor) -> Pooled:
        return F.adaptive_max_pool1d(input, self._output_size, self._return_mask)


class AdaptiveMaxPool2D(_AdaptiveMax):
    """Shrinks images to a given size by taking maxima.

    Args:
        output_size, return_mask: As in `functional.adaptive_max_pool2d`.

    Examples:
        >>> list(nn.AdaptiveMaxPool2D(2)(paddle.ones([1, 3, 5, 5])).shape)
        [1, 3, 2, 2]
    """

    def forward(self, x: Tensor) -> Pooled:
        return F.adaptive_max_pool2d(x, self._output_size, self._return_mask)


class AdaptiveMaxPool3D(_AdaptiveMax):
    """Shrinks volumes to a given size by taking maxima.

    Args:
        output_size, return_mask: As in `functional.adaptive_max_pool3d`.

    Examples:
        >>> list(nn.AdaptiveMaxPool3D(2)(paddle.ones([1, 3, 5, 5, 5])).shape)
        [1, 3, 2, 2, 2]
    """

    def forward(self, x: Tensor) -> Pooled:
        return F.adaptive_max_pool3d(x, self._output_size, self._return_mask)


class FractionalMaxPool2D(_Fractional):
    """Shrinks images to a given size by taking maxima at pseudo-random steps.

    Args:
        output_size, kernel_size, random_u, return_mask: As in `functional.fractional_max_pool2d`.

    Examples:
        >>> list(nn.FractionalMaxPool2D(2)(paddle.ones([1, 3, 5, 5])).shape)
        [1, 3, 2, 2]
    """

    def forward(self, x: Tensor) -> Pooled:
        return F.fractional_max_pool2d(
            x, self._output_size, self._kernel_size, self._random_u, self._return_mask
        )


class FractionalMaxPool3D(_Fractional):
    """Shrinks volumes to a given size by taking maxima at pseudo-random steps.

    Args:
        output_size, kernel_size, random_u, return_mask: As in `functional.fractional_max_pool3d`.

    Examples:
        >>> list(nn.FractionalMaxPool3D(2)(paddle.ones([1, 3, 5, 5, 5])).shape)
        [1, 3, 2, 2, 2]
    """

    def forward(self, x: Tensor) -> Pooled:
        return F.fractional_max_pool3d(
            x, self._output_size, self._kernel_size, self._random_u, self._return_mask
        )


AdaptiveAvgPool1d = AdaptiveAvgPool1D
AdaptiveAvgPool2d = AdaptiveAvgPool2D
AdaptiveAvgPool3d = AdaptiveAvgPool3D
AdaptiveMaxPool1d = AdaptiveMaxPool1D
AdaptiveMaxPool2d = AdaptiveMaxPool2D
AdaptiveMaxPool3d = AdaptiveMaxPool3D
