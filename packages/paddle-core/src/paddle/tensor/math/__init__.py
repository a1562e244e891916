"""Elementwise mathematics, products and reductions."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.tensor.math.arithmetic import *
from paddle.tensor.math.blending import *
from paddle.tensor.math.calculus import *
from paddle.tensor.math.elementary import *
from paddle.tensor.math.floats import *
from paddle.tensor.math.products import *
from paddle.tensor.math.reduction import *
from paddle.tensor.math.rounding import *
from paddle.tensor.math.special import *
from paddle.tensor.math.trigonometry import *
from paddle.tensor.scan import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
