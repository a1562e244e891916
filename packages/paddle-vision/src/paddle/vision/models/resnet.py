"""ResNet (He et al., 2015), with its grouped (ResNeXt) and wide variants."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar, cast

from paddle import Tensor, nn
from paddle.vision.models._pretrained import Builder, variant

__all__ = [
    "ResNet",
    "resnet18",
    "resnet34",
    "resnet50",
    "resnet101",
    "resnet152",
    "resnext50_32x4d",
    "resnext50_64x4d",
    "resnext101_32x4d",
    "resnext101_64x4d",
    "resnext152_32x4d",
    "resnext152_64x4d",
    "wide_resnet50_2",
    "wide_resnet101_2",
]

_BLOCKS_PER_STAGE = {
    18: (2, 2, 2, 2),
    34: (3, 4, 6, 3),
    50: (3, 4, 6, 3),
    101: (3, 4, 23, 3),
    152: (3, 8, 36, 3),
}


class _ResidualBlock(nn.Layer):
    """Adds the result of `_residual` to its input, which `downsample` may have to reshape."""

    expansion: ClassVar[int]
    relu: nn.ReLU
    downsample: nn.Layer | None

    def _residual(self, x: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, x: Tensor) -> Tensor:
        residual = self._residual(x)
        return cast(
            Tensor, self.relu(residual + (x if self.downsample is None else self.downsample(x)))
        )


class BasicBlock(_ResidualBlock):
    """A residual block of two 3x3 convolutions.

    Args:
        inplanes, planes: The channels that come in and go out.
        stride: That of the first convolution.
        downsample: Brings the input to the shape of the result, if the two differ.
        groups, base_width: Shape bottlenecks only, so that one `ResNet` can build either block.
        dilation: Must be 1.
        norm_layer: Makes a normalisation from a number of channels; by default `BatchNorm2D`.

    Examples:
        >>> from paddle.vision.models.resnet import BasicBlock
        >>> list(BasicBlock(4, 4)(paddle.ones([1, 4, 5, 5])).shape)
        [1, 4, 5, 5]
    """

    expansion = 1

    def __init__(
        self,
        inplanes: int,
        planes: int,
        stride: int = 1,
        downsample: nn.Layer | None = None,
        groups: int = 1,
        base_width: int = 64,
        dilation: int = 1,
        norm_layer: Callable[[int], nn.Layer] | None = None,
    ) -> None:
        super().__init__()
        if dilation > 1:
            raise NotImplementedError(f"BasicBlock: dilation must be 1, but is {dilation}.")
        norm = norm_layer or nn.BatchNorm2D
        self.conv1 = nn.Conv2D(inplanes, planes, 3, stride, padding=1, bias_attr=False)
        self.bn1 = norm(planes)
        self.relu = nn.ReLU()
        self.conv2 = nn.Conv2D(planes, planes, 3, padding=1, bias_attr=False)
        self.bn2 = norm(planes)
        self.downsample = downsample
        self.stride = stride

    def _residual(self, x: Tensor) -> Tensor:
        return cast(Tensor, self.bn2(self.conv2(self.relu(self.bn1(self.conv1(x))))))


class BottleneckBlock(_ResidualBlock):
    """A residual block that narrows, convolves, and widens to four times `planes`.

    Args:
        inplanes, downsample, norm_layer: As in `BasicBlock`.
        planes: A quarter of the channels that go out.
        stride, groups, dilation: Those of the 3x3 convolution.
        base_width: The channels of each of its groups, for every 64 `planes`.

    Examples:
        >>> from paddle.vision.models.resnet import BottleneckBlock
        >>> list(BottleneckBlock(8, 2)(paddle.ones([1, 8, 5, 5])).shape)
        [1, 8, 5, 5]
    """

    expansion = 4

    def __init__(
        self,
        inplanes: int,
        planes: int,
        stride: int = 1,
        downsample: nn.Layer | None = None,
        groups: int = 1,
        base_width: int = 64,
        dilation: int = 1,
        norm_layer: Callable[[int], nn.Layer] | None = None,
    ) -> None:
        super().__init__()
        norm = norm_layer or nn.BatchNorm2D
        width = int(planes * base_width / 64) * groups
        self.conv1 = nn.Conv2D(inplanes, width, 1, bias_attr=False)
        self.bn1 = norm(width)
        self.conv2 = nn.Conv2D(width, width, 3, stride, dilation, dilation, groups, bias_attr=False)
        self.bn2 = norm(width)
        self.conv3 = nn.Conv2D(width, planes * self.expansion, 1, bias_attr=False)
        self.bn3 = norm(planes * self.expansion)
        self.relu = nn.ReLU()
        self.downsample = downsample
        self.stride = stride

    def _residual(self, x: Tensor) -> Tensor:
        x = self.relu(self.bn1(self.conv1(x)))
        x = self.relu(self.bn2(self.conv2(x)))
        return cast(Tensor, self.bn3(self.conv3(x)))


class ResNet(nn.Layer):
    """A residual network of four stages.

    Args:
        block: `BasicBlock` or `BottleneckBlock`.
        depth: 18, 34, 50, 101 or 152.
        width: The `base_width` of the bottlenecks.
        num_classes: The number of scores; 0 or less leaves the classifier out.
        with_pool: Whether to average the last feature map over its positions.
        groups: The groups of the bottlenecks.

    Examples:
        >>> from paddle.vision.models.resnet import BasicBlock, ResNet
        >>> list(ResNet(BasicBlock, 18, num_classes=0)(paddle.ones([1, 3, 32, 32])).shape)
        [1, 512, 1, 1]
    """

    def __init__(
        self,
        block: type[BasicBlock | BottleneckBlock],
        depth: int = 50,
        width: int = 64,
        num_classes: int = 1000,
        with_pool: bool = True,
        groups: int = 1,
    ) -> None:
        super().__init__()
        if depth not in _BLOCKS_PER_STAGE:
            raise KeyError(f"depth must be one of {list(_BLOCKS_PER_STAGE)}, but is {depth!r}.")
        self.groups = groups
        self.base_width = width
        self.num_classes = num_classes
        self.with_pool = with_pool
        self._norm_layer = nn.BatchNorm2D
        self.inplanes = 64
        self.dilation = 1

        self.conv1 = nn.Conv2D(3, self.inplanes, 7, stride=2, padding=3, bias_attr=False)
        self.bn1 = self._norm_layer(self.inplanes)
        self.relu = nn.ReLU()
        self.maxpool = nn.MaxPool2D(3, stride=2, padding=1)
        counts = _BLOCKS_PER_STAGE[depth]
        self.layer1 = self._make_layer(block, 64, counts[0])
        self.layer2 = self._make_layer(block, 128, counts[1], stride=2)
        self.layer3 = self._make_layer(block, 256, counts[2], stride=2)
        self.layer4 = self._make_layer(block, 512, counts[3], stride=2)
        if with_pool:
            self.avgpool = nn.AdaptiveAvgPool2D((1, 1))
        if num_classes > 0:
            self.fc = nn.Linear(self.inplanes, num_classes)

    def _make_layer(
        self,
        block: type[BasicBlock | BottleneckBlock],
        planes: int,
        blocks: int,
        stride: int = 1,
        dilate: bool = False,
    ) -> nn.Sequential:
        """A stage. Subclasses for segmentation pass `dilate` to keep the resolution."""
        norm, dilation = self._norm_layer, self.dilation
        if dilate:
            self.dilation, stride = dilation * stride, 1
        incoming, self.inplanes = self.inplanes, planes * block.expansion
        shortcut = None
        if stride != 1 or incoming != self.inplanes:
            shortcut = nn.Sequential(
                nn.Conv2D(incoming, self.inplanes, 1, stride, bias_attr=False), norm(self.inplanes)
            )
        shape = self.groups, self.base_width
        return nn.Sequential(
            block(incoming, planes, stride, shortcut, *shape, dilation, norm),
            *(block(self.inplanes, planes, 1, None, *shape, 1, norm) for _ in range(1, blocks)),
        )

    def forward(self, x: Tensor) -> Tensor:
        x = self.maxpool(self.relu(self.bn1(self.conv1(x))))
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        if self.with_pool:
            x = self.avgpool(x)
        if self.num_classes > 0:
            x = self.fc(x.flatten(1))
        return cast(Tensor, x)


def _resnet(depth: int) -> Builder[ResNet]:
    block = BasicBlock if depth < 50 else BottleneckBlock
    return variant(f"resnet{depth}", f"ResNet of {depth} layers.", ResNet, block=block, depth=depth)


def _resnext(depth: int, groups: int) -> Builder[ResNet]:
    name = f"resnext{depth}_{groups}x4d"
    summary = f"ResNeXt of {depth} layers, whose bottlenecks have {groups} groups."
    return variant(
        name, summary, ResNet, block=BottleneckBlock, depth=depth, groups=groups, width=4
    )


def _wide_resnet(depth: int) -> Builder[ResNet]:
    name = f"wide_resnet{depth}_2"
    summary = f"ResNet of {depth} layers, with bottlenecks twice as wide."
    return variant(name, summary, ResNet, block=BottleneckBlock, depth=depth, width=128)


resnet18 = _resnet(18)
resnet34 = _resnet(34)
resnet50 = _resnet(50)
resnet101 = _resnet(101)
resnet152 = _resnet(152)
resnext50_32x4d = _resnext(50, 32)
resnext50_64x4d = _resnext(50, 64)
resnext101_32x4d = _resnext(101, 32)
resnext101_64x4d = _resnext(101, 64)
resnext152_32x4d = _resnext(152, 32)
resnext152_64x4d = _resnext(152, 64)
wide_resnet50_2 = _wide_resnet(50)
wide_resnet101_2 = _wide_resnet(101)
