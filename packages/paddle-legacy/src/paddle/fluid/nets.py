"""Common groups of layers."""

from __future__ import annotations

from typing import Any

from paddle import Tensor, static
from paddle.fluid import layers

__all__ = ["simple_img_conv_pool"]


def simple_img_conv_pool(
    input: Tensor,
    num_filters: int,
    filter_size: Any,
    pool_size: Any,
    pool_stride: Any,
    pool_padding: Any = 0,
    pool_type: str = "max",
    global_pooling: bool = False,
    conv_stride: Any = 1,
    conv_padding: Any = 0,
    conv_dilation: Any = 1,
    conv_groups: int = 1,
    param_attr: Any = None,
    bias_attr: Any = None,
    act: str | None = None,
    use_cudnn: bool = True,
) -> Tensor:
    """`layers.conv2d`, then `layers.pool2d`."""
    geometry = filter_size, conv_stride, conv_padding, conv_dilation, conv_groups
    features = static.nn.conv2d(input, num_filters, *geometry, param_attr, bias_attr, act=act)
    return layers.pool2d(features, pool_size, pool_type, pool_stride, pool_padding, global_pooling)
