"""SqueezeNet (Iandola et al., 2016)."""

from __future__ import annotations

import paddle
from paddle import Tensor, nn
from paddle._errors import require
from paddle.nn import functional as F
from paddle.vision.models._common import scaled_dropout
from paddle.vision.models._pretrained import variant

__all__ = ["SqueezeNet", "squeezenet1_0", "squeezenet1_1"]

_SQUEEZED_CHANNELS = (16, 16, 32, 32, 48, 48, 64, 64)
_POOLED_MODULES = {"1.0": (3, 7), "1.1": (2, 4)}


class _RectifiedConv(nn.Layer):
    def __init__(self, incoming: int, outgoing: int, kernel: int) -> None:
        super().__init__()
        self._conv = nn.Conv2D(incoming, outgoing, kernel, padding=kernel // 2)

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(self._conv(x))


class _Fire(nn.Layer):
    """Squeezes to few channels, then expands eightfold along a 1x1 and a 3x3 path."""

    def __init__(self, incoming: int, squeezed: int) -> None:
        super().__init__()
        self._conv = _RectifiedConv(incoming, squeezed, 1)
        self._conv_path1 = _RectifiedConv(squeezed, 4 * squeezed, 1)
        self._conv_path2 = _RectifiedConv(squeezed, 4 * squeezed, 3)

    def forward(self, x: Tensor) -> Tensor:
        x = self._conv(x)
        return paddle.concat([self._conv_path1(x), self._conv_path2(x)], axis=1)


class SqueezeNet(nn.Layer):
    """A small, fully convolutional classifier.

    Args:
        version: "1.0", or "1.1", which pools earlier and so computes less.
        num_classes: The number of scores; 0 or less leaves the classifier out.
        with_pool: Whether to average the last feature map over its positions.

    Examples:
        >>> list(paddle.vision.models.SqueezeNet("1.1", 5)(paddle.ones([1, 3, 32, 32])).shape)
        [1, 5]
    """

    def __init__(self, version: str, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        require(version in _POOLED_MODULES, f"version must be '1.0' or '1.1', but is {version!r}.")
        self.version = version
        self.num_classes = num_classes
        self.with_pool = with_pool
        channels, kernel, padding = (96, 7, 0) if version == "1.0" else (64, 3, 1)
        self._conv = nn.Conv2D(3, channels, kernel, 2, padding)
        self._pool = nn.MaxPool2D(3, 2)
        for number, squeezed in enumerate(_SQUEEZED_CHANNELS, 1):
            self.add_sublayer(f"_conv{number}", _Fire(channels, squeezed))
            channels = 8 * squeezed
        # Paddle's checkpoints hold the classifier even when it is not used.
        self._drop = scaled_dropout(0.5)
        self._conv9 = nn.Conv2D(channels, max(num_classes, 0), 1)
        self._avg_pool = nn.AdaptiveAvgPool2D(1)

    def forward(self, inputs: Tensor) -> Tensor:
        x: Tensor = self._pool(F.relu(self._conv(inputs)))
        for number in range(1, len(_SQUEEZED_CHANNELS) + 1):
            x = getattr(self, f"_conv{number}")(x)
            if number in _POOLED_MODULES[self.version]:
                x = self._pool(x)
        if self.num_classes > 0:
            x = self._conv9(self._drop(x))
        if self.with_pool:
            x = self._avg_pool(F.relu(x)).flatten(1)
        return x


squeezenet1_0 = variant("squeezenet1_0", "SqueezeNet 1.0.", SqueezeNet, version="1.0")
squeezenet1_1 = variant("squeezenet1_1", "SqueezeNet 1.1.", SqueezeNet, version="1.1")
