"""A step along all axes of a topology."""

from __future__ import annotations

from typing import Any

from paddle import Tensor
from paddle.distributed._optimizers import OptimizerWrapper, clip_jointly
from paddle.distributed._reducer import average_gradients
from paddle.distributed.fleet.base.distributed_strategy import DistributedStrategy
from paddle.distributed.fleet.base.topology import HybridCommunicateGroup, ParallelMode
from paddle.distributed.fleet.meta_optimizers.dygraph_optimizer.dygraph_sharding_optimizer import (
    DygraphShardingOptimizer,
)
from paddle.framework import mode

__all__ = ["HybridParallelOptimizer"]


class HybridParallelOptimizer(OptimizerWrapper):
    """Averages the gradients that the model's wrapper has not, and clips by the joint norm."""

    def __init__(
        self, optimizer: Any, hcg: HybridCommunicateGroup, strategy: DistributedStrategy | None
    ) -> None:
        is_static = not mode.in_dynamic_mode()
        if hcg.get_sharding_parallel_world_size() > 1:
            optimizer = DygraphShardingOptimizer(optimizer, hcg)
        super().__init__(optimizer)
        is_hybrid = hcg.get_parallel_mode() != ParallelMode.DATA_PARALLEL
        self._hcg, self._averages, self._must_equalise = hcg, is_hybrid or is_static, is_static
        if is_hybrid:
            clip_jointly(optimizer, hcg.get_model_parallel_group(), [hcg.get_pipe_parallel_group()])

    def _step(self, parameters: list[Tensor]) -> None:
        replicas = self._hcg.get_dp_sep_parallel_group()
        if self._must_equalise:  # A static program has no wrapper to do it.
            self._must_equalise = False
            for x in parameters:
                replicas.channel.broadcast(x, 0).wait()
        if self._averages:
            average_gradients(parameters, replicas)
        super()._step(parameters)
