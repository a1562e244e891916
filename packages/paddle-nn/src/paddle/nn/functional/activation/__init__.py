"""Activation functions."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.nn.functional.activation.axial import *
from paddle.nn.functional.activation.piecewise import *
from paddle.nn.functional.activation.smooth import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
