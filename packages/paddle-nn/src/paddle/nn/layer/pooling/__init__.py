"""Pooling and unpooling layers."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.nn.layer.pooling.adaptive import *
from paddle.nn.layer.pooling.sliding import *
from paddle.nn.layer.pooling.unpooling import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
