"""VGG (Simonyan and Zisserman, 2014)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, Protocol, cast

from paddle import Tensor, nn
from paddle.vision.models._pretrained import build, describe

__all__ = ["VGG", "vgg11", "vgg13", "vgg16", "vgg19"]

_STAGE_CHANNELS = (64, 128, 256, 512, 512)


def make_layers(cfg: Sequence[int | Literal["M"]], batch_norm: bool = False) -> nn.Sequential:
    """The convolutional part of a VGG.

    Args:
        cfg: The channels of each 3x3 convolution, with "M" for each max pooling between them.
        batch_norm: Whether a batch normalisation follows each convolution.

    Examples:
        >>> len(paddle.vision.models.vgg.make_layers([8, "M", 16]))
        5
    """
    layers: list[nn.Layer] = []
    channels = 3
    for entry in cfg:
        if entry == "M":
            layers.append(nn.MaxPool2D(2, 2))
            continue
        layers.append(nn.Conv2D(channels, entry, 3, padding=1))
        if batch_norm:
            layers.append(nn.BatchNorm2D(entry))
        layers.append(nn.ReLU())
        channels = entry
    return nn.Sequential(*layers)


class VGG(nn.Layer):
    """A stack of convolutions followed by three linear layers.

    Args:
        features: The convolutions, which must end in 512 channels; see `vgg.make_layers`.
        num_classes: The number of scores; 0 or less leaves the classifier out.
        with_pool: Whether to average the last feature map down to 7x7.

    Examples:
        >>> features = paddle.vision.models.vgg.make_layers([8, "M", 512])
        >>> list(paddle.vision.models.VGG(features, 0)(paddle.ones([1, 3, 14, 14])).shape)
        [1, 512, 7, 7]
    """

    def __init__(self, features: nn.Layer, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.features = features
        self.num_classes = num_classes
        self.with_pool = with_pool
        if with_pool:
            self.avgpool = nn.AdaptiveAvgPool2D((7, 7))
        if num_classes > 0:
            self.classifier = nn.Sequential(
                nn.Linear(512 * 7 * 7, 4096),
                nn.ReLU(),
                nn.Dropout(),
                nn.Linear(4096, 4096),
                nn.ReLU(),
                nn.Dropout(),
                nn.Linear(4096, num_classes),
            )

    def forward(self, x: Tensor) -> Tensor:
        x = self.features(x)
        if self.with_pool:
            x = self.avgpool(x)
        if self.num_classes > 0:
            x = self.classifier(x.flatten(1))
        return cast(Tensor, x)


class _Builder(Protocol):
    def __call__(
        self, pretrained: bool = False, batch_norm: bool = False, **kwargs: Any
    ) -> VGG: ...


def _vgg(*convolutions: int) -> _Builder:
    """The variant with so many convolutions in each stage."""
    depth = sum(convolutions) + 3
    plan: list[int | Literal["M"]] = []
    for channels, count in zip(_STAGE_CHANNELS, convolutions, strict=True):
        plan += [*[channels] * count, "M"]

    def builder(pretrained: bool = False, batch_norm: bool = False, **kwargs: Any) -> VGG:
        weights = f"vgg{depth}" + (" with batch_norm" if batch_norm else "")
        return build(weights, pretrained, lambda: VGG(make_layers(plan, batch_norm), **kwargs))

    argument = "batch_norm: Whether a batch normalisation follows each convolution."
    describe(builder, f"vgg{depth}", f"VGG of {depth} layers.", VGG, argument)
    return builder


vgg11 = _vgg(1, 1, 2, 2, 2)
vgg13 = _vgg(2, 2, 2, 2, 2)
vgg16 = _vgg(2, 2, 3, 3, 3)
vgg19 = _vgg(2, 2, 4, 4, 4)
