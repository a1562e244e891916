"""Operators that order elements or find their positions."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.tensor.search.locating import *
from paddle.tensor.search.ordering import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
