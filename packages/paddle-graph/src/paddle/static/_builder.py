"""The tracer behind a `Program`: it also keeps the startup program, and holds training steps."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from paddle import _C, Tensor
from paddle._errors import invalid_argument, invalid_type
from paddle._graph import calls
from paddle._graph.inference import Probes
from paddle._graph.ir import DYNAMIC, Graph, Value, leaves
from paddle._graph.tracer import NotCapturable, Tracer, Variable, tracing
from paddle.static.scope import Scope

# By id, the tensors that were made in static mode, and so belong to a scope.
scoped: weakref.WeakValueDictionary[int, Tensor] = weakref.WeakValueDictionary()


class NoValueYet(NotCapturable, TypeError, AssertionError):
    """Programs catch each of these types when they ask a variable for its elements."""


class Startup:
    """What a startup program does.

    Each tensor gets its values when it is made. The first run therefore draws them again only if
    the generator has moved since, which keeps `paddle.seed` exact before or after the building.
    """

    def __init__(self) -> None:
        self.tensors: dict[str, Tensor] = {}
        self.initializers: list[tuple[Tensor, Callable[..., object]]] = []
        self.resets: list[Callable[[], object]] = []
        self.drawn_up_to: str | None = None

    def add(self, x: Tensor, initializer: Callable[..., object]) -> None:
        is_current = not self.initializers or self.drawn_up_to == _C.get_rng_state()
        initializer(x, None)
        self.initializers.append((x, initializer))
        self.drawn_up_to = _C.get_rng_state() if is_current else None

    def run(self, scope: Scope) -> None:
        for x in self.tensors.values():
            scope.bind(x, replaces=True)
        if self.initializers and self.drawn_up_to != _C.get_rng_state():
            for x, initializer in self.initializers:
                initializer(x, None)
        self.drawn_up_to = None
        for reset in self.resets:
            reset()


class Builder(Tracer):
    """Records into a program. Dynamic sizes read as -1."""

    refusal: type[Exception] = NoValueYet

    def __init__(self, graph: Graph, startup: Callable[[], Startup]) -> None:
        super().__init__(graph)
        self._startup = startup
        self._captured = {x: self.variable_of(value) for value, x in graph.captures.items()}

    def variable_of(self, value: Value) -> Variable:
        """The variable of any value, also of one that came with the graph."""
        if value not in self.variables:
            held, shape, dtype = self.graph.captures.get(value), value.shape, value.dtype
            if held is None:
                probes = Probes.of_spec(shape or (), dtype or _C.default_dtype(), False)
            else:
                probes = Probes.of_spec(held.shape, held.dtype, held.stop_gradient)
            self.variables[value] = Variable.of(self, probes, value)
            value.shape, value.dtype = shape, dtype
        return self.variables[value]

    def find(self, x: Tensor | str) -> Tensor:
        """The tensor itself if the program holds it, or else the variable."""
        if isinstance(x, str):
            for value, held in self.graph.captures.items():
                if x in (value.name, vars(held).get("name")):
                    return held
            body = self.graph.body
            for value in (*body.parameters, *(v for call in body.calls for v in call.outputs())):
                if value.name == x:
                    return self.variable_of(value)
            raise invalid_argument(f"the program has no variable named {x!r}.")
        if not isinstance(x, Tensor):
            raise invalid_type(f"expected a variable or its name, but got {x!r}.")
        return self.graph.captures.get(x.value, x) if isinstance(x, Variable) else x

    def record(self, function: Callable[..., Any], args: Sequence[Any], kwargs: Any) -> Any:
        operands = [x for x in leaves((args, kwargs)) if isinstance(x, Variable)]
        if function.__name__ == "set_value" and not operands:  # Loads a value; not part of a run.
            with tracing(None):
                return function(*args, **kwargs)
        results = super().record(function, args, kwargs)
        if lod := next((x.lod for x in operands if x.lod), ()):
            for result in leaves(results):
                if isinstance(result, Variable) and result.probes.shape[:1] == (DYNAMIC,):
                    result.lod = lod
        return results

    def initialize(self, x: Tensor, initializer: Callable[..., object], is_new: bool) -> Any:
        """Add to the startup program. Asking again for a name that it has shares that tensor."""
        if isinstance(x, Variable):
            return super().initialize(x, initializer, is_new)
        startup = self._startup()
        if is_new:
            known = startup.tensors.get(x.name)
            if known is not None and (known.shape, known.dtype) == (x.shape, x.dtype):
                self.variable(known)
                return known
            startup.tensors[x.name] = scoped[id(x)] = x
        with tracing(None):
            startup.add(x, initializer)
        self.variable(x)
        return x

    def backward(
        self,
        loss: Tensor,
        parameters: Iterable[Tensor | str] | None,
        no_grad_set: Iterable[Tensor | str] | None,
    ) -> list[tuple[Tensor, Tensor]]:
        if isinstance(loss, Variable) and loss.value not in self.variables:
            return loss.tracer.backward(loss, parameters, no_grad_set)
        if parameters is None:
            parameters = [x for x in self.graph.captures.values() if x.persistable]
        chosen, blocked = (list(map(self.find, group)) for group in (parameters, no_grad_set or ()))
        pairs = []
        for x, grad in zip(chosen, self.gradients([loss], chosen, [None], blocked), strict=True):
            if grad is not None:
                grad.name = f"{x.name}@GRAD"
                pairs.append((x, grad))
        return pairs

    def step(self, optimizer: Any, pairs: Sequence[tuple[Tensor, Tensor]]) -> list[Any]:
        parameters, grads = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        if grads and isinstance(grads[0], Variable) and grads[0].value not in self.variables:
            return grads[0].tracer.step(optimizer, pairs)
        self._startup().resets.append(optimizer._forget_state)
        return [self.append(calls.step, (optimizer, parameters, grads), {}, None)]
