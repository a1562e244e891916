"""Random tensors.

After `paddle.seed`, the CPU draws the same numbers as upstream Paddle. The exception is `binomial`,
which draws other numbers from the same distribution.
"""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.tensor.random.continuous import *
from paddle.tensor.random.discrete import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
