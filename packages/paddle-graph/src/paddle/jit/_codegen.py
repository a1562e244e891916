"""Turns a graph into a Python function with one statement a call, which costs less to run than
the layers that it was traced from."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any

import paddle
from paddle import _C
from paddle._graph.ir import Block, Call, Graph, Value, leaves, values_in
from paddle.tensor._indexing import getitem

Modes = tuple[bool, "_C.Autocast | None"]

# The native slots, which are quicker than the operators that they are recorded as.
_SYNTAX: dict[Callable[..., Any], str] = {
    paddle.add: "{} + {}",
    paddle.subtract: "{} - {}",
    paddle.multiply: "{} * {}",
    paddle.divide: "{} / {}",
    paddle.less_than: "{} < {}",
    paddle.greater_than: "{} > {}",
    getitem: "{}[{}]",
}


def current_modes() -> Modes:
    return _C.is_grad_enabled(), _C.get_autocast()


def set_modes(modes: Modes) -> None:
    _C.set_grad_enabled(modes[0])
    _C.set_autocast(modes[1])


def _call_under(modes: Modes, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    outer = current_modes()
    set_modes(modes)
    try:
        return function(*args, **kwargs)
    finally:
        set_modes(outer)


def _is_binary(call: Call) -> bool:
    return len(call.args) == 2 and isinstance(call.args[0], Value) and not call.kwargs


class Namespace:
    """The globals of generated code. Objects enter it by reference, never as text."""

    def __init__(self) -> None:
        self._objects: dict[str, Any] = {}
        self._names: dict[int, str] = {}

    def of(self, value: object) -> str:
        name = self._names.setdefault(id(value), f"c{len(self._names)}")
        self._objects[name] = value
        return name

    def define(self, name: str, lines: list[str]) -> Callable[..., Any]:
        exec(compile("\n".join(lines), "<to_static>", "exec"), self._objects)
        function: Callable[..., Any] = self._objects.pop(name)
        return function


class _Writer:
    def __init__(self, graph: Graph, modes: Modes) -> None:
        self.names, self._modes = Namespace(), modes
        self._variables = {value: self.names.of(x) for value, x in graph.captures.items()}
        self._blocks: dict[Block, str] = {}

    def _variable(self, value: Value) -> str:
        return self._variables.setdefault(value, f"v{len(self._variables)}")

    def _expression(self, tree: Any) -> str:
        if isinstance(tree, Value):
            return self._variable(tree)
        if isinstance(tree, Block):
            return self._blocks[tree]
        if not any(isinstance(leaf, Value | Block) for leaf in leaves(tree)):
            return self.names.of(tree)
        if isinstance(tree, slice):
            return f"slice{self._expression((tree.start, tree.stop, tree.step))}"
        if isinstance(tree, dict):
            return f"dict({self._expression(list(tree.items()))})"
        items = "".join(f"{self._expression(item)}, " for item in tree)
        return f"[{items}]" if isinstance(tree, list) else f"({items})"

    def _stores(self, targets: Any, source: str) -> Iterator[str]:
        if isinstance(targets, Value):
            yield f"{self._variable(targets)} = {source}"
        elif isinstance(targets, dict | list | tuple):
            for key, target in targets.items() if isinstance(targets, dict) else enumerate(targets):
                yield from self._stores(target, f"{source}[{self.names.of(key)}]")

    def _invocation(self, call: Call, has_blocks: bool) -> str:
        function, args = call.function, [self._expression(argument) for argument in call.args]
        modes = call.records_grad, call.autocast
        if modes != self._modes and not has_blocks:  # The calls in a block have their own modes.
            function = functools.partial(_call_under, modes, function)
        elif function in _SYNTAX and _is_binary(call):
            return _SYNTAX[function].format(*args)
        for name, argument in call.kwargs.items():
            args.append(f"{name}={self._expression(argument)}")
        return f"{self.names.of(function)}({', '.join(args)})"

    def _statements(self, call: Call) -> Iterator[str]:
        blocks = [leaf for leaf in leaves((call.args, call.kwargs)) if isinstance(leaf, Block)]
        for block in blocks:
            yield from self.function(self._blocks.setdefault(block, f"b{len(self._blocks)}"), block)
        invocation = self._invocation(call, bool(blocks))
        if isinstance(call.results, Value):
            yield from self._stores(call.results, invocation)
        else:
            yield from (f"r = {invocation}", *self._stores(call.results, "r"), "del r")

    def function(self, name: str, block: Block) -> Iterator[str]:
        last_use = {v: call for call in block.calls for v in (*call.inputs(), *call.outputs())}
        own = {value for call in block.calls for value in call.outputs()}
        dead: dict[Call, list[Value]] = {}
        for value in own - set(values_in(block.results)):
            dead.setdefault(last_use[value], []).append(value)
        yield f"def {name}({', '.join(map(self._variable, block.parameters))}):"
        for call in block.calls:
            yield from (f" {line}" for line in self._statements(call))
            yield from (f" del {self._variable(value)}" for value in dead.get(call, ()))
        yield f" return {self._expression(block.results)}"


def compile_graph(graph: Graph, modes: Modes) -> Callable[..., Any]:
    """A function of the graph's parameters, to be called in the `modes` that it was traced in."""
    writer = _Writer(graph, modes)
    return writer.names.define("graph", list(writer.function("graph", graph.body)))
