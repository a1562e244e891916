"""Comparisons, and logical and bitwise operators."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.tensor.logic.bitwise import *
from paddle.tensor.logic.comparison import *
from paddle.tensor.logic.logical import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
