"""DenseNet (Huang et al., 2016)."""

from __future__ import annotations

from typing import cast

import paddle
from paddle import Tensor, nn
from paddle._errors import require
from paddle.vision.models._common import scaled_dropout, uniform
from paddle.vision.models._pretrained import Builder, variant

__all__ = ["DenseNet", "densenet121", "densenet161", "densenet169", "densenet201", "densenet264"]

# For each depth: the channels that a layer adds, and the layers of each block.
_PLANS = {
    121: (32, (6, 12, 24, 16)),
    161: (48, (6, 12, 36, 24)),
    169: (32, (6, 12, 32, 32)),
    201: (32, (6, 12, 48, 32)),
    264: (32, (6, 12, 64, 48)),
}


def _preactivated_conv(incoming: int, outgoing: int, kernel: int) -> nn.Sequential:
    return nn.Sequential(
        ("_batch_norm", nn.BatchNorm(incoming, act="relu")),
        ("_conv", nn.Conv2D(incoming, outgoing, kernel, padding=kernel // 2, bias_attr=False)),
    )


class _DenseLayer(nn.Layer):
    """Appends `growth` new channels to those that it is given."""

    def __init__(self, incoming: int, growth: int, bn_size: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.bn_ac_func1 = _preactivated_conv(incoming, bn_size * growth, 1)
        self.bn_ac_func2 = _preactivated_conv(bn_size * growth, growth, 3)
        if dropout:
            self.dropout_func = scaled_dropout(dropout)

    def forward(self, x: Tensor) -> Tensor:
        new = self.bn_ac_func2(self.bn_ac_func1(x))
        return paddle.concat([x, self.dropout_func(new) if self.dropout else new], axis=1)


class DenseNet(nn.Layer):
    """A network in which each layer of a block sees the outputs of all those before it.

    Args:
        layers: 121, 161, 169, 201 or 264.
        bn_size: How many times wider each layer's bottleneck is than its output.
        dropout: The share of each layer's outputs to drop in training.
        num_classes: The number of scores; 0 or less leaves the classifier out.
        with_pool: Whether to average the last feature map over its positions.

    Examples:
        >>> list(paddle.vision.models.DenseNet(bn_size=1)(paddle.ones([1, 3, 32, 32])).shape)
        [1, 1000]
    """

    def __init__(
        self,
        layers: int = 121,
        bn_size: int = 4,
        dropout: float = 0.0,
        num_classes: int = 1000,
        with_pool: bool = True,
    ) -> None:
        super().__init__()
        require(layers in _PLANS, f"layers must be one of {list(_PLANS)}, but is {layers!r}.")
        self.num_classes = num_classes
        self.with_pool = with_pool
        growth, self.block_config = _PLANS[layers]
        channels = 2 * growth
        self.conv1_func = nn.Sequential(
            ("_conv", nn.Conv2D(3, channels, 7, stride=2, padding=3, bias_attr=False)),
            ("_batch_norm", nn.BatchNorm(channels, act="relu")),
        )
        self.pool2d_max = nn.MaxPool2D(3, stride=2, padding=1)
        self.dense_block_func_list: list[nn.Layer] = []
        self.transition_func_list: list[nn.Layer] = []
        for stage, count in enumerate(self.block_config, 2):
            block = nn.Sequential()
            for number in range(1, count + 1):
                layer = _DenseLayer(channels, growth, bn_size, dropout)
                block.add_sublayer(f"conv{stage}_{number}", layer)
                channels += growth
            self.dense_block_func_list.append(self.add_sublayer(f"db_conv_{stage}", block))
            if len(self.dense_block_func_list) < len(self.block_config):
                transition = nn.Sequential(
                    ("conv_ac_func", _preactivated_conv(channels, channels // 2, 1)),
                    ("pool2d_avg", nn.AvgPool2D(2, 2)),
                )
                self.add_sublayer(f"tr_conv{stage}_blk", transition)
                self.transition_func_list.append(transition)
                channels //= 2
        self.batch_norm = nn.BatchNorm(channels, act="relu")
        if with_pool:
            self.pool2d_avg = nn.AdaptiveAvgPool2D(1)
        if num_classes > 0:
            self.out = nn.Linear(channels, num_classes, uniform(channels**-0.5))

    def forward(self, input: Tensor) -> Tensor:
        x: Tensor = self.pool2d_max(self.conv1_func(input))
        *blocks, last = self.dense_block_func_list
        for block, transition in zip(blocks, self.transition_func_list, strict=True):
            x = transition(block(x))
        x = self.batch_norm(last(x))
        if self.with_pool:
            x = self.pool2d_avg(x)
        if self.num_classes > 0:
            x = self.out(x.flatten(1))
        return cast(Tensor, x)


def _densenet(layers: int) -> Builder[DenseNet]:
    return variant(f"densenet{layers}", f"DenseNet of {layers} layers.", DenseNet, layers=layers)


densenet121 = _densenet(121)
densenet161 = _densenet(161)
densenet169 = _densenet(169)
densenet201 = _densenet(201)
densenet264 = _densenet(264)
