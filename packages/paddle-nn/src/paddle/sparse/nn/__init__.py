"""Layers for sparse tensors, such as point clouds on a grid."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.sparse.nn import functional as functional
from paddle.sparse.nn.layer.activation import *
from paddle.sparse.nn.layer.conv import *
from paddle.sparse.nn.layer.norm import *
from paddle.sparse.nn.layer.pooling import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
