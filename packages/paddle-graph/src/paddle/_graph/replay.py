"""Lets a tracer record a graph again, as part of another or to learn the type of every value."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from paddle import Tensor
from paddle._graph import arrays, control, flow, lists
from paddle._graph.interpreter import Routine
from paddle._graph.ir import Block, Call, leaves, map_leaves
from paddle._graph.passes.analysis import all_calls
from paddle._graph.tracer import NotCapturable


def _check_alike(first: Sequence[Tensor], second: Sequence[Tensor]) -> None:
    """Python code after the call would go by the rank and the dtype that the tracer assumes."""
    if [(x.ndim, x.dtype) for x in leaves(first)] != [(x.ndim, x.dtype) for x in leaves(second)]:
        raise NotCapturable("the rank or the dtype of a tensor depends on a branch or a loop.")


def _if(condition: Tensor, on_true: Callable[[], Any], on_false: Callable[[], Any]) -> Any:
    sides: list[Any] = []

    def noted(branch: Callable[[], Any]) -> Any:
        sides.append(branch())
        _check_alike(sides[0], sides[-1])
        return sides[-1]

    return flow.cond(condition, lambda: noted(on_true), lambda: noted(on_false))


def _while(condition: Tensor, body: Callable[..., Any], state: Sequence[Any]) -> list[Any]:
    def step(_: Tensor, *before: Tensor) -> Any:
        after = body(*before)
        _check_alike(before, after[1:])
        return after

    return flow.while_loop(lambda *each: each[0], step, [condition, *state])[1:]


_RECORDERS: dict[Callable[..., Any], Callable[..., Any]] = {
    control.if_: _if,
    control.while_: _while,
}


def _traceable_call(call: Call) -> Call:
    args, kwargs = map_leaves(
        lambda leaf: _traceable_block(leaf) if isinstance(leaf, Block) else leaf,
        (call.args, call.kwargs),
    )
    function = _RECORDERS.get(call.function, call.function)
    return dataclasses.replace(call, function=function, args=args, kwargs=kwargs)


def _traceable_block(block: Block) -> Block:
    return Block(block.parameters, list(map(_traceable_call, block.calls)), block.results)


def traceable(block: Block) -> Routine:
    """A routine that records the branches and loops of `block`, and does not decide them.

    It refuses those of a graph with lists, whose changes the tracer would not see.
    """
    if any(inspect.getmodule(call.function) in (arrays, lists) for call in all_calls(block)):
        return Routine(block)
    return Routine(_traceable_block(block))
