"""Saving a split model as one ordinary file."""

from paddle.incubate.distributed.utils.io.dist_save import *
