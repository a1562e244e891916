"""Small pieces that several model families use."""

from __future__ import annotations

from paddle import nn
from paddle.framework.param_attr import ParamAttr


def uniform(bound: float) -> ParamAttr:
    """Parameters that start evenly spread between `-bound` and `bound`."""
    return ParamAttr(initializer=nn.initializer.Uniform(-bound, bound))


def scaled_dropout(p: float) -> nn.Dropout:
    """Dropout as first published: activations are scaled down in evaluation."""
    return nn.Dropout(p, mode="downscale_in_infer")


def round_channels(channels: float, multiple: int = 8) -> int:
    """The nearest multiple, but never more than a tenth below `channels`."""
    rounded = max(multiple, int(channels + multiple / 2) // multiple * multiple)
    return rounded + multiple if rounded < 0.9 * channels else rounded
