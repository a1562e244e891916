"""MobileNet (Howard et al., 2017)."""

from __future__ import annotations

from typing import cast

from paddle import Tensor, nn
from paddle.vision.models._pretrained import scalable
from paddle.vision.ops.blocks import ConvNormActivation

__all__ = ["MobileNetV1", "mobilenet_v1"]

# The name, the channels and the stride of each separable convolution.
_BLOCKS = (
    ("conv2_1", 64, 1),
    ("conv2_2", 128, 2),
    ("conv3_1", 128, 1),
    ("conv3_2", 256, 2),
    ("conv4_1", 256, 1),
    ("conv4_2", 512, 2),
    *((f"conv5_{number}", 512, 1) for number in range(1, 6)),
    ("conv5_6", 1024, 2),
    ("conv6", 1024, 1),
)


def _separable(incoming: int, outgoing: int, stride: int) -> nn.Sequential:
    return nn.Sequential(
        ("_depthwise_conv", ConvNormActivation(incoming, incoming, 3, stride, groups=incoming)),
        ("_pointwise_conv", ConvNormActivation(incoming, outgoing, 1)),
    )


class MobileNetV1(nn.Layer):
    """A stack of depthwise separable convolutions.

    Args:
        scale: Multiplies the channels of every layer.
        num_classes: The number of scores; 0 or less leaves the classifier out.
        with_pool: Whether to average the last feature map over its positions.

    Examples:
        >>> list(paddle.vision.models.MobileNetV1(0.25, 5)(paddle.ones([1, 3, 32, 32])).shape)
        [1, 5]
    """

    def __init__(self, scale: float = 1.0, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.scale = scale
        self.num_classes = num_classes
        self.with_pool = with_pool
        channels = int(32 * scale)
        self.conv1 = ConvNormActivation(3, channels, 3, stride=2)
        self.dwsl: list[nn.Layer] = []
        for name, width, stride in _BLOCKS:
            incoming, channels = channels, int(width * scale)
            self.dwsl.append(self.add_sublayer(name, _separable(incoming, channels, stride)))
        if with_pool:
            self.pool2d_avg = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self.fc = nn.Linear(channels, num_classes)

    def forward(self, x: Tensor) -> Tensor:
        x = self.conv1(x)
        for block in self.dwsl:
            x = block(x)
        if self.with_pool:
            x = self.pool2d_avg(x)
        if self.num_classes > 0:
            x = self.fc(x.flatten(1))
        return cast(Tensor, x)


mobilenet_v1 = scalable("mobilenet_v1", "MobileNet v1.", MobileNetV1, "mobilenetv1_")
