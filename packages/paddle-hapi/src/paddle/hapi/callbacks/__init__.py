"""Hooks that `paddle.Model` calls while it trains, evaluates and predicts."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.hapi.callbacks.base import *
from paddle.hapi.callbacks.progress import *
from paddle.hapi.callbacks.trackers import *
from paddle.hapi.callbacks.training import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
