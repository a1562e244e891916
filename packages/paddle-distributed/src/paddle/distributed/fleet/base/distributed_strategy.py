"""The settings of `fleet`."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from paddle._errors import invalid_argument, unimplemented


class _Hints(SimpleNamespace):
    """Switches for overlap and fusion, which change no result. Each is off until it is set."""

    def __getattr__(self, name: str) -> bool:
        if name.startswith("__"):
            raise AttributeError(name)
        return False


_SETTINGS: dict[str, Any] = {
    "a_sync": True,
    "find_unused_parameters": False,
    "fuse_grad_size_in_MB": 32,
    "last_comm_group_size_MB": 1.0,
    "sync_batch_norm": False,
    "hybrid_parallel_order": ["dp", "pp", "sharding", "sep", "mp"],
    # Hints
    "build_strategy": None,
    "conv_workspace_size_limit": 512,
    "cudnn_batchnorm_spatial_persistent": False,
    "cudnn_exhaustive_search": False,
    "fuse_all_reduce_ops": True,
    "fuse_grad_merge": False,
    "fuse_grad_size_in_num": 8,
    "heter_ccl_mode": False,
    "nccl_comm_num": 1,
    "sync_nccl_allreduce": True,
    "use_hierarchical_allreduce": False,
    "without_graph_optimization": True,
}

_CONFIGS: dict[str, dict[str, Any]] = {
    "a_sync_configs": {"k_steps": -1, "launch_barrier": True},
    "gradient_merge_configs": {"k_steps": 1, "avg": True},
    "hybrid_configs": {
        "dp_degree": -1,
        "mp_degree": 1,
        "pp_degree": 1,
        "sharding_degree": 1,
        "sep_degree": 1,
        **{f"{axis}_configs": _Hints() for axis in ("dp", "mp", "pp", "sharding")},
        "enable_optimizer_timer": False,
        "split_norm_comm": False,
    },
    "pipeline_configs": {
        "micro_batch_size": 1,
        "accumulate_steps": 1,
        "schedule_mode": "1F1B",
        "p2p_cache_shape": True,
        "enable_partial_send_recv": True,
    },
    "tensor_parallel_configs": {"tensor_parallel_degree": 1, "tensor_init_seed": -1},
}

_ELSEWHERE = {
    "amp": "paddle.amp",
    "asp": "paddle.incubate.asp",
    "lamb": "paddle.optimizer.Lamb",
    "pipeline": "pp_degree in hybrid_configs",
    "qat": "paddle.quantization",
    "recompute": "fleet.utils.recompute",
    "sharding": "sharding_degree in hybrid_configs",
    "tensor_parallel": "mp_degree in hybrid_configs",
    **dict.fromkeys(("adaptive_localsgd", "dgc", "fp16_allreduce", "lars", "localsgd"), ""),
}
"""Switches that rewrite a static program, which stay off, with what does the same job here."""


class DistributedStrategy:
    """How `fleet` shares out the work. Assigning to a dict of settings changes the keys given.

    Attributes:
        hybrid_configs: `dp_degree`, `mp_degree`, `pp_degree`, `sharding_degree` and `sep_degree`,
            and their `order`. A `dp_degree` of -1 takes the processes that remain.
        pipeline_configs: A batch is `accumulate_steps` parts of `micro_batch_size` samples.
        tensor_parallel_configs: `tensor_init_seed` seeds the layers that are split.
        gradient_merge, gradient_merge_configs: Step once in `k_steps` calls.
        a_sync, a_sync_configs: For parameter servers. With `k_steps` above 0, the mode is geo.
        sync_batch_norm: Whether `distributed_model` converts the batch norms.
        fuse_grad_size_in_MB, last_comm_group_size_MB: The buckets of `DataParallel`.

    Examples:
        >>> strategy = paddle.distributed.fleet.DistributedStrategy()
        >>> strategy.hybrid_configs = {"mp_degree": 2}
        >>> strategy.hybrid_configs["pp_degree"]
        1
    """

    def __init__(self) -> None:
        switches = dict.fromkeys([*_ELSEWHERE, "gradient_merge"], False)
        vars(self).update(copy.deepcopy(_SETTINGS | _CONFIGS), **switches)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"DistributedStrategy has no setting {name}.")

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _ELSEWHERE and value:
            advice = f"; use {_ELSEWHERE[name]}" if _ELSEWHERE[name] else ""
            raise unimplemented(f"the strategy `{name}` is not available{advice}.")
        if name in _CONFIGS:
            self._merge(name, value)
        elif name in vars(self) or name.removesuffix("_configs") in _ELSEWHERE:
            vars(self)[name] = value
        else:
            self.__getattr__(name)

    def _merge(self, name: str, changes: Mapping[str, Any]) -> None:
        settings = vars(self)[name]
        for key, value in changes.items():
            if (name, key) == ("hybrid_configs", "order"):
                self.hybrid_parallel_order = list(value)
            elif key not in settings:
                raise invalid_argument(f"{name} has no key {key!r}; it has {list(settings)}.")
            elif isinstance(settings[key], _Hints) and isinstance(value, Mapping):
                vars(settings[key]).update(value)
            else:
                settings[key] = value

    def __repr__(self) -> str:
        return f"DistributedStrategy({vars(self)})"
