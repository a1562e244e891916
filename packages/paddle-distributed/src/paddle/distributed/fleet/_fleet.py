"""`Fleet`, of which the module `fleet` offers one instance's methods as functions."""

from __future__ import annotations

import math
from typing import Any

from paddle import _job
from paddle._errors import invalid_argument, precondition_not_met
from paddle.distributed._optimizers import MergingOptimizer
from paddle.distributed.fleet.base import topology
from paddle.distributed.fleet.base.distributed_strategy import DistributedStrategy
from paddle.distributed.fleet.base.role_maker import PaddleCloudRoleMaker
from paddle.distributed.fleet.base.topology import ParallelMode
from paddle.distributed.fleet.base.util_factory import UtilBase
from paddle.distributed.fleet.layers.mpu.random import model_parallel_random_seed
from paddle.distributed.fleet.meta_optimizers.dygraph_optimizer import HybridParallelOptimizer
from paddle.distributed.fleet.meta_parallel import PipelineParallel, TensorParallel
from paddle.distributed.fleet.meta_parallel.tensor_parallel import MetaParallelBase
from paddle.distributed.fleet.utils.log_util import set_log_level
from paddle.distributed.parallel import DataParallel, ParallelEnv
from paddle.distributed.ps.runtime import Runtime
from paddle.distributed.ps.utils import ps_factory
from paddle.nn import Layer, SyncBatchNorm

_AXES = {"dp": "data", "pp": "pipe", "sharding": "sharding", "sep": "sep", "mp": "model"}


def _grid(strategy: DistributedStrategy) -> topology.CommunicateTopology:
    order = [key for key in strategy.hybrid_parallel_order if key in _AXES]
    order += [key for key in _AXES if key not in order]
    degrees = {key: strategy.hybrid_configs[f"{key}_degree"] for key in order}
    others = math.prod(max(degree, 1) for key, degree in degrees.items() if key != "dp")
    if degrees["dp"] < 1 or others == 1:
        degrees["dp"] = _job.size() // others
    sizes = [max(degree, 1) for degree in degrees.values()]
    return topology.CommunicateTopology([_AXES[key] for key in order], sizes)


class Fleet:
    """Sets up a job by a strategy, and wraps a model and an optimizer to follow it.

    Examples:
        >>> fleet = paddle.distributed.fleet.init(is_collective=True)
        >>> model = fleet.distributed_model(nn.Linear(2, 2))
        >>> sgd = fleet.distributed_optimizer(paddle.optimizer.SGD(0.1, model.parameters()))
    """

    def __init__(self) -> None:
        self.util = UtilBase()
        self._role_maker: PaddleCloudRoleMaker | None = None
        self._runtime: Runtime | None = None
        self._user_defined_strategy = DistributedStrategy()

    def init(
        self,
        role_maker: PaddleCloudRoleMaker | None = None,
        is_collective: bool = False,
        strategy: DistributedStrategy | None = None,
        log_level: int | str = "INFO",
    ) -> Fleet:
        """Meet the other processes, and form the groups of the strategy.

        Args:
            role_maker: By default, the roles that the launcher has given.
            is_collective: Whether the workers train without servers, as in a job that has none.
            strategy: By default, data parallelism.
            log_level: That of the logger `paddle.distributed.fleet`.
        """
        set_log_level(log_level)
        roles = self._role_maker = self.util.role_maker = role_maker or PaddleCloudRoleMaker(
            is_collective
        )
        strategy = self._user_defined_strategy = strategy or DistributedStrategy()
        if "server" in roles.groups:
            if roles._is_collective:
                raise invalid_argument("a collective job has no servers; drop --server_num.")
            self._runtime = Runtime(roles)
            _job.remote_embedding = self._runtime.embedding
            return self
        self._hcg = topology.HybridCommunicateGroup(_grid(strategy))
        if self._hcg.get_model_parallel_world_size() > 1:
            seed = strategy.tensor_parallel_configs["tensor_init_seed"]
            model_parallel_random_seed(None if seed == -1 else seed)
        return self

    def _roles(self) -> PaddleCloudRoleMaker:
        if self._role_maker is None:
            raise precondition_not_met("call fleet.init first.")
        return self._role_maker

    def get_hybrid_communicate_group(self) -> topology.HybridCommunicateGroup:
        """This process's groups."""
        return topology.current()

    def worker_index(self) -> int:
        """This process's number among those of its role."""
        return self._roles().role_id()

    server_index = worker_index

    def worker_num(self) -> int:
        """The number of workers."""
        return self._roles().worker_num()

    def server_num(self) -> int:
        """The number of parameter servers."""
        return self._roles().server_num()

    def is_worker(self) -> bool:
        """Whether this process trains."""
        return self._roles().is_worker()

    def is_server(self) -> bool:
        """Whether this process holds parameters for the workers."""
        return self._roles().is_server()

    def is_first_worker(self) -> bool:
        """Whether this is worker 0."""
        return self.is_worker() and self.worker_index() == 0

    def worker_endpoints(self, to_string: bool = False) -> list[str] | str:
        """The workers' labels, as a list or joined by commas."""
        labels = ParallelEnv().trainer_endpoints[: self.worker_num()]
        return ",".join(labels) if to_string else labels

    def server_endpoints(self, to_string: bool = False) -> list[str] | str:
        """The servers' labels, as a list or joined by commas."""
        labels = ParallelEnv().trainer_endpoints[self.worker_num() :]
        return ",".join(labels) if to_string else labels

    def barrier_worker(self) -> None:
        """Wait until every worker has come here."""
        self.util.barrier("worker")

    def all_reduce(self, input: Any, mode: str = "sum") -> Any:
        """The "sum", "max" or "min" of the workers' arrays."""
        return self.util.all_reduce(input, mode)

    def distributed_model(self, model: Layer) -> Layer:
        """The model in the wrapper that the strategy calls for; in one process, the model."""
        if self.worker_num() == 1 or self.server_num():
            return model
        strategy, hcg = self._user_defined_strategy, self._hcg
        if strategy.sync_batch_norm:
            model = SyncBatchNorm.convert_sync_batchnorm(model)
        if (mode := hcg.get_parallel_mode()) == ParallelMode.DATA_PARALLEL:
            sizes = strategy.fuse_grad_size_in_MB, strategy.last_comm_group_size_MB
            group = hcg.get_data_parallel_group()
            return DataParallel(model, None, *sizes, strategy.find_unused_parameters, group)
        wrappers: dict[int, Any] = {
            ParallelMode.PIPELINE_PARALLEL: PipelineParallel,
            ParallelMode.TENSOR_PARALLEL: TensorParallel,
        }
        wrapped: Layer = wrappers.get(mode, MetaParallelBase)(model, hcg, strategy)
        return wrapped

    def distributed_optimizer(
        self, optimizer: Any, strategy: DistributedStrategy | None = None
    ) -> Any:
        """The optimizer in the wrappers that a strategy, by default that of `init`, calls for."""
        strategy = self._user_defined_strategy = strategy or self._user_defined_strategy
        if self._runtime:
            steps = strategy.a_sync_configs["k_steps"]
            context = self._runtime.context.set_attr("optimizer", optimizer).set_attr(
                "k_steps", steps
            )
            asynchronous = (
                ps_factory.GeoPsProgramBuilder if steps > 0 else ps_factory.CpuAsyncPsProgramBuilder
            )
            optimizer = (asynchronous if strategy.a_sync else ps_factory.CpuSyncPsProgramBuilder)(
                context
            )
        elif self.worker_num() > 1:
            optimizer = HybridParallelOptimizer(optimizer, self._hcg, strategy)
        if strategy.gradient_merge:
            merging = strategy.gradient_merge_configs
            optimizer = MergingOptimizer(optimizer, merging["k_steps"], merging["avg"])
        return optimizer

    def _servers(self) -> Runtime:
        if self._runtime is None:
            raise precondition_not_met("the job has no servers; launch it with --server_num.")
        return self._runtime

    def init_server(self, dirname: str | None = None) -> None:
        """Make this server's tables, from what `save_persistables` wrote if `dirname` is given."""
        self._servers().init_server(dirname)

    def run_server(self) -> None:
        """Serve until every worker has called `stop_worker`."""
        self._servers().run_server()

    def init_worker(self) -> None:
        """Connect to the servers, if any, whose new tables start from the first worker's values."""
        if self._runtime:
            self._runtime.init_worker()

    def stop_worker(self) -> None:
        """Leave the servers, if any, and wait until the other workers have."""
        if self._runtime:
            self._runtime.stop_worker()

    def save_persistables(
        self, executor: object, dirname: str, main_program: object = None
    ) -> None:
        """On a worker, write the values of all tables, without the optimizer's state."""
        self._servers().save(dirname)
