"""Reads and writes of attributes and items: the first become guards, the second side effects."""

from __future__ import annotations

import copy
import inspect
import sys
from types import BuiltinMethodType, MethodType, MethodWrapperType
from typing import Any

import numpy as np

from paddle import Tensor
from paddle._graph.ir import DYNAMIC
from paddle._graph.tracer import NotCapturable, Variable
from paddle.jit._capture import UNDEFINED, Capture, active_capture, has_run
from paddle.jit._guards import MUTABLE, is_library
from paddle.jit._trees import nodes

_METADATA = ("shape", "ndim", "dtype", "stop_gradient", "requires_grad", "trainable")
_HISTORY = ("grad_fn", "is_leaf", "inplace_version", "strides", "offset")
_REFUSED_BY_VARIABLES = ("item", "backward", "numpy", "tolist", "register_hook")
_STATELESS = (*MUTABLE, tuple, str, np.ndarray, np.generic)


def _tensor_attribute(capture: Capture, x: Tensor, name: str) -> Any:
    if name == "grad":
        capture.effect("it reads a gradient, which may be None")
        return capture.defer(getattr, (x, name), {}, like=x)
    if name in _HISTORY:
        capture.effect(f"it reads a tensor's {name}")
    if not isinstance(x, Variable):
        value = getattr(x, name)
        if name in _METADATA or name in vars(x):
            capture.guards.read_attribute(x, name, value)
        return value
    if name in _REFUSED_BY_VARIABLES:
        return MethodType(getattr(Tensor, name), x)
    if DYNAMIC in x.probes.shape and name == "size":
        return capture.as_number(x.size)
    if name == "shape":
        return capture.shape(x) or x.shape
    return getattr(x, name)


def attribute(owner: Any, name: str) -> Any:
    if (capture := active_capture()) is None or type(owner) in _STATELESS:
        return getattr(owner, name)
    if isinstance(owner, Tensor):
        return _tensor_attribute(capture, owner, name)
    if isinstance(found := inspect.getattr_static(type(owner), name, None), property):
        from paddle.jit.dy2static.calls import callee  # Each of the two modules needs the other.

        if found.fget is not None:
            return callee(found.fget)(owner)
    if not capture.guards.is_external(owner):
        return getattr(owner, name)
    try:
        value = getattr(owner, name)
    except AttributeError:
        capture.guards.read_attribute(owner, name, None)
        raise
    is_native_method = isinstance(value, BuiltinMethodType | MethodWrapperType)
    if not is_native_method and (id(owner), name) not in capture.writes:
        capture.guards.read_attribute(owner, name, value)
    return value


def getattr_(owner: Any, name: str, *default: Any) -> Any:
    try:
        return attribute(owner, name)
    except AttributeError:
        if not default:
            raise
        return default[0]


def hasattr_(owner: Any, name: str) -> bool:
    return getattr_(owner, name, UNDEFINED) is not UNDEFINED


def setattr_(owner: Any, name: str, value: Any) -> None:
    setattr(writable(owner, name), name, value)


class _TensorAttributes:
    """Takes the assignments to a tensor's attributes, to repeat them whenever the graph runs."""

    def __init__(self, capture: Capture, x: Tensor) -> None:
        vars(self).update(capture=capture, x=x)

    def __getattr__(self, name: str) -> Any:
        return attribute(self.x, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("stop_gradient", "requires_grad"):
            setattr(self.capture.variable(self.x), name, value)
        elif name in ("name", "persistable") and isinstance(self.x, Variable):
            setattr(self.x, name, value)
        else:
            self.capture.effect(f"it sets a tensor's {name}")
            self.capture.defer(setattr, (self.x, name, value), {})


def writable(owner: Any, name: str | None = None) -> Any:
    """What to write to in the place of `owner`: to its attribute `name`, or else to an item."""
    if (capture := active_capture()) is None:
        return owner
    if isinstance(owner, Tensor):
        return owner if name is None else _TensorAttributes(capture, owner)
    if has_run(owner):
        raise NotCapturable("the items of a list that grew in a loop cannot be replaced.")
    if not capture.guards.is_external(owner):
        return owner
    what = "an item" if name is None else f"the attribute {name}"
    capture.effect(f"it changes {what} of a {type(owner).__name__} that outlives the call")
    if name is None:
        return copy.copy(owner) if capture.is_retracing else owner
    capture.writes.setdefault((id(owner), name), (owner, getattr(owner, name, UNDEFINED)))
    return owner


def augmentable(value: Any) -> Any:
    """The left side of `+=`, which changes a list or an array in place."""
    is_mutable = isinstance(value, (*MUTABLE, np.ndarray))
    return writable(value) if is_mutable and not has_run(value) else value


def effect(reason: str) -> None:
    if capture := active_capture():
        capture.effect(reason)


def formatted(value: Any) -> Any:
    if any(isinstance(node, Tensor) for node in nodes(value)):
        effect("it turns a tensor into text")
    return value


def context(manager: Any) -> Any:
    if not is_library(type(manager).__module__) and type(manager).__name__ != "nullcontext":
        effect(f"it enters a {type(manager).__name__}")
    return manager


def raised(error: Any) -> Any:
    """Note that the program itself raises `error`, rather than its tracing."""
    error = error() if isinstance(error, type) else error
    if capture := active_capture():
        capture.last_raised = error
    return error


def caught() -> None:
    """Keep the program's handlers from swallowing the news that it cannot be captured."""
    if isinstance(error := sys.exc_info()[1], NotCapturable):
        raise error
