"""A fused block that was made for Kunlun accelerators. Here it runs on any device."""

from paddle.incubate.xpu.resnet_block import ResNetBasicBlock

__all__ = ["ResNetBasicBlock"]
