"""Runs a graph call by call, on eager tensors. Autograd records those calls as it does any."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from paddle import _C
from paddle._graph.ir import Block, Call, Graph, Value, leaves, map_leaves, values_in

Frame = dict[Value, Any]
Reader = Callable[[Frame], Any]


def _reader(tree: Any) -> Reader:
    """The function that builds `tree` from a frame. The usual cases need no walk."""
    if isinstance(tree, Value):
        return lambda frame: frame[tree]
    if isinstance(tree, Block):
        routine = Routine(tree)
        return lambda frame: lambda *arguments: routine.run(frame, arguments)
    parts = leaves(tree)
    if not any(isinstance(leaf, Value | Block) for leaf in parts):
        return lambda frame: tree
    readers = {id(leaf): _reader(leaf) for leaf in parts}
    return lambda frame: map_leaves(lambda leaf: readers[id(leaf)](frame), tree)


def _store(frame: Frame, targets: Any, results: Any) -> None:
    if isinstance(targets, Value):
        frame[targets] = results
    elif isinstance(targets, dict):
        for key, target in targets.items():
            _store(frame, target, results[key])
    elif isinstance(targets, list | tuple):
        for target, result in zip(targets, results, strict=True):
            _store(frame, target, result)


def _in_recorded_modes(call: Call) -> Callable[..., Any]:
    if call.records_grad and call.autocast is None:
        return call.function

    def function(*args: Any, **kwargs: Any) -> Any:
        records, policy = _C.is_grad_enabled(), _C.get_autocast()
        _C.set_grad_enabled(records and call.records_grad)
        _C.set_autocast(call.autocast or policy)
        try:
            return call.function(*args, **kwargs)
        finally:
            _C.set_grad_enabled(records)
            _C.set_autocast(policy)

    return function


class Routine:
    """A block made ready to run, any number of times and on any thread.

    A tensor is let go of after the last call that reads it.
    """

    def __init__(self, block: Block) -> None:
        self._parameters = list(block.parameters)
        self._free = block.free_values()
        self._read_results = _reader(block.results)
        self._steps = []
        needed = set(values_in(block.results))
        for call in reversed(block.calls):
            touched = {*call.inputs(), *call.outputs()}
            args = [_reader(argument) for argument in call.args]
            kwargs = {name: _reader(argument) for name, argument in call.kwargs.items()}
            dead = tuple(touched - needed)
            self._steps.append((_in_recorded_modes(call), args, kwargs, call.results, dead))
            needed |= touched
        self._steps.reverse()

    def run(self, outer: Mapping[Value, Any], arguments: tuple[Any, ...] = ()) -> Any:
        frame = {value: outer[value] for value in self._free}
        frame.update(zip(self._parameters, arguments, strict=True))
        for function, args, kwargs, results, dead in self._steps:
            named = {name: read(frame) for name, read in kwargs.items()} if kwargs else {}
            _store(frame, results, function(*[read(frame) for read in args], **named))
            for value in dead:
                del frame[value]
        return self._read_results(frame)


def as_function(graph: Graph) -> Callable[..., Any]:
    """A function of the graph's parameters."""
    routine = Routine(graph.body)
    return lambda *arguments: routine.run(graph.captures, arguments)
