"""Transforms as functions. Each returns the kind of image that it is given, unless it says not."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.vision.transforms.functional.colour import *
from paddle.vision.transforms.functional.conversion import *
from paddle.vision.transforms.functional.geometry import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
