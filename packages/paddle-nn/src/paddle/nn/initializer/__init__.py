"""Rules for the first values of parameters."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.nn.initializer.assign import *
from paddle.nn.initializer.bilinear import *
from paddle.nn.initializer.constant import *
from paddle.nn.initializer.creation import set_global_initializer as set_global_initializer
from paddle.nn.initializer.dirac import *
from paddle.nn.initializer.initializer import *
from paddle.nn.initializer.kaiming import *
from paddle.nn.initializer.normal import *
from paddle.nn.initializer.orthogonal import *
from paddle.nn.initializer.uniform import *
from paddle.nn.initializer.xavier import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
