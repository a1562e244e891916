"""Data, tensor, pipeline and sharded parallelism, set up by one strategy."""

from typing import TYPE_CHECKING

from paddle import _job, _lazy
from paddle.distributed.communication._overflow import share_overflow
from paddle.distributed.fleet import meta_parallel as meta_parallel
from paddle.distributed.fleet import utils as utils
from paddle.distributed.fleet._fleet import Fleet as Fleet
from paddle.distributed.fleet.base.distributed_strategy import (
    DistributedStrategy as DistributedStrategy,
)
from paddle.distributed.fleet.base.role_maker import PaddleCloudRoleMaker as PaddleCloudRoleMaker
from paddle.distributed.fleet.base.role_maker import Role as Role
from paddle.distributed.fleet.base.role_maker import UserDefinedRoleMaker as UserDefinedRoleMaker
from paddle.distributed.fleet.base.topology import CommunicateTopology as CommunicateTopology
from paddle.distributed.fleet.base.topology import HybridCommunicateGroup as HybridCommunicateGroup
from paddle.distributed.fleet.base.util_factory import UtilBase as UtilBase
from paddle.distributed.fleet.data_generator import *
from paddle.distributed.fleet.dataset import *
from paddle.distributed.fleet.recompute import recompute_hybrid as recompute_hybrid
from paddle.distributed.fleet.recompute import recompute_sequential as recompute_sequential
from paddle.distributed.fleet.utils.log_util import set_log_level as set_log_level

fleet = Fleet()
util = fleet.util

all_reduce = fleet.all_reduce
barrier_worker = fleet.barrier_worker
distributed_model = fleet.distributed_model
distributed_optimizer = fleet.distributed_optimizer
distributed_scaler = share_overflow
get_hybrid_communicate_group = fleet.get_hybrid_communicate_group
init = fleet.init
init_server = fleet.init_server
init_worker = fleet.init_worker
is_first_worker = fleet.is_first_worker
is_server = fleet.is_server
is_worker = fleet.is_worker
local_rank = rank_in_node = _job.local_rank
run_server = fleet.run_server
save_persistables = fleet.save_persistables
server_endpoints = fleet.server_endpoints
server_index = fleet.server_index
server_num = fleet.server_num
stop_worker = fleet.stop_worker
worker_endpoints = fleet.worker_endpoints
worker_index = rank = fleet.worker_index
worker_num = nranks = world_size = fleet.worker_num

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        return _lazy.submodule(__name__, name)
