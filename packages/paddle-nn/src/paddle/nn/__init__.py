"""Layers, the functions beneath them, and the tools that initialise and clip their parameters."""

from typing import TYPE_CHECKING

from paddle import _lazy
from paddle._op import public_names
from paddle.framework.parameter import Parameter as Parameter
from paddle.nn import attention as attention
from paddle.nn import clip as clip
from paddle.nn import functional as functional
from paddle.nn import init as init
from paddle.nn import initializer as initializer
from paddle.nn import utils as utils
from paddle.nn.clip import *
from paddle.nn.decode import *
from paddle.nn.layer import *
from paddle.nn.layer import loss as loss

if TYPE_CHECKING:
    from paddle.nn import quant as quant
else:

    def __getattr__(name: str) -> object:
        if name == "quant":
            return _lazy.submodule(__name__, name)
        return _lazy.early_name(__name__, name)


if not TYPE_CHECKING:
    __all__ = public_names(globals())
