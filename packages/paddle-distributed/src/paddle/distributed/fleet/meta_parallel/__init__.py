"""The layers and wrappers of models that are split among ranks."""

from paddle.distributed.fleet.layers.mpu.mp_layers import *
from paddle.distributed.fleet.layers.mpu.random import *
from paddle.distributed.fleet.meta_parallel.parallel_layers import LayerDesc as LayerDesc
from paddle.distributed.fleet.meta_parallel.parallel_layers import (
    LocalSharedLayerDesc as LocalSharedLayerDesc,
)
from paddle.distributed.fleet.meta_parallel.parallel_layers import PipelineLayer as PipelineLayer
from paddle.distributed.fleet.meta_parallel.parallel_layers import (
    SharedLayerDesc as SharedLayerDesc,
)
from paddle.distributed.fleet.meta_parallel.pipeline_parallel import (
    PipelineParallel as PipelineParallel,
)
from paddle.distributed.fleet.meta_parallel.tensor_parallel import (
    ShardingParallel as ShardingParallel,
)
from paddle.distributed.fleet.meta_parallel.tensor_parallel import TensorParallel as TensorParallel
