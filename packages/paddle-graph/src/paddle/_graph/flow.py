"""Branches and loops on tensors: recorded under a tracer, and plain Python otherwise.

What a branch returns or a loop carries is a tree. Its tensors flow through the graph, and so do
Python numbers that vary, as 0-d tensors. Any other leaf must be the same on every path.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument, invalid_type
from paddle._graph import control
from paddle._graph.inference import Probes
from paddle._graph.ir import DYNAMIC, Block, leaves, map_leaves
from paddle._graph.tracer import Tracer, Variable, active_tracer

_NUMBERS = (bool, int, float, np.number, np.bool_)


def _outline(tree: Any) -> Any:
    """What two trees must have in common. Lists and tuples count as the same."""
    if isinstance(tree, list | tuple):
        return [_outline(item) for item in tree]
    if isinstance(tree, dict):
        return {key: _outline(item) for key, item in tree.items()}
    return "*"


def _in_order_of(model: Any, tree: Any) -> Any:
    if isinstance(model, dict):
        return [_in_order_of(item, tree[key]) for key, item in model.items()]
    if isinstance(model, list | tuple):
        return [_in_order_of(*pair) for pair in zip(model, tree, strict=True)]
    return tree


def _matching_leaves(model: Any, tree: Any, what: str) -> list[Any]:
    if _outline(model) != _outline(tree):
        raise invalid_argument(
            f"{what} must have the same structure, but have {_outline(model)} and {_outline(tree)}."
        )
    return leaves(_in_order_of(model, tree))


def _refilled(tree: Any, items: Sequence[Any]) -> Any:
    remaining = iter(items)
    return map_leaves(lambda _: next(remaining), tree)


def _is_same(first: Any, second: Any) -> bool:
    plain = isinstance(first, (*_NUMBERS, str)) and type(first) is type(second)
    return first is second or (plain and first == second)


def _as_tensor(leaf: Any, other: Any, what: str) -> Tensor:
    """`leaf` as a tensor that can take the place of `other`."""
    if isinstance(leaf, Tensor):
        return leaf
    if not isinstance(leaf, _NUMBERS) or not isinstance(other, (Tensor, *_NUMBERS)):
        raise invalid_type(f"{what} may differ only in tensors, but hold {leaf!r} and {other!r}.")
    kinds = [x.dtype if isinstance(x, Tensor) else _dtype_of_number(x) for x in (leaf, other)]
    keeps_own = kinds[1] == paddle.bool or (
        kinds[0].is_floating_point and not kinds[1].is_floating_point
    )
    return paddle.full([], leaf, kinds[0] if keeps_own else kinds[1])


def _dtype_of_number(number: Any) -> paddle.dtype:
    if isinstance(number, bool | np.bool_):
        return paddle.bool
    return paddle.int64 if isinstance(number, int | np.integer) else paddle.float32


def _either(first: Variable, second: Variable) -> Probes:
    """Stands for a tensor that may be either of two."""
    shapes = sorted((first.probes.shape, second.probes.shape), key=len, reverse=True)
    shape = shapes[0]
    if len(shape) == len(shapes[1]):
        shape = tuple(a if a == b else DYNAMIC for a, b in zip(*shapes, strict=True))
    dtype = second.dtype if second.dtype.is_floating_point else first.dtype
    stop_gradient = first.stop_gradient and second.stop_gradient
    if shape == first.probes.shape:
        return first.probes.like(dtype, stop_gradient)
    return Probes.of_spec(shape, dtype, stop_gradient)


def _check_condition(tracer: Tracer, condition: Any, what: str) -> None:
    if isinstance(condition, Tensor):
        shape = tracer.variable(condition).probes.shape
        if any(size not in (1, DYNAMIC) for size in shape):
            raise invalid_argument(f"{what} must have one element, but has shape {list(shape)}.")


def cond(pred: Any, true_fn: Callable[[], Any], false_fn: Callable[[], Any]) -> Any:
    """The result of one of two functions. Under a tracer, each is called once."""
    tracer = active_tracer()
    if tracer is None or not isinstance(pred, Tensor):
        return true_fn() if pred else false_fn()
    _check_condition(tracer, pred, "the condition of a branch")
    what = "the results of both branches"
    with tracer.nested_block() as on_true:
        tree = true_fn()
    with tracer.nested_block() as on_false:
        pairs = list(zip(leaves(tree), _matching_leaves(tree, false_fn(), what), strict=True))
    varying = [pair for pair in pairs if not _is_same(*pair)]
    sides = []
    for side, block in enumerate((on_true, on_false)):
        with tracer.nested_block(block):
            tensors = [_as_tensor(pair[side], pair[1 - side], what) for pair in varying]
        block.results = tracer.values(tensors)
        sides.append(map(tracer.variable, tensors))
    results = [tracer.new_variable(_either(*pair)) for pair in zip(*sides, strict=True)]
    tracer.append(control.if_, (pred, on_true, on_false), {}, results)
    merged = iter(results)
    return _refilled(tree, [pair[0] if _is_same(*pair) else next(merged) for pair in pairs])


def _as_state(result: Any) -> list[Any]:
    return list(result) if isinstance(result, list | tuple) else [result]


def while_loop(
    cond: Callable[..., Any], body: Callable[..., Any], loop_vars: Sequence[Any]
) -> list[Any]:
    """The state that is left once `cond(*state)` fails; `body(*state)` gives the next one.

    Under a tracer with symbolic sizes, `body` is traced again if it changes a size or a dtype
    that it was traced for.
    """
    tracer, state = active_tracer(), list(loop_vars)
    if tracer is None:
        while cond(*state):
            state = _as_state(body(*state))
        return state
    what = "the variables of a loop before and after its body"
    start = [_as_tensor(x, x, what) if isinstance(x, _NUMBERS) else x for x in leaves(state)]
    condition = cond(*_refilled(state, start))
    _check_condition(tracer, condition, "the condition of a loop")
    carried = [i for i, leaf in enumerate(start) if isinstance(leaf, Tensor)]

    def with_carried(tensors: Sequence[Any]) -> list[Any]:
        replaced = dict(zip(carried, tensors, strict=True))
        return list(_refilled(state, [replaced.get(i, leaf) for i, leaf in enumerate(start)]))

    def trace_body(probes: list[Probes]) -> tuple[Block, list[Probes]]:
        with tracer.nested_block() as block:
            before = [tracer.add_parameter(each) for each in probes]
            end = _matching_leaves(state, _as_state(body(*with_carried(before))), what)
            for old, new in zip(start, end, strict=True):
                if not isinstance(old, Tensor) and not _is_same(old, new):
                    raise invalid_type(f"{what} may differ only in tensors: {old!r}, {new!r}.")
            after = [_as_tensor(end[i], start[i], what) for i in carried]
            block.results = tracer.values([cond(*with_carried(after)), *after])
        return block, [_either(a, tracer.variable(b)) for a, b in zip(before, after, strict=True)]

    probes = [_either(x, x) for x in (tracer.variable(start[i]) for i in carried)]
    while True:
        assumed = [each.signature for each in probes]
        block, probes = trace_body(probes)
        if not tracer.has_symbolic_sizes or assumed == [each.signature for each in probes]:
            break
    results = [tracer.new_variable(each) for each in probes]
    tracer.append(control.while_, (condition, block, [start[i] for i in carried]), {}, results)
    return with_carried(results)
