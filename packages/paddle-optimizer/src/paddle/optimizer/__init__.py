"""Rules that update parameters from their gradients."""

from typing import TYPE_CHECKING

from paddle import _lazy
from paddle._op import public_names
from paddle.optimizer import lr as lr
from paddle.optimizer.adadelta import *
from paddle.optimizer.adagrad import *
from paddle.optimizer.adam import *
from paddle.optimizer.adamax import *
from paddle.optimizer.adamw import *
from paddle.optimizer.asgd import *
from paddle.optimizer.lamb import *
from paddle.optimizer.lbfgs import *
from paddle.optimizer.momentum import *
from paddle.optimizer.nadam import *
from paddle.optimizer.optimizer import *
from paddle.optimizer.radam import *
from paddle.optimizer.rmsprop import *
from paddle.optimizer.rprop import *
from paddle.optimizer.sgd import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())

    def __getattr__(name: str) -> object:
        return _lazy.early_name(__name__, name)
