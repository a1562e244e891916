"""The operators on tensors. `paddle` exports them all, and most are `Tensor` methods too."""

import sys as _sys
from types import ModuleType as _ModuleType
from typing import TYPE_CHECKING

from paddle._op import attach_methods, public_names
from paddle.signal import istft as istft
from paddle.signal import stft as stft
from paddle.tensor.attribute import *
from paddle.tensor.creation import *
from paddle.tensor.einsum import *
from paddle.tensor.linalg import *
from paddle.tensor.logic import *
from paddle.tensor.manipulation import *
from paddle.tensor.math import *
from paddle.tensor.random import *
from paddle.tensor.search import *
from paddle.tensor.stat import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
    attach_methods(globals(), __all__)

    class _CallableModule(_ModuleType):
        """Lets `paddle.tensor(data)` stand for PyTorch's function of that name."""

        __call__ = staticmethod(globals()["as_tensor"])

    _sys.modules[__name__].__class__ = _CallableModule
