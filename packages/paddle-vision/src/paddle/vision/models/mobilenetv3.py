"""MobileNet v3 (Howard et al., 2019)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, cast

from paddle import Tensor, nn
from paddle.vision.models._common import round_channels
from paddle.vision.models._pretrained import scalable
from paddle.vision.ops.blocks import ConvNormActivation

__all__ = ["MobileNetV3Large", "MobileNetV3Small", "mobilenet_v3_large", "mobilenet_v3_small"]


class _Block(NamedTuple):
    kernel: int
    expanded: int
    channels: int
    excites: bool
    activation: Callable[[], nn.Layer]
    stride: int = 1


_SMALL = (
    _Block(3, 16, 16, True, nn.ReLU, stride=2),
    _Block(3, 72, 24, False, nn.ReLU, stride=2),
    _Block(3, 88, 24, False, nn.ReLU),
    _Block(5, 96, 40, True, nn.Hardswish, stride=2),
    *[_Block(5, 240, 40, True, nn.Hardswish)] * 2,
    _Block(5, 120, 48, True, nn.Hardswish),
    _Block(5, 144, 48, True, nn.Hardswish),
    _Block(5, 288, 96, True, nn.Hardswish, stride=2),
    *[_Block(5, 576, 96, True, nn.Hardswish)] * 2,
)
_LARGE = (
    _Block(3, 16, 16, False, nn.ReLU),
    _Block(3, 64, 24, False, nn.ReLU, stride=2),
    _Block(3, 72, 24, False, nn.ReLU),
    _Block(5, 72, 40, True, nn.ReLU, stride=2),
    *[_Block(5, 120, 40, True, nn.ReLU)] * 2,
    _Block(3, 240, 80, False, nn.Hardswish, stride=2),
    _Block(3, 200, 80, False, nn.Hardswish),
    *[_Block(3, 184, 80, False, nn.Hardswish)] * 2,
    _Block(3, 480, 112, True, nn.Hardswish),
    _Block(3, 672, 112, True, nn.Hardswish),
    _Block(5, 672, 160, True, nn.Hardswish, stride=2),
    *[_Block(5, 960, 160, True, nn.Hardswish)] * 2,
)

_conv = partial(ConvNormActivation, norm_layer=partial(nn.BatchNorm2D, momentum=0.99, epsilon=1e-3))


class SqueezeExcitation(nn.Layer):
    """Weighs each channel by a function of the averages of all channels."""

    def __init__(
        self,
        input_channels: int,
        squeeze_channels: int,
        activation: Callable[[], nn.Layer] = nn.ReLU,
        scale_activation: Callable[[], nn.Layer] = nn.Sigmoid,
    ) -> None:
        super().__init__()
        self.avgpool = nn.AdaptiveAvgPool2D(1)
        self.fc1 = nn.Conv2D(input_channels, squeeze_channels, 1)
        self.fc2 = nn.Conv2D(squeeze_channels, input_channels, 1)
        self.activation = activation()
        self.scale_activation = scale_activation()

    def forward(self, x: Tensor) -> Tensor:
        return cast(
            Tensor, x * self.scale_activation(self.fc2(self.activation(self.fc1(self.avgpool(x)))))
        )


class _InvertedResidual(nn.Layer):
    def __init__(self, incoming: int, block: _Block) -> None:
        super().__init__()
        kernel, wide, outgoing, self.use_se, activation, stride = block
        self.use_res_connect = stride == 1 and incoming == outgoing
        self.expand = incoming != wide
        if self.expand:
            self.expand_conv = _conv(incoming, wide, 1, activation_layer=activation)
        self.bottleneck_conv = _conv(
            wide, wide, kernel, stride, groups=wide, activation_layer=activation
        )
        if self.use_se:
            self.mid_se = SqueezeExcitation(
                wide, round_channels(wide // 4), scale_activation=nn.Hardsigmoid
            )
        self.linear_conv = _conv(wide, outgoing, 1, activation_layer=None)

    def forward(self, x: Tensor) -> Tensor:
        wide = self.bottleneck_conv(self.expand_conv(x) if self.expand else x)
        result: Tensor = self.linear_conv(self.mid_se(wide) if self.use_se else wide)
        return x + result if self.use_res_connect else result


class _MobileNetV3(nn.Layer):
    def __init__(
        self, plan: Sequence[_Block], hidden: int, scale: float, num_classes: int, with_pool: bool
    ) -> None:
        super().__init__()
        self.scale = scale
        self.num_classes = num_classes
        self.with_pool = with_pool
        self.last_channel = round_channels(hidden * scale)
        channels = round_channels(16 * scale)
        self.conv = _conv(3, channels, 3, stride=2, activation_layer=nn.Hardswish)
        blocks = []
        for block in plan:
            incoming, channels = channels, round_channels(block.channels * scale)
            scaled = block._replace(
                expanded=round_channels(block.expanded * scale), channels=channels
            )
            blocks.append(_InvertedResidual(incoming, scaled))
        self.blocks = nn.Sequential(*blocks)
        self.lastconv = _conv(channels, 6 * channels, 1, activation_layer=nn.Hardswish)
        if with_pool:
            self.avgpool = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self.classifier = nn.Sequential(
                nn.Linear(6 * channels, self.last_channel),
                nn.Hardswish(),
                nn.Dropout(0.2),
                nn.Linear(self.last_channel, num_classes),
            )

    def forward(self, x: Tensor) -> Tensor:
        x = self.lastconv(self.blocks(self.conv(x)))
        if self.with_pool:
            x = self.avgpool(x)
        if self.num_classes > 0:
            x = self.classifier(x.flatten(1))
        return cast(Tensor, x)


class MobileNetV3Small(_MobileNetV3):
    """The MobileNet v3 of 11 blocks.

    Args:
        scale, num_classes, with_pool: As in `MobileNetV2`.

    Examples:
        >>> list(paddle.vision.models.MobileNetV3Small(0.25, 5)(paddle.ones([1, 3, 32, 32])).shape)
        [1, 5]
    """

    def __init__(self, scale: float = 1.0, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__(_SMALL, 1024, scale, num_classes, with_pool)


class MobileNetV3Large(_MobileNetV3):
    """The MobileNet v3 of 15 blocks.

    Args:
        scale, num_classes, with_pool: As in `MobileNetV2`.

    Examples:
        >>> list(paddle.vision.models.MobileNetV3Large(0.25, 5)(paddle.ones([1, 3, 32, 32])).shape)
        [1, 5]
    """

    def __init__(self, scale: float = 1.0, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__(_LARGE, 1280, scale, num_classes, with_pool)


mobilenet_v3_small = scalable(
    "mobilenet_v3_small", "The small MobileNet v3.", MobileNetV3Small, "mobilenet_v3_small_x"
)
mobilenet_v3_large = scalable(
    "mobilenet_v3_large", "The large MobileNet v3.", MobileNetV3Large, "mobilenet_v3_large_x"
)
