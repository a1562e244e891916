"""Groups of processes."""

from __future__ import annotations

import datetime
import itertools
import os
from collections.abc import Sequence

from paddle import Tensor, _job
from paddle._errors import invalid_argument, precondition_not_met
from paddle.device import current_stream, synchronize
from paddle.distributed.communication import nccl
from paddle.distributed.communication.engine import Channel, Task
from paddle.framework.place import device_name, is_gpu

__all__ = [
    "Group",
    "barrier",
    "destroy_process_group",
    "get_backend",
    "get_group",
    "get_rank",
    "get_world_size",
    "is_available",
    "is_initialized",
    "new_group",
    "wait",
]

_groups: dict[int, Group] = {}
_numbers = itertools.count(1)


def _wants_nccl(backend: str | None) -> bool:
    chosen = backend or os.environ.get("PADDLE_DISTRI_BACKEND", "")
    return chosen.lower() not in ("gloo", "mpi")


def _backend_name(may_use_nccl: bool) -> str:
    return "NCCL" if may_use_nccl and is_gpu(device_name(None)) and nccl.is_available() else "MPI"


class Group:
    """Some of a job's processes. Made by `new_group`.

    Attributes:
        id: Its number; 0 for the whole job.
        ranks: The members.
        rank: This process's position among them, or -1.
        nranks: How many there are, or -1 outside the group.
    """

    def __init__(
        self,
        id: int,
        ranks: Sequence[int],
        timeout: float | None = None,
        backend: str | None = None,
    ) -> None:
        self.id, self.ranks, self.name = id, list(ranks), f"group_{id}"
        self.rank = self.get_group_rank(_job.rank())
        self.nranks = self.world_size = len(self.ranks) if self.is_member() else -1
        timeout = timeout or float(os.environ.get("PADDLE_DISTRIBUTED_TIMEOUT", "1800"))
        wants_nccl = _wants_nccl(backend)
        self._channel = Channel(self.ranks, id, timeout, wants_nccl) if self.is_member() else None

    @property
    def backend(self) -> str:
        """What carries the tensors of the current device: "NCCL" or "MPI"."""
        return _backend_name(self._channel is not None and self._channel.may_use_nccl)

    def is_member(self) -> bool:
        """Whether this process belongs to it."""
        return self.rank >= 0

    def get_group_rank(self, rank: int) -> int:
        """The position of a rank of the job, or -1."""
        return self.ranks.index(rank) if rank in self.ranks else -1

    def get_global_rank(self, rank: int) -> int:
        """The rank in the job of a position."""
        return self.ranks[rank]

    @property
    def channel(self) -> Channel:
        if self._channel is None:
            raise precondition_not_met(f"rank {_job.rank()} is not among the ranks {self.ranks}.")
        return self._channel

    def position(self, rank: int | None) -> int:
        if rank not in self.ranks:
            raise invalid_argument(f"rank {rank} is not among the ranks {self.ranks}.")
        return self.ranks.index(rank)

    def __deepcopy__(self, memo: object) -> Group:
        return self

    def __repr__(self) -> str:
        return f"Group(id={self.id}, ranks={self.ranks}, rank={self.rank})"


def _get_global_group() -> Group:
    if 0 not in _groups:
        _groups[0] = Group(0, range(_job.size()))
    return _groups[0]


def or_world(group: Group | None) -> Group:
    return group or _get_global_group()


def settled(task: Task, sync_op: bool) -> Task:
    if sync_op:
        task.wait()
    return task


def new_group(
    ranks: Sequence[int] | None = None,
    backend: str | None = None,
    timeout: datetime.timedelta | None = None,
    nccl_comm_init_option: int = 0,
    nccl_config: object = None,
) -> Group:
    """A group of some ranks. Every process must call this, in the same order.

    Args:
        ranks: The members; by default, all.
        backend: With "gloo" or "mpi", the tensors of GPUs go through the host, and not by NCCL. By
            default, `PADDLE_DISTRI_BACKEND`.
        timeout: How long a call may wait; by default, `PADDLE_DISTRIBUTED_TIMEOUT` or 1800 s.
        nccl_comm_init_option, nccl_config: Hints for NCCL.

    Examples:
        >>> paddle.distributed.new_group([0]).nranks
        1
    """
    members = sorted(range(_job.size()) if ranks is None else ranks)
    if not members or len(set(members) & set(range(_job.size()))) != len(members):
        raise invalid_argument(f"ranks must be distinct and below {_job.size()}, but are {ranks}.")
    _get_global_group()
    group = Group(next(_numbers), members, timeout.total_seconds() if timeout else None, backend)
    _groups[group.id] = group
    return group


def get_group(id: int = 0) -> Group | None:
    """The group with a number, if there is one.

    Args:
        id: 0 is the whole job.

    Examples:
        >>> paddle.distributed.get_group().ranks
        [0]
    """
    return _groups.get(id) if id else _get_global_group()


def destroy_process_group(group: Group | None = None) -> None:
    """Forget a group.

    Args:
        group: By default, all of them.

    Examples:
        >>> paddle.distributed.destroy_process_group()
    """
    _groups.clear() if group is None or group.id == 0 else _groups.pop(group.id, None)


def get_rank(group: Group | None = None) -> int:
    """This process's number.

    Args:
        group: Within which; by default, the job.

    Examples:
        >>> paddle.distributed.get_rank()
        0
    """
    return group.rank if group else _job.rank()


def get_world_size(group: Group | None = None) -> int:
    """The number of processes.

    Args:
        group: Of which; by default, the job.

    Examples:
        >>> paddle.distributed.get_world_size()
        1
    """
    return group.nranks if group else _job.size()


def get_backend(group: Group | None = None) -> str:
    """The name of the engine for the tensors of the current device: "NCCL" or "MPI".

    Args:
        group: Of which; by default, the job.

    Examples:
        >>> paddle.distributed.get_backend()
        'MPI'
    """
    chosen = group or _groups.get(0)
    return chosen.backend if chosen else _backend_name(_wants_nccl(None))


def is_available() -> bool:
    """Whether this installation can train in many processes.

    Examples:
        >>> paddle.distributed.is_available()
        True
    """
    return True


def is_initialized() -> bool:
    """Whether the processes of the job have met.

    Examples:
        >>> isinstance(paddle.distributed.is_initialized(), bool)
        True
    """
    return 0 in _groups


def barrier(group: Group | None = None) -> None:
    """Wait until every member has come here.

    Args:
        group: By default, the job.

    Examples:
        >>> paddle.distributed.barrier()
    """
    if or_world(group).is_member():
        synchronize()  # A member has come here only once its GPU has.
        or_world(group).channel.barrier().wait()


def wait(tensor: Tensor, group: Group | None = None, use_calc_stream: bool = True) -> None:
    """Wait for the work on the current stream of a tensor's device. A `Task` has its own `wait`.

    Args:
        tensor, group, use_calc_stream: Say which work.

    Examples:
        >>> paddle.distributed.wait(paddle.ones([1]))
    """
    current_stream(tensor.place).synchronize()
