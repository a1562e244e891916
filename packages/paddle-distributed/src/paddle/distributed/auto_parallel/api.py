"""Spreading tensors and layers over a mesh."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import paddle
from paddle import _C, Tensor
from paddle._errors import invalid_argument, invalid_type, unimplemented
from paddle.distributed.auto_parallel._dispatch import dispatch
from paddle.distributed.auto_parallel._layout import Layout
from paddle.distributed.auto_parallel._tensor import DistTensor, block_of, spread
from paddle.distributed.auto_parallel.placements import Placement, Shard
from paddle.distributed.auto_parallel.process_mesh import ProcessMesh
from paddle.framework import mode
from paddle.framework.parameter import Parameter
from paddle.nn import Layer

if TYPE_CHECKING:
    from paddle._typing import DTypeLike, PlaceLike

__all__ = [
    "dtensor_from_fn",
    "dtensor_from_local",
    "reshard",
    "shard_layer",
    "shard_tensor",
    "unshard_dtensor",
]


def _start_dispatching() -> None:
    if not mode.in_dynamic_mode():
        raise unimplemented("tensors are spread over a mesh only in eager code.")
    mode.set_dispatcher(dispatch)


def _leaf_like(source: Tensor, values: Tensor) -> Tensor:
    """A copy of `values` with the settings of `source`."""
    copy = _C.clone(_C.detach(values))
    if isinstance(source, Parameter):
        copy = Parameter(copy, name=source.name)
        vars(copy).update({k: v for k, v in vars(source).items() if k not in ("_layout", "_block")})
    copy.stop_gradient = source.stop_gradient
    return copy


def respread(x: Tensor, mesh: ProcessMesh, placements: Sequence[Placement]) -> None:
    """Give a leaf another layout, in place, so that its layer and its optimizer follow."""
    _start_dispatching()
    layout = Layout.of(mesh, placements, x.shape)
    with paddle.no_grad():
        _C.set_data(x, _C.clone(block_of(x, layout)))
    spread(x, layout)


def shard_tensor(
    data: Any,
    mesh: ProcessMesh,
    placements: Sequence[Placement],
    dtype: DTypeLike | None = None,
    place: PlaceLike | None = None,
    stop_gradient: bool | None = None,
) -> Tensor:
    """Spread a tensor over a mesh. Operators take the result as they would the whole.

    Args:
        data: The whole, which is the same on every process. A parameter gives a parameter.
        mesh: The processes.
        placements: One for each axis of the mesh. An axis that cannot be cut evenly stays whole.
        dtype, place: As for `to_tensor`.
        stop_gradient: By default, that of `data`.

    Examples:
        >>> mesh = paddle.distributed.ProcessMesh([0])
        >>> x = paddle.distributed.shard_tensor([[1.0, 2.0]], mesh, [paddle.distributed.Shard(1)])
        >>> (x * 2).placements, x.sum().item()
        ([Shard(dim=1)], 3.0)
    """
    if isinstance(data, Parameter) and data._init_func:
        data.initialize()
    whole = data if isinstance(data, Tensor) else paddle.to_tensor(data, dtype, place)
    result = reshard(whole if dtype is None else whole.astype(dtype), mesh, placements)
    if whole.is_leaf:
        result = spread(_leaf_like(whole, result), vars(result)["_layout"])
    if stop_gradient is not None:
        result.stop_gradient = stop_gradient
    return result


def reshard(dist_tensor: Tensor, mesh: ProcessMesh, placements: Sequence[Placement]) -> Tensor:
    """The same tensor, with its gradient, in other placements or on another mesh.

    Args:
        dist_tensor, mesh, placements: As for `shard_tensor`.

    Examples:
        >>> from paddle.distributed import ProcessMesh, Replicate, Shard, reshard, shard_tensor
        >>> x = shard_tensor([1.0], ProcessMesh([0]), [Shard(0)])
        >>> reshard(x, x.process_mesh, [Replicate()]).placements
        [Replicate()]
    """
    if not isinstance(dist_tensor, Tensor):
        raise invalid_type(f"reshard takes a Tensor, not {dist_tensor!r}.")
    _start_dispatching()
    block = block_of(dist_tensor, layout := Layout.of(mesh, placements, dist_tensor.shape))
    return spread(_C.reshape(block, block.shape), layout)


def dtensor_from_local(
    local_tensor: Tensor, mesh: ProcessMesh, placements: Sequence[Placement]
) -> Tensor:
    """The spread tensor of which each process gives its own block.

    Args:
        local_tensor: The block, which has the same shape on every process.
        mesh, placements: As for `shard_tensor`.

    Examples:
        >>> from paddle.distributed import ProcessMesh, Partial, dtensor_from_local
        >>> dtensor_from_local(paddle.ones([]), ProcessMesh([0]), [Partial()]).item()
        1.0
    """
    _start_dispatching()
    shape = list(local_tensor.shape)
    for placement, count in zip(placements, mesh.shape if mesh.position else (), strict=False):
        if isinstance(placement, Shard):
            shape[placement.dim] *= count
    return spread(_C.reshape(local_tensor, local_tensor.shape), Layout.of(mesh, placements, shape))


def dtensor_from_fn(
    fn: Callable[..., Tensor],
    mesh: ProcessMesh,
    placements: Sequence[Placement],
    *args: Any,
    **kwargs: Any,
) -> Tensor:
    """`shard_tensor` of what a function returns.

    Args:
        fn: Such as `paddle.ones`; it gets the remaining arguments.
        mesh, placements: As for `shard_tensor`.

    Examples:
        >>> mesh = paddle.distributed.ProcessMesh([0])
        >>> paddle.distributed.dtensor_from_fn(paddle.ones, mesh, [], [2]).is_dist()
        True
    """
    return shard_tensor(fn(*args, **kwargs), mesh, placements)


def unshard_dtensor(dist_tensor: Tensor) -> Tensor:
    """The whole as an ordinary tensor or parameter. Every process of the mesh must call it.

    Args:
        dist_tensor: A spread tensor.

    Examples:
        >>> x = paddle.distributed.shard_tensor([1.0], paddle.distributed.ProcessMesh([0]), [])
        >>> paddle.distributed.unshard_dtensor(x).is_dist()
        False
    """
    if not isinstance(dist_tensor, DistTensor):
        raise invalid_argument("unshard_dtensor takes a tensor that is spread over a mesh.")
    whole = dist_tensor._whole()
    return _leaf_like(dist_tensor, whole) if isinstance(dist_tensor, Parameter) else whole


def shard_layer(
    layer: Layer,
    process_mesh: ProcessMesh,
    shard_fn: Callable[[str, Layer, ProcessMesh], object] | None = None,
    input_fn: Callable[[Any, ProcessMesh], Any] | None = None,
    output_fn: Callable[[Any, ProcessMesh], Any] | None = None,
) -> Layer:
    """Spread the parameters of a layer, in place.

    Args:
        layer: The layer.
        process_mesh: The processes.
        shard_fn: Called with the name of each sublayer, the sublayer and the mesh, to replace
            parameters by `shard_tensor`. Those that it leaves are replicated.
        input_fn, output_fn: Called with the layer's inputs or outputs and the mesh, for new ones.

    Examples:
        >>> mesh = paddle.distributed.ProcessMesh([0])
        >>> paddle.distributed.shard_layer(nn.Linear(2, 2), mesh).weight.placements
        [Replicate()]
    """
    for name, sublayer in list(layer.named_sublayers(include_self=True)) if shard_fn else ():
        shard_fn and shard_fn(name, sublayer, process_mesh)
    for x in layer.parameters():
        if not x.is_dist():
            respread(x, process_mesh, [])
    if input_fn:
        layer.register_forward_pre_hook(lambda _, inputs: tuple(input_fn(inputs, process_mesh)))
    if output_fn:
        layer.register_forward_post_hook(lambda _, __, outputs: output_fn(outputs, process_mesh))
    return layer
