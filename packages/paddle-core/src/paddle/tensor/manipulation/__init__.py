"""Operators that change shapes, or move elements without computing with them."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.tensor.manipulation.casting import *
from paddle.tensor.manipulation.distinct import *
from paddle.tensor.manipulation.gathering import *
from paddle.tensor.manipulation.joining import *
from paddle.tensor.manipulation.masking import *
from paddle.tensor.manipulation.regions import *
from paddle.tensor.manipulation.reordering import *
from paddle.tensor.manipulation.repeating import *
from paddle.tensor.manipulation.reshaping import *
from paddle.tensor.manipulation.scattering import *
from paddle.tensor.manipulation.slicing import *
from paddle.tensor.manipulation.splitting import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
