"""Discrete Fourier transforms.

`norm` says which direction is scaled by the number of points n: "backward" divides the inverse
transform by n, "forward" divides the forward one, and "ortho" divides both by the root of n.
"""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.fft.frequencies import *
from paddle.fft.full_spectrum import *
from paddle.fft.half_spectrum import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
