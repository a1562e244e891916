"""`to_static`."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, overload

from paddle.jit._arguments import checked_specs
from paddle.jit._function import StaticFunction
from paddle.nn import Layer

__all__ = ["to_static"]

AnyLayer = TypeVar("AnyLayer", bound=Layer)


@overload
def to_static(  # type: ignore[overload-overlap]  # A layer is callable too.
    function: AnyLayer,
    input_spec: Sequence[Any] | None = None,
    build_strategy: object = None,
    backend: str | None = "CINN",
    *,
    full_graph: bool | None = False,
) -> AnyLayer: ...
@overload
def to_static(
    function: Callable[..., Any],
    input_spec: Sequence[Any] | None = None,
    build_strategy: object = None,
    backend: str | None = "CINN",
    *,
    full_graph: bool | None = False,
) -> StaticFunction: ...
@overload
def to_static(
    function: None = None,
    input_spec: Sequence[Any] | None = None,
    build_strategy: object = None,
    backend: str | None = "CINN",
    *,
    full_graph: bool | None = False,
) -> Callable[[Any], Any]: ...
def to_static(
    function: Callable[..., Any] | None = None,
    input_spec: Sequence[Any] | None = None,
    build_strategy: object = None,
    backend: str | None = "CINN",
    **kwargs: Any,
) -> Any:
    """Make a function, a method or a layer run as a graph.

    The graph is captured at the first call, and again for other shapes, dtypes or Python arguments,
    or after something that the function read has changed. Branches and loops on tensors become part
    of it. Gradients flow as they do eagerly.

    Args:
        function: What to convert. A layer has its `forward` replaced, and is returned.
        input_spec: An `InputSpec` for each leading argument. One graph then serves every size that
            these leave open, and `jit.save` needs no other description.
        build_strategy: A `static.BuildStrategy`, whose hints change no result.
        backend: "CINN" or None; both give the same graph.
        **kwargs: `full_graph=True` makes it an error if something cannot be captured. By default
            the call then runs eagerly, with one warning.

    Examples:
        >>> @paddle.jit.to_static
        ... def halve_until_small(x):
        ...     while x.max() > 1:
        ...         x = x / 2
        ...     return x
        >>> halve_until_small(paddle.to_tensor([6.0, 2.0])).tolist()
        [0.75, 0.25]
    """
    specs, full_graph = checked_specs(input_spec), bool(kwargs.pop("full_graph", False))
    if kwargs.pop("property", False):
        raise NotImplementedError("to_static: `property=True` is not supported.")
    if build_strategy is not None and type(build_strategy).__name__ != "BuildStrategy":
        raise TypeError(f"build_strategy must be a BuildStrategy, but is {build_strategy!r}.")
    if backend not in ("CINN", None):
        raise ValueError(f"backend must be 'CINN' or None, but is {backend!r}.")
    if kwargs:
        warnings.warn(f"to_static has no option named {', '.join(kwargs)}.", stacklevel=2)

    def convert(target: Any) -> Any:
        if isinstance(target, Layer):
            vars(target)["forward"] = convert(target.forward)
            return target
        if isinstance(target, staticmethod | classmethod):
            return type(target)(convert(target.__func__))
        if not callable(target):
            raise TypeError(f"to_static takes a function or a layer, but got {target!r}.")
        if isinstance(target, StaticFunction):
            kept = target.input_spec if specs is None else specs
            return StaticFunction(target.dygraph_function, kept, full_graph)
        return StaticFunction(target, specs, full_graph)

    return convert if function is None else convert(function)
