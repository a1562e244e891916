"""Activation layers."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.nn.layer.activation.axial import *
from paddle.nn.layer.activation.plain import *
from paddle.nn.layer.activation.tunable import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
