"""`while` and `for`. They run in Python for as long as Python can tell whether to go on."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Iterator
from typing import Any

import paddle
from paddle import Tensor
from paddle._graph import control
from paddle._graph.ir import Block
from paddle._graph.tracer import NotCapturable
from paddle.jit._capture import UNDEFINED, Capture, active_capture
from paddle.jit.dy2static.branches import Thunk, and_, fail_if, if_, not_, truth
from paddle.jit.dy2static.merging import Conflict, Merger, holes
from paddle.jit.dy2static.sequences import Indexed, as_indexed, is_dynamic
from paddle.jit.dy2static.state import Snapshot, State

_LONGEST_UNROLLED = 32
"""A longer loop that a tensor may end becomes a loop of the graph, if its items allow."""
_MOST_CONDITIONAL_ITERATIONS = 256
_MOST_PASSES = 16
_COUNTER = "counter"


class _Loop:
    """Traces a body until what it assumes about the state is true of the state that it leaves."""

    def __init__(
        self, capture: Capture, state: State, step: Callable[[Any], Any], test: Callable[[Any], Any]
    ) -> None:
        self._capture, self._state, self._merger = capture, state, Merger(capture)
        self._step, self._test = step, test

    def _enter(self, template: Snapshot) -> tuple[list[Any], Any]:
        """Put new variables into the state. Returns them, and the counter."""
        variables = [self._merger.variable_for(hole) for hole in holes(template)]
        snapshot = self._merger.fill(template, iter(variables))
        self._state.write(snapshot)
        return variables, snapshot[_COUNTER]

    def _trace(self, template: Snapshot) -> tuple[Block, Any, Snapshot]:
        with self._capture.nested_block() as block:
            variables, counter = self._enter(template)
            block.parameters = self._capture.values(variables)
            counter = self._step(counter)
            condition = self._test(counter)
        return block, condition, self._state.read() | {_COUNTER: counter}

    def record(self, condition: Any, counter: Any) -> None:
        capture, merger = self._capture, self._merger
        template = start = self._state.read() | {_COUNTER: counter}
        for number in range(_MOST_PASSES):
            with capture.retracing(number > 0):
                block, again, end = self._trace(template)
            assumed = self._state.completed(template)
            template = {key: merger.unify(value, end[key]) for key, value in assumed.items()}
            if any(x is None and isinstance(template[k], Conflict) for k, x in assumed.items()):
                with capture.retracing():
                    self._peel(start, condition)
                return
            if _outline(template) == _outline(assumed):
                break
        else:
            raise NotCapturable("the variables of this loop change their kind in each iteration.")
        with capture.nested_block(block):
            block.results = capture.values(
                [self._tensor(again), *merger.extract_all(template, end)]
            )
        initial = merger.extract_all(template, self._state.completed(start))
        variables, _ = self._enter(template)
        capture.append(control.while_, (self._tensor(condition), block, initial), {}, variables)

    def _peel(self, start: Snapshot, condition: Any) -> None:
        """Trace the first iteration apart, because it gives a value to a variable that is None."""
        self._capture.effect("a variable is None before a loop on tensors, and not after it")
        if isinstance(condition, Tensor):
            error = NotCapturable("a loop that replaces None by a tensor must run at least once.")
            fail_if(self._capture, not_(condition), error)
        self._state.write(start)
        counter = self._step(start[_COUNTER])
        self.record(self._test(counter), counter)

    @staticmethod
    def _tensor(condition: Any) -> Tensor:
        return condition if isinstance(condition, Tensor) else paddle.full([], condition, "bool")


def _outline(template: Snapshot) -> list[Any]:
    return [
        (isinstance(value, Conflict), value is UNDEFINED, [hole.signature for hole in holes(value)])
        for value in template.values()
    ]


def while_(test: Thunk, body: Thunk, stopped: Thunk, needed: Collection[str]) -> None:
    def goes_on(_: object = None) -> Any:
        return and_(not_(stopped()), lambda: truth(test()))

    while not isinstance(condition := goes_on(), Tensor):
        if not condition:
            return
        body()
    capture = active_capture()
    assert capture is not None
    state = State(capture, (test, body), needed)
    _Loop(capture, state, lambda _: body(), goes_on).record(condition, None)


def _record_for(
    body: Callable[[Any], None], items: Indexed, start: int, stopped: Thunk, needed: Collection[str]
) -> None:
    def step(position: Any) -> Any:
        body(items.at(position))
        return position + 1

    def goes_on(position: Any) -> Any:
        return and_(not_(stopped()), lambda: truth(position < items.count))

    capture = active_capture()
    assert capture is not None
    if (condition := goes_on(start)) is not False:
        _Loop(capture, State(capture, [body], needed), step, goes_on).record(condition, start)


def for_(body: Callable[[Any], None], items: Any, stopped: Thunk, needed: Collection[str]) -> None:
    if (capture := active_capture()) and is_dynamic(items):
        _record_for(body, as_indexed(items), 0, stopped, needed)
        return
    if capture and capture.guards.is_external(items) and isinstance(items, Iterator):
        capture.effect("it advances an iterator that outlives the call")
    remaining = iter(items)
    position = 0
    for item in remaining:
        body(item)
        position += 1
        if isinstance(stopped(), Tensor):
            break
        if stopped():
            return
    else:
        return
    if isinstance(items, range | Tensor) and len(items) - position > _LONGEST_UNROLLED:
        _record_for(body, as_indexed(items), position, stopped, needed)
        return
    assert capture is not None
    if remaining is items and not isinstance(items, enumerate | zip | reversed):
        capture.effect("a tensor decides how far an iterator is advanced")
    for count, item in enumerate(remaining):
        if count == _MOST_CONDITIONAL_ITERATIONS:
            raise NotCapturable("a tensor ends this long loop; loop over a range instead.")
        if_(functools.partial(body, item), lambda: None, not_(stopped()), needed)


def collect(comprehension: Callable[[Any], list[Any]], items: Any) -> list[Any]:
    """A list comprehension, given as a function of what it iterates over."""
    if not (active_capture() and is_dynamic(items)):
        return comprehension(items)
    results: list[Any] = []
    extend = functools.partial(lambda found, item: found.extend(comprehension([item])), results)
    for_(extend, items, bool, ())
    return results


def sum_(items: Any, start: Any = 0) -> Any:
    if not is_dynamic(items):
        return sum(items, start)
    total = [start]
    for_(functools.partial(lambda box, item: box.append(box.pop() + item), total), items, bool, ())
    return total[0]
