"""Turns the calls of a graph into the operations of a file: Paddle's own where a rule finds an
exact form, and otherwise `graph.call`."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from paddle import Tensor
from paddle._graph import control
from paddle._graph.formats import dialect
from paddle._graph.formats.pir import Tagged
from paddle._graph.formats.program import PARAMETER, Operation, Region, Var
from paddle._graph.formats.sharing import written_by
from paddle._graph.ir import Block, Call, Graph, Value, leaves, map_leaves, values_in

Rule = TypeVar("Rule", bound=Callable[..., Any])

LOWERINGS: dict[Callable[..., Any] | str, Callable[..., Any]] = {}

# An in-place operator has the rule of the operator that it derives from.
_KEEP_SHAPE_AND_DTYPE = frozenset({
    "add_", "clip_", "divide_", "exp_", "masked_fill_", "multiply_", "relu_", "scale_", "setitem",
    "sigmoid_", "sqrt_", "subtract_", "tanh_",
})  # fmt: skip

ANYWHERE = Tagged("1.a_place", [0, 0, ""])


class NoExactForm(Exception):
    """No operation of Paddle's does just what this call does."""


def need(condition: object) -> None:
    if not condition:
        raise NoExactForm


def lowers(*operators: Callable[..., Any] | str) -> Callable[[Rule], Rule]:
    """Enter `rule(exporter, like, **arguments)`, which returns what stands for the call's results.

    `like` describes those results. The rule is tried only if every argument that it does not name
    has its default, and if tensors stand just where its annotations have `Var`. An operator of an
    optional package is given by its name in the dialect.
    """

    def enter(rule: Rule) -> Rule:
        for operator in operators:
            LOWERINGS[operator if isinstance(operator, str) else inspect.unwrap(operator)] = rule
        return rule

    return enter


def _rule_of(function: Callable[..., Any]) -> Callable[..., Any]:
    if (rule := LOWERINGS.get(inspect.unwrap(function))) is None:
        with contextlib.suppress(NotImplementedError):  # What has no name has no rule either.
            rule = LOWERINGS.get(dialect.NAMES.name(function))
    if rule is None:
        raise NoExactForm
    return rule


def _arguments_for(rule: Callable[..., Any], function: Any, args: Any, kwargs: Any) -> Any:
    signature = inspect.signature(function)
    bound = signature.bind(*args, **kwargs)
    bound.apply_defaults()
    taken = {}
    for name, argument in bound.arguments.items():
        has_tensors = any(isinstance(leaf, Var) for leaf in leaves(argument))
        if name == "out" or (annotation := rule.__annotations__.get(name)) is None:
            default = signature.parameters[name].default
            need(name == "name" or (isinstance(argument, type(default)) and argument == default))
        else:
            need(isinstance(argument, Var) or annotation != "Var")
            need("Var" in annotation or not has_tensors)
            taken[name] = argument
    return taken


def _unique(name: str, taken: set[str]) -> str:
    while name in taken:
        name = f"{name}_{len(taken)}"
    taken.add(name)
    return name


def _declared(value: Value) -> Var:
    if value.shape is None or value.dtype is None:
        return Var()
    label = value.dtype.label
    return Var(tuple(value.shape), label, stop_gradient="float" not in label)


class Exporter:
    """The program of a graph, and the tensors to store beside it.

    To `lower`, every write must be private; `NoExactForm` is raised for one that has no rule.
    """

    def __init__(self, graph: Graph, lower: bool) -> None:
        self.program = self._region = Region()
        self.weights: dict[str, Tensor] = {}
        self._vars: dict[Value, Var] = {}
        self._lowers = lower
        # If all of it was recorded under `no_grad`, that says nothing about the model.
        self._stops_gradients = any(call.records_grad for call in graph.body.calls)
        self._names: set[str] = set()
        self._stored: list[Operation] = []
        inputs = [
            _unique(value.name or f"x{number}", self._names)
            for number, value in enumerate(graph.body.parameters)
        ]
        self._add_weights(graph)
        for name, value in zip(inputs, graph.body.parameters, strict=True):
            self._add_input(name, value)
        self._add_calls(graph.body.calls)
        for column, value in enumerate(values_in(graph.body.results)):
            var = self._vars[value]
            self.emit("1.fetch", [var], var, name=f"fetch_name_{column}", col=column)
        self.program.operations[:0] = self._stored

    def add(
        self, name: str, operands: Sequence[Any], results: list[Var], /, **named: Any
    ) -> list[Var]:
        """Add an operation with the given results, and return those."""
        self._region.operations.append(Operation(name, list(operands), named, results))
        return results

    def emit(self, name: str, operands: Sequence[Any], like: Var, /, **named: Any) -> Var:
        """Add an operation with one result, of the same type as `like`."""
        result = Var(like.shape, like.dtype, like.kind, like.items, like.stop_gradient)
        self.add(name, operands, [result], **named)
        return result

    def store(self, x: Tensor, name: str) -> Var:
        """Put `x` into the parameter file."""
        name, frozen = _unique(name, self._names), x.stop_gradient
        var = Var(tuple(x.shape), x.dtype.label, stop_gradient=frozen)
        flags = {"persistable": True, "stop_gradient": frozen, "trainable": not frozen}
        self.weights[name] = x
        self._stored.append(Operation(PARAMETER, [], {"name": name, **flags}, [var]))
        return var

    def detached(self, x: Var) -> Var:
        """The same tensor, through which no gradient passes."""
        if not any(kind in (x.dtype or "") for kind in ("float", "complex")):
            return x
        return self.emit("1.share_data_", [x], Var(x.shape, x.dtype, stop_gradient=True))

    def attach(self, block: Block, results: Iterable[Value]) -> None:
        """Give the latest operation a region, which runs `block` and yields `results`."""
        region = Region([_declared(value) for value in block.parameters])
        self._region.operations[-1].regions.append(region)
        self._vars.update(zip(block.parameters, region.arguments, strict=True))
        outer, self._region = self._region, region
        try:
            self._add_calls(block.calls)
            self.add("2.yield", [self._vars[value] for value in results], [])
        finally:
            self._region = outer

    def inline(self, graph: Graph, given: dict[Value, Var]) -> Any:
        """Lower every call of a graph that stands for one call, and return its results."""
        self._vars |= given
        for value in graph.body.free_values():
            self._vars[value] = self.store(graph.captures[value], "constant")
        for call in graph.body.calls:
            need(call.autocast is None)
            self._lower(call)
        return self._looked_up(graph.body.results)

    def _looked_up(self, tree: Any) -> Any:
        return map_leaves(lambda x: self._vars[x] if isinstance(x, Value) else x, tree)

    def _add_weights(self, graph: Graph) -> None:
        stored: dict[int, Var] = {}
        for value in graph.body.free_values():
            if value not in graph.captures:
                raise ValueError(f"it reads {value.name or 'a value'}, which is not an input")
            x = graph.captures[value]
            if id(x) not in stored:
                stored[id(x)] = self.store(x, value.name or x.name)
            self._vars[value] = stored[id(x)]

    def _add_input(self, name: str, value: Value) -> None:
        var = _declared(value)
        if var.dtype is None:
            raise ValueError(f"its input {name} has no shape and dtype")
        shape, dtype = Tagged("1.a_intarray", var.shape), Tagged("1.a_dtype", var.dtype)
        self._vars[value] = self.emit(
            "1.data", [], var, name=name, shape=shape, dtype=dtype, place=ANYWHERE
        )

    def _add_calls(self, calls: Sequence[Call]) -> None:
        for call in calls:
            if call.autocast is not None:
                raise NotImplementedError(
                    f"{call.function.__name__} was recorded under auto_cast, whose casts a file "
                    "cannot hold; save outside it, or cast explicitly"
                )
            with self._undone_unless_exact():
                self._lower(call)
                continue
            need(not self._lowers or written_by(call) is None)
            self._add_in_dialect(call)

    @contextlib.contextmanager
    def _undone_unless_exact(self) -> Iterator[None]:
        count, stored = len(self._region.operations), len(self._stored)
        try:
            yield
        except NoExactForm:
            del self._region.operations[count:]
            while len(self._stored) > stored:
                del self.weights[self._stored.pop().attributes["name"]]

    def _lower(self, call: Call) -> None:
        need(self._lowers)
        if call.function is control.set_stop_gradient:
            target, stop = call.args
            need(stop and self._region is self.program)
            self._vars[target] = self.detached(self._vars[target])
            return
        rule = _rule_of(call.function)
        args, kwargs = self._looked_up((call.args, call.kwargs))
        target = written_by(call)
        need(target is None or call.function.__name__ in _KEEP_SHAPE_AND_DTYPE)
        targets = call.results if target is None else target
        like = map_leaves(lambda x: _declared(x) if isinstance(x, Value) else x, targets)
        need(all(x.dtype for x in leaves((args, kwargs, like)) if isinstance(x, Var)))
        results = rule(self, like, **_arguments_for(rule, call.function, args, kwargs))
        stops = self._stops_gradients and not call.records_grad
        need(target is None or not stops)
        for value, var in zip(values_in(targets), leaves(results), strict=True):
            self._vars[value] = self.detached(var) if stops else var

    def _add_in_dialect(self, call: Call) -> None:
        given, made = dialect.Encoder(), dialect.Encoder()
        attributes = {
            "version": dialect.VERSION,
            "operator": dialect.NAMES.name(call.function),
            "arguments": given.dumps([list(call.args), call.kwargs]),
            "results": made.dumps(call.results),
            "records_grad": call.records_grad or not self._stops_gradients,
        }
        results = [_declared(value) for value in made.values]
        self.add(dialect.CALL, [self._vars[value] for value in given.values], results, **attributes)
        for block, yielded in given.blocks:
            self.attach(block, yielded)
        self._vars.update(zip(made.values, results, strict=True))
