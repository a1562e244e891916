"""The building block that most convolutional networks share."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from paddle import nn

__all__ = ["ConvNormActivation"]


class ConvNormActivation(nn.Sequential):
    """A convolution, a normalisation and an activation, in that order.

    Args:
        in_channels, out_channels, kernel_size, stride, groups, dilation: As in `nn.Conv2D`.
        padding: By default, what keeps the size of the image at a stride of 1.
        norm_layer: Makes the normalisation from the number of channels; None leaves it out.
        activation_layer: Makes the activation; None leaves it out.
        bias: Whether the convolution adds one; by default, only if no normalisation follows.

    Examples:
        >>> block = paddle.vision.ops.ConvNormActivation(3, 8, stride=2)
        >>> list(block(paddle.ones([1, 3, 6, 6])).shape)
        [1, 8, 3, 3]
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int | Sequence[int] = 3,
        stride: int | Sequence[int] = 1,
        padding: int | Sequence[int] | str | None = None,
        groups: int = 1,
        norm_layer: Callable[[int], nn.Layer] | None = nn.BatchNorm2D,
        activation_layer: Callable[[], nn.Layer] | None = nn.ReLU,
        dilation: int = 1,
        bias: bool | None = None,
    ) -> None:
        if padding is None:
            if isinstance(kernel_size, Sequence):
                padding = [(size - 1) // 2 * dilation for size in kernel_size]
            else:
                padding = (kernel_size - 1) // 2 * dilation
        has_bias = norm_layer is None if bias is None else bias
        layers: list[nn.Layer] = [
            nn.Conv2D(
                in_channels,
                out_channels,
                kernel_size,
                stride,
                padding,
                dilation,
                groups,
                bias_attr=None if has_bias else False,
            )
        ]
        if norm_layer is not None:
            layers.append(norm_layer(out_channels))
        if activation_layer is not None:
            layers.append(activation_layer())
        super().__init__(*layers)
