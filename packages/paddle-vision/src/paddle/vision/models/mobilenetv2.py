"""MobileNet v2 (Sandler et al., 2018)."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import cast

from paddle import Tensor, nn
from paddle.vision.models._common import round_channels
from paddle.vision.models._pretrained import scalable
from paddle.vision.ops.blocks import ConvNormActivation

__all__ = ["MobileNetV2", "mobilenet_v2"]

# The expansion, the channels, the number of blocks and the first stride of each stage.
_STAGES = (
    (1, 16, 1, 1),
    (6, 24, 2, 2),
    (6, 32, 3, 2),
    (6, 64, 4, 2),
    (6, 96, 3, 1),
    (6, 160, 3, 2),
    (6, 320, 1, 1),
)

_conv = partial(ConvNormActivation, activation_layer=nn.ReLU6)


class InvertedResidual(nn.Layer):
    """Expands, convolves depthwise and projects back, adding the input if the shapes agree."""

    def __init__(
        self,
        inp: int,
        oup: int,
        stride: int,
        expand_ratio: float,
        norm_layer: Callable[[int], nn.Layer] = nn.BatchNorm2D,
    ) -> None:
        super().__init__()
        self.stride = stride
        self.use_res_connect = stride == 1 and inp == oup
        hidden = round(inp * expand_ratio)
        expansion = [] if expand_ratio == 1 else [_conv(inp, hidden, 1, norm_layer=norm_layer)]
        self.conv = nn.Sequential(
            *expansion,
            _conv(hidden, hidden, 3, stride, groups=hidden, norm_layer=norm_layer),
            nn.Conv2D(hidden, oup, 1, bias_attr=False),
            norm_layer(oup),
        )

    def forward(self, x: Tensor) -> Tensor:
        return cast(Tensor, x + self.conv(x) if self.use_res_connect else self.conv(x))


class MobileNetV2(nn.Layer):
    """A stack of inverted residual blocks with linear bottlenecks.

    Args:
        scale: Multiplies the channels of every layer.
        num_classes: The number of scores; 0 or less leaves the classifier out.
        with_pool: Whether to average the last feature map over its positions.

    Examples:
        >>> list(paddle.vision.models.MobileNetV2(0.25, 5)(paddle.ones([1, 3, 32, 32])).shape)
        [1, 5]
    """

    def __init__(self, scale: float = 1.0, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.num_classes = num_classes
        self.with_pool = with_pool
        self.last_channel = round_channels(1280 * max(scale, 1.0))
        channels = round_channels(32 * scale)
        layers: list[nn.Layer] = [_conv(3, channels, 3, stride=2)]
        for expansion, width, count, first_stride in _STAGES:
            for stride in (first_stride, *[1] * (count - 1)):
                incoming, channels = channels, round_channels(width * scale)
                layers.append(InvertedResidual(incoming, channels, stride, expansion))
        self.features = nn.Sequential(*layers, _conv(channels, self.last_channel, 1))
        if with_pool:
            self.pool2d_avg = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self.classifier = nn.Sequential(
                nn.Dropout(0.2), nn.Linear(self.last_channel, num_classes)
            )

    def forward(self, x: Tensor) -> Tensor:
        x = self.features(x)
        if self.with_pool:
            x = self.pool2d_avg(x)
        if self.num_classes > 0:
            x = self.classifier(x.flatten(1))
        return cast(Tensor, x)


mobilenet_v2 = scalable("mobilenet_v2", "MobileNet v2.", MobileNetV2, "mobilenet_v2_x")
