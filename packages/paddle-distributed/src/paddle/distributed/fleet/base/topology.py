"""The ranks of a job as a grid, with an axis for each kind of parallelism."""

from __future__ import annotations

import collections
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from paddle import _job
from paddle._errors import invalid_argument, precondition_not_met
from paddle.distributed.communication.group import Group, new_group

_HYBRID_PARALLEL_GROUP: HybridCommunicateGroup | None = None


class ParallelMode:
    """What `HybridCommunicateGroup.get_parallel_mode` returns.

    Examples:
        >>> paddle.distributed.ParallelMode.DATA_PARALLEL
        0
    """

    DATA_PARALLEL = 0
    TENSOR_PARALLEL = 1
    PIPELINE_PARALLEL = 2
    SHARDING_PARALLEL = 3
    SEGMENT_PARALLEL = 4


class CommunicateTopology:
    """A grid of ranks, numbered along the last axis first.

    Args:
        hybrid_group_names: The names of the axes.
        dims: Their sizes.

    Examples:
        >>> paddle.distributed.fleet.CommunicateTopology(["data", "model"], [2, 2]).get_coord(2)
        Coordinate(data=1, model=0)
    """

    def __init__(
        self,
        hybrid_group_names: Sequence[str] = ("data", "pipe", "sharding", "sep", "context", "model"),
        dims: Sequence[int] = (1, 1, 1, 1, 1, 1),
    ) -> None:
        if len(hybrid_group_names) != len(dims) or min(dims) < 1:
            raise invalid_argument(f"each of {hybrid_group_names} needs a size, but got {dims}.")
        self._names, self._ranks = (
            list(hybrid_group_names),
            np.arange(math.prod(dims)).reshape(dims),
        )
        self.coordinate: Any = collections.namedtuple("Coordinate", self._names)  # type: ignore[misc]

    def get_hybrid_group_names(self) -> list[str]:
        """The names of the axes."""
        return self._names

    def get_dim(self, axis_name: str) -> int:
        """The size of an axis; 1 if the grid has none of that name."""
        return self._ranks.shape[self._names.index(axis_name)] if axis_name in self._names else 1

    get_dim_size = get_dim

    def world_size(self) -> int:
        """The number of ranks."""
        return self._ranks.size

    def get_rank(self, **args: int) -> int:
        """The rank at a position on every axis."""
        return int(self._ranks[self.coordinate(**args)])

    def get_coord(self, rank: int) -> Any:
        """The positions of a rank, as a named tuple."""
        return self.coordinate(*map(int, np.unravel_index(rank, self._ranks.shape)))

    def get_axis_list(self, axis_name: str, index: int) -> list[int]:
        """The ranks at a position on one axis."""
        return list(map(int, self._ranks.take(index, self._names.index(axis_name)).flat))

    def get_fused_ranks(self, fused_axis: Sequence[str]) -> list[list[int]]:
        """The sets of ranks that differ only on these axes."""
        axes = [i for i, name in enumerate(self._names) if name in fused_axis]
        grid = np.moveaxis(self._ranks, axes, range(-len(axes), 0))
        return list(grid.reshape(-1, math.prod(map(self.get_dim, fused_axis))).tolist())

    def get_comm_list(self, axis_name: str) -> list[list[int]]:
        """The sets of ranks that differ only on one axis."""
        return self.get_fused_ranks([axis_name])

    def get_rank_from_stage(self, global_rank: int, **kwargs: int) -> int:
        """The rank that differs from `global_rank` by the given positions."""
        return self.get_rank(**self.get_coord(global_rank)._asdict() | kwargs)


def _accessors(axis: str) -> tuple[Any, Any, Any, Any]:
    def group(self: HybridCommunicateGroup) -> Group:
        """The group of this process along that axis."""
        return self._groups[axis]

    def rank(self: HybridCommunicateGroup) -> int:
        """This process's position on that axis."""
        return self._groups[axis].rank

    def size(self: HybridCommunicateGroup) -> int:
        """The size of that axis."""
        return self._groups[axis].nranks

    def source(self: HybridCommunicateGroup) -> int:
        """The first rank of this process's group along that axis."""
        return self._groups[axis].ranks[0]

    return group, rank, size, source


class HybridCommunicateGroup:
    """This process's groups along the axes of a topology. Every process must make one.

    Args:
        topology: Has as many ranks as the job.
        hybrid_configs: Hints.

    Examples:
        >>> fleet = paddle.distributed.fleet
        >>> fleet.HybridCommunicateGroup(fleet.CommunicateTopology()).get_model_parallel_rank()
        0
    """

    def __init__(self, topology: CommunicateTopology, hybrid_configs: object = None) -> None:
        global _HYBRID_PARALLEL_GROUP
        if topology.world_size() != _job.size():
            raise invalid_argument(
                f"the degrees multiply to {topology.world_size()}, "
                f"but the job has {_job.size()} processes."
            )
        self._topo, self.global_rank, self.nranks = topology, _job.rank(), _job.size()
        axes = "data", "model", "pipe", "sharding", "sep"
        self._groups = {axis: self.create_fuse_group([axis]) for axis in axes}
        self._replicas = self.create_fuse_group(["data", "sep"])
        self.stage_id = self.get_stage_id()
        self.is_first_stage = self.stage_id == 0
        self.is_last_stage = self.stage_id == topology.get_dim("pipe") - 1
        _HYBRID_PARALLEL_GROUP = self

    def create_fuse_group(self, fused_strategy_list: Sequence[str]) -> Group:
        """This process's group among those that span several axes. Every process must call it."""
        groups = [new_group(ranks) for ranks in self._topo.get_fused_ranks(fused_strategy_list)]
        return next(group for group in groups if group.is_member())

    def get_parallel_mode(self) -> int:
        """The `ParallelMode` that decides how a model is wrapped."""
        modes = {
            "pipe": ParallelMode.PIPELINE_PARALLEL,
            "model": ParallelMode.TENSOR_PARALLEL,
            "sep": ParallelMode.SEGMENT_PARALLEL,
            "sharding": ParallelMode.SHARDING_PARALLEL,
        }
        used = (mode for axis, mode in modes.items() if self._groups[axis].nranks > 1)
        return next(used, ParallelMode.DATA_PARALLEL)

    def topology(self) -> CommunicateTopology:
        """The grid."""
        return self._topo

    def get_global_rank(self) -> int:
        """This process's number in the job."""
        return self.global_rank

    def get_rank_from_stage(self, stage_id: int, **kwargs: int) -> int:
        """The rank that has this one's place at another stage of the pipeline."""
        return self._topo.get_rank_from_stage(self.global_rank, pipe=stage_id, **kwargs)

    def get_dp_sep_parallel_group(self) -> Group:
        """The ranks that hold and step the same parameters."""
        return self._replicas

    (
        get_data_parallel_group,
        get_data_parallel_rank,
        get_data_parallel_world_size,
        get_data_parallel_group_src_rank,
    ) = _accessors("data")
    (
        get_model_parallel_group,
        get_model_parallel_rank,
        get_model_parallel_world_size,
        get_model_parallel_group_src_rank,
    ) = _accessors("model")
    (
        get_sharding_parallel_group,
        get_sharding_parallel_rank,
        get_sharding_parallel_world_size,
        get_sharding_parallel_group_src_rank,
    ) = _accessors("sharding")
    (
        get_sep_parallel_group,
        get_sep_parallel_rank,
        get_sep_parallel_world_size,
        get_sep_parallel_group_src_rank,
    ) = _accessors("sep")
    get_pipe_parallel_group, get_stage_id, get_pipe_parallel_world_size = _accessors("pipe")[:3]


def current() -> HybridCommunicateGroup:
    """The groups that `fleet.init` has made.

    Examples:
        >>> fleet = paddle.distributed.fleet
        >>> _ = fleet.init(is_collective=True)
        >>> fleet.get_hybrid_communicate_group().get_data_parallel_world_size()
        1
    """
    if _HYBRID_PARALLEL_GROUP is None:
        raise precondition_not_met("call fleet.init(is_collective=True) first.")
    return _HYBRID_PARALLEL_GROUP


def model_group(given: Group | None = None) -> Group:
    """`given`, or else the ranks among which each layer is split."""
    return given or current()._groups["model"]
