"""`if`, conditional expressions and Boolean operators, on Python values or on tensors."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection
from typing import Any

import paddle
from paddle import Tensor
from paddle._graph import control
from paddle._graph.ir import DYNAMIC, Block, leaves
from paddle._graph.pruning import writes
from paddle._graph.tracer import NotCapturable
from paddle.jit._capture import Capture, Purpose, active_capture, has_run
from paddle.jit.dy2static.merging import Conflict, Merger, holes
from paddle.jit.dy2static.sequences import length
from paddle.jit.dy2static.state import Snapshot, State

Thunk = Callable[[], Any]
_RESULT = "result"


def truth(value: Any) -> Any:
    """`bool(value)`, or a 0-d bool tensor if only the running graph can tell."""
    if (capture := active_capture()) is None:
        return bool(value)
    if has_run(value):
        return length(value) > 0
    if not isinstance(value, Tensor):
        return bool(value)
    shape = capture.variable(value).probes.shape
    if any(size not in (1, DYNAMIC) for size in shape):
        raise ValueError(
            f"(InvalidArgument) a condition must have one element, but has shape {list(shape)}."
        )
    return capture.number(value, paddle.bool)


def not_(value: Any) -> Any:
    if isinstance(value, Tensor) and (capture := active_capture()):
        return capture.as_number(paddle.logical_not(value))
    return not value


def _raise_if(condition: Tensor, error: BaseException) -> None:
    if condition:
        raise error.with_traceback(None)


def fail_if(capture: Capture, condition: Tensor, error: BaseException) -> None:
    """Check `condition` whenever the graph runs. A file cannot hold such a check."""
    if capture.purpose is not Purpose.EXPORT:
        capture.defer(_raise_if, (condition, error), {})


def _trace(
    capture: Capture, state: State, before: Snapshot, branch: Thunk
) -> tuple[Block, Snapshot | BaseException]:
    state.write(before)
    with capture.nested_block() as block:
        try:
            result = branch()
        except Exception as error:
            if error is not capture.last_raised:
                raise
            return block, error
    return block, state.read() | {_RESULT: result}


def _record(
    capture: Capture, condition: Tensor, branches: tuple[Thunk, Thunk], needed: Collection[str]
) -> Any:
    state, merger = State(capture, branches, needed), Merger(capture)
    before = state.read()
    blocks, ends = zip(*(_trace(capture, state, before, each) for each in branches), strict=True)
    snapshots = [state.completed(end) for end in ends if isinstance(end, dict)]
    if not snapshots:
        raise NotCapturable("both branches raise an exception.") from ends[0]
    if len(snapshots) == 1:  # Whatever follows runs only if the other branch was taken.
        fails = int(isinstance(ends[1], BaseException))
        if any(map(writes, blocks[fails].calls)):
            capture.effect("it writes to a tensor and then raises an exception")
        fail_if(capture, not_(condition) if fails else condition, ends[fails])
        capture.inline(blocks[1 - fails])
        state.write(snapshots[0])
        return snapshots[0][_RESULT]
    template = {key: merger.unify(value, snapshots[1][key]) for key, value in snapshots[0].items()}
    for block, snapshot in zip(blocks, snapshots, strict=True):
        with capture.nested_block(block):
            block.results = capture.values(merger.extract_all(template, snapshot))
    variables = [merger.variable_for(hole) for hole in holes(template)]
    if variables or any(block.calls for block in blocks):
        capture.append(control.if_, (condition, *blocks), {}, variables)
    merged = merger.fill(template, iter(variables))
    state.write({key: value for key, value in merged.items() if key != _RESULT})
    if isinstance(merged[_RESULT], Conflict):
        raise NotCapturable(f"this expression is {merged[_RESULT].reason}.")
    return merged[_RESULT]


def if_(on_true: Thunk, on_false: Thunk, condition: Any, needed: Collection[str] = ()) -> Any:
    if isinstance(condition, Tensor) and (capture := active_capture()):
        return _record(capture, condition, (on_true, on_false), needed)
    return on_true() if condition else on_false()


def choose(condition: Any, on_true: Thunk, on_false: Thunk) -> Any:
    return if_(on_true, on_false, condition)


def and_(left: Any, right: Thunk) -> Any:
    return if_(right, lambda: left, truth(left))


def or_(left: Any, right: Thunk) -> Any:
    return if_(lambda: left, right, truth(left))


def chain(left: Any, compare: Callable[[Any, Any], Any], operand: Thunk, *rest: Any) -> Any:
    """`a < b < c`, given as `a` and then a comparison and an operand for each link."""
    right = operand()
    result = compare(left, right)
    return and_(result, lambda: chain(right, *rest)) if rest else result


def _holds_tensors(*values: Any) -> bool:
    sequences = all(isinstance(value, list | tuple) for value in values)
    return sequences and any(isinstance(leaf, Tensor) for leaf in leaves(values))


def eq(left: Any, right: Any) -> Any:
    """`left == right`, also for shapes that have dynamic sizes."""
    if not _holds_tensors(left, right):
        return left == right
    result = len(left) == len(right)
    for pair in zip(left, right, strict=False):
        if pair[0] is not pair[1]:
            result = and_(result, functools.partial(eq, *pair))
    return result


def ne(left: Any, right: Any) -> Any:
    return not_(eq(left, right)) if _holds_tensors(left, right) else left != right
