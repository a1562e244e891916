"""Normalisation layers."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.nn.layer.norm.batch import *
from paddle.nn.layer.norm.batch import _BatchNormBase as _BatchNormBase
from paddle.nn.layer.norm.sample import *
from paddle.nn.layer.norm.sample import _InstanceNormBase as _InstanceNormBase
from paddle.nn.layer.norm.spectral import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
