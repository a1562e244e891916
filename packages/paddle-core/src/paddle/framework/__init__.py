"""Dtypes, places, parameters and the rest of the state that every package shares."""

import importlib
from typing import TYPE_CHECKING

from paddle import _lazy
from paddle.autograd.backward_mode import grad as grad
from paddle.autograd.grad_mode import no_grad as no_grad
from paddle.framework.dtype import get_default_dtype as get_default_dtype
from paddle.framework.dtype import set_default_dtype as set_default_dtype
from paddle.framework.flags import *
from paddle.framework.mode import *
from paddle.framework.param_attr import *
from paddle.framework.parameter import *
from paddle.framework.place import *
from paddle.framework.place import _current_expected_place as _current_expected_place
from paddle.framework.random import seed as seed

_current_expected_place_ = _current_expected_place

if TYPE_CHECKING:
    from paddle.framework.io import *
else:

    def __getattr__(name: str) -> object:
        if name not in ("io", "save", "load", "async_save", "clear_async_save_task_queue"):
            return _lazy.early_name(__name__, name)
        io = importlib.import_module("paddle.framework.io")
        return io if name == "io" else getattr(io, name)
