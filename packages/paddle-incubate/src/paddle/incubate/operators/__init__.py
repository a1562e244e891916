"""The functions at the top of `paddle.incubate`."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.incubate.operators.graphs import *
from paddle.incubate.operators.scores import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
