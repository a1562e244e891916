"""The networks under test, built from the same layers in either framework."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .frameworks import Framework

IMAGE_CLASSES = 1000
VOCABULARY = 8192

# Expansion, channels, blocks and first stride of each stage of MobileNetV2.
MOBILENET_STAGES = [
    (1, 16, 1, 1),
    (6, 24, 2, 2),
    (6, 32, 3, 2),
    (6, 64, 4, 2),
    (6, 96, 3, 1),
    (6, 160, 3, 2),
    (6, 320, 1, 1),
]


def _joined(fw: Framework, forward: Callable[..., Any], first: Any, second: Any) -> Any:
    """A layer that owns two others, and computes `forward(first, second, x)`."""

    class Joined(fw.layer_class):
        def __init__(self) -> None:
            super().__init__()
            self.first, self.second = first, second

        def forward(self, x: Any) -> Any:
            return forward(self.first, self.second, x)

    return Joined()


def _residual(fw: Framework, body: Sequence[Any], shortcut: Any) -> Any:
    return _joined(fw, lambda f, g, x: f(x) + g(x), fw.nn.Sequential(*body), shortcut)


def _conv(
    fw: Framework, inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1
) -> Any:
    conv = fw.layer2d("Conv", inputs, outputs, size, stride, size // 2, groups=groups, **fw.no_bias)
    return fw.nn.Sequential(conv, fw.layer2d("BatchNorm", outputs))


def _classifier(fw: Framework, features: Sequence[Any], channels: int) -> Any:
    pool, scores = fw.layer2d("AdaptiveAvgPool", 1), fw.nn.Linear(channels, IMAGE_CLASSES)
    return fw.nn.Sequential(*features, pool, fw.nn.Flatten(), scores)


def mlp(fw: Framework) -> Any:
    nn = fw.nn
    return nn.Sequential(
        nn.Linear(32, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 10)
    )


def lenet(fw: Framework) -> Any:
    nn = fw.nn
    return nn.Sequential(
        *(fw.layer2d("Conv", 1, 6, 3, padding=1), nn.ReLU(), fw.layer2d("MaxPool", 2, 2)),
        *(fw.layer2d("Conv", 6, 16, 5), nn.ReLU(), fw.layer2d("MaxPool", 2, 2)),
        *(nn.Flatten(), nn.Linear(400, 120), nn.Linear(120, 84), nn.Linear(84, 10)),
    )


def resnet(fw: Framework, depth: int) -> Any:
    """ResNet-18 or ResNet-50."""
    nn, channels = fw.nn, 64
    blocks, expansion = {18: ([2, 2, 2, 2], 1), 50: ([3, 4, 6, 3], 4)}[depth]
    layers = [_conv(fw, 3, channels, 7, 2), nn.ReLU(), fw.layer2d("MaxPool", 3, 2, 1)]
    for stage, count in enumerate(blocks):
        width = 64 * 2**stage
        outputs = width * expansion
        for block in range(count):
            stride = 2 if stage > 0 and block == 0 else 1
            if expansion == 1:
                body = [
                    _conv(fw, channels, width, 3, stride),
                    nn.ReLU(),
                    _conv(fw, width, width, 3),
                ]
            else:
                body = [_conv(fw, channels, width, 1), nn.ReLU()]
                body += [
                    _conv(fw, width, width, 3, stride),
                    nn.ReLU(),
                    _conv(fw, width, outputs, 1),
                ]
            shortcut = (
                nn.Identity() if channels == outputs else _conv(fw, channels, outputs, 1, stride)
            )
            layers += [_residual(fw, body, shortcut), nn.ReLU()]
            channels = outputs
    return _classifier(fw, layers, channels)


def mobilenet(fw: Framework) -> Any:
    nn, channels = fw.nn, 32
    layers = [_conv(fw, 3, channels, 3, 2), nn.ReLU6()]
    for expansion, outputs, count, stride in MOBILENET_STAGES:
        for block in range(count):
            width = channels * expansion
            body = [_conv(fw, channels, width, 1), nn.ReLU6()] if expansion > 1 else []
            body += [_conv(fw, width, width, 3, 1 if block else stride, groups=width), nn.ReLU6()]
            body += [_conv(fw, width, outputs, 1)]
            layers += [_residual(fw, body, nn.Identity())] if block else body
            channels = outputs
    return _classifier(fw, [*layers, _conv(fw, channels, 1280, 1), nn.ReLU6()], 1280)


def encoder(fw: Framework, depth: int, width: int) -> Any:
    """A transformer that scores the vocabulary at every position."""
    nn = fw.nn
    blocks = [
        nn.TransformerEncoderLayer(width, width // 64, 4 * width, 0.1, "gelu", **fw.batch_first)
        for _ in range(depth)
    ]
    embed, score = nn.Embedding(VOCABULARY, width), nn.Linear(width, VOCABULARY)
    return nn.Sequential(embed, *blocks, nn.Flatten(0, 1), score)


def lstm(fw: Framework) -> Any:
    """Classifies a sequence from the last output of two LSTM layers."""
    layers = fw.nn.LSTM(128, 256, 2, **fw.batch_first), fw.nn.Linear(256, 10)
    return _joined(fw, lambda rnn, score, x: score(rnn(x)[0][:, -1]), *layers)


def odd(fw: Framework) -> Any:
    """Channel counts that no vector width divides."""
    stages = [
        (3, 19, 5, 1),
        (19, 37, 3, 2),
        (37, 37, 3, 1),
        (37, 75, 1, 1),
        (75, 75, 5, 2, 75),
        (75, 101, 3, 1),
    ]
    return _classifier(
        fw, [part for stage in stages for part in (_conv(fw, *stage), fw.nn.ReLU())], 101
    )


def unet(fw: Framework) -> Any:
    nn = fw.nn

    def pair(inputs: int, outputs: int) -> list[Any]:
        return [_conv(fw, inputs, outputs, 3), nn.ReLU(), _conv(fw, outputs, outputs, 3), nn.ReLU()]

    def level(inputs: int, width: int) -> Any:
        if width == 256:
            return nn.Sequential(*pair(inputs, width))
        grow = nn.Upsample(scale_factor=2, mode="bilinear")
        below = nn.Sequential(fw.layer2d("MaxPool", 2, 2), level(width, 2 * width), grow)
        skip = _joined(fw, lambda f, g, x: fw.lib.concat([f(x), g(x)], 1), nn.Identity(), below)
        return nn.Sequential(*pair(inputs, width), skip, *pair(3 * width, width))

    return _classifier(fw, [level(3, 32)], 32)


def feed_forward(fw: Framework, width: int) -> list[Any]:
    nn = fw.nn
    return [
        nn.LayerNorm(width),
        nn.Linear(width, 4 * width),
        nn.GELU(),
        nn.Linear(4 * width, width),
    ]


def vit(fw: Framework) -> Any:
    """The size of ViT-Tiny."""
    nn = fw.nn
    blocks = [
        nn.TransformerEncoderLayer(192, 3, 768, 0.0, "gelu", **fw.batch_first) for _ in range(12)
    ]
    patches = fw.layer2d("Conv", 3, 192, 16, 16)
    body = _joined(
        fw, lambda f, g, x: g(f(x).flatten(2).mT).mean(1), patches, nn.Sequential(*blocks)
    )
    return nn.Sequential(body, nn.Linear(192, IMAGE_CLASSES))
