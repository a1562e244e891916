"""Data parallelism: each process has the whole model, and a part of each batch."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from paddle import Tensor, _cuda, _job
from paddle._errors import invalid_argument
from paddle.distributed._reducer import MEGABYTE, Reducer, average_gradients
from paddle.distributed.communication.group import (
    Group,
    barrier,
    destroy_process_group,
    is_initialized,
    or_world,
)
from paddle.framework.place import device_name
from paddle.nn import Layer

__all__ = [
    "DataParallel",
    "ParallelEnv",
    "gloo_barrier",
    "gloo_init_parallel_env",
    "gloo_release",
    "init_parallel_env",
]


class ParallelEnv:
    """This process's place in the job.

    Examples:
        >>> paddle.distributed.ParallelEnv().world_size
        1
    """

    rank = local_rank = property(lambda self: _job.rank(), doc="This process's number in the job.")
    world_size = nranks = property(lambda self: _job.size(), doc="The number of processes.")

    @property
    def device_id(self) -> int:
        """The number of this process's GPU; without any, its own number on its host."""
        return _cuda.own_index() if _cuda.device_count() else _job.local_rank()

    dev_id = device_id

    @property
    def device_type(self) -> str:
        """The kind of the current device: "cpu" or "gpu"."""
        return device_name(None).partition(":")[0]

    @property
    def current_endpoint(self) -> str:
        """This process's label among `trainer_endpoints`."""
        return os.environ.get("PADDLE_CURRENT_ENDPOINT", "")

    @property
    def trainer_endpoints(self) -> list[str]:
        """For each process, a label made of its host and a number. Nothing listens there."""
        return os.environ.get("PADDLE_TRAINER_ENDPOINTS", "").split(",")


def init_parallel_env(nccl_config: object = None) -> Group:
    """Meet the other processes of the job, and return the group of all.

    It leaves the current device as it is; `paddle.set_device("gpu")` takes this process's own GPU.

    Args:
        nccl_config: A hint for NCCL.

    Examples:
        >>> paddle.distributed.init_parallel_env().nranks
        1
    """
    return or_world(None)


def gloo_init_parallel_env(rank_id: int, rank_num: int, server_endpoint: str) -> None:
    """`init_parallel_env`, for a process that a launcher has given this rank.

    Args:
        rank_id: This process's number.
        rank_num: The number of processes.
        server_endpoint: Not used, since the launcher introduces the processes.
    """
    if (rank_id, rank_num) != (_job.rank(), _job.size()):
        raise invalid_argument(
            f"this is rank {_job.rank()} of {_job.size()}, not {rank_id} of {rank_num}; "
            "start the processes with launch, spawn or mpiexec."
        )
    init_parallel_env()


def gloo_barrier() -> None:
    """`barrier` for the whole job."""
    barrier()


def gloo_release() -> None:
    """`destroy_process_group` for all groups."""
    destroy_process_group()


class parallel_helper:
    _is_parallel_ctx_initialized = staticmethod(is_initialized)


def sync_params_buffers(
    model: Layer,
    comm_group: Group | None = None,
    src_rank: int = 0,
    is_model_parallel: bool = False,
) -> None:
    """Give every member the parameters and buffers of the rank `src_rank`.

    With `is_model_parallel`, those that are split among the members stay as they are.
    """
    group, tensors = or_world(comm_group), (*model.parameters(), *model.buffers())
    for x in tensors:
        if not (is_model_parallel and getattr(x, "is_distributed", False)):
            group.channel.broadcast(x, group.position(src_rank)).wait()


class Wrapper(Layer):
    """A layer around a model, whose checkpoints are the model's own."""

    def __init__(self, layers: Layer) -> None:
        super().__init__()
        self._layers, self.training = layers, layers.training

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        return self._layers(*inputs, **kwargs)

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        """That of the model."""
        return self._layers.state_dict(*args, **kwargs)

    def set_state_dict(self, *args: Any, **kwargs: Any) -> Any:
        """That of the model."""
        return self._layers.set_state_dict(*args, **kwargs)

    set_dict = load_dict = set_state_dict


class DataParallel(Wrapper):
    """A model whose gradients are averaged over the processes during each backward pass.

    Every process starts from the first one's parameters and buffers.

    Args:
        layers: The model.
        strategy: Not used.
        comm_buffer_size: The megabytes of gradients that travel together.
        last_comm_buffer_size: The same for the last of them, which nothing can overlap.
        find_unused_parameters: A hint, since a parameter may always go unused.
        group: By default, the job.

    Examples:
        >>> model = paddle.DataParallel(nn.Linear(2, 1))
        >>> model(paddle.ones([4, 2])).sum().backward()
        >>> list(model.state_dict())
        ['weight', 'bias']
    """

    def __init__(
        self,
        layers: Layer,
        strategy: object = None,
        comm_buffer_size: float = 25,
        last_comm_buffer_size: float = 1,
        find_unused_parameters: bool = False,
        group: Group | None = None,
    ) -> None:
        super().__init__(layers)
        self.find_unused_parameters, self.group = find_unused_parameters, or_world(group)
        self._reducer = None
        if self.group.nranks > 1:
            sync_params_buffers(layers, self.group, self.group.ranks[0])
            limits = last_comm_buffer_size * MEGABYTE, comm_buffer_size * MEGABYTE
            self._reducer = Reducer(layers.parameters(), self.group, limits)

    @contextlib.contextmanager
    def no_sync(self) -> Iterator[None]:
        """Let the backward passes of a `with` block accumulate gradients without averaging."""
        if (reducer := self._reducer) is None:
            yield
            return
        was_enabled, reducer.is_enabled = reducer.is_enabled, False
        try:
            yield
        finally:
            reducer.is_enabled = was_enabled

    def scale_loss(self, loss: Tensor) -> Tensor:
        """Return the loss as it is, since gradients are averaged and not summed."""
        return loss

    def apply_collective_grads(self) -> None:
        """Average the gradients now, as after `no_sync`."""
        average_gradients(self.parameters(), self.group)
