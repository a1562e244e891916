"""Scores that accumulate over batches."""

from typing import TYPE_CHECKING

from paddle import _lazy
from paddle.metric.metrics import *
from paddle.metric.metrics import __all__ as __all__

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        return _lazy.early_name(__name__, name)
