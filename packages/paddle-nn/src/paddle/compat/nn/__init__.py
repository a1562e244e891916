"""Layers with PyTorch's arguments and weight layouts."""

from paddle.compat.nn import functional as functional
from paddle.compat.nn.attention import *
from paddle.compat.nn.layers import *
