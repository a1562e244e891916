"""Datasets, samplers, and the loader that turns them into batches of tensors."""

from typing import TYPE_CHECKING

from paddle import _lazy
from paddle._op import public_names
from paddle.io.dataloader import *
from paddle.io.reader import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())

    def __getattr__(name: str) -> object:
        return _lazy.early_name(__name__, name)
