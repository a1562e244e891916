"""Passes that remove calls."""

from __future__ import annotations

from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor
from paddle._graph.interpreter import Routine
from paddle._graph.ir import Block, Call, Graph, Value, map_leaves, values_in
from paddle._graph.passes.analysis import (
    all_blocks,
    arguments,
    mutable_values,
    operands,
    read_counts,
)
from paddle._graph.pruning import pruned, writes


def _is_repeatable(call: Call) -> bool:
    """Whether the same arguments always give the same results."""
    module = f"{call.function.__module__}."
    is_random = module.startswith("paddle.tensor.random.") or "sampling" in call.function.__name__
    return module.startswith("paddle.tensor.") and not is_random and not writes(call)


def fold_constants(graph: Graph) -> None:
    """Make the calls that read only constants now, and hold their results."""
    mutable = mutable_values(graph)

    def fold(call: Call) -> bool:
        inputs, outputs = operands(call), list(call.outputs())
        is_constant = all(value in graph.captures for value in inputs)
        if not (is_constant and _is_repeatable(call) and mutable.isdisjoint([*inputs, *outputs])):
            return False
        try:
            results = Routine(Block([], [call], outputs)).run(graph.captures)
        except (ValueError, TypeError, IndexError, RuntimeError, MemoryError):
            return False  # It may lie in a branch that is never taken.
        if not all(isinstance(result, Tensor) for result in results):
            return False
        graph.captures.update(zip(outputs, results, strict=True))
        return True

    for block in all_blocks(graph.body):
        block.calls = [call for call in block.calls if not fold(call)]


def _is_identity(call: Call) -> bool:
    if call.function not in (F.dropout, paddle.scale) or (named := arguments(call)) is None:
        return False
    if call.function is F.dropout:
        return not named["training"] and named["mode"] == "upscale_in_train"
    return (named["scale"], named["bias"], named["act"]) == (1, 0, None)


def drop_identities(graph: Graph) -> None:
    """Remove dropout that is switched off, and scaling by one."""
    if mutable_values(graph):  # A copy may then be all that protects a tensor.
        return
    named_results = set(values_in(graph.body.results))
    sources: dict[Value, Value] = {}

    def resolved(tree: Any) -> Any:
        return map_leaves(lambda x: sources.get(x, x) if isinstance(x, Value) else x, tree)

    for block in all_blocks(graph.body):
        kept = []
        for call in block.calls:
            call.args, call.kwargs = resolved((call.args, call.kwargs))
            if _is_identity(call) and call.results not in named_results:
                sources[call.results] = operands(call)[0]
            else:
                kept.append(call)
        block.calls, block.results = kept, resolved(block.results)


def drop_dead_calls(graph: Graph) -> None:
    """Remove the calls and the captures that no result depends on."""
    for block in reversed(list(all_blocks(graph.body))):
        block.calls = pruned(block).calls
    reads = read_counts(graph)
    graph.captures = {value: x for value, x in graph.captures.items() if reads[value]}
