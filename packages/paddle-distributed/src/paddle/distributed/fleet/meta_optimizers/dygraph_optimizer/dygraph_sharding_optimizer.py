"""Sharding as an axis of a topology."""

from __future__ import annotations

from typing import Any

from paddle.distributed._optimizers import ShardedOptimizer
from paddle.distributed.fleet.base.topology import HybridCommunicateGroup

__all__ = ["DygraphShardingOptimizer"]


class DygraphShardingOptimizer(ShardedOptimizer):
    """Shares the optimizer's state among the ranks of the sharding axis."""

    def __init__(self, optimizer: Any, hcg: HybridCommunicateGroup) -> None:
        super().__init__(optimizer, hcg.get_sharding_parallel_group())
