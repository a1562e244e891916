"""Layers that change the shape or the size of their input."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from paddle.nn import functional as F
from paddle.nn.layer._settings import alias, describe, spelled
from paddle.nn.layer.layers import Layer
from paddle.tensor.manipulation import flatten, unflatten

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import ShapeLike
    from paddle.nn.functional._geometry import Sizes
    from paddle.nn.functional.common.resizing import Scales

__all__ = [
    "Flatten",
    "Fold",
    "Identity",
    "Unflatten",
    "Unfold",
    "Upsample",
    "UpsamplingBilinear2D",
    "UpsamplingBilinear2d",
    "UpsamplingNearest2D",
    "UpsamplingNearest2d",
]


class Identity(Layer):
    """Returns its input. It takes any arguments, so that it can stand in for any layer.

    Examples:
        >>> nn.Identity()(paddle.to_tensor([1.0])).tolist()
        [1.0]
    """

    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__()

    def forward(self, input: Tensor) -> Tensor:
        return input


class Flatten(Layer):
    """Merges a run of axes into one.

    Args:
        start_axis, stop_axis: The first and the last axis of the run.

    Examples:
        >>> list(nn.Flatten()(paddle.ones([2, 3, 4])).shape)
        [2, 12]
    """

    def __init__(self, start_axis: int = 1, stop_axis: int = -1) -> None:
        super().__init__()
        self.start_axis = start_axis
        self.stop_axis = stop_axis

    def forward(self, input: Tensor) -> Tensor:
        return flatten(input, self.start_axis, self.stop_axis)


class Unflatten(Layer):
    """Splits one axis into several.

    Args:
        axis, shape: As in `paddle.unflatten`.

    Examples:
        >>> list(nn.Unflatten(1, [3, 4])(paddle.ones([2, 12])).shape)
        [2, 3, 4]
    """

    def __init__(self, axis: int, shape: ShapeLike, name: str | None = None) -> None:
        super().__init__()
        self.axis = axis
        self.shape = shape
        self.name = name

    def forward(self, input: Tensor) -> Tensor:
        return unflatten(input, self.axis, self.shape)

    def extra_repr(self) -> str:
        return describe(axis=self.axis, shape=self.shape, name=self.name)


class Unfold(Layer):
    """Copies each sliding patch of a batch of images into a column.

    Args:
        kernel_sizes, dilations, paddings, strides: As in `functional.unfold`.

    Examples:
        >>> list(nn.Unfold(2)(paddle.ones([1, 3, 4, 4])).shape)
        [1, 12, 9]
    """

    def __init__(
        self,
        kernel_sizes: Sizes,
        dilations: Sizes = 1,
        paddings: Sizes = 0,
        strides: Sizes = 1,
        name: str | None = None,
    ) -> None:
        super().__init__()
        self.kernel_sizes = kernel_sizes
        self.dilations = dilations
        self.paddings = paddings
        self.strides = strides
        self.name = name

    def forward(self, input: Tensor) -> Tensor:
        return F.unfold(input, self.kernel_sizes, self.strides, self.paddings, self.dilations)

    def extra_repr(self) -> str:
        return describe(
            kernel_size=self.kernel_sizes,
            dilation=self.dilations,
            padding=self.paddings,
            stride=self.strides,
            name=self.name,
        )


class Fold(Layer):
    """Puts the columns from `Unfold` back in place, adding where they overlap.

    Args:
        output_sizes, kernel_sizes, dilations, paddings, strides: As in `functional.fold`.

    Examples:
        >>> list(nn.Fold(4, 2)(paddle.ones([1, 12, 9])).shape)
        [1, 3, 4, 4]
    """

    output_size = alias("output_sizes")
    kernel_size = alias("kernel_sizes")
    stride = alias("strides")
    padding = alias("paddings")
    dilation = alias("dilations")

    @spelled(
        output_size="output_sizes",
        kernel_size="kernel_sizes",
        stride="strides",
        padding="paddings",
        dilation="dilations",
    )
    def __init__(
        self,
        output_sizes: Sizes,
        kernel_sizes: Sizes,
        dilations: Sizes = 1,
        paddings: Sizes = 0,
        strides: Sizes = 1,
        name: str | None = None,
    ) -> None:
        super().__init__()
        self.output_sizes = output_sizes
        self.kernel_sizes = kernel_sizes
        self.dilations = dilations
        self.paddings = paddings
        self.strides = strides
        self.name = name

    def forward(self, input: Tensor) -> Tensor:
        return F.fold(
            input, self.output_sizes, self.kernel_sizes, self.strides, self.paddings, self.dilations
        )

    def extra_repr(self) -> str:
        return describe(
            kernel_size=self.kernel_sizes,
            dilation=self.dilations,
            padding=self.paddings,
            stride=self.strides,
            name=self.name,
        )


def _target(size: Sizes | None, scale_factor: Scales | None) -> dict[str, Any]:
    return {"size": size} if scale_factor is None else {"scale_factor": scale_factor}


class Upsample(Layer):
    """Resizes the spatial axes of its input.

    Args:
        size, scale_factor, mode, align_corners, align_mode, data_format, recompute_scale_factor: As
            in `functional.interpolate`.

    Examples:
        >>> list(nn.Upsample(scale_factor=2)(paddle.ones([1, 1, 2, 3])).shape)
        [1, 1, 4, 6]
    """

    def __init__(
        self,
        size: Sizes | None = None,
        scale_factor: Scales | None = None,
        mode: str = "nearest",
        align_corners: bool = False,
        align_mode: int = 0,
        data_format: str | None = None,
        recompute_scale_factor: bool | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__()
        self.size = size
        self.scale_factor = scale_factor
        self.mode = str(mode).lower()
        self.align_corners = align_corners
        self.align_mode = align_mode
        self.data_format = data_format
        self.recompute_scale_factor = recompute_scale_factor
        self.name = name

    def forward(self, x: Tensor) -> Tensor:
        return F.interpolate(
            x,
            self.size,
            self.scale_factor,
            self.mode,
            self.align_corners,
            self.align_mode,
            self.data_format,
            self.recompute_scale_factor,
        )

    def extra_repr(self) -> str:
        return describe(
            **_target(self.size, self.scale_factor),
            mode=self.mode,
            align_corners=self.align_corners,
            align_mode=self.align_mode,
            data_format=self.data_format,
            name=self.name,
        )


class _Upsampling2D(Layer):
    """Resizing of images in a fixed mode."""

    def __init__(
        self,
        size: Sizes | None = None,
        scale_factor: Scales | None = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__()
        self.size = [size, size] if isinstance(size, int) else size
        self.scale_factor = scale_factor
        self.data_format = data_format
        self.name = name

    def extra_repr(self) -> str:
        return describe(
            **_target(self.size, self.scale_factor), data_format=self.data_format, name=self.name
        )


class UpsamplingNearest2D(_Upsampling2D):
    """Resizes images by repeating or skipping pixels.

    Args:
        size, scale_factor, data_format: As in `functional.interpolate`.

    Examples:
        >>> list(nn.UpsamplingNearest2D([4, 5])(paddle.ones([1, 1, 2, 3])).shape)
        [1, 1, 4, 5]
    """

    def forward(self, x: Tensor) -> Tensor:
        return F.interpolate(x, self.size, self.scale_factor, data_format=self.data_format)


class UpsamplingBilinear2D(_Upsampling2D):
    """Resizes images bilinearly, with the corner pixels aligned.

    Args:
        size, scale_factor, data_format: As in `functional.interpolate`.

    Examples:
        >>> list(nn.UpsamplingBilinear2D([4, 5])(paddle.ones([1, 1, 2, 3])).shape)
        [1, 1, 4, 5]
    """

    def forward(self, x: Tensor) -> Tensor:
        return F.interpolate(
            x, self.size, self.scale_factor, "bilinear", True, data_format=self.data_format
        )


UpsamplingBilinear2d = UpsamplingBilinear2D
UpsamplingNearest2d = UpsamplingNearest2D
