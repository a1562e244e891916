"""Runs a saved model."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, overload

import paddle
from paddle import _C
from paddle._errors import invalid_argument, invalid_type, out_of_range, precondition_not_met
from paddle._graph.interpreter import Routine
from paddle._graph.ir import Value
from paddle._graph.tracer import tracing
from paddle.inference.config import Config
from paddle.inference.engine import Engine, Hook, Observer
from paddle.inference.handle import Requests, Tensor

if TYPE_CHECKING:
    from paddle._typing import Array

__all__ = ["Predictor", "PredictorPool", "create_predictor"]

# OCR libraries shrink after every run, and faulting these pages back in would cost a tenth of it.
_SPARE_BYTES = 128 << 20


class Predictor:
    """A loaded model. Threads may share one: each sees the outputs of the inputs that it fed.

    Args:
        config: The model and the options. Changing it later does not affect the predictor.
    """

    def __init__(self, config: Config) -> None:
        if not isinstance(config, Config):
            raise invalid_type(f"config must be a Config, but is a {type(config).__name__}.")
        self._start(Engine(config))

    def _start(self, engine: Engine) -> None:
        self._engine, self._routine, self._state = engine, engine.routine, engine.new_state()
        self._requests = Requests()
        self._observer: Observer | None = None
        if engine.config._profiles:
            weakref.finalize(self, _print_report, self._observed())

    def _observed(self) -> Observer:
        if self._observer is None:
            self._observer = Observer()
            self._routine = Routine(self._observer.watch(self._engine.graph.body))
        return self._observer

    def clone(self) -> Predictor:
        """Another predictor on the same weights, with its own inputs, outputs and hooks."""
        twin = object.__new__(type(self))
        twin._start(self._engine)
        return twin

    def get_input_names(self) -> list[str]:
        """The names of the inputs, in the order that `run` takes them."""
        return list(self._engine.inputs)

    def get_output_names(self) -> list[str]:
        """The names of the outputs, in the order that `run` returns them."""
        return [str(value.name) for value in self._engine.outputs]

    def get_input_handle(self, name: str) -> Tensor:
        """The handle through which the named input is fed."""
        value = _named(list(self._engine.inputs.values()), name, "input")
        return Tensor(self._requests, value, True, self._engine.device)

    def get_output_handle(self, name: str) -> Tensor:
        """The handle through which the named output is read."""
        return Tensor(self._requests, _named(self._engine.outputs, name, "output"), is_input=False)

    @overload
    def run(self) -> None: ...
    @overload
    def run(self, inputs: Sequence[paddle.Tensor | Array]) -> list[paddle.Tensor]: ...
    def run(
        self, inputs: Sequence[paddle.Tensor | Array] | None = None
    ) -> list[paddle.Tensor] | None:
        """Run the model.

        Args:
            inputs: A tensor or array for each input. Without them, those fed to the handles.

        Returns:
            The outputs if `inputs` was given. The handles hold them in either case.
        """
        if inputs is None:
            self._run_request()
            return None
        names = self.get_input_names()
        if not isinstance(inputs, list | tuple):
            raise invalid_type(f"inputs must be a list, but is a {type(inputs).__name__}.")
        if len(inputs) != len(names):
            raise invalid_argument(f"the model takes the inputs {names}, but got {len(inputs)}.")
        for name, x in zip(names, inputs, strict=True):
            if isinstance(x, paddle.Tensor):
                self.get_input_handle(name).share_external_data(x)
            else:
                self.get_input_handle(name).copy_from_cpu(x)
        with tracing(None), paddle.no_grad():
            return [x.clone() for x in self._run_request()]  # They may be views of the weights.

    def _run_request(self) -> list[paddle.Tensor]:
        engine, request = self._engine, self._requests.to_run()
        for value in engine.outputs:  # A failed run must not leave the results of an earlier one.
            request.tensors.pop(value, None)
        if missing := [name for name, v in engine.inputs.items() if v not in request.tensors]:
            raise precondition_not_met(f"the inputs {missing} have not been fed on this thread.")
        request.is_waiting = False
        inputs = [request.tensors[value] for value in engine.inputs.values()]
        outputs = engine.run(self._routine, self._state, inputs)
        request.tensors.update(zip(engine.outputs, outputs, strict=True))
        return outputs

    def register_input_hook(self, hook: Hook) -> None:
        """Call `hook(operator, tensor_name, tensor)` for each tensor that an operator reads."""
        self._observed().input_hooks.append(hook)

    def register_output_hook(self, hook: Hook) -> None:
        """Call `hook(operator, tensor_name, tensor)` for each tensor that an operator returns."""
        self._observed().output_hooks.append(hook)

    def profile_report(self) -> str:
        """The calls and the time of each operator so far; it needs `Config.enable_profile`.

        The report also goes to standard error when the predictor is deleted.
        """
        if not self._engine.config._profiles:
            raise precondition_not_met("call Config.enable_profile before making the predictor.")
        return self._observed().report()

    def clear_intermediate_tensor(self) -> None:
        """Has nothing to do: a run frees each intermediate tensor after its last use."""

    def try_shrink_memory(self) -> int:
        """Give the allocator's unused memory back to the system.

        On the CPU, up to 128 MB of it stays mapped, and the system takes that if it runs short.

        Returns:
            The number of bytes.
        """
        device = self._engine.device
        if device == "cpu":
            return _C.trim_host_cache(_SPARE_BYTES)
        before = _C.memory_stats(device)["reserved"]
        _C.empty_cache(device)
        return max(0, before - _C.memory_stats(device)["reserved"])


def _named(values: list[Value], name: str, role: str) -> Value:
    for value in values:
        if value.name == name:
            return value
    raise precondition_not_met(f"there is no {role} {name!r}, only {[v.name for v in values]}.")


def _print_report(observer: Observer) -> None:
    print(observer.report(), file=sys.stderr)


def create_predictor(config: Config) -> Predictor:
    """Load a model.

    Args:
        config: The model and the options. It may be used again.

    Examples:
        >>> spec = paddle.static.InputSpec([None, 4], name="x")
        >>> paddle.jit.save(nn.Linear(4, 2), "model", input_spec=[spec])
        >>> config = paddle.inference.Config("model.json", "model.pdiparams")
        >>> predictor = paddle.inference.create_predictor(config)
        >>> (scores,) = predictor.run([paddle.ones([3, 4])])
        >>> scores.numpy().shape
        (3, 2)
    """
    return Predictor(config)


class PredictorPool:
    """Predictors that share one copy of the weights.

    Args:
        config: The model and the options.
        size: The number of predictors.
    """

    def __init__(self, config: Config, size: int = 1) -> None:
        if size < 1:
            raise invalid_argument(f"size must be at least 1, but is {size}.")
        first = Predictor(config)
        self._predictors = [first, *(first.clone() for _ in range(size - 1))]

    def retrieve(self, idx: int) -> Predictor:
        """The predictor at a position from 0."""
        if not 0 <= idx < len(self._predictors):
            raise out_of_range(f"idx must be in [0, {len(self._predictors)}), but is {idx}.")
        return self._predictors[idx]

    retrive = retrieve  # Its spelling in Paddle 2.
