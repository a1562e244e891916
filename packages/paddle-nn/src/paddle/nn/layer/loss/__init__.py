"""Loss layers: each keeps the settings of one function of `paddle.nn.functional`."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.nn.layer.loss.alignment import *
from paddle.nn.layer.loss.binary import *
from paddle.nn.layer.loss.categorical import *
from paddle.nn.layer.loss.many_classes import *
from paddle.nn.layer.loss.margin import *
from paddle.nn.layer.loss.regression import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
