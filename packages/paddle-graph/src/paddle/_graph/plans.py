"""Runs stretches of operator calls as native plans, once their input shapes recur.

`with_plans` puts one call in the place of each stretch, so any interpreter can run the result.
Whatever a plan cannot do, such as reading a tensor's elements, is found while it is recorded, and
that call alone is interpreted from then on.
"""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from typing import Any

import paddle
from paddle import _C, Tensor
from paddle._graph.interpreter import Routine
from paddle._graph.ir import Block, Call, Value, leaves, map_leaves, values_in
from paddle._op import Function, is_operator
from paddle.framework.place import default

CACHE_SIZE = 32
"""For how many signatures one stretch keeps a plan, or remembers having run."""

LARGE_FEED = 1 << 17
"""From how many elements a model's input is worth a plan even if its shape never comes again."""

# It counts from the start of a storage, whereas a plan takes inputs wherever they lie.
_NEVER_PLANNED = frozenset({paddle.as_strided, paddle.Tensor.as_strided})
_ALSO_PLANNED: set[Callable[..., Any]] = set()

_SEEN, _UNPLANNABLE = "seen", "unplannable"

Constants = Mapping[Value, Tensor]


class _Obstacle(Exception):
    """The call at `position` keeps a piece from having a plan."""

    def __init__(self, position: int) -> None:
        self.position = position


class _Piece:
    """Consecutive calls, as a function from what they read to what outlives them."""

    def __init__(self, calls: Sequence[Call], needed: set[Value], constants: Constants) -> None:
        self.calls, self.needed = calls, needed
        self.outputs = [value for call in calls for value in call.outputs() if value in needed]
        free = Block([], list(calls)).free_values()
        self.inputs = [value for value in free if value not in constants]
        self._constants = {value: constants[value] for value in free if value in constants}
        self.plans: dict[Hashable, _C.Plan | str] = {}

    @functools.cached_property
    def _routine(self) -> Routine:
        return Routine(Block(self.inputs, list(self.calls), self.outputs))

    def interpret(self, inputs: tuple[Any, ...]) -> list[Any]:
        return list(self._routine.run(self._constants, inputs))

    def run(self, inputs: tuple[Any, ...], at_once: bool = False) -> list[Any]:
        """The outputs. Raises `_Obstacle`, with nothing done, if the piece should be split."""
        if len(self.calls) < 2:
            return self.interpret(inputs)
        if (signature := _C.plan_signature(inputs)) is None:
            self._refuse_other_values(inputs)
            return self.interpret(inputs)
        key = signature, _C.get_autocast(), default.name
        plan = self.plans.pop(key, _SEEN if at_once else None)
        plan = self._record(inputs) if plan is _SEEN else plan or _SEEN
        self.plans[key] = plan  # Last, as the most recently used.
        if len(self.plans) > CACHE_SIZE:
            self.plans = dict(list(self.plans.items())[-CACHE_SIZE:])
        outputs = None if isinstance(plan, str) else plan.run(inputs)
        return self.interpret(inputs) if outputs is None else outputs

    def _refuse_other_values(self, inputs: tuple[Any, ...]) -> None:
        others = {v for v, x in zip(self.inputs, inputs, strict=True) if not isinstance(x, Tensor)}
        for position, call in enumerate(self.calls if others else ()):
            if not others.isdisjoint(call.inputs()):
                raise _Obstacle(position)

    def _record(self, examples: tuple[Tensor, ...]) -> _C.Plan | str:
        done = 0

        def rehearse(inputs: list[Tensor], check: Callable[[], None]) -> Any:
            def checked(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
                nonlocal done
                results = function(*args, **kwargs)
                check()
                done += 1
                return results

            calls = [
                dataclasses.replace(call, function=functools.partial(checked, call.function))
                for call in self.calls
            ]
            # Copies, since the recorder takes away the memory of one that becomes a result.
            constants = {value: _C.clone(x) for value, x in self._constants.items()}
            return Routine(Block(self.inputs, calls, self.outputs)).run(constants, tuple(inputs))

        try:
            return _C.Plan(rehearse, list(examples))
        except Exception:  # If the call is at fault, interpreting it raises the error again.
            if done < len(self.calls):
                raise _Obstacle(done) from None
            return _UNPLANNABLE

    def split(self, position: int) -> list[_Piece]:
        """The calls before `position`, the one there, and the rest."""
        pieces, needed = [], self.needed
        for part in (slice(position + 1, None), slice(position, position + 1), slice(position)):
            if calls := self.calls[part]:
                pieces.append(_Piece(calls, needed, self._constants))
                needed = needed.union(pieces[-1].inputs)
        return pieces[::-1]


class Stretch:
    """A function that makes some calls, in as few plans as it can. Any thread may call it."""

    __name__ = "plan"

    def __init__(self, whole: _Piece, feeds: Collection[Value]) -> None:
        self._whole, self._pieces = whole, [whole]
        self._feeds = [position for position, value in enumerate(whole.inputs) if value in feeds]

    def __call__(self, *inputs: Any) -> list[Any]:
        pieces = self._pieces
        at_once = any(inputs[i].size >= LARGE_FEED for i in self._feeds) if self._feeds else False
        if len(pieces) == 1:
            try:
                return self._whole.run(inputs, at_once)
            except _Obstacle as obstacle:
                pieces, at_once = self._whole.split(obstacle.position), True
        return self._run_pieces(pieces, dict(zip(self._whole.inputs, inputs, strict=True)), at_once)

    def _run_pieces(
        self, pieces: list[_Piece], frame: dict[Value, Any], at_once: bool
    ) -> list[Any]:
        done, waiting = [], pieces[::-1]
        while waiting:
            piece = waiting.pop()
            try:
                outputs = piece.run(tuple(frame[value] for value in piece.inputs), at_once)
            except _Obstacle as obstacle:
                waiting += piece.split(obstacle.position)[::-1]
                at_once = True
                continue
            frame.update(zip(piece.outputs, outputs, strict=True))
            for value in piece.inputs:
                if value not in piece.needed:
                    del frame[value]
            done.append(piece)
        self._pieces = done
        return [frame[value] for value in self._whole.outputs]

    def plans(self) -> list[_C.Plan]:
        """The plans so far."""
        found = (plan for piece in self._pieces for plan in piece.plans.values())
        return [plan for plan in found if not isinstance(plan, str)]


def plannable(function: Function) -> Function:
    """Let plans take in a function that is not a public operator, but only launches kernels."""
    _ALSO_PLANNED.add(function)
    return function


def _is_plannable(call: Call) -> bool:
    return (
        (is_operator(call.function) or call.function in _ALSO_PLANNED)
        and call.function not in _NEVER_PLANNED
        and not any(isinstance(leaf, Block) for leaf in leaves((call.args, call.kwargs)))
    )


def _groups(block: Block, differentiates: bool) -> Iterator[list[Call]]:
    """The calls in order: each alone, or with others that can share a plan.

    A plan is one node on the tape, so the gradient of a value within it cannot be asked for.
    Therefore a group ends with any value that code other than operators gets to see.
    """
    plannable = {call for call in block.calls if _is_plannable(call)}
    seen = set(values_in(block.results))
    seen.update(value for call in block.calls if call not in plannable for value in call.inputs())
    for _, calls in itertools.groupby(
        block.calls, lambda call: (call.records_grad, call.autocast) if call in plannable else call
    ):
        group: list[Call] = []
        for call in calls:
            group.append(call)
            if differentiates and call.records_grad and not seen.isdisjoint(call.outputs()):
                yield group
                group = []
        if group:
            yield group


def with_plans(
    block: Block,
    constants: Constants | None = None,
    *,
    differentiates: bool,
    feeds: Collection[Value] = (),
) -> Block:
    """A block that computes the same.

    Args:
        block: Stays as it is.
        constants: Small tensors that never change, which plans may therefore read.
        differentiates: False if the block runs only with gradients off.
        feeds: The tensors whose size tells how much work a run is, unlike that of a weight.
    """

    def inner(leaf: Any) -> Any:
        if not isinstance(leaf, Block):
            return leaf
        return with_plans(leaf, constants, differentiates=differentiates, feeds=feeds)

    calls: list[Call] = []
    needed = set(values_in(block.results))
    for group in reversed(list(_groups(block, differentiates))):
        call = group[0]
        if len(group) == 1:
            args, kwargs = map_leaves(inner, (call.args, call.kwargs))
            call = dataclasses.replace(call, args=args, kwargs=kwargs)
        else:
            plain = [Call(each.function, each.args, each.kwargs, each.results) for each in group]
            made = {value for each in group for value in each.outputs()}
            piece = _Piece(plain, needed & made, constants or {})
            call = dataclasses.replace(
                call,
                function=Stretch(piece, feeds),
                args=tuple(piece.inputs),
                kwargs={},
                results=piece.outputs,
            )
        calls.append(call)
        needed.update(call.inputs())
    return Block(block.parameters, calls[::-1], block.results)
