"""Static mode: describe a program first, then run it with an `Executor`."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.static import amp as amp
from paddle.static import nn as nn
from paddle.static.averaging import *
from paddle.static.backward import *
from paddle.static.callbacks import *
from paddle.static.executor import *
from paddle.static.foreign import *
from paddle.static.input_spec import *
from paddle.static.lod import *
from paddle.static.metrics import *
from paddle.static.placement import *
from paddle.static.program import *
from paddle.static.saving import *
from paddle.static.scope import *
from paddle.static.variables import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
