"""Data parallelism in which the ranks share out the optimizer's state, gradients and parameters."""

from paddle.distributed.sharding.group_sharded import *
