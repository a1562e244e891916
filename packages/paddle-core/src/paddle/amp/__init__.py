"""Mixed precision: matrix products in 16 bits, and float32 where range or rounding matters."""

from typing import TYPE_CHECKING

from paddle import _lazy
from paddle.amp.auto_cast import *
from paddle.amp.decoration import *
from paddle.amp.grad_scaler import *

if TYPE_CHECKING:
    from paddle.amp import debugging as debugging
else:

    def __getattr__(name: str) -> object:
        return _lazy.submodule(__name__, name)
