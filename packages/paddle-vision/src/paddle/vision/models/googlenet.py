"""GoogLeNet (Szegedy et al., 2014)."""

from __future__ import annotations

import paddle
from paddle import Tensor, nn
from paddle.nn import functional as F
from paddle.vision.models._common import scaled_dropout, uniform
from paddle.vision.models._pretrained import variant

__all__ = ["GoogLeNet", "googlenet"]


def _conv(incoming: int, outgoing: int, kernel: int, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2D(incoming, outgoing, kernel, stride, kernel // 2, bias_attr=False)
    return nn.Sequential(("_conv", conv))


def _linear(incoming: int, outgoing: int, fan_in: int = 1024) -> nn.Linear:
    return nn.Linear(incoming, outgoing, uniform((3 / fan_in) ** 0.5))


class _Inception(nn.Layer):
    """Four branches side by side. The 3x3 and 5x5 ones take a reduced and a final width."""

    def __init__(
        self, incoming: int, ones: int, threes: tuple[int, int], fives: tuple[int, int], pooled: int
    ) -> None:
        super().__init__()
        self._conv1 = _conv(incoming, ones, 1)
        self._conv3r = _conv(incoming, threes[0], 1)
        self._conv3 = _conv(*threes, 3)
        self._conv5r = _conv(incoming, fives[0], 1)
        self._conv5 = _conv(*fives, 5)
        self._pool = nn.MaxPool2D(3, stride=1, padding=1)
        self._convprj = _conv(incoming, pooled, 1)

    def forward(self, x: Tensor) -> Tensor:
        branches = [
            self._conv1(x),
            self._conv3(self._conv3r(x)),
            self._conv5(self._conv5r(x)),
            self._convprj(self._pool(x)),
        ]
        return F.relu(paddle.concat(branches, axis=1))


class GoogLeNet(nn.Layer):
    """The first Inception network, for images that are 224 pixels square.

    It returns three results: the main classifier's, and those of two auxiliary ones.

    Args:
        num_classes: The number of scores; 0 or less leaves the classifiers out.
        with_pool: Whether to pool the three feature maps that the classifiers read.

    Examples:
        >>> model = paddle.vision.models.GoogLeNet(num_classes=0, with_pool=False)
        >>> [list(features.shape) for features in model(paddle.ones([1, 3, 64, 64]))]
        [[1, 1024, 1, 1], [1, 512, 3, 3], [1, 528, 3, 3]]
    """

    def __init__(self, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.num_classes = num_classes
        self.with_pool = with_pool
        self._conv = _conv(3, 64, 7, stride=2)
        self._pool = nn.MaxPool2D(3, 2)
        self._conv_1 = _conv(64, 64, 1)
        self._conv_2 = _conv(64, 192, 3)
        self._ince3a = _Inception(192, 64, (96, 128), (16, 32), 32)
        self._ince3b = _Inception(256, 128, (128, 192), (32, 96), 64)
        self._ince4a = _Inception(480, 192, (96, 208), (16, 48), 64)
        self._ince4b = _Inception(512, 160, (112, 224), (24, 64), 64)
        self._ince4c = _Inception(512, 128, (128, 256), (24, 64), 64)
        self._ince4d = _Inception(512, 112, (144, 288), (32, 64), 64)
        self._ince4e = _Inception(528, 256, (160, 320), (32, 128), 128)
        self._ince5a = _Inception(832, 256, (160, 320), (32, 128), 128)
        self._ince5b = _Inception(832, 384, (192, 384), (48, 128), 128)
        if with_pool:
            self._pool_5 = nn.AdaptiveAvgPool2D(1)
            self._pool_o1 = nn.AvgPool2D(5, 3)
            self._pool_o2 = nn.AvgPool2D(5, 3)
        if num_classes > 0:
            self._drop = scaled_dropout(0.4)
            self._fc_out = _linear(1024, num_classes)
            self._conv_o1 = _conv(512, 128, 1)
            self._fc_o1 = _linear(1152, 1024, fan_in=2048)
            self._drop_o1 = scaled_dropout(0.7)
            self._out1 = _linear(1024, num_classes)
            self._conv_o2 = _conv(528, 128, 1)
            self._fc_o2 = _linear(1152, 1024, fan_in=2048)
            self._drop_o2 = scaled_dropout(0.7)
            self._out2 = _linear(1024, num_classes)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x = self._pool(self._conv_2(self._conv_1(self._pool(self._conv(inputs)))))
        early = self._ince4a(self._pool(self._ince3b(self._ince3a(x))))
        late = self._ince4d(self._ince4c(self._ince4b(early)))
        main = self._ince5b(self._ince5a(self._pool(self._ince4e(late))))
        if self.with_pool:
            main, early, late = self._pool_5(main), self._pool_o1(early), self._pool_o2(late)
        if self.num_classes > 0:
            main = self._fc_out(self._drop(main).flatten(1))
            # The published weights were trained with a ReLU in the first auxiliary head only.
            early = self._out1(self._drop_o1(F.relu(self._fc_o1(self._conv_o1(early).flatten(1)))))
            late = self._out2(self._drop_o2(self._fc_o2(self._conv_o2(late).flatten(1))))
        return main, early, late


googlenet = variant("googlenet", "GoogLeNet, also known as Inception v1.", GoogLeNet)
