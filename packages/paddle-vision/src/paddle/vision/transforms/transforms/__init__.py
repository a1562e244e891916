"""Transforms as objects, to hand to a data set.

The random ones draw from Python's `random` and from `numpy.random`, in upstream's order.
"""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.vision.transforms.transforms.base import *
from paddle.vision.transforms.transforms.colour import *
from paddle.vision.transforms.transforms.fixed import *
from paddle.vision.transforms.transforms.regions import *
from paddle.vision.transforms.transforms.warps import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
