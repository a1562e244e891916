"""Differentiable maps of random variables, with the volume that they gain or lose."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.distribution.transform.base import *
from paddle.distribution.transform.base import Type as Type
from paddle.distribution.transform.composite import *
from paddle.distribution.transform.elementwise import *
from paddle.distribution.transform.vector import *

if not TYPE_CHECKING:
    __all__ = [name for name in public_names(globals()) if name != "Type"]
