"""Products, norms, factorizations and solvers. Leading axes are a batch of matrices."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.tensor.linalg.covariance import *
from paddle.tensor.linalg.determinants import *
from paddle.tensor.linalg.distances import *
from paddle.tensor.linalg.elimination import *
from paddle.tensor.linalg.least_squares import *
from paddle.tensor.linalg.low_rank import *
from paddle.tensor.linalg.norms import *
from paddle.tensor.linalg.orthogonal import *
from paddle.tensor.linalg.powers import *
from paddle.tensor.linalg.products import *
from paddle.tensor.linalg.spectral import *
from paddle.tensor.linalg.triangular import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
