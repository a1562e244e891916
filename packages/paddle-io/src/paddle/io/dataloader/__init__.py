"""The parts that a `DataLoader` is made of."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.io.dataloader.batch_sampler import *
from paddle.io.dataloader.dataset import *
from paddle.io.dataloader.sampler import *
from paddle.io.dataloader.worker import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
