"""Experimental parts of the API."""

from typing import TYPE_CHECKING

from paddle import _lazy
from paddle._op import public_names
from paddle.incubate._inference import *
from paddle.incubate.operators import *
from paddle.incubate.optimizer import LookAhead as LookAhead
from paddle.incubate.optimizer import ModelAverage as ModelAverage

if TYPE_CHECKING:
    from paddle.incubate import asp as asp
    from paddle.incubate import autograd as autograd
    from paddle.incubate import autotune as autotune
    from paddle.incubate import nn as nn
    from paddle.incubate import optimizer as optimizer
    from paddle.incubate import tensor as tensor
    from paddle.incubate import xpu as xpu
else:
    __all__ = public_names(globals())

    def __getattr__(name: str) -> object:
        return _lazy.submodule(__name__, name)
