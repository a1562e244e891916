"""Statistics: spread, order statistics and counts."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.tensor.stat.counting import *
from paddle.tensor.stat.ranks import *
from paddle.tensor.stat.spread import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
