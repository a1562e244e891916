"""A model as a list of layers, of which each stage of a pipeline builds only its own."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument, invalid_type, require, unimplemented
from paddle.distributed._reducer import average_gradients
from paddle.distributed.communication import Group, new_group
from paddle.distributed.fleet.base import topology as grid
from paddle.distributed.fleet.layers.mpu import *  # noqa: F403
from paddle.distributed.fleet.recompute import recompute
from paddle.nn import Layer, LayerDict


class LayerDesc:
    """A layer's class and arguments, for the stage that will build it."""

    def __init__(self, layer_func: type[Layer], *inputs: Any, **kwargs: Any) -> None:
        if not (isinstance(layer_func, type) and issubclass(layer_func, Layer)):
            raise invalid_type(f"LayerDesc takes a subclass of Layer, not {layer_func!r}.")
        self.layer_func, self.inputs, self.kwargs = layer_func, inputs, kwargs

    def build_layer(self) -> Layer:
        """Make the layer."""
        return self.layer_func(*self.inputs, **self.kwargs)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.layer_func.__name__})"


class SharedLayerDesc(LayerDesc):
    """A layer that appears at several places, such as an embedding tied to the output.

    Args:
        key: The same at each place.
        layer_func: Its class; the remaining arguments are its own.
        forward_func: Called with the layer and the input, instead of the layer itself.
        shared_weight_attr: The name or names of the parameters that the stages keep equal.
    """

    def __init__(
        self,
        key: str,
        layer_func: type[Layer],
        forward_func: Callable[..., Any] | None = None,
        shared_weight_attr: str | Sequence[str] = "weight",
        *inputs: Any,
        **kwargs: Any,
    ) -> None:
        super().__init__(layer_func, *inputs, **kwargs)
        self.layer_name, self.forward_func = key, forward_func
        is_one = isinstance(shared_weight_attr, str)
        self.shared_weight_attr = [str(shared_weight_attr)] if is_one else list(shared_weight_attr)


LocalSharedLayerDesc = SharedLayerDesc


def _boundaries(layers: Sequence[Any], stages: int, method: str | Sequence[int]) -> list[int]:
    """Where each stage starts, and where the last one ends."""
    if not isinstance(method, str):
        cuts = [*method, len(layers)][: stages + 1]
    elif method == "uniform":  # The later stages get the layers that are left over.
        sizes = [(len(layers) + stage) // stages for stage in range(stages)]
        cuts = [0, *np.cumsum(sizes).tolist()]
    elif method.startswith("layer:"):
        names = [getattr(item, "layer_func", type(item)).__name__ for item in layers]
        ends = [i + 1 for i, name in enumerate(names) if re.search(method[6:], name, re.IGNORECASE)]
        each, rest = divmod(len(ends), stages)
        require(each and not rest, f"{len(ends)} of {method} cannot be shared by {stages} stages.")
        cuts = [0, *ends[each - 1 : -1 : each], len(layers)]
    else:
        raise invalid_argument(f'seg_method is "uniform", "layer:NAME" or a list, not {method!r}.')
    if len(cuts) != stages + 1 or cuts[0] or cuts != sorted(set(cuts)):
        raise invalid_argument(f"the cuts {cuts} do not give layers to each of {stages} stages.")
    return cuts


class PipelineLayer(Layer):
    """This process's stage of a model.

    Args:
        layers: Descriptions, layers and functions. Each takes the result of the one before.
        num_stages, topology: If given, they must agree with `fleet.init`.
        loss_fn: Takes the last result and the labels. It may be a list to choose from.
        seg_method: "uniform"; "layer:NAME", for equal numbers of that class; or where each starts.
        recompute_interval: If not 0, runs of this many layers are recomputed.
        recompute_ctx, use_cudagraph: Hints.
        num_virtual_pipeline_stages, use_dualpipev: Other schedules, which are refused.

    Examples:
        >>> fleet = paddle.distributed.fleet
        >>> layers = [fleet.meta_parallel.LayerDesc(nn.Linear, 2, 3), paddle.tanh]
        >>> _ = fleet.init(is_collective=True)
        >>> list(fleet.meta_parallel.PipelineLayer(layers, 1).state_dict())
        ['0.weight', '0.bias']
    """

    def __init__(
        self,
        layers: Sequence[LayerDesc | Callable[..., Any]],
        num_stages: int | None = None,
        topology: grid.CommunicateTopology | None = None,
        loss_fn: Callable[..., Any] | Sequence[Callable[..., Any]] | None = None,
        seg_method: str | Sequence[int] = "uniform",
        recompute_interval: int = 0,
        recompute_ctx: object = None,
        num_virtual_pipeline_stages: int | None = None,
        use_cudagraph: bool = False,
        use_dualpipev: bool = False,
    ) -> None:
        super().__init__()
        if use_dualpipev or (num_virtual_pipeline_stages or 1) > 1:
            raise unimplemented("a pipeline has one stage on each rank, and the schedule 1F1B.")
        hcg = grid.current()
        self._topo, self._stage_id = hcg.topology(), hcg.get_stage_id()
        self._num_stages = hcg.get_pipe_parallel_world_size()
        for given in (num_stages, topology and topology.get_dim("pipe")):
            require(
                given in (None, self._num_stages), f"pp_degree is {self._num_stages}, not {given}."
            )
        self._loss_fn: list[Any] = list(loss_fn) if isinstance(loss_fn, list | tuple) else [loss_fn]
        self._layers_desc, self._recompute_interval = list(layers), recompute_interval
        self.segment_parts = _boundaries(layers, self._num_stages, seg_method)
        self.shared_layers = LayerDict()
        own = range(*self.segment_parts[self._stage_id : self._stage_id + 2])
        self.run_function = [self._build(position) for position in own]
        self._ties = self._tie_shared_weights()

    def _build(self, position: int) -> Callable[..., Any]:
        item = self._layers_desc[position]
        if isinstance(item, SharedLayerDesc):
            if item.layer_name not in self.shared_layers:
                self.shared_layers[item.layer_name] = item.build_layer()
            layer = self.shared_layers[item.layer_name]
            return functools.partial(item.forward_func, layer) if item.forward_func else layer
        built = item.build_layer() if isinstance(item, LayerDesc) else item
        if isinstance(built, Layer):
            self.add_sublayer(str(position), built)
        return built

    def _tie_shared_weights(self) -> list[tuple[list[Tensor], Group]]:
        places: dict[str, dict[int, SharedLayerDesc]] = {}
        for position, item in enumerate(self._layers_desc):
            if isinstance(item, SharedLayerDesc):
                places.setdefault(item.layer_name, {})[self.get_stage_from_index(position)] = item
        ties = []
        for key, stages in places.items():
            for pipeline in self._topo.get_comm_list("pipe"):
                if (group := new_group([pipeline[stage] for stage in stages])).is_member():
                    names = stages[self._stage_id].shared_weight_attr
                    ties.append(([getattr(self.shared_layers[key], n) for n in names], group))
        for weights, group in ties:
            for weight in weights:
                group.channel.broadcast(weight, 0).wait()
                vars(weight)["is_firstly_shared"] = group.rank == 0
        return ties

    def get_stage_from_index(self, layer_idx: int) -> int:
        """The stage that has the layer at a position."""
        return int(np.searchsorted(self.segment_parts, layer_idx, "right")) - 1

    def allreduce_shared_weight_gradients(self) -> None:
        """Give each copy of a shared weight the sum of their gradients."""
        for weights, group in self._ties:
            average_gradients(weights, group)
            for weight in weights:
                if weight.grad is not None:
                    weight.grad.scale_(group.nranks)

    def forward(self, input: Any) -> Any:
        def run(functions: Sequence[Callable[..., Any]], value: Any) -> Any:
            return functools.reduce(lambda x, function: function(x), functions, value)

        if not (size := self._recompute_interval) or not paddle.is_grad_enabled():
            return run(self.run_function, input)
        for start in range(0, len(self.run_function), size):
            input = recompute(run, self.run_function[start : start + size], input)
        return input
