"""Transformer layers that keep their weights in the fused layouts."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.incubate.nn import functional as functional
from paddle.incubate.nn.layer.fused_dropout_add import *
from paddle.incubate.nn.layer.fused_ec_moe import *
from paddle.incubate.nn.layer.fused_linear import *
from paddle.incubate.nn.layer.fused_multi_transformer import *
from paddle.incubate.nn.layer.fused_transformer import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
