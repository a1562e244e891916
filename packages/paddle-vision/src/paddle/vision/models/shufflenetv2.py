"""ShuffleNet v2 (Ma et al., 2018)."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

import paddle
from paddle import Tensor, nn
from paddle.nn import functional as F
from paddle.vision.models._pretrained import Builder, variant
from paddle.vision.ops.blocks import ConvNormActivation

__all__ = [
    "ShuffleNetV2",
    "shufflenet_v2_swish",
    "shufflenet_v2_x0_5",
    "shufflenet_v2_x0_25",
    "shufflenet_v2_x0_33",
    "shufflenet_v2_x1_0",
    "shufflenet_v2_x1_5",
    "shufflenet_v2_x2_0",
]

Activation = Callable[[], nn.Layer] | None

_ACTIVATIONS: dict[str | None, Activation] = {"relu": nn.ReLU, "swish": nn.Swish, None: None}
_BLOCKS_PER_STAGE = (4, 8, 4)
# For each scale: the channels of the three stages, and of the last convolution.
_CHANNELS = {
    0.25: (24, 48, 96, 512),
    0.33: (32, 64, 128, 512),
    0.5: (48, 96, 192, 1024),
    1.0: (116, 232, 464, 1024),
    1.5: (176, 352, 704, 1024),
    2.0: (224, 488, 976, 2048),
}


def _pointwise(incoming: int, outgoing: int, activation: Activation) -> nn.Layer:
    return ConvNormActivation(incoming, outgoing, 1, activation_layer=activation)


def _depthwise(channels: int, stride: int) -> nn.Layer:
    return ConvNormActivation(channels, channels, 3, stride, groups=channels, activation_layer=None)


def _interleave(left: Tensor, right: Tensor) -> Tensor:
    return F.channel_shuffle(paddle.concat([left, right], axis=1), groups=2)


class _Unit(nn.Layer):
    """Transforms one half of the channels and passes the other on."""

    def __init__(self, channels: int, activation: Activation) -> None:
        super().__init__()
        half = channels // 2
        self._conv_pw = _pointwise(half, half, activation)
        self._conv_dw = _depthwise(half, 1)
        self._conv_linear = _pointwise(half, half, activation)

    def forward(self, x: Tensor) -> Tensor:
        kept, changed = paddle.split(x, 2, axis=1)
        return _interleave(kept, self._conv_linear(self._conv_dw(self._conv_pw(changed))))


class _HalvingUnit(nn.Layer):
    """Halves the resolution along two branches, each of which sees all channels."""

    def __init__(self, incoming: int, outgoing: int, activation: Activation) -> None:
        super().__init__()
        half = outgoing // 2
        self._conv_dw_1 = _depthwise(incoming, 2)
        self._conv_linear_1 = _pointwise(incoming, half, activation)
        self._conv_pw_2 = _pointwise(incoming, half, activation)
        self._conv_dw_2 = _depthwise(half, 2)
        self._conv_linear_2 = _pointwise(half, half, activation)

    def forward(self, x: Tensor) -> Tensor:
        return _interleave(
            self._conv_linear_1(self._conv_dw_1(x)),
            self._conv_linear_2(self._conv_dw_2(self._conv_pw_2(x))),
        )


class ShuffleNetV2(nn.Layer):
    """A light network whose blocks split their channels, and shuffle them afterwards.

    Args:
        scale: The width: 0.25, 0.33, 0.5, 1.0, 1.5 or 2.0.
        act: "relu", "swish" or None.
        num_classes: The number of scores; 0 or less leaves the classifier out.
        with_pool: Whether to average the last feature map over its positions.

    Examples:
        >>> list(paddle.vision.models.ShuffleNetV2(0.25)(paddle.ones([1, 3, 32, 32])).shape)
        [1, 1000]
    """

    def __init__(
        self,
        scale: float = 1.0,
        act: str | None = "relu",
        num_classes: int = 1000,
        with_pool: bool = True,
    ) -> None:
        super().__init__()
        if scale not in _CHANNELS:
            raise NotImplementedError(f"scale must be one of {list(_CHANNELS)}, but is {scale!r}.")
        if act not in _ACTIVATIONS:
            raise RuntimeError(f"act must be one of {list(_ACTIVATIONS)}, but is {act!r}.")
        self.scale = scale
        self.num_classes = num_classes
        self.with_pool = with_pool
        activation = _ACTIVATIONS[act]
        *widths, features = _CHANNELS[scale]
        channels = 24
        self._conv1 = ConvNormActivation(3, channels, 3, stride=2, activation_layer=activation)
        self._max_pool = nn.MaxPool2D(3, stride=2, padding=1)
        self._block_list: list[nn.Layer] = []
        for stage, (width, count) in enumerate(zip(widths, _BLOCKS_PER_STAGE, strict=True), 2):
            units: list[nn.Layer] = [_HalvingUnit(channels, width, activation)]
            units += [_Unit(width, activation) for _ in range(1, count)]
            for number, unit in enumerate(units, 1):
                self._block_list.append(self.add_sublayer(f"{stage}_{number}", unit))
            channels = width
        self._last_conv = _pointwise(channels, features, activation)
        if with_pool:
            self._pool2d_avg = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self._fc = nn.Linear(features, num_classes)

    def forward(self, inputs: Tensor) -> Tensor:
        x: Tensor = self._max_pool(self._conv1(inputs))
        for unit in self._block_list:
            x = unit(x)
        x = self._last_conv(x)
        if self.with_pool:
            x = self._pool2d_avg(x)
        if self.num_classes > 0:
            x = self._fc(x.flatten(1))
        return cast(Tensor, x)


def _shufflenet(scale: float) -> Builder[ShuffleNetV2]:
    name = f"shufflenet_v2_x{scale}".replace(".", "_")
    return variant(name, f"ShuffleNet v2 at {scale} times the width.", ShuffleNetV2, scale=scale)


shufflenet_v2_x0_25 = _shufflenet(0.25)
shufflenet_v2_x0_33 = _shufflenet(0.33)
shufflenet_v2_x0_5 = _shufflenet(0.5)
shufflenet_v2_x1_0 = _shufflenet(1.0)
shufflenet_v2_x1_5 = _shufflenet(1.5)
shufflenet_v2_x2_0 = _shufflenet(2.0)
shufflenet_v2_swish = variant(
    "shufflenet_v2_swish", "ShuffleNet v2 with Swish activations.", ShuffleNetV2, act="swish"
)
