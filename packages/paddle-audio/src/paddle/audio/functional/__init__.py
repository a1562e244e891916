"""Windows, frequency scales and the matrices behind the spectral features."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.audio.functional.functional import *
from paddle.audio.functional.window import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
