"""The wrappers that `distributed_model` chooses among."""

from paddle.distributed.fleet.meta_parallel import PipelineParallel as PipelineParallel
from paddle.distributed.fleet.meta_parallel import ShardingParallel as ShardingParallel
from paddle.distributed.fleet.meta_parallel import TensorParallel as TensorParallel
