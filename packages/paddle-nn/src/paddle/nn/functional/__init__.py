"""The stateless functions that layers are made of."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.nn.functional.activation import *
from paddle.nn.functional.attention import *
from paddle.nn.functional.common import *
from paddle.nn.functional.conv import *
from paddle.nn.functional.distance import *
from paddle.nn.functional.extension import *
from paddle.nn.functional.flash_attention import *
from paddle.nn.functional.input import *
from paddle.nn.functional.loss import *
from paddle.nn.functional.norm import *
from paddle.nn.functional.pooling import *
from paddle.nn.functional.sequence import *
from paddle.nn.functional.vision import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
