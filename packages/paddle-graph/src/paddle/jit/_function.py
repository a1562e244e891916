"""A function that runs as a graph wherever it can."""

from __future__ import annotations

import ast
import functools
import warnings
from collections.abc import Callable, Hashable
from types import MethodType
from typing import TYPE_CHECKING, Any, NamedTuple

from paddle import _C, Tensor
from paddle._graph.tracer import NotCapturable, Variable
from paddle.framework import mode
from paddle.framework.place import default
from paddle.jit import _settings
from paddle.jit._arguments import as_inputs, key_of, parameter_names, with_tensors
from paddle.jit._capture import OptedOut, Purpose
from paddle.jit._program import ConcreteProgram, location
from paddle.jit.dy2static import source
from paddle.jit.dy2static.calls import callee

if TYPE_CHECKING:
    from paddle.static import Program

__all__ = ["StaticFunction"]

CACHE_SIZE = 64
"""How many graphs one function keeps."""


class _Entry(NamedTuple):
    holds: Callable[[], bool]
    run: Callable[..., Any] | None  # None if the call must run eagerly.
    reason: str = ""


def _eager(reason: str, warns: bool = True) -> _Entry:
    _settings.report_event(f"running eagerly: {reason}")
    return _Entry(lambda: True, None, reason if warns else "")


def trace(
    function: Callable[..., Any], args: Any, kwargs: Any, purpose: Purpose
) -> ConcreteProgram:
    """The graph of a call. If there can be none, the error names the user's line."""
    try:
        return ConcreteProgram(function, args, kwargs, purpose)
    except NotCapturable as error:
        name = getattr(function, "__qualname__", type(function).__name__)
        where = location(error)
        error.args = (f"{name} cannot be captured as a graph: {error}\n  {where}".rstrip(),)
        raise


class StaticFunction:
    """What `to_static` makes of a function or a method.

    Args:
        function: The original.
        input_spec: What is known about its leading arguments.
        full_graph: Whether to raise an error rather than run eagerly.
    """

    def __init__(
        self, function: Callable[..., Any], input_spec: list[Any] | None, full_graph: bool
    ) -> None:
        self.__name__ = type(function).__name__
        functools.update_wrapper(self, function, updated=())
        self._function, self.input_spec, self._full_graph = function, input_spec, full_graph
        self._names = parameter_names(function)
        self._cache: dict[Hashable, list[_Entry]] = {}
        self._order: list[tuple[Hashable, _Entry]] = []
        self._latest: tuple[Any, Any, ConcreteProgram] | None = None
        self._has_warned = False

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        """Each instance gets a function of its own, so that its graphs go when it does."""
        if instance is None or isinstance(self._function, MethodType):
            return self
        if not hasattr(instance, "__dict__"):
            return MethodType(self, instance)
        slot = f"_static_{self._function.__qualname__}"
        bound = vars(instance).get(slot)
        if bound is None or bound.class_instance is not instance:
            method = MethodType(self._function, instance)
            bound = vars(instance)[slot] = StaticFunction(method, self.input_spec, self._full_graph)
        return bound

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts without graphs, since those hold the original's parameters."""
        return StaticFunction, (self._function, self.input_spec, self._full_graph)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if not _settings.is_enabled:
            return self._function(*args, **kwargs)
        if mode.active.recorder is not None:
            return callee(self._function)(*args, **kwargs)
        policy = _C.get_autocast()
        modes = _C.is_grad_enabled(), policy and policy.low, default.name
        key: Hashable
        if len(args) == 1 and type(x := args[0]) is Tensor and not (kwargs or self.input_spec):
            key, tensors = (modes, x.dtype, x._device, x.stop_gradient, *x.shape), [x]
        else:
            if self._full_graph:
                args, kwargs = with_tensors((args, kwargs))
            tensors = []
            key = modes, key_of((args, kwargs), self._specs(), tensors)
        for entry in self._cache.get(key, ()):
            if entry.holds():
                break
        else:
            entry = self._add_entry(key, args, kwargs)
        if entry.run is not None:
            return entry.run(*tensors)
        result = self._function(*args, **kwargs)
        if entry.reason and not self._has_warned:  # Only now is it clear that the code is sound.
            self._has_warned = True
            warnings.warn(f"to_static runs this call eagerly. {entry.reason}", stacklevel=2)
        return result

    def _specs(self) -> tuple[list[Any], dict[str, Any]] | None:
        """The specs of the positional arguments, and the same by name."""
        specs = self.input_spec
        return (specs, dict(zip(self._names, specs, strict=False))) if specs else None

    def _add_entry(self, key: Hashable, args: Any, kwargs: Any) -> _Entry:
        if len(self._order) >= CACHE_SIZE:
            if not self._full_graph:  # Tracing costs many eager calls, and seems not to pay here.
                return _eager(f"{self.__name__} needs over {CACHE_SIZE} graphs.")
            oldest_key, oldest = self._order.pop(0)
            self._cache[oldest_key].remove(oldest)
            if not self._cache[oldest_key]:
                del self._cache[oldest_key]
        entry = self._capture(*as_inputs((args, kwargs), self._specs()))
        self._cache.setdefault(key, []).insert(0, entry)
        self._order.append((key, entry))
        return entry

    def _capture(self, args: Any, kwargs: Any) -> _Entry:
        purpose = Purpose.REQUIRED if self._full_graph else Purpose.OPTIONAL
        try:
            program = trace(self._function, args, kwargs, purpose)
            entry = _Entry(*program.compile())
        except Exception as error:
            if self._full_graph:
                raise
            # Tracing has had no effect, so the function can start again. It raises its own errors.
            if isinstance(error, NotCapturable):
                return _eager(str(error), warns=not isinstance(error, OptedOut))
            return _eager(f"Tracing raised {error!r}\n  {location(error)}")
        _settings.report_event(f"captured {self.__name__} in {len(program.graph.body.calls)} calls")
        self._latest = args, kwargs, program
        return entry

    @property
    def dygraph_function(self) -> Callable[..., Any]:
        """The original function."""
        return self._function

    @property
    def class_instance(self) -> Any:
        """The object that the method is bound to, or None."""
        return getattr(self._function, "__self__", None)

    @property
    def code(self) -> str:
        """The converted source."""
        function = getattr(self._function, "__func__", self._function)
        if (conversion := source.conversion_of(function)) is None:
            raise OSError(f"the source of {self.__name__} cannot be found.")
        return ast.unparse(conversion.tree)

    def declared_arguments(self) -> tuple[Any, Any] | None:
        """The arguments that `input_spec` describes, or else those of the latest graph."""
        if self.input_spec is not None:
            return as_inputs(tuple(self.input_spec)), {}
        return self._latest and self._latest[:2]

    def get_concrete_program(self, *args: Any, **kwargs: Any) -> tuple[ConcreteProgram, Any]:
        """The graph for some tensors or `InputSpec`s, and a function of its tensor arguments."""
        args, kwargs = as_inputs((args, kwargs), self._specs())
        program = trace(self._function, args, kwargs, Purpose.REQUIRED)
        self._latest = args, kwargs, program
        return program, program.compile()[1]

    @property
    def concrete_program(self) -> ConcreteProgram:
        """The latest graph, or else the one for `input_spec`."""
        if self._latest is not None:
            return self._latest[2]
        if self.input_spec is None:
            raise ValueError(
                f"{self.__name__} has no graph yet: call it, or give it an input_spec."
            )
        return self.get_concrete_program(*self.input_spec)[0]

    @property
    def main_program(self) -> Program:
        """The `static.Program` of `concrete_program`."""
        return self.concrete_program.main_program

    @property
    def inputs(self) -> list[Variable]:
        """The inputs of `concrete_program`."""
        return self.concrete_program.inputs

    @property
    def outputs(self) -> list[Tensor]:
        """The outputs of `concrete_program`."""
        return self.concrete_program.outputs

    def get_traced_count(self) -> int:
        """How many graphs the function holds."""
        return sum(entry.run is not None for _, entry in self._order)

    def rollback(self) -> Callable[..., Any]:
        """Return the original function. A method is also put back on its object."""
        if self.class_instance is not None:
            vars(self.class_instance)[self.__name__] = self._function
        return self._function
