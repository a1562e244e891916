"""The functions under the sparse layers."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.sparse.nn.functional.activation import *
from paddle.sparse.nn.functional.conv import *
from paddle.sparse.nn.functional.pooling import *
from paddle.sparse.nn.functional.transformer import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
