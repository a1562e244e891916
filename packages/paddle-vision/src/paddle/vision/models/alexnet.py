"""AlexNet (Krizhevsky et al., 2012)."""

from __future__ import annotations

from typing import cast

from paddle import Tensor, nn
from paddle.nn import functional as F
from paddle.vision.models._common import scaled_dropout, uniform
from paddle.vision.models._pretrained import variant

__all__ = ["AlexNet", "alexnet"]

_FEATURES = 256 * 6 * 6


def _conv(incoming: int, outgoing: int, kernel: int, stride: int, padding: int) -> nn.Conv2D:
    start = uniform((incoming * kernel * kernel) ** -0.5)
    return nn.Conv2D(
        incoming, outgoing, kernel, stride, padding, weight_attr=start, bias_attr=start
    )


def _linear(incoming: int, outgoing: int) -> nn.Linear:
    start = uniform(_FEATURES**-0.5)
    return nn.Linear(incoming, outgoing, start, start)


class _PooledConv(nn.Layer):
    def __init__(self, conv: nn.Conv2D) -> None:
        super().__init__()
        self.relu = nn.ReLU()
        self._conv = conv
        self._pool = nn.MaxPool2D(3, 2)

    def forward(self, x: Tensor) -> Tensor:
        return cast(Tensor, self._pool(self.relu(self._conv(x))))


class AlexNet(nn.Layer):
    """Five convolutions and three linear layers, for images that are 224 pixels square.

    Args:
        num_classes: The number of scores; 0 or less leaves the classifier out.

    Examples:
        >>> list(paddle.vision.models.AlexNet(0)(paddle.ones([1, 3, 64, 64])).shape)
        [1, 256, 1, 1]
    """

    def __init__(self, num_classes: int = 1000) -> None:
        super().__init__()
        self.num_classes = num_classes
        self._conv1 = _PooledConv(_conv(3, 64, 11, 4, 2))
        self._conv2 = _PooledConv(_conv(64, 192, 5, 1, 2))
        self._conv3 = _conv(192, 384, 3, 1, 1)
        self._conv4 = _conv(384, 256, 3, 1, 1)
        self._conv5 = _PooledConv(_conv(256, 256, 3, 1, 1))
        if num_classes > 0:
            self._drop1 = scaled_dropout(0.5)
            self._fc6 = _linear(_FEATURES, 4096)
            self._drop2 = scaled_dropout(0.5)
            self._fc7 = _linear(4096, 4096)
            self._fc8 = _linear(4096, num_classes)

    def forward(self, inputs: Tensor) -> Tensor:
        x: Tensor = self._conv2(self._conv1(inputs))
        x = self._conv5(F.relu(self._conv4(F.relu(self._conv3(x)))))
        if self.num_classes > 0:
            x = F.relu(self._fc6(self._drop1(x.flatten(1))))
            x = self._fc8(F.relu(self._fc7(self._drop2(x))))
        return cast(Tensor, x)


alexnet = variant("alexnet", "AlexNet.", AlexNet)
