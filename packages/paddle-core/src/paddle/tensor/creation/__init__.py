"""Making tensors."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.tensor.creation.conversion import *
from paddle.tensor.creation.filled import *
from paddle.tensor.creation.matrices import *
from paddle.tensor.creation.ranges import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
