"""Recomputation, file systems, and helpers for split models."""

from typing import TYPE_CHECKING

from paddle import _lazy
from paddle.distributed.fleet.recompute import recompute as recompute
from paddle.distributed.fleet.utils.fs import *
from paddle.distributed.fleet.utils.ps_util import DistributedInfer as DistributedInfer

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        return _lazy.submodule(__name__, name)
