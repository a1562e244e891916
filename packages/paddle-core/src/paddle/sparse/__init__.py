"""Sparse tensors in COO and CSR layout. Time and memory follow the number of stored values."""

import importlib
import pkgutil
from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.sparse.binary import *
from paddle.sparse.creation import *
from paddle.sparse.layouts import *
from paddle.sparse.manipulation import *
from paddle.sparse.products import *
from paddle.sparse.unary import *

# `nn` ships with paddle-nn, which an editable install keeps in another directory.
__path__ = pkgutil.extend_path(__path__, __name__)  # noqa: F405

if TYPE_CHECKING:
    from paddle.sparse import nn as nn
else:
    __all__ = public_names(globals())

    def __getattr__(name):
        if name == "nn":
            return importlib.import_module("paddle.sparse.nn")
        raise AttributeError(f"module 'paddle.sparse' has no attribute {name!r}")
