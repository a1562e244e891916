"""Schedules for the learning rate. Pass one to an optimizer, and call its `step()` yourself."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.optimizer.lr.cyclic import *
from paddle.optimizer.lr.decay import *
from paddle.optimizer.lr.plateau import *
from paddle.optimizer.lr.scheduler import *
from paddle.optimizer.lr.warmup import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
