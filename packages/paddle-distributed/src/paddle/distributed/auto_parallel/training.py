"""The loader, the optimizer and the training step of a model that is spread over a mesh."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, NoReturn

import paddle
from paddle import Tensor
from paddle._arguments import one_of
from paddle._errors import invalid_argument, precondition_not_met, require, unimplemented
from paddle.amp import GradScaler
from paddle.distributed._optimizers import MergingOptimizer, ShardedOptimizer
from paddle.distributed.auto_parallel.api import dtensor_from_local, respread, shard_tensor
from paddle.distributed.auto_parallel.placements import Placement, Replicate, Shard
from paddle.distributed.auto_parallel.process_mesh import ProcessMesh, get_mesh
from paddle.distributed.communication._overflow import share_overflow
from paddle.nn import Layer
from paddle.utils import flatten, map_structure

__all__ = [
    "DistModel",
    "ShardingStage1",
    "ShardingStage2",
    "ShardingStage3",
    "Strategy",
    "shard_dataloader",
    "shard_optimizer",
    "shard_scaler",
    "to_static",
]


class ShardingStage1:
    """For `shard_optimizer`: along one axis of the mesh, each parameter's state has one owner.

    Args:
        sharding_mesh_dim: That axis, over which the parameters are replicated.
        mesh: By default, that of the parameters.

    Examples:
        >>> stage = paddle.distributed.ShardingStage1("dp")
    """

    def __init__(self, sharding_mesh_dim: int | str, mesh: ProcessMesh | None = None) -> None:
        self._dim, self._mesh = sharding_mesh_dim, mesh

    def _mesh_for(self, parameters: Sequence[Tensor]) -> ProcessMesh:
        own = (x.process_mesh for x in parameters if x.is_dist())
        if (mesh := self._mesh or next(own, get_mesh())) is None:
            raise invalid_argument("sharding needs a mesh: give one, or spread the parameters.")
        return mesh

    def _apply(self, optimizer: Any) -> Any:
        mesh = self._mesh_for(optimizer._all_parameters())
        if mesh.position is None:
            return optimizer
        return ShardedOptimizer(optimizer, mesh.get_group(self._dim), averages=False)


class ShardingStage2(ShardingStage1):
    """The same as `ShardingStage1`, so every process still holds all gradients.

    Examples:
        >>> stage = paddle.distributed.ShardingStage2("dp")
    """


class ShardingStage3(ShardingStage1):
    """For `shard_optimizer`: each parameter is cut, and with it its gradient and its state.

    Examples:
        >>> stage = paddle.distributed.ShardingStage3("dp")
    """

    def _apply(self, optimizer: Any) -> Any:
        default = self._mesh_for(optimizer._all_parameters())
        for x in optimizer._all_parameters():
            mesh = x.process_mesh or default
            placements, axis = x.placements or [Replicate()] * mesh.ndim, mesh.axis(self._dim)
            even = (Shard(d) for d, size in enumerate(x.shape) if not size % mesh.shape[axis])
            if placements[axis].is_replicated():
                placements[axis] = next((cut for cut in even if cut not in placements), Replicate())
                respread(x, mesh, placements)
        return optimizer


def shard_optimizer(
    optimizer: Any, shard_fn: ShardingStage1 | None = None, gradient_accumulation_steps: int = 1
) -> Any:
    """An optimizer whose state is shared out further than the parameters are.

    Args:
        optimizer: One that has not stepped yet.
        shard_fn: A sharding stage. Without one, the state lies as its parameter does.
        gradient_accumulation_steps: A hint, since gradients are whole after every pass.

    Examples:
        >>> sgd = paddle.distributed.shard_optimizer(paddle.optimizer.SGD(0.1, [paddle.ones([1])]))
    """
    if not isinstance(shard_fn, ShardingStage1 | None):
        raise unimplemented(f"shard_fn must be a ShardingStage1, 2 or 3, not {shard_fn!r}.")
    return shard_fn._apply(optimizer) if shard_fn else optimizer


def shard_scaler(scaler: GradScaler) -> GradScaler:
    """Have a scaler skip a step on every process if a gradient has overflowed on any.

    Args:
        scaler: It is changed in place.

    Examples:
        >>> scaler = paddle.distributed.shard_scaler(paddle.amp.GradScaler())
    """
    return share_overflow(scaler)


class ShardDataloader:
    """What `shard_dataloader` returns."""

    def __init__(self, loader: Any, spread: Callable[[int, Any], Any], keys: Any) -> None:
        self._loader, self._spread, self._keys = loader, spread, keys

    def __len__(self) -> int:
        return len(self._loader)

    def __iter__(self) -> Iterator[Any]:
        for batch in self._loader:
            if isinstance(batch, Mapping):
                keys = enumerate(self._keys or batch)
                yield {**batch, **{key: self._spread(i, batch[key]) for i, key in keys}}
            elif isinstance(batch, list | tuple):
                yield [self._spread(i, field) for i, field in enumerate(batch)]
            else:
                yield self._spread(0, batch)

    __call__ = __iter__


def shard_dataloader(
    dataloader: Any,
    meshes: ProcessMesh | Sequence[ProcessMesh],
    input_keys: Sequence[str] | None = None,
    shard_dims: int | str | Sequence[int | str | None] | None = None,
    is_dataset_splitted: bool = False,
    dense_tensor_idx: Sequence[Sequence[int]] | None = None,
) -> ShardDataloader:
    """A loader whose batches are spread tensors.

    Args:
        dataloader: It gives every process the same batches, unless `is_dataset_splitted`.
        meshes: One mesh, or one for each field of a batch.
        input_keys: The order of the fields, if a batch is a dict.
        shard_dims: The axis of each mesh over which the samples are dealt; None replicates them.
        is_dataset_splitted: Whether each process is given only its own samples.
        dense_tensor_idx: For each field, the positions of the tensors that stay ordinary.

    Examples:
        >>> mesh = paddle.distributed.ProcessMesh([0], ["dp"])
        >>> [x] = paddle.distributed.shard_dataloader([paddle.ones([4])], mesh, shard_dims="dp")
        >>> x.placements
        [Shard(dim=0)]
    """

    def for_field(setting: Any, number: int) -> Any:
        return (
            setting[min(number, len(setting) - 1)] if isinstance(setting, list | tuple) else setting
        )

    def spread(number: int, field: Any) -> Any:
        mesh, dim = for_field(meshes, number), for_field(shard_dims, number)
        placements: list[Placement] = [Replicate()] * mesh.ndim
        if dim is not None:
            placements[mesh.axis(dim)] = Shard(0)
        dense = {id(flatten(field)[i]) for i in for_field(dense_tensor_idx or [()], number)}
        make = dtensor_from_local if is_dataset_splitted else shard_tensor
        return map_structure(
            lambda x: (
                make(x, mesh, placements) if isinstance(x, Tensor) and id(x) not in dense else x
            ),
            field,
        )

    return ShardDataloader(dataloader, spread, input_keys)


_SECTIONS: dict[str, dict[str, Any]] = {
    "amp": {
        "dtype": "float16",
        "level": "o1",
        "init_loss_scaling": 32768.0,
        "custom_white_list": [],
        "custom_black_list": [],
    },
    "fused_passes": {"gemm_epilogue": False, "dropout_add": False},
    "gradient_merge": {"k_steps": 1, "avg": True},
    "pipeline": {"schedule_mode": "1F1B", "micro_batch_size": 1, "accumulate_steps": 1},
    "sharding": {"stage": 1, "degree": 8},
}


class Strategy:
    """The settings of a `DistModel`. Each section counts only when its `enable` is true.

    Args:
        config: The sections to change, each a dict.

    Examples:
        >>> paddle.distributed.Strategy({"sharding": {"enable": True, "stage": 2}}).sharding.stage
        2
    """

    def __init__(self, config: Mapping[str, Any] | None = None) -> None:
        settings = {"full_graph": True, **dict.fromkeys(_SECTIONS, {}), **(config or {})}  # noqa: RUF024
        self._full_graph = settings.pop("full_graph")
        require(
            len(settings) == len(_SECTIONS), f"the sections of a Strategy are {list(_SECTIONS)}."
        )
        self._sections = {
            name: SimpleNamespace(**{"enable": False} | copy.deepcopy(_SECTIONS[name]) | changes)
            for name, changes in settings.items()
        }

    amp = property(lambda self: self._sections["amp"], doc="As for `auto_cast` and `GradScaler`.")
    fused_passes = property(lambda self: self._sections["fused_passes"], doc="Hints.")
    gradient_merge = property(
        lambda self: self._sections["gradient_merge"], doc="`k_steps`, `avg`."
    )
    pipeline = property(
        lambda self: self._sections["pipeline"], doc="Its `accumulate_steps` parts."
    )
    sharding = property(lambda self: self._sections["sharding"], doc="The `stage`, on mesh axis 0.")
    full_graph = property(lambda self: self._full_graph, doc="A hint.")


class DistModel:
    """A model with its loss and optimizer, of which each call is one step, run eagerly.

    It starts in the first of `train`, `eval` and `predict` that it has the parts for.

    Args:
        layer, loss, optimizer, strategy: The parts.
        loader, input_spec: Hints, since nothing is traced.
        metrics: Updated by each call in `eval` mode.

    Examples:
        >>> model = paddle.distributed.DistModel(nn.Identity(), None, nn.L1Loss())
        >>> model(paddle.ones([2]), paddle.zeros([2])).item()
        1.0
    """

    def __init__(
        self,
        layer: Layer,
        loader: Any,
        loss: Callable[..., Tensor] | None = None,
        optimizer: Any = None,
        strategy: Strategy | None = None,
        metrics: Any = None,
        input_spec: object = None,
    ) -> None:
        strategy = self._strategy = strategy or Strategy()
        if optimizer is not None and strategy.sharding.enable:
            stages = {1: ShardingStage1, 2: ShardingStage2, 3: ShardingStage3}
            stage = stages[one_of(strategy.sharding.stage, (1, 2, 3), "stage")]
            optimizer = shard_optimizer(optimizer, stage(0))
        if optimizer is not None and (merging := strategy.gradient_merge).enable:
            optimizer = MergingOptimizer(optimizer, merging.k_steps, merging.avg)
        scales = strategy.amp.enable and strategy.amp.dtype == "float16"
        self._scaler = shard_scaler(GradScaler(scales, strategy.amp.init_loss_scaling))
        self._layer, self._loss, self._optimizer = layer, loss, optimizer
        self._metrics = flatten(metrics or [])
        self._enter("predict" if loss is None else "eval" if optimizer is None else "train")

    def _enter(self, mode: str) -> None:
        if (mode != "predict" and self._loss is None) or (
            mode == "train" and self._optimizer is None
        ):
            raise precondition_not_met(f"the model lacks the loss or the optimizer to {mode}.")
        self._mode = mode
        self._layer.train() if mode == "train" else self._layer.eval()

    def train(self) -> None:
        """Have a call take inputs and labels, make a step, and return the loss."""
        self._enter("train")

    def eval(self) -> None:
        """Have a call take inputs and labels, and return the loss."""
        self._enter("eval")

    def predict(self) -> None:
        """Have a call take inputs, and return the outputs."""
        self._enter("predict")

    def _precision(self) -> contextlib.AbstractContextManager[None]:
        amp = self._strategy.amp
        lists = amp.custom_white_list, amp.custom_black_list
        return paddle.amp.auto_cast(amp.enable, *lists, amp.level, amp.dtype)

    def _loss_of(self, *fields: Any) -> Tensor:
        assert self._loss
        with self._precision():
            outputs = self._layer(*flatten(fields[:-1]))
            for metric in self._metrics if self._mode == "eval" else ():
                metric.update(*(x.numpy() for x in flatten(metric.compute(outputs, fields[-1]))))
            return self._loss(outputs, *flatten(fields[-1]))

    def __call__(self, *args: Any) -> Any:
        if self._mode == "predict":
            with paddle.no_grad(), self._precision():
                return [x.numpy() for x in flatten(self._layer(*flatten(args)))]
        if self._mode == "eval":
            with paddle.no_grad():
                return self._loss_of(*args).numpy()
        count = self._strategy.pipeline.accumulate_steps if self._strategy.pipeline.enable else 1
        total: Any = 0.0
        for i in range(count):
            part = map_structure(lambda x, i=i: x.split(count)[i], args) if count > 1 else args
            self._scaler.scale(loss := self._loss_of(*part) / count).backward()
            total += loss.numpy()
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self._optimizer.clear_grad()
        return total

    def state_dict(self, mode: str = "all", split_fusion: bool = True) -> dict[str, Any]:
        """That of the layer ("param"), of the optimizer ("opt"), or of both ("all")."""
        one_of(mode, ("all", "param", "opt"), "mode")
        has_optimizer = mode != "param" and self._optimizer is not None
        state = {} if mode == "opt" else dict(self._layer.state_dict())
        return state | (self._optimizer.state_dict() if has_optimizer else {})

    def dist_main_program(self, mode: str | None = None) -> NoReturn:
        """Refused, since the model runs eagerly and has no program."""
        raise unimplemented("a DistModel runs eagerly, so it has no program to show.")

    dist_startup_program = serial_main_program = serial_startup_program = dist_main_program


def to_static(
    layer: Layer,
    loader: Any = None,
    loss: Callable[..., Tensor] | None = None,
    optimizer: Any = None,
    strategy: Strategy | None = None,
    input_spec: object = None,
) -> DistModel:
    """A `DistModel` of these parts.

    Examples:
        >>> paddle.distributed.to_static(nn.Identity())(paddle.ones([1]))
        [array([1.], dtype=float32)]
    """
    return DistModel(layer, loader, loss, optimizer, strategy, None, input_spec)
