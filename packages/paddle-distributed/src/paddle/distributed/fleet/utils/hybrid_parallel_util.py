"""Averaging and copying by hand, along the axes of a topology."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from paddle import Tensor
from paddle.distributed._reducer import average_gradients
from paddle.distributed.communication.group import or_world
from paddle.distributed.fleet.base.topology import HybridCommunicateGroup
from paddle.distributed.parallel import sync_params_buffers
from paddle.nn import Layer


def obtain_optimizer_parameters_list(optimizer: Any) -> list[Tensor]:
    """The parameters of all its groups."""
    return list(optimizer._all_parameters())


def fused_allreduce_gradients(
    parameter_list: Iterable[Tensor], hcg: HybridCommunicateGroup | None
) -> None:
    """Average gradients over the data-parallel ranks; with no `hcg`, over the job."""
    average_gradients(parameter_list, or_world(hcg.get_dp_sep_parallel_group() if hcg else None))


def broadcast_parameters(model: Layer, hcg: HybridCommunicateGroup) -> None:
    """Make equal whatever several ranks hold of a model."""
    for axis in ("model", "sep", "sharding", "data"):
        if (group := hcg._groups[axis]).nranks > 1:
            sync_params_buffers(model, group, group.ranks[0], axis == "model")
