"""Branches, loops, and the points at which gradients stop."""

from __future__ import annotations

from typing import Any

import paddle
from paddle._graph import control
from paddle._graph.formats.exporter import Exporter, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.program import Var
from paddle._graph.ir import Block, Value, leaves


def _yielded(block: Block, count: int) -> list[Value]:
    values = leaves(block.results)
    need(len(values) == count and all(isinstance(v, Value) and v.dtype for v in values))
    return values


@lowers(control.if_)
def _if(out: Exporter, like: Any, condition: Var, on_true: Block, on_false: Block) -> list[Var]:
    results = leaves(like)
    need(results and all(isinstance(result, Var) for result in results))
    out.add("1.if", [make.cast(out, condition, "bool")], results)
    for branch in (on_true, on_false):
        out.attach(branch, _yielded(branch, len(results)))
    return results


@lowers(control.while_)
def _while(out: Exporter, like: Any, condition: Var, body: Block, state: list[Var]) -> list[Var]:
    need(state and all(isinstance(x, Var) for x in state))
    yielded = _yielded(body, 1 + len(state))
    need(condition.dtype == "bool" and yielded[0].dtype == paddle.bool)
    results = out.add("1.while", [condition, *state], list(like))
    out.attach(body, yielded)
    return results


@lowers(paddle.Tensor.detach)
def _detach(out: Exporter, like: Var, self: Var) -> Var:
    return out.detached(self)
