"""Loss functions. `reduction` is "mean", "sum", or "none" to keep every loss."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.nn.functional.loss.alignment import *
from paddle.nn.functional.loss.binary import *
from paddle.nn.functional.loss.categorical import *
from paddle.nn.functional.loss.many_classes import *
from paddle.nn.functional.loss.margin import *
from paddle.nn.functional.loss.regression import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
