"""Finds out whether a write can be saved as the making of a new tensor.

Paddle's operations do not promise which results share memory. So that holds only if no other
value could show the write.
"""

from __future__ import annotations

from typing import Any

from paddle._graph.effects import destination
from paddle._graph.ir import Block, Call, Value, leaves, values_in

# Any other call is taken to return views of its operands.
_MAKE_NEW_TENSORS = frozenset({
    "add", "arange", "batch_norm", "clone", "concat", "conv1d", "conv2d", "conv3d", "divide",
    "embedding", "equal", "exp", "full", "full_like", "gelu", "greater_than", "layer_norm",
    "less_than", "linear", "matmul", "multiply", "not_equal", "ones", "ones_like", "shape",
    "sigmoid", "softmax", "stack", "subtract", "tanh", "zeros", "zeros_like",
})  # fmt: skip


def written_by(call: Call) -> Any:
    return destination(call.function, call.args, call.kwargs)


def _writes_in_a_block(call: Call) -> bool:
    blocks = [x for x in leaves((call.args, call.kwargs)) if isinstance(x, Block)]
    nested = (inner for block in blocks for inner in block.calls)
    return any(written_by(inner) is not None or _writes_in_a_block(inner) for inner in nested)


def writes_are_private(body: Block) -> bool:
    """Whether each write goes to a tensor that the program made, and that has no live view."""
    if any(map(_writes_in_a_block, body.calls)):
        return False
    last_read = {value: place for place, call in enumerate(body.calls) for value in call.inputs()}
    # The caller sees these after the last call.
    outer = {*body.parameters, *body.free_values()}
    last_read |= dict.fromkeys([*outer, *values_in(body.results)], len(body.calls))
    views: dict[Value, set[Value]] = {}
    for place, call in enumerate(body.calls):
        if (target := written_by(call)) is not None:
            others = views.get(target, set()) - {target}
            if target in outer or any(last_read.get(view, 0) > place for view in others):
                return False
        elif call.function.__name__ not in _MAKE_NEW_TENSORS:
            related = (views.get(value, {value}) for value in call.inputs())
            group = set(call.outputs()).union(*related)
            views.update(dict.fromkeys(group, group))
    return True
