"""A loaded model: what a predictor and its clones share."""

from __future__ import annotations

import contextlib
import dataclasses
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import paddle
from paddle import _C, Tensor
from paddle._errors import invalid_argument
from paddle._graph.devices import LARGEST_READABLE, settle_captures
from paddle._graph.formats import read_model
from paddle._graph.interpreter import Routine
from paddle._graph.ir import DYNAMIC, Block, Call, Graph, Value, leaves, map_leaves, values_in
from paddle._graph.passes import ROUNDING, optimize
from paddle._graph.passes.analysis import (
    all_blocks,
    all_calls,
    mutable_values,
    nested_blocks,
    operands,
)
from paddle._graph.passes.rounding import spell_out
from paddle._graph.plans import with_plans
from paddle._graph.tracer import tracing
from paddle.amp._lists import LOW
from paddle.device import device_guard
from paddle.inference.config import Config

Hook = Callable[[str, str, Tensor], object]


class _ThreadCount:
    """The process has one pool. Its size is put back when the last run that chose one ends."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._runs = self._before = 0

    @contextlib.contextmanager
    def set_to(self, count: int) -> Iterator[None]:
        with self._lock:
            if not self._runs:
                self._before = _C.get_num_threads()
            _C.set_num_threads(count)
            self._runs += 1
        try:
            yield
        finally:
            with self._lock:
                self._runs -= 1
                if not self._runs:
                    _C.set_num_threads(self._before)


_thread_count = _ThreadCount()


class Observer:
    """Times the calls of a graph, and shows their tensors to hooks."""

    def __init__(self) -> None:
        self.input_hooks: list[Hook] = []
        self.output_hooks: list[Hook] = []
        self._lock = threading.Lock()
        self._totals: dict[str, tuple[int, float]] = {}

    def watch(self, block: Block) -> Block:
        """A copy of `block` that reports here."""
        calls = [self._watch_call(call, index) for index, call in enumerate(block.calls)]
        return dataclasses.replace(block, calls=calls)

    def _watch_call(self, call: Call, index: int) -> Call:
        if nested_blocks(call):
            args, kwargs = map_leaves(
                lambda x: self.watch(x) if isinstance(x, Block) else x, (call.args, call.kwargs)
            )
            return dataclasses.replace(call, args=args, kwargs=kwargs)
        name = call.function.__name__

        def show(hooks: list[Hook], role: str, values: Any, tensors: Any) -> None:
            names = [x.name for x in leaves(values) if isinstance(x, Value)]
            found = [x for x in leaves(tensors) if isinstance(x, Tensor)]
            for hook in hooks:
                for i, x in enumerate(found):
                    own = names[i] if len(names) == len(found) else None
                    hook(f"{name}:{index}", own or f"{name}_{index}.{role}_{i}", x)

        def watched(*args: Any, **kwargs: Any) -> Any:
            show(self.input_hooks, "in", (call.args, call.kwargs), (args, kwargs))
            start = time.perf_counter()
            results = call.function(*args, **kwargs)
            paddle.device.synchronize(paddle.get_default_device())
            elapsed = time.perf_counter() - start
            with self._lock:
                count, seconds = self._totals.get(name, (0, 0.0))
                self._totals[name] = count + 1, seconds + elapsed
            show(self.output_hooks, "out", call.results, results)
            return results

        return dataclasses.replace(call, function=watched)

    def report(self) -> str:
        """The time of each operator so far, longest first."""
        with self._lock:
            rows = sorted(self._totals.items(), key=lambda row: -row[1][1])
        total = sum(seconds for _, (_, seconds) in rows) or 1.0
        lines = [f"{'operator':<24}{'calls':>8}{'total ms':>12}{'share':>8}"]
        for name, (count, seconds) in rows:
            lines.append(f"{name:<24}{count:>8}{seconds * 1e3:>12.3f}{seconds / total:>8.1%}")
        return "\n".join(lines)


def _halve_weights(graph: Graph, dtype: paddle.dtype) -> None:
    """Cast now the weights that `auto_cast` would cast in each run."""
    calls = all_calls(graph.body)
    kept = {v for call in calls if call.function.__name__ not in LOW for v in operands(call)}
    kept.update(value for block in all_blocks(graph.body) for value in values_in(block.results))
    for value, x in graph.captures.items():
        if x.dtype == paddle.float32 and value not in kept:
            graph.captures[value], value.dtype = _C.cast(_C.detach(x), dtype), dtype


class Engine:
    """The optimised graph of the model that a `Config` names. Any thread may run it."""

    def __init__(self, config: Config) -> None:
        self.config = Config(config)
        program, params = config._sources()
        self.config._buffers = None
        self.device, self._low_dtype = config._device(), config._low_dtype()
        with tracing(None), paddle.amp.auto_cast(enable=False), device_guard("cpu"):
            try:
                self.graph = read_model(program, params)
            except FileNotFoundError as error:
                raise RuntimeError(f"(NotFound) there is no file {error.filename}.") from None
            calls = len(self.graph.body.calls)
            optimize(self.graph, config._passes())
            if self._low_dtype and config.use_gpu():
                _halve_weights(self.graph, self._low_dtype)
            settle_captures(self.graph, self.device)
        self.inputs = {str(value.name): value for value in self.graph.body.parameters}
        self.outputs: list[Value] = self.graph.body.results
        self.mutable = mutable_values(self.graph)
        for value, x in self.graph.captures.items():
            if value not in self.mutable:
                _C.mark_lasting(x)
        self.body = self._planned() if config._makes_plans() else self.graph.body
        self.routine = Routine(self.body)
        if not config.glog_info_disabled():
            logging.getLogger("paddle.inference").info(
                "Loaded a model of %d calls; %d remain.", calls, len(self.graph.body.calls)
            )

    def _planned(self) -> Block:
        captures = self.graph.captures.items()
        constants = {
            value: x
            for value, x in captures
            if x.size <= LARGEST_READABLE and x.is_cpu and value not in self.mutable
        }
        body = self.graph.body
        return with_plans(body, constants, differentiates=False, feeds=body.parameters)

    def new_state(self) -> dict[Value, Tensor]:
        """The captures for one predictor: the shared weights, and copies of what runs write to."""
        with tracing(None), paddle.no_grad():
            captures = self.graph.captures.items()
            return {value: x.clone() if value in self.mutable else x for value, x in captures}

    def run(
        self, routine: Routine, state: dict[Value, Tensor], inputs: Sequence[Tensor]
    ) -> list[Tensor]:
        """The outputs, which may share memory with `state` and `inputs`."""
        threads, low = self.config._threads, self._low_dtype
        with (
            tracing(None),
            paddle.no_grad(),
            paddle.amp.auto_cast(enable=low is not None, dtype=low or "float16"),
            device_guard(self.device),
            _thread_count.set_to(threads) if threads else contextlib.nullcontext(),
        ):
            pairs = zip(self.inputs.values(), inputs, strict=True)
            results = routine.run(state, tuple(self._admit(value, x) for value, x in pairs))
            results = [_C.to_device(x, self.device) for x in results]
            if low is None:
                return results
            return [x.cast(v.dtype or x.dtype) for v, x in zip(self.outputs, results, strict=True)]

    def _admit(self, value: Value, x: Tensor) -> Tensor:
        """`x` as the input `value`: checked, and in its dtype if no more than precision is lost."""
        if value.shape is not None and x.ndim != len(value.shape):
            raise invalid_argument(
                f"the input {value.name} must have {len(value.shape)} axes, as in "
                f"{list(value.shape)} where {DYNAMIC} is any size, but has shape {list(x.shape)}."
            )
        x = _C.to_device(x, self.device)
        if value.dtype is None or x.dtype == value.dtype:
            return x.clone() if value in self.mutable else x
        converted = x.cast(value.dtype)
        only_rounds = converted.is_floating_point() and not x.is_complex()
        if not (only_rounds or paddle.equal_all(converted.cast(x.dtype), x)):
            raise invalid_argument(
                f"the input {value.name} must be {value.dtype.label}, but is {x.dtype.label} "
                "with values that do not fit."
            )
        return converted


def portable_graph(config: Config, *, keeps_float32: bool) -> Graph:
    """The optimised graph in public operators alone, to be saved in another form."""
    config = Config(config)
    for name in () if keeps_float32 else ROUNDING:
        config.delete_pass(name)
    graph = Engine(config).graph
    spell_out(graph)
    return graph
