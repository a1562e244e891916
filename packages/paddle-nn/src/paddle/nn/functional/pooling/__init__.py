"""Pooling and unpooling."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.nn.functional.pooling.adaptive import *
from paddle.nn.functional.pooling.sliding import *
from paddle.nn.functional.pooling.unpooling import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
