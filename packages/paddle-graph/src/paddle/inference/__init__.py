"""Runs saved models: those of `paddle.jit.save`, and those of Paddle 1, 2 and 3."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.inference.config import *
from paddle.inference.enums import *
from paddle.inference.handle import *
from paddle.inference.precision import *
from paddle.inference.predictor import *
from paddle.inference.versions import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
