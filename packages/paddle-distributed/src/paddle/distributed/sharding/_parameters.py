"""Stage 3: a parameter lives on its owner, and visits the other ranks only while it is used."""

from __future__ import annotations

import weakref
from collections.abc import Iterable, Mapping
from typing import Any

import paddle
from paddle import _C, Tensor
from paddle.autograd import PyLayer
from paddle.distributed.communication import Group, ReduceOp
from paddle.nn import Layer


class _Visit(PyLayer):
    @staticmethod
    def forward(ctx: Any, parameter: Tensor, store: Store) -> Tensor:
        ctx.parameter, ctx.store = parameter, store
        return ctx.store.whole(parameter)  # type: ignore[no-any-return]

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        group, owner = ctx.store.group, ctx.store.owners[ctx.parameter]
        group.channel.reduce(mean := grad.clone(), ReduceOp.AVG, owner).wait()
        return mean if owner == group.rank else paddle.zeros_like(ctx.parameter)


class Store:
    """Takes parameters from the ranks that do not own them, where they become empty.

    Attributes:
        is_open: Whether a layer's attribute gives the whole parameter, as it does during a
            backward pass. All ranks must then read the same attributes in the same order.
    """

    def __init__(self, model: Layer, owners: Mapping[Tensor, int], group: Group) -> None:
        self.owners, self.group, self.is_open = owners, group, False
        self.shapes = {x: list(x.shape) for x in owners}
        self._visitors: dict[int, Tensor] = {}
        for layer in model.sublayers(include_self=True):
            if names := [name for name, x in layer._parameters.items() if x in owners]:
                self._redirect(layer, names)
        for x, owner in owners.items():
            if owner != group.rank:
                with paddle.no_grad():
                    _C.overwrite(x, x.new_empty([0]))

    def _redirect(self, layer: Layer, names: Iterable[str]) -> None:
        def reader(name: str) -> property:
            return property(lambda layer: self._read(layer._parameters[name]))

        kind = type(layer)
        layer.__class__ = type(kind.__name__, (kind,), {name: reader(name) for name in names})

    def _read(self, parameter: Tensor) -> Tensor:
        if not (self.is_open or _C.is_in_backward()):
            return parameter
        visitor: Tensor = _Visit.apply(parameter, self)
        self._visitors[address := visitor.data_ptr()] = parameter
        weakref.finalize(visitor, self._visitors.pop, address, None)
        return visitor

    def whole(self, parameter: Tensor) -> Tensor:
        """A copy of the owner's elements. Every rank must call it."""
        is_own = self.owners[parameter] == self.group.rank
        copy = parameter.detach().clone() if is_own else parameter.new_empty(self.shapes[parameter])
        self.group.channel.broadcast(copy, self.owners[parameter]).wait()
        return copy

    def pack(self, saved: Tensor) -> Any:
        """Keeps a visitor off the tape: it is fetched again for the backward pass."""
        parameter = self._visitors.get(saved.data_ptr())
        if parameter is None or saved.shape != self.shapes[parameter] or not saved.is_contiguous():
            return saved.detach(), False
        return parameter, True

    def unpack(self, packed: tuple[Tensor, bool]) -> Tensor:
        return self.whole(packed[0]) if packed[1] else packed[0]
