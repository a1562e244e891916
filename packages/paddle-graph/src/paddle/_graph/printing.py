"""A graph as text, one call to a line."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np

from paddle._graph.ir import Block, Graph, Value, map_leaves, values_in


class _Verbatim(str):
    def __repr__(self) -> str:
        return str(self)


def _type_of(value: Value) -> str:
    dtype = "tensor" if value.dtype is None else value.dtype.label
    return dtype if value.shape is None else f"{dtype}{list(value.shape)}"


class _Printer:
    def __init__(self) -> None:
        self._numbers: dict[Value, int] = {}

    def name(self, value: Value) -> str:
        return f"%{value.name or self._numbers.setdefault(value, len(self._numbers))}"

    def declared(self, values: Any) -> str:
        return ", ".join(f"{self.name(value)}: {_type_of(value)}" for value in values_in(values))

    def argument(self, tree: Any, blocks: list[Block]) -> str:
        def brief(leaf: Any) -> Any:
            if isinstance(leaf, Value):
                return _Verbatim(self.name(leaf))
            if isinstance(leaf, Block):
                blocks.append(leaf)
                return _Verbatim("block")
            if isinstance(leaf, np.ndarray):
                return _Verbatim(f"array({leaf.dtype}{list(leaf.shape)})")
            if inspect.getattr_static(leaf, "__repr__") is object.__repr__ or callable(leaf):
                return _Verbatim(getattr(leaf, "__name__", type(leaf).__name__))
            return leaf

        return repr(map_leaves(brief, tree))

    def lines(self, block: Block) -> Iterator[str]:
        for call in block.calls:
            nested: list[Block] = []
            parts = [self.argument(argument, nested) for argument in call.args]
            parts += [f"{key}={self.argument(item, nested)}" for key, item in call.kwargs.items()]
            results = self.declared(call.results)
            yield f"{results}{' = ' if results else ''}{call.function.__name__}({', '.join(parts)})"
            for inner in nested:
                yield f"  block({self.declared(inner.parameters)}):"
                yield from (f"    {line}" for line in self.lines(inner))
        if block.results is not None:
            yield f"return {self.argument(block.results, [])}"


def describe(graph: Graph) -> str:
    printer = _Printer()
    lines = [f"{printer.declared(value)} = data()" for value in graph.body.parameters]
    lines += [
        f"{printer.declared(value)} = {'parameter' if x.persistable else 'constant'}()"
        for value, x in graph.captures.items()
    ]
    return "\n".join(["{", *(f"  {line}" for line in (*lines, *printer.lines(graph.body))), "}"])
