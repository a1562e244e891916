"""Layers that partly undo max pooling."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from paddle.nn import functional as F
from paddle.nn.layer._settings import describe
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.functional._geometry import Sizes

__all__ = ["MaxUnPool1D", "MaxUnPool2D", "MaxUnPool3D", "MaxUnpool1d", "MaxUnpool2d", "MaxUnpool3d"]


class _MaxUnPool(Layer):
    """Unpooling over any number of spatial axes."""

    _function: ClassVar[staticmethod[..., Tensor]]

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None,
        padding: Sizes,
        data_format: str,
        output_size: Sizes | None,
        name: str | None,
    ) -> None:
        super().__init__()
        self.ksize = kernel_size
        self.stride = stride
        self.padding = padding
        self.data_format = data_format
        self.output_size = output_size
        self.name = name

    def forward(self, x: Tensor, indices: Tensor, output_size: Sizes | None = None) -> Tensor:
        size = self.output_size if output_size is None else output_size
        return self._function(
            x, indices, self.ksize, self.stride, self.padding, self.data_format, size
        )

    def extra_repr(self) -> str:
        return describe(output_size=self.output_size)


class MaxUnPool1D(_MaxUnPool):
    """Puts the maxima from `MaxPool1D` back where they were, among zeros.

    Args:
        kernel_size, stride, padding, data_format, output_size: As in `functional.max_unpool1d`.

    Examples:
        >>> maxima, indices = nn.MaxPool1D(2, return_mask=True)(paddle.ones([1, 1, 4]))
        >>> list(nn.MaxUnPool1D(2)(maxima, indices).shape)
        [1, 1, 4]
    """

    _function = staticmethod(F.max_unpool1d)

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        data_format: str = "NCL",
        output_size: Sizes | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, padding, data_format, output_size, name)


class MaxUnPool2D(_MaxUnPool):
    """Puts the maxima from `MaxPool2D` back where they were, among zeros.

    Args:
        kernel_size, stride, padding, data_format, output_size: As in `functional.max_unpool2d`.

    Examples:
        >>> maxima, indices = nn.MaxPool2D(2, return_mask=True)(paddle.ones([1, 1, 4, 4]))
        >>> list(nn.MaxUnPool2D(2)(maxima, indices).shape)
        [1, 1, 4, 4]
    """

    _function = staticmethod(F.max_unpool2d)

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        data_format: str = "NCHW",
        output_size: Sizes | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, padding, data_format, output_size, name)


class MaxUnPool3D(_MaxUnPool):
    """Puts the maxima from `MaxPool3D` back where they were, among zeros.

    Args:
        kernel_size, stride, padding, data_format, output_size: As in `functional.max_unpool3d`.

    Examples:
        >>> maxima, indices = nn.MaxPool3D(2, return_mask=True)(paddle.ones([1, 1, 4, 4, 4]))
        >>> list(nn.MaxUnPool3D(2)(maxima, indices).shape)
        [1, 1, 4, 4, 4]
    """

    _function = staticmethod(F.max_unpool3d)

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        data_format: str = "NCDHW",
        output_size: Sizes | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, padding, data_format, output_size, name)


MaxUnpool1d = MaxUnPool1D
MaxUnpool2d = MaxUnPool2D
MaxUnpool3d = MaxUnPool3D
