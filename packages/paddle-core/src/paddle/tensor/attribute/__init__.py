"""Facts about tensors and dtypes."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.tensor.attribute.kinds import *
from paddle.tensor.attribute.limits import *
from paddle.tensor.attribute.shapes import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
