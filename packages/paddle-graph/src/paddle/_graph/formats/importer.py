"""Turns the operations of a file into the calls of a graph, by a closed table of rules."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import paddle
from paddle import Tensor
from paddle._graph.formats.program import Operation, Region, Var
from paddle._graph.ir import Block, Call, Graph, Value, leaves, map_leaves

Rule = Callable[["Importer", Operation], Sequence[Any]]
"""Adds the calls for an operation, and returns what stands for its results. Those at the end that
inference has no use for may be left out."""

RULES: dict[str, Rule] = {}

_NOT_WRITING = ("1.batch_norm_", "1.share_data_", "1.sync_batch_norm_")


def register(*names: str) -> Callable[[Rule], Rule]:
    """Enter a rule into the table, for the operations of these names."""

    def enter(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(names, rule))
        return rule

    return enter


@dataclass(frozen=True, slots=True)
class Constant:
    """A small tensor whose elements the file spells out, so that a rule can use them as numbers."""

    elements: tuple[Any, ...]
    shape: tuple[int, ...]
    dtype: str


class Importer:
    """The graph so far, and what stands for each value of the file: a `Value`, a `Constant`, or a
    list of those."""

    def __init__(self, weights: Mapping[str, Tensor], program: Region) -> None:
        self.graph = Graph()
        self.weights = weights
        self.outputs: dict[int, Value] = {}
        self._block = self.graph.body
        self._known: dict[Var, Any] = {}
        self._written = _written_in_place(program)

    def operands(self, operation: Operation) -> list[Any]:
        """What stands for each operand."""
        return list(map_leaves(self._look_up, operation.operands))

    def _look_up(self, operand: Any) -> Any:
        if not isinstance(operand, Var):
            return operand
        if operand not in self._known:
            raise NotImplementedError("it reads a result that only training computes")
        return self._known[operand]

    def tensors(self, tree: Any) -> Any:
        """`tree` with a value in the place of each constant."""
        return map_leaves(lambda x: self._make(x) if isinstance(x, Constant) else x, tree)

    def _make(self, constant: Constant) -> Value:
        x = paddle.to_tensor(list(constant.elements), constant.dtype).reshape(constant.shape)
        return self.capture(x)

    def capture(self, x: Tensor, name: str | None = None) -> Value:
        """A value for a tensor that the graph holds."""
        value = Value(tuple(x.shape), x.dtype, name)
        self.graph.captures[value] = x
        return value

    def append(self, call: Call) -> None:
        """Add a call to the open block."""
        call.args, call.kwargs = self.tensors((call.args, call.kwargs))
        self._block.calls.append(call)

    def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Value:
        """Add a call with one result."""
        result = Value()
        self.append(Call(function, args, kwargs, result))
        return result

    def call_many(
        self, count: int, function: Callable[..., Any], /, *args: Any, **kwargs: Any
    ) -> list[Value]:
        """Add a call that returns a sequence."""
        results = [Value() for _ in range(count)]
        self.append(Call(function, args, kwargs, results))
        return list(results)

    def block(self, region: Region) -> Block:
        """A nested region as a block, whose results are the list that the region yields."""
        *operations, last = region.operations
        if last.name != "2.yield":
            raise ValueError("a nested block does not end in a yield")
        with self._opened(Block([value_of(var) for var in region.arguments])) as block:
            for var, value in zip(region.arguments, block.parameters, strict=True):
                self._define(var, value)
            self.add(operations)
            block.results = self.tensors(self.operands(last))
        return block

    @contextlib.contextmanager
    def _opened(self, block: Block) -> Iterator[Block]:
        outer, self._block = self._block, block
        try:
            yield block
        finally:
            self._block = outer

    def add(self, operations: Sequence[Operation]) -> None:
        """Apply the rule of each operation."""
        for operation in operations:
            try:
                results = RULES[operation.name](self, operation)
            except NotImplementedError as error:
                raise NotImplementedError(f"{operation.name}: {error}") from None
            except (TypeError, ValueError) as error:
                raise ValueError(f"{operation.name}: {error}") from error
            for var, result in zip(operation.results, results, strict=False):
                self._define(var, result)

    def _define(self, var: Var, result: Any) -> None:
        _describe(result, var)
        if var in self._written:  # The write must reach no constant, input or view.
            result = self.call(paddle.clone, result)
            _describe(result, var)
        self._known[var] = result


def _written_in_place(program: Region) -> set[Var]:
    """The tensors that operations write to, apart from those that such a write returned."""
    operations = list(program.walk())
    reads = Counter(var for operation in operations for var in leaves(operation.operands))
    written, returned = set(), set()
    for operation in operations:
        if operation.name.endswith("_") and operation.name not in _NOT_WRITING:
            target = operation.operands[-1 if operation.name == "1.assign_out_" else 0]
            if operation.name != "1.assign_value_" or reads[target] > 1:
                written.add(target)
                returned.update(operation.results)
    return {var for var in written - returned if var.kind == "tensor"}


def value_of(var: Var, name: str | None = None) -> Value:
    """A new value of the type that the file declares."""
    value = Value(name=name)
    _describe(value, var)
    return value


def _describe(result: Any, var: Var) -> None:
    if isinstance(result, list):
        for item, declared in zip(result, var.items, strict=False):
            _describe(item, declared)
    elif isinstance(result, Value) and result.dtype is None and var.dtype and var.kind == "tensor":
        result.shape, result.dtype = var.shape, getattr(paddle, var.dtype)
