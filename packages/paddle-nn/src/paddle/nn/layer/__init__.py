"""The built-in layers, by family."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.nn.layer.activation import *
from paddle.nn.layer.common import *
from paddle.nn.layer.container import *
from paddle.nn.layer.conv import *
from paddle.nn.layer.distance import *
from paddle.nn.layer.layers import *
from paddle.nn.layer.loss import *
from paddle.nn.layer.norm import *
from paddle.nn.layer.pooling import *
from paddle.nn.layer.rnn import *
from paddle.nn.layer.transformer import *
from paddle.nn.layer.vision import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
