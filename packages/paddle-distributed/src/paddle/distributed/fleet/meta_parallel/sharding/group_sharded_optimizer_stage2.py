"""The class of the optimizer that `group_sharded_parallel` returns."""

from paddle.distributed.sharding.group_sharded import GroupShardedOptimizer

GroupShardedOptimizerStage2 = GroupShardedOptimizer
