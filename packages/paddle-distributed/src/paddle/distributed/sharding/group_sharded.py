"""The three stages of sharding. Each parameter has one owner, so none is cut."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import paddle
from paddle import Tensor
from paddle._arguments import one_of
from paddle._errors import require
from paddle._files import together
from paddle.amp import GradScaler
from paddle.autograd import saved_tensors_hooks
from paddle.distributed._optimizers import ShardedOptimizer
from paddle.distributed._reducer import Reducer, average_gradients
from paddle.distributed.communication import Group, all_gather_object, barrier
from paddle.distributed.communication._overflow import share_overflow
from paddle.distributed.communication.group import or_world
from paddle.distributed.parallel import Wrapper, sync_params_buffers
from paddle.distributed.sharding._parameters import Store
from paddle.nn import Layer

__all__ = ["group_sharded_parallel", "save_group_sharded_model"]


class GroupSharded(Wrapper):
    """The model that `group_sharded_parallel` returns. Every rank must call its methods."""

    def __init__(
        self, layers: Layer, group: Group, store: Store, reducer: Reducer, sync_buffers: bool
    ) -> None:
        super().__init__(layers)
        self._group, self._store, self._reducer = group, store, reducer
        self._sync_buffers = sync_buffers

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        for buffer in self._layers.buffers() if self._sync_buffers else ():
            self._group.channel.broadcast(buffer, 0).wait()
        if not (store := self._store).owners:
            return self._layers(*inputs, **kwargs)
        store.is_open = True
        try:
            with saved_tensors_hooks(store.pack, store.unpack):
                return self._layers(*inputs, **kwargs)
        finally:
            store.is_open = False

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        """That of the whole model."""
        state, store = super().state_dict(*args, **kwargs), self._store
        state.update({key: store.whole(x) for key, x in state.items() if x in store.owners})
        return state

    def set_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        """Load that of the whole model, of which each rank keeps what it owns."""
        held, owners, rank = self._layers.state_dict(), self._store.owners, self._group.rank
        absent = {key: x for key, x in held.items() if owners.get(x, rank) != rank}
        return super().set_state_dict({**state_dict, **absent}, *args, **kwargs)

    set_dict = load_dict = set_state_dict


class GroupShardedOptimizer(ShardedOptimizer):
    """The optimizer that `group_sharded_parallel` returns."""

    replicas: Group | None = None

    def _step(self, parameters: list[Tensor]) -> None:
        if self.replicas:
            own = [x for x in parameters if self.owners[x] == self.group.rank]
            average_gradients(own, self.replicas)
        super()._step(parameters)


def group_sharded_parallel(
    model: Layer,
    optimizer: Any,
    level: str,
    scaler: GradScaler | None = None,
    group: Group | None = None,
    offload: bool = False,
    sync_buffers: bool = False,
    buffer_max_size: int = 2**23,
    segment_size: int = 2**20,
    sync_comm: bool = False,
    dp_group: Group | None = None,
    exclude_layer: Sequence[str | int] | None = None,
) -> tuple[Layer, Any, GradScaler | None]:
    """Wrap a model, its optimizer and its scaler for data parallelism that takes less memory.

    Args:
        model, optimizer, scaler: To be replaced by the results.
        level: What only a parameter's owner keeps: "os", the optimizer's state; "os_g", the
            gradient too; "p_g_os", the parameter too.
        group: The ranks that share; by default, the job.
        offload, sync_comm: Hints; the state stays on the device of its parameters.
        sync_buffers: Whether each call starts from the first rank's buffers.
        buffer_max_size: The bytes of gradients that travel together.
        segment_size: Under "p_g_os", every rank keeps the parameters with fewer elements.
        dp_group: The ranks of other groups that own the same parameters as this one.
        exclude_layer: Layers, by class name or `id`, whose parameters every rank keeps.

    Examples:
        >>> model = nn.Linear(2, 2)
        >>> adam = paddle.optimizer.Adam(parameters=model.parameters())
        >>> model, adam, _ = paddle.distributed.sharding.group_sharded_parallel(model, adam, "os")
    """
    one_of(level, ("os", "os_g", "p_g_os"), "level")
    group, excluded = or_world(group), set(exclude_layer or ())
    for each in filter(None, (group, dp_group)):
        sync_params_buffers(model, each, each.ranks[0])
    sharded = GroupShardedOptimizer(optimizer, group, averages=False)
    sharded.replicas = dp_group
    if level == "p_g_os":
        layers = model.sublayers(include_self=True)
        spared = (layer for layer in layers if {id(layer), type(layer).__name__} & excluded)
        kept = {x for layer in spared for x in layer.parameters()}
        sharded.withheld.update(
            x for x in sharded.owners if x.size >= segment_size and x not in kept
        )
    present = [x for x in sharded.owners if x not in sharded.withheld]
    limits, owners = (buffer_max_size, buffer_max_size), None if level == "os" else sharded.owners
    store = Store(model, {x: o for x, o in sharded.owners.items() if x in sharded.withheld}, group)
    wrapped = GroupSharded(
        model, group, store, Reducer(present, group, limits, owners), sync_buffers
    )
    return wrapped, sharded, scaler and share_overflow(scaler)


def save_group_sharded_model(model: Layer, output: str, optimizer: Any = None) -> None:
    """Write the whole `model.pdmodel` and `model.pdopt`, for `paddle.load`. Every rank calls it.

    Args:
        model, optimizer: From `group_sharded_parallel`.
        output: The directory.

    Examples:
        >>> model = nn.Linear(2, 2)
        >>> adam = paddle.optimizer.Adam(parameters=model.parameters())
        >>> model, adam, _ = paddle.distributed.sharding.group_sharded_parallel(model, adam, "os")
        >>> paddle.distributed.sharding.save_group_sharded_model(model, "sharded", adam)
    """
    require(isinstance(model, GroupSharded), "the model is not from group_sharded_parallel.")
    files: dict[str, Any] = {"model.pdmodel": model.state_dict()}
    if optimizer is not None:
        all_gather_object(parts := list[Any](), optimizer.state_dict(), model._group)
        merged = files["model.pdopt"] = {key: x for part in parts for key, x in part.items()}
        if masters := {k: x for part in parts for k, x in part.get("master_weights", {}).items()}:
            merged["master_weights"] = masters
    with together():
        for name, state in files.items() if model._group.rank == 0 else ():
            paddle.save(state, os.path.join(output, name))
    barrier(model._group)
