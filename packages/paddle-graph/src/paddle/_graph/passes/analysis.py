"""What a pass may rely on."""

from __future__ import annotations

import inspect
from collections import Counter
from collections.abc import Iterator
from typing import Any

import paddle
from paddle._graph.ir import Block, Call, Graph, Value, leaves, values_in
from paddle._graph.pruning import writes
from paddle._graph.tracer import writes_first_argument


def nested_blocks(call: Call) -> list[Block]:
    return [leaf for leaf in leaves((call.args, call.kwargs)) if isinstance(leaf, Block)]


def all_blocks(block: Block) -> Iterator[Block]:
    """`block`, and then those within it as they are by the time that it has been dealt with."""
    yield block
    for call in block.calls:
        for inner in nested_blocks(call):
            yield from all_blocks(inner)


def all_calls(block: Block) -> list[Call]:
    """The calls of `block` and of those within it."""
    return [call for each in all_blocks(block) for call in each.calls]


def operands(call: Call) -> list[Value]:
    """The values that the call reads itself, and not from within its blocks."""
    return list(values_in((call.args, call.kwargs)))


def arguments(call: Call) -> dict[str, Any] | None:
    """All of the call's arguments by name, or None if it uses other spellings."""
    try:
        bound = inspect.signature(call.function).bind(*call.args, **call.kwargs)
    except TypeError:
        return None
    bound.apply_defaults()
    return dict(bound.arguments)


def read_counts(graph: Graph) -> Counter[Value]:
    counts: Counter[Value] = Counter()
    for block in all_blocks(graph.body):
        counts.update(values_in(block.results))
        for call in block.calls:
            counts.update(operands(call))
    return counts


def _targets(call: Call) -> list[Value]:
    """The values that the call may write to."""
    if writes_first_argument(call.function) and call.args:
        return list(values_in(call.args[0]))
    if nested_blocks(call):
        return []
    updates_statistics = call.function.__name__ == "batch_norm" and (
        (named := arguments(call)) is None or named["training"]
    )
    has_no_result = next(call.outputs(), None) is None
    return operands(call) if updates_statistics or has_no_result or writes(call) else []


def mutable_values(graph: Graph) -> set[Value]:
    """The values that are written to, and those that they may be views of."""
    calls = all_calls(graph.body)
    mutable = {value for call in calls for value in _targets(call)}
    known = 0
    while known != len(mutable):
        known = len(mutable)
        for call in reversed(calls):
            blocks = nested_blocks(call)
            defined = [*call.outputs(), *(value for block in blocks for value in block.parameters)]
            if call.function is not paddle.clone and not mutable.isdisjoint(defined):
                mutable.update(operands(call), values_in([block.results for block in blocks]))
    return mutable
