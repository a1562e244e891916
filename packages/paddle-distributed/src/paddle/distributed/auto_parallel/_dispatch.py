"""Runs an operator on spread tensors: on their blocks where a rule allows, or else on the whole."""

from __future__ import annotations

import functools
import inspect
import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import paddle
from paddle import _C, Tensor
from paddle.distributed.auto_parallel._layout import Layout
from paddle.distributed.auto_parallel._rules import RULES, Arguments, Labels, Pattern
from paddle.distributed.auto_parallel._tensor import DistTensor, block_of, spread
from paddle.distributed.auto_parallel.placements import Partial, Placement, Replicate, Shard
from paddle.distributed.auto_parallel.process_mesh import ProcessMesh
from paddle.distributed.communication.differentiable import kept, moved, summed
from paddle.utils import flatten, map_structure

Operator = Callable[..., Any]

_RESHAPES = frozenset({"flatten", "reshape", "squeeze", "unsqueeze"})
_signature = functools.cache(inspect.signature)


def _as_spread(block: Tensor, layout: Layout) -> Tensor:
    """Through a view, since an operator may return one of its arguments."""
    return spread(_C.reshape(block, block.shape), layout)


def _on_the_whole(function: Operator, args: Any, kwargs: Any, mesh: ProcessMesh) -> Any:
    args, kwargs = map_structure(
        lambda x: x._whole() if isinstance(x, DistTensor) else x, (args, kwargs)
    )
    return map_structure(
        lambda x: _as_spread(x, Layout.of(mesh, [], x.shape)) if isinstance(x, Tensor) else x,
        function(*args, **kwargs),
    )


def _labels_to_cut(pattern: Pattern, arguments: Arguments, mesh: ProcessMesh) -> list[Hashable]:
    """For each axis of the mesh, the first label that an argument is already cut by, or None."""
    chosen: list[Hashable] = []
    for axis, count in enumerate(mesh.shape):
        sizes, offered = dict[Hashable, int](), []
        for name, labels in pattern.operands.items():
            x = arguments[name]
            for label, size in zip(labels, x.shape, strict=False):
                sizes[label] = math.gcd(size, sizes.get(label, 0))
            if (
                isinstance(x, DistTensor)
                and x.process_mesh == mesh
                and x.placements[axis].is_shard()
            ):
                offered.append(labels[x.placements[axis].dim])
        usable = (o for o in offered if o is not None and o not in chosen and not sizes[o] % count)
        chosen.append(next(usable, None))
    return chosen


def _placements(labels: Labels, chosen: Sequence[Hashable], absent: Placement) -> list[Placement]:
    return [
        Replicate() if label is None else Shard(labels.index(label)) if label in labels else absent
        for label in chosen
    ]


def _by_pattern(
    function: Operator, arguments: Arguments, pattern: Pattern, mesh: ProcessMesh
) -> Any:
    chosen, blocks = _labels_to_cut(pattern, arguments, mesh), dict(arguments)
    cut_axes = [a for a, label in enumerate(chosen) if label is not None and mesh.position]
    for name, x in arguments.items():
        if isinstance(x, Tensor):
            placements = _placements(pattern.operands.get(name, ()), chosen, Replicate())
            blocks[name] = block_of(x, Layout.of(mesh, placements, x.shape))
            for axis in cut_axes:
                if placements[axis].is_replicated():  # Each process gets a term of its gradient.
                    blocks[name] = moved(blocks[name], kept, summed, mesh.get_group(axis))
    block, placements = function(**blocks), _placements(pattern.result, chosen, Partial())
    shape = list(block.shape)
    for axis in cut_axes:
        if isinstance(placement := placements[axis], Shard):
            shape[placement.dim] *= mesh.shape[axis]
        elif pattern.averages:
            block = block / mesh.shape[axis]
    return _as_spread(block, Layout(mesh, tuple(placements), tuple(shape)))


def _reshaped(function: Operator, x: DistTensor, *args: Any, **kwargs: Any) -> Tensor:
    """A cut passes to the axis of the result that has as many elements before it."""
    shape = list(function(_C.full(x.shape, 0, x.dtype, "meta"), *args, **kwargs).shape)
    starts = {math.prod(shape[:axis]): axis for axis in range(len(shape))}
    before, after = list[Placement](), list[Placement]()
    for placement, count in zip(x.placements, x.process_mesh.shape, strict=True):
        axis = starts.get(math.prod(x.shape[: placement.dim])) if placement.is_shard() else None
        passes = axis is not None and not shape[axis] % count and Shard(axis) not in after
        before.append(placement if passes else Replicate())
        after.append(Shard(axis or 0) if passes else Replicate())
    layout = Layout.of(x.process_mesh, after, shape)
    block = block_of(x, Layout.of(x.process_mesh, before, x.shape))
    return _as_spread(block.reshape(layout.block()[1]), layout)


def _in_place(function: Operator, target: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """Computes on a whole copy, and writes this process's block of that back."""
    args, kwargs = map_structure(
        lambda x: x._whole() if isinstance(x, DistTensor) else x, (args, kwargs)
    )
    if not isinstance(target, DistTensor):
        function(target, *args, **kwargs)
        return target
    function(whole := target._whole().clone(), *args, **kwargs)
    layout = Layout.of(
        target.process_mesh, target.placements * (whole.shape == target.shape), whole.shape
    )
    _C.overwrite(target, block_of(whole, layout))
    return spread(target, layout)


def dispatch(function: Operator, args: Sequence[Any], kwargs: Any) -> Any:
    first = next((x for x in flatten([args, kwargs]) if isinstance(x, DistTensor)), None)
    if first is None:
        return function(*args, **kwargs)
    name, mesh = function.__name__, first.process_mesh
    if args and (name.endswith("_") or name == "setitem"):
        return _in_place(function, *args, **kwargs)
    if args and name in _RESHAPES and args[0] is first:
        others = map_structure(lambda x: x._whole() if isinstance(x, DistTensor) else x, args[1:])
        return _reshaped(function, first, *others, **kwargs)
    if name in RULES or name == "linear":
        try:
            bound = _signature(function).bind(*args, **kwargs)
        except TypeError:  # PyTorch's keywords, or a mistake that the operator will name.
            return _on_the_whole(function, args, kwargs, mesh)
        bound.apply_defaults()
        arguments = dict(bound.arguments)
        if name == "linear":  # The bias must not be added to each term of a sum.
            y = dispatch(paddle.matmul, (arguments["x"], arguments["weight"]), {})
            return (
                y if arguments["bias"] is None else dispatch(paddle.add, (y, arguments["bias"]), {})
            )
        if arguments.get("out") is None and (pattern := RULES[name](arguments)):
            return _by_pattern(function, arguments, pattern, mesh)
    return _on_the_whole(function, args, kwargs, mesh)
