"""Leaves out the calls on which the results of a block do not depend."""

from __future__ import annotations

from paddle._graph.effects import destination, has_other_effects
from paddle._graph.ir import Block, Call, leaves, values_in


def writes(call: Call) -> bool:
    """Whether the call, or one nested in it, writes to a tensor."""
    nested = (leaf for leaf in leaves((call.args, call.kwargs)) if isinstance(leaf, Block))
    parts = call.function, call.args, call.kwargs
    is_direct = destination(*parts) is not None or has_other_effects(*parts)
    return is_direct or any(map(has_writes, nested))


def has_writes(block: Block) -> bool:
    return any(writes(call) or call.results is None for call in block.calls)


def pruned(block: Block) -> Block:
    """`block` without its unused calls. One that writes or has no results counts as used."""
    needed, kept = set(values_in(block.results)), []
    for call in reversed(block.calls):
        outputs = set(call.outputs())
        if not outputs or outputs & needed or writes(call):
            kept.append(call)
            needed.update(call.inputs())
    return Block(block.parameters, kept[::-1], block.results)
