"""Decides what a call means while a graph is captured: to convert the function, to let it run, to
leave it for when the graph runs, or to count it as a side effect."""

from __future__ import annotations

import dataclasses
import enum
import functools
import math
import sys
from collections.abc import Callable, Hashable, Iterator
from types import FunctionType, MethodType
from typing import Any

import numpy as np

import paddle
from paddle import _C, Tensor
from paddle._graph.ir import map_leaves
from paddle._graph.tracer import NotCapturable, tracing
from paddle.jit import _settings
from paddle.jit._capture import Capture, OptedOut, Purpose, active_capture, has_run
from paddle.jit._guards import MUTABLE, is_library
from paddle.jit.dy2static import access, sequences, source
from paddle.jit.dy2static.substitutes import SUBSTITUTES, has_tensors
from paddle.nn import Layer
from paddle.optimizer import Optimizer

Function = Callable[..., Any]
_OPERATOR = type(paddle.add)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Functions that compute from their arguments alone, or whose operator calls are all that they do.
_PURE_MODULES = _words(
    "builtins math cmath operator _operator itertools functools _functools collections typing "
    "numbers enum re string abc _abc copy inspect dataclasses numpy paddle.tensor paddle._tensor "
    "paddle._errors paddle._arguments paddle.nn.functional paddle.linalg paddle.fft paddle.signal "
    "paddle.compat paddle.static paddle._graph paddle.autograd.grad_mode paddle.amp.auto_cast "
    "paddle.framework.dtype paddle.framework.mode paddle.framework.place paddle.device "
    "paddle.vision.ops paddle.jit paddle.autograd.py_layer"
)
_IMPURE_MODULES = _words(
    "numpy.random paddle.framework paddle.nn.initializer paddle.utils.unique_name paddle.optimizer "
    "paddle.amp paddle.autograd paddle.io paddle.distributed"
)
_IMPURE_NAMES = _words(
    "open input exec eval delattr vars id breakpoint setitem delitem __setattr__ __delattr__ save "
    "savez savetxt load loadtxt copyto put set_default_dtype set_device set_printoptions"
)
_NUMERIC_MODULES = _words("numpy math cmath")
_PURE_NATIVES = _words(
    "is_grad_enabled set_grad_enabled default_dtype get_autocast needs_grad result_type"
)
_MUTATORS = _words(
    "append appendleft extend extendleft insert pop popleft popitem remove discard clear add "
    "update setdefault sort reverse rotate move_to_end fill __setitem__ __delitem__"
)
_LIST_BUILDERS = _words("append extend copy clear")
_READS_ELEMENTS = _words(
    "numpy tolist gradient data_ptr apply apply_ resize_ set_ detach_ is_contiguous stride"
)
_HIGHER_ORDER = _words("sorted cond while_loop case switch_case")

# What a training step does besides computing.
_DEFERRED: dict[str, frozenset[str]] = {
    "tensor": _words("backward clear_grad clear_gradient retain_grads set_value fill_ zero_ copy_"),
    "optimizer": _words("step minimize clear_grad clear_gradients zero_grad"),
    "layer": _words("clear_gradients zero_grad"),
    "paddle.autograd": _words("backward"),
    "paddle.framework": _words("seed"),
    "paddle.optimizer": _words("step set_lr"),
    "paddle.amp": _words("step update minimize unscale_"),
}


def _is_within(module: str, packages: frozenset[str]) -> int:
    """The length of the longest of `packages` that holds `module`, or 0."""
    return max((len(name) for name in packages if f"{module}.".startswith(f"{name}.")), default=0)


def _module_of(function: Any) -> str:
    if module := getattr(function, "__module__", None):
        return str(module)
    # A native method belongs to the class that defines it.
    owner, name = getattr(function, "__self__", function), getattr(function, "__name__", "")
    classes = (owner if isinstance(owner, type) else type(owner)).__mro__
    defining = next((cls for cls in classes if name in vars(cls)), classes[0])
    return getattr(function, "__objclass__", defining).__module__


def callee(function: Any) -> Any:
    """What to call in the place of `function`."""
    capture = active_capture()
    if capture is None or isinstance(function, _OPERATOR):
        return function
    if isinstance(function, functools.partial):
        if capture.guards.is_external(function):
            capture.guards.watch((function.func, function.args, function.keywords))
        return functools.partial(callee(function.func), *function.args, **function.keywords)
    if isinstance(function, MethodType):
        return _method(capture, function)
    if isinstance(function, Hashable) and function in SUBSTITUTES:
        return functools.partial(SUBSTITUTES[function], capture)
    if isinstance(function, type):
        return _constructor(capture, function)
    if isinstance(function, FunctionType):
        return _function(capture, function)
    if hasattr(type(function), "dygraph_function"):  # A converted function joins this graph.
        capture.guards.watch(inner := function.dygraph_function)
        return callee(inner)
    if isinstance(type(function).__call__, FunctionType):
        return _method(capture, MethodType(type(function).__call__, function))
    return _unconverted(capture, function) if callable(function) else function


def _method(capture: Capture, method: MethodType) -> Any:
    owner: Any = method.__self__
    module, name = _module_of(method.__func__), getattr(method.__func__, "__name__", "")
    if isinstance(method.__func__, _OPERATOR):
        return method
    kinds = {"tensor": Tensor, "optimizer": Optimizer, "layer": Layer}
    kind = next((key for key, cls in kinds.items() if isinstance(owner, cls)), "")
    if name in _DEFERRED.get(kind, ()) and (is_library(module) or kind == "optimizer"):
        return functools.partial(_deferred, capture, method.__func__, owner)
    if kind == "tensor" and name in _READS_ELEMENTS:
        raise NotCapturable(f"Tensor.{name} needs a value that exists only when the graph runs.")
    if kind == "tensor" and name == "register_hook":
        capture.effect("it registers a hook")
        return functools.partial(_deferred, capture, method.__func__, owner)
    if kind == "tensor" and name == "requires_grad_":
        owner = capture.variable(owner)
    if name == "scale" and module.startswith("paddle.amp"):
        return lambda loss: capture.defer(method, (loss,), {}, like=loss)
    if kind == "layer" and capture.purpose is not Purpose.OPTIONAL and _is_opaque(method.__func__):
        capture.guards.watch_layers(owner)
    return functools.partial(callee(method.__func__), owner)


def _is_opaque(function: Any) -> bool:
    if not isinstance(function, FunctionType):
        return False
    return _settings.is_exempt(function) or source.conversion_of(function) is None


def _deferred(capture: Capture, function: Function, /, *args: Any, **kwargs: Any) -> Any:
    if _module_of(function).startswith("paddle.optimizer.lr") or function.__name__ == "set_lr":
        capture.effect("it changes the learning rate")
    capture.defer(function, args, kwargs)
    return args[0] if function.__name__.endswith("_") and isinstance(args[0], Tensor) else None


def _function(capture: Capture, function: FunctionType) -> Any:
    from paddle.jit.dy2static import runtime  # It gathers this module too.

    if source.is_converted(function):
        return function
    module, name = _module_of(function), function.__name__
    if name in _DEFERRED.get(".".join(module.split(".")[:2]), ()):
        return functools.partial(_deferred, capture, function)
    is_standard = module.partition(".")[0] in sys.stdlib_module_names
    is_decoration = module == "paddle.autograd.grad_mode" and "<locals>" in function.__qualname__
    if is_standard or (_is_within(module, _PURE_MODULES | _IMPURE_MODULES) and not is_decoration):
        return _unconverted(capture, function)
    if _settings.is_exempt(function):
        if capture.purpose is Purpose.OPTIONAL:
            raise OptedOut(f"it calls {name}, which is exempt from conversion.")
        return function
    if not is_library(function.__globals__.get("__name__")):
        capture.guards.read_globals(function.__globals__, source.global_names(function.__code__))
    for cell in function.__closure__ or ():
        capture.guards.read_cell(cell)
    capture.guards.watch((function.__defaults__, *(function.__kwdefaults__ or {}).values()))
    if (converted := source.converted(function, runtime)) is None:
        capture.effect(f"the source of {function.__qualname__} cannot be found")
    return converted or function


def _constructor(capture: Capture, cls: Any) -> Any:
    if issubclass(cls, Layer):
        return functools.partial(_new_layer, capture, cls)
    if issubclass(cls, BaseException | tuple | enum.Enum) or dataclasses.is_dataclass(cls):
        return cls
    module = cls.__module__
    is_known = _is_within(module, _PURE_MODULES | _IMPURE_MODULES) or module == "paddle._C"
    if is_known or module.partition(".")[0] in sys.stdlib_module_names:
        return _unconverted(capture, cls)
    if type(cls).__call__ is not type.__call__ or isinstance(cls.__new__, FunctionType):
        capture.effect(f"it creates a {cls.__name__}")
        return cls

    def construct(*args: Any, **kwargs: Any) -> Any:
        instance = cls.__new__(cls)
        callee(instance.__init__)(*args, **kwargs)
        return instance

    return construct


def _new_layer(capture: Capture, cls: type[Layer], /, *args: Any, **kwargs: Any) -> Layer:
    if not is_library(cls.__module__) or hasattr(cls, "__len__"):
        capture.effect(f"it creates the layer {cls.__name__}")
    random_state = _C.get_rng_state()
    with tracing(None):
        layer = cls(*args, **kwargs)
    if layer.parameters() and capture.purpose is Purpose.OPTIONAL:
        _C.set_rng_state(random_state)
        capture.effect(f"it creates the parameters of a {cls.__name__}")
    return layer


def _unconverted(capture: Capture, function: Any) -> Any:
    module, name = _module_of(function), getattr(function, "__name__", type(function).__name__)
    owner: Any = getattr(function, "__self__", None)
    if module == "paddle._C" and name not in _PURE_NATIVES and not isinstance(function, type):
        raise NotCapturable(f"{name} is not an operator, so a graph cannot record it.")
    if has_run(owner):
        if name in _LIST_BUILDERS:
            return function
        if name == "pop":
            return functools.partial(sequences.pop, owner)
        raise NotCapturable(f"a list that grew in a loop has no {name}.")
    if name in _MUTATORS and isinstance(owner, (*MUTABLE, np.ndarray)):
        return getattr(access.writable(owner), name)
    is_pure = _is_within(module, _PURE_MODULES) > _is_within(module, _IMPURE_MODULES)
    if name in _IMPURE_NAMES or not (is_pure or module == "paddle._C" or name == "nullcontext"):
        capture.effect(f"it calls {module}.{name}")
        if capture.is_retracing and module in ("logging", "_warnings", "warnings", "_io"):
            return lambda *args, **kwargs: None
    return functools.partial(_call_unconverted, capture, function, module, name)


def _call_unconverted(
    capture: Capture, function: Function, module: str, name: str, /, *args: Any, **kwargs: Any
) -> Any:
    if any(isinstance(x, Iterator) and capture.guards.is_external(x) for x in args):
        capture.effect("it advances an iterator that outlives the call")
    if name in ("map", "filter", "reduce", "starmap") and args:
        args = callee(args[0]), *args[1:]
    elif name in _HIGHER_ORDER:
        args, kwargs = map_leaves(
            lambda x: callee(x) if isinstance(x, FunctionType | MethodType) else x, (args, kwargs)
        )
    if name in ("str", "repr", "format"):
        access.formatted((args, kwargs))
    elif name in ("tuple", "sorted") and any(map(has_run, args)):
        raise NotCapturable(f"{name} cannot take a list that grew in a loop; use paddle.stack.")
    elif name == "prod" and module in ("numpy", "math") and has_tensors(args):
        return math.prod(*args, **kwargs)
    elif _is_within(module, _NUMERIC_MODULES) and has_tensors((args, kwargs)):
        # Given a parameter, these would read its present elements, and the graph would keep them.
        raise NotCapturable(f"{name} needs a value that exists only when the graph runs.")
    return function(*args, **kwargs)
