"""The wrappers of models whose gradients the optimizer averages."""

from __future__ import annotations

from typing import Any

from paddle import Tensor
from paddle.distributed.fleet.base.distributed_strategy import DistributedStrategy
from paddle.distributed.fleet.base.topology import HybridCommunicateGroup
from paddle.distributed.fleet.utils.hybrid_parallel_util import broadcast_parameters
from paddle.distributed.parallel import Wrapper
from paddle.nn import Layer
from paddle.utils import flatten


class MetaParallelBase(Wrapper):
    """A model that starts out the same wherever several ranks hold a parameter."""

    def __init__(
        self, layers: Layer, hcg: HybridCommunicateGroup, strategy: DistributedStrategy | None
    ) -> None:
        super().__init__(layers)
        self._hcg, self._strategy = hcg, strategy
        broadcast_parameters(layers, hcg)


class TensorParallel(MetaParallelBase):
    """A model with split layers. The ranks that share them get the first one's inputs."""

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        for x in flatten([inputs, kwargs]):
            if isinstance(x, Tensor):
                self._hcg.get_model_parallel_group().channel.broadcast(x, 0).wait()
        return super().forward(*inputs, **kwargs)


ShardingParallel = SegmentParallel = MetaParallelBase
