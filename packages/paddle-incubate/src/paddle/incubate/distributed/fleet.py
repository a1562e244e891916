"""Recomputation."""

from paddle.distributed.fleet import recompute_hybrid as recompute_hybrid
from paddle.distributed.fleet import recompute_sequential as recompute_sequential
