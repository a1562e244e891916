"""Where a graph's tensors live. A call runs where its operands are, and a file names no device."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import paddle
from paddle import _C, Tensor
from paddle._graph.effects import signature
from paddle._graph.ir import Block, Call, Graph, leaves, map_leaves
from paddle._op import is_operator
from paddle._tensor.transfer import transfer
from paddle.framework.place import device_name, is_gpu

LARGEST_READABLE = 16
"""Operators read the elements of constants as small as shapes, axes and bounds."""

_DEVICE_PARAMETERS = ("device", "place")


def forecast(function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
    """The device on which a call will leave its results."""
    if function is transfer:
        return str(args[1])
    if is_operator(function) and (chosen := kwargs.get("device") or kwargs.get("place")):
        return device_name(chosen)
    homes = [x._device for x in leaves((args, kwargs)) if isinstance(x, Tensor)]
    return next(filter(is_gpu, homes), "cpu" if homes else device_name(None))


def settle(x: Tensor, device: str) -> None:
    """Move a tensor's elements, and keep the object that graphs and optimizers refer to."""
    if x._device not in (device, "meta"):
        _C.set_data(x, _C.to_device(_C.detach(x), device))


def settle_captures(graph: Graph, device: str) -> None:
    """Move the tensors that a graph owns. Those that may be read as numbers stay on the host."""
    for value, x in graph.captures.items():
        is_weight = x.dtype.is_floating_point and (value.name is not None or x._numel > 1)
        if is_weight or x._numel > LARGEST_READABLE:
            settle(x, device)


def without_devices(block: Block) -> Block:
    """A block whose calls name no device, so that it runs wherever it is loaded."""
    return dataclasses.replace(block, calls=[_without_device(call) for call in block.calls])


def _without_device(call: Call) -> Call:
    if call.function is transfer:
        return dataclasses.replace(call, function=paddle.clone, args=call.args[:1])
    args, kwargs = map_leaves(
        lambda x: without_devices(x) if isinstance(x, Block) else x, (call.args, call.kwargs)
    )
    if is_operator(call.function):
        names = dict(enumerate(signature(call.function).parameters))
        args = tuple(None if names.get(i) in _DEVICE_PARAMETERS else x for i, x in enumerate(args))
        kwargs = {name: x for name, x in kwargs.items() if name not in _DEVICE_PARAMETERS}
    return dataclasses.replace(call, args=args, kwargs=kwargs)
