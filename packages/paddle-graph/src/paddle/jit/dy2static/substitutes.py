"""What converted code calls in the place of builtins, and of library functions that are not
operators. Each behaves like the original unless it is given tensors."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import paddle
from paddle import Tensor
from paddle._graph.tracer import NotCapturable, Variable
from paddle.autograd import PyLayer, PyLayerContext
from paddle.jit._capture import Capture, Purpose
from paddle.jit._trees import nodes
from paddle.jit.dy2static import access, branches, loops, sequences

Function = Callable[..., Any]


def _conversion(kind: type, dtype: paddle.dtype, capture: Capture, *args: Any, **named: Any) -> Any:
    if len(args) == 1 and isinstance(args[0], Tensor):
        return capture.number(args[0], dtype)
    return kind(*args, **named)


def _rounding(name: str, capture: Capture, x: Any) -> Any:
    if not isinstance(x, Tensor):
        return getattr(math, name)(x)
    return capture.number(getattr(paddle, name)(capture.number(x, paddle.float64)), paddle.int64)


def _sqrt(capture: Capture, x: Any) -> Any:
    return capture.number(x, paddle.float64) ** 0.5 if isinstance(x, Tensor) else math.sqrt(x)


def _extreme(original: Function, capture: Capture, *args: Any, **kwargs: Any) -> Any:
    items = args if len(args) > 1 else args[0]
    if kwargs or not isinstance(items, list | tuple) or not has_tensors(items):
        return original(*args, **kwargs)

    def better(best: Any, item: Any) -> Any:
        wins = item > best if original is max else item < best
        return branches.choose(branches.truth(wins), lambda: item, lambda: best)

    return functools.reduce(better, items)


def _quantifier(original: Function, capture: Capture, items: Any) -> Any:
    combine = branches.or_ if original is any else branches.and_
    result: Any = original is all
    for item in items:
        result = combine(result, functools.partial(branches.truth, item))
        if result is (original is any):
            break
    return result


def _isinstance(capture: Capture, value: Any, kinds: Any) -> bool:
    if isinstance(value, Variable) and capture.is_number(value):
        value = {paddle.bool: False, paddle.int64: 0}.get(value.dtype, 0.0)
    return isinstance(value, kinds)


def _type(capture: Capture, *args: Any) -> Any:
    return Tensor if len(args) == 1 and isinstance(args[0], Variable) else type(*args)


def _print(capture: Capture, *args: Any, **kwargs: Any) -> None:
    if capture.purpose is not Purpose.EXPORT:
        capture.defer(print, [capture.for_python(x) for x in args], kwargs)
    elif not capture.is_retracing:
        print(*args, **kwargs)


def _item(capture: Capture, x: Tensor, *position: int) -> Tensor:
    if position:
        x = x.flatten()[position[0]] if len(position) == 1 else x[position]
    if x.dtype.is_complex:
        raise NotCapturable("a graph cannot hold a complex Python number.")
    kind = paddle.float64 if x.dtype.is_floating_point else paddle.int64
    return capture.number(x, x.dtype if x.dtype == paddle.bool else kind)


def _grad(capture: Capture, outputs: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
    if len(args) > 4 or kwargs.get("allow_unused"):
        capture.effect("a gradient may be None")
    like = list(inputs) if isinstance(inputs, list | tuple) else [inputs]
    return capture.defer(paddle.grad, (outputs, inputs, *args), kwargs, like)


def _apply(capture: Capture, layer: type[PyLayer], *args: Any, **kwargs: Any) -> Any:
    from paddle.jit.dy2static.calls import callee  # Each of the two modules needs the other.

    def forward() -> Any:
        context = PyLayerContext()
        context.needs_input_grad = tuple(not getattr(x, "stop_gradient", True) for x in args)
        return callee(layer.forward)(context, *args, **kwargs)

    if capture.purpose is Purpose.EXPORT:
        return forward()
    with capture.nested_block(), capture.retracing():  # Only to learn what it returns.
        like = forward()
    return capture.defer(layer.apply, args, kwargs, like)


def _ignoring_capture(function: Function) -> Function:
    return lambda capture, *args, **kwargs: function(*args, **kwargs)


def has_tensors(tree: Any) -> bool:
    return any(isinstance(node, Tensor) for node in nodes(tree))


SUBSTITUTES: dict[Any, Function] = {
    int: functools.partial(_conversion, int, paddle.int64),
    float: functools.partial(_conversion, float, paddle.float64),
    bool: functools.partial(_conversion, bool, paddle.bool),
    math.floor: functools.partial(_rounding, "floor"),
    math.ceil: functools.partial(_rounding, "ceil"),
    math.sqrt: _sqrt,
    max: functools.partial(_extreme, max),
    min: functools.partial(_extreme, min),
    any: functools.partial(_quantifier, any),
    all: functools.partial(_quantifier, all),
    isinstance: _isinstance,
    type: _type,
    print: _print,
    len: _ignoring_capture(sequences.length),
    sum: _ignoring_capture(loops.sum_),
    range: _ignoring_capture(sequences.range_),
    enumerate: _ignoring_capture(sequences.enumerate_),
    zip: _ignoring_capture(sequences.zip_),
    reversed: _ignoring_capture(sequences.reversed_),
    getattr: _ignoring_capture(access.getattr_),
    hasattr: _ignoring_capture(access.hasattr_),
    setattr: _ignoring_capture(access.setattr_),
    Tensor.item: _item,
    paddle.grad: _grad,
    paddle.in_dynamic_mode: lambda capture: capture.purpose is Purpose.OPTIONAL,
    vars(PyLayer)["apply"].__func__: _apply,
}
"""Each takes the capture, and then the arguments of the original."""
