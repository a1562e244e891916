"""Tools that act on the parameters and gradients of existing layers."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.nn.utils.clip_grad import *
from paddle.nn.utils.spectral_norm_hook import *
from paddle.nn.utils.transform_parameters import *
from paddle.nn.utils.weight_norm_hook import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
