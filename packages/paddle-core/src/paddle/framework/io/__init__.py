"""Checkpoints: `paddle.save` and `paddle.load`."""

from typing import TYPE_CHECKING

from paddle import _lazy
from paddle.framework.io.loading import *
from paddle.framework.io.safetensors import MmapStorage as MmapStorage
from paddle.framework.io.saving import *
from paddle.framework.parameter import EagerParamBase as EagerParamBase

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        return _lazy.early_name(__name__, name)
