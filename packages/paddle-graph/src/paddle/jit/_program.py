"""Traces a function for one kind of arguments."""

from __future__ import annotations

import copy
import enum
import functools
import operator
import re
import traceback
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import TYPE_CHECKING, Any

import numpy as np

import paddle
from paddle import Tensor
from paddle._graph.inference import Probes
from paddle._graph.ir import Block, Graph, Value
from paddle._graph.plans import with_plans
from paddle._graph.tracer import NotCapturable, Variable, tracing
from paddle.jit import _trees
from paddle.jit._capture import Capture, Purpose, Run, has_run
from paddle.jit._codegen import compile_graph, current_modes, set_modes
from paddle.jit._guards import contents, is_library
from paddle.jit.dy2static.calls import callee
from paddle.jit.dy2static.sequences import Indexed
from paddle.jit.dy2static.state import assign
from paddle.jit.dy2static.syntax import RUNTIME
from paddle.static import InputSpec

if TYPE_CHECKING:
    from paddle.static import Program


class Input:
    """A tensor argument: its declaration, and sizes that are known to work."""

    def __init__(self, spec: InputSpec, example: Tensor | None = None) -> None:
        self.spec, self.example = spec, example

    def probes(self) -> Probes:
        spec, x = self.spec, self.example
        if x is None:
            probes = Probes.of_spec(spec.shape, spec.dtype)
        else:
            probes = Probes.of_spec(spec.shape, x.dtype, x.stop_gradient, x.shape)
        return probes.like(probes.pair[0].dtype, x is None or x.stop_gradient)


def location(error: BaseException) -> str:
    """The innermost line of the user's in the traceback of `error`."""
    steps = list(traceback.walk_tb(error.__traceback__))
    own = [step for step in steps if not is_library(step[0].f_globals.get("__name__"))]
    for frame, line in own[-1:]:
        (summary,) = traceback.StackSummary.extract(iter([(frame, line)]))
        return f'File "{summary.filename}", line {line}\n    {summary.line}'
    return ""


def _explained(error: Exception, capture: Capture) -> Exception:
    """Reading a variable that two paths disagree on raises a `NameError`, which says too little."""
    unbound = isinstance(error, NameError) and re.search(r"variable '(\w+)'", str(error))
    if not unbound or (name := unbound[1]) not in capture.conflict_reasons:
        return error
    subject = "the result" if name.startswith(RUNTIME) else f"`{name}`"
    explained = NotCapturable(f"{subject} is {capture.conflict_reasons[name]}.")
    return explained.with_traceback(error.__traceback__)


def _is_traced(node: object) -> bool:
    return isinstance(node, Variable | Run)


class ConcreteProgram:
    """The graph of a function for one kind of arguments.

    Attributes:
        graph: Takes the tensor arguments in order, and returns a list.
        inputs: The variables that stand for the tensor arguments.
        outputs: The variables that stand for the tensor results.
        planned: What runs, once it is compiled.
    """

    def __init__(
        self, function: Callable[..., Any], args: Any, kwargs: Any, purpose: Purpose
    ) -> None:
        self.function, self._modes = function, current_modes()
        self._capture = capture = Capture(purpose)
        self.graph: Graph = capture.graph
        self.inputs: list[Variable] = []
        self.outputs: list[Tensor] = []
        self._state: list[tuple[Any, str, Value, Any]] = []
        self._assignments: list[tuple[Any, str, Callable[[list[Any]], Any]]] = []
        try:
            with tracing(capture):
                self._trace(args, kwargs)
        except Exception as error:
            raise _explained(error, capture) from None
        finally:
            set_modes(self._modes)
            leaked = self._withdraw_variables()
        if leaked and purpose is not Purpose.EXPORT:
            raise NotCapturable("it stores a tensor in a list or a dict that outlives the call.")
        known = {*self.graph.captures}
        if any(value not in known for value in self.graph.body.free_values()):
            raise NotCapturable("a tensor is used outside the branch or the call that computed it.")

    def _trace(self, args: Any, kwargs: Any) -> None:
        capture = self._capture
        args, kwargs = _trees.map_tree(self._argument, (args, kwargs))
        if capture.purpose is Purpose.OPTIONAL:
            for node in _trees.nodes((args, list(kwargs.values()))):
                if _trees.split(node) is not None:
                    capture.guards.adopt(node)
        capture.guards.watch(self.function)
        result = callee(self.function)(*args, **kwargs)
        if current_modes() != self._modes:
            capture.effect("it leaves gradients or auto_cast switched")
        self._build_result = self._builder(result)
        for (_, name), (owner, old) in capture.writes.items():
            new = getattr(owner, name, None)
            if any(map(_is_traced, _trees.nodes(new))):
                self._carry(owner, name, old, new)
        self.graph.body.results = capture.values(self.outputs)

    def _argument(self, leaf: Any) -> Any:
        if not isinstance(leaf, Input):
            self._capture.guards.watch(leaf)
            return leaf
        self.inputs.append(self._capture.add_parameter(leaf.probes(), leaf.spec.name))
        if leaf.example is not None:
            self.inputs[-1]._home = leaf.example._device
        return self.inputs[-1]

    def _builder(self, tree: Any) -> Callable[[list[Any]], Any]:
        """Make outputs of the tensors in `tree`; returns what rebuilds it from their values."""
        capture, is_exported = self._capture, self._capture.purpose is Purpose.EXPORT
        if is_exported and isinstance(tree, int | float):
            tree = paddle.to_tensor(tree)
        if isinstance(tree, Tensor) or has_run(tree):
            if is_exported and has_run(tree):
                raise NotCapturable("a saved model cannot return a list that grew in a loop.")
            if is_exported and capture.is_number(tree) and tree.dtype == paddle.float64:
                tree = paddle.cast(tree, paddle.get_default_dtype())
            self.outputs.append(tree if is_exported else capture.for_python(tree))
            return operator.itemgetter(len(self.outputs) - 1)
        if capture.guards.is_external(tree) and not any(map(_is_traced, _trees.nodes(tree))):
            return lambda values: tree
        if (parts := _trees.split(tree)) is not None:
            order = list(range(len(parts[1])))
            if isinstance(tree, dict) and len(tree) == len(order):  # Saved outputs go by key.
                order = sorted(order, key=[(type(k).__name__, k) for k in tree].__getitem__)
            built = {position: self._builder(parts[1][position]) for position in order}
            children = [built[position] for position in sorted(built)]
            return lambda values: _trees.rebuilt(tree, [child(values) for child in children])
        if isinstance(tree, FunctionType | Iterator | Indexed):
            raise NotCapturable(f"a graph cannot return a {type(tree).__name__}.")
        if isinstance(tree, np.ndarray | set):
            return lambda values: tree.copy()
        if isinstance(tree, enum.Enum | paddle.dtype) or not getattr(tree, "__dict__", None):
            return lambda values: tree
        attributes = self._builder(dict(vars(tree)))

        def build(values: list[Any]) -> Any:
            twin = copy.copy(tree)
            vars(twin).update(attributes(values))
            return twin

        return build

    def _carry(self, owner: Any, name: str, old: Any, new: Any) -> None:
        """Arrange for an attribute that was given a tensor to get it each time."""
        capture = self._capture
        old_value = next((v for v, x in self.graph.captures.items() if x is old), None)
        if capture.purpose is Purpose.EXPORT:
            if old_value and isinstance(new, Variable) and new.probes.shape == tuple(old.shape):
                self.outputs = [x.clone() if x is old else x for x in self.outputs]
                with paddle.no_grad():
                    paddle.assign(new, old)
            return
        self._assignments.append((owner, name, self._builder(new)))
        if old_value is not None:  # It becomes an input, so that each new value needs no new graph.
            capture.guards.forget_attribute(owner, name)
            self._state.append((owner, name, old_value, _signature(old)))

    def _withdraw_variables(self) -> bool:
        """Take the variables out of the user's objects. Returns whether a container held some."""
        for (_, name), (owner, old) in self._capture.writes.items():
            if any(map(_is_traced, _trees.nodes(getattr(owner, name, None)))):
                assign(owner, name, old)
        leaked = False
        for container, before in self._capture.guards.containers:
            if any(_is_traced(node) for item in contents(container) for node in _trees.nodes(item)):
                container.clear()
                (container.update if hasattr(container, "update") else container.extend)(before)
                leaked = True
        return leaked

    def compile(self) -> tuple[Callable[[], bool], Callable[..., Any]]:
        """A test that the graph is still valid, and a function of the tensor arguments."""
        state, assignments, build = self._state, self._assignments, self._build_result
        carried = [value for _, _, value, _ in state]
        captures = {v: x for v, x in self.graph.captures.items() if v not in carried}
        body = self.graph.body
        holds = self._capture.guards.compile(captures.values())
        is_single = isinstance(build, operator.itemgetter) and not assignments
        block = Block(
            body.parameters + carried, body.calls, body.results[0] if is_single else body.results
        )
        self.planned = with_plans(block, differentiates=True)
        run = compile_graph(Graph(self.planned, captures), self._modes)
        if is_single:
            return holds, run
        if not assignments:
            return holds, lambda *tensors: build(run(*tensors))

        def holds_with_state() -> bool:
            signatures = (_signature(getattr(o, name, None)) == old for o, name, _, old in state)
            return holds() and all(signatures)

        def run_with_state(*tensors: Tensor) -> Any:
            values = run(*tensors, *(getattr(owner, name) for owner, name, *_ in state))
            for owner, name, build_value in assignments:
                setattr(owner, name, build_value(values))
            return build(values)

        return holds_with_state, run_with_state

    @property
    def parameters(self) -> list[Tensor]:
        """The parameters and buffers that the graph reads."""
        return list(self.graph.captures.values())

    @functools.cached_property
    def main_program(self) -> Program:
        """The graph as a `static.Program`, which can be printed."""
        return paddle.static.Program.from_graph(self.graph)


def _signature(x: object) -> tuple[Any, ...] | None:
    return (x.dtype, *x.shape) if isinstance(x, Tensor) else None
