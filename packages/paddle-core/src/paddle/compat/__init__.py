"""PyTorch's versions of the functions whose arguments or results differ from Paddle's own."""

import pkgutil
from typing import TYPE_CHECKING

from paddle import _lazy
from paddle.compat.functions import *

# `nn` ships with paddle-nn, which an editable install keeps in another directory.
__path__ = pkgutil.extend_path(__path__, __name__)  # noqa: F405

if TYPE_CHECKING:
    from paddle.compat import nn as nn
else:

    def __getattr__(name: str) -> object:
        return _lazy.submodule(__name__, name)
