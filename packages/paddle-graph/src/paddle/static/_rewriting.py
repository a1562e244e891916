"""Copies of blocks, for `Program.clone`."""

from __future__ import annotations

import dataclasses
from typing import Any

from paddle._graph import calls
from paddle._graph.effects import named_arguments, signature
from paddle._graph.ir import Block, Call, Value, map_leaves


def _evaluating(call: Call) -> Call:
    """The call as it is made outside training."""
    if "training" not in signature(call.function).parameters:
        return call
    named = named_arguments(call.function, call.args, call.kwargs)
    position = list(named).index("training")
    if position < len(call.args):
        return dataclasses.replace(
            call, args=(*call.args[:position], False, *call.args[position + 1 :])
        )
    return dataclasses.replace(call, kwargs={**call.kwargs, "training": False})


def copied(block: Block, for_test: bool) -> Block:
    """A copy that shares the values, so that the same variables can be fetched from it.

    One `for_test` leaves out the optimizers' steps, and the gradients that only those use.
    """

    def copy(leaf: Any) -> Any:
        return copied(leaf, for_test) if isinstance(leaf, Block) else leaf

    kept: list[Call] = []
    for call in _without_training(block.calls) if for_test else block.calls:
        args, kwargs = map_leaves(copy, (call.args, call.kwargs))
        twin = dataclasses.replace(call, args=args, kwargs=kwargs)
        kept.append(_evaluating(twin) if for_test else twin)
    return Block(list(block.parameters), kept, block.results)


def _without_training(all_calls: list[Call]) -> list[Call]:
    dropped: set[Value] = set()
    kept = []
    for call in all_calls:
        outputs = list(call.outputs())
        is_backward = call.function is calls.gradients and any(
            (value.name or "").endswith("@GRAD") for value in outputs
        )
        is_update = call.function in (calls.step, calls.while_training)
        if is_backward or is_update or not dropped.isdisjoint(call.inputs()):
            dropped.update(outputs)
        else:
            kept.append(call)
    return kept
