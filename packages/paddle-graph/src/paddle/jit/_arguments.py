"""Matches arguments with their `InputSpec`s, and reduces them to what a graph depends on."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

import paddle
from paddle import Tensor
from paddle._graph.ir import DYNAMIC
from paddle.jit._program import Input
from paddle.jit._trees import map_tree, rebuilt, split
from paddle.static import InputSpec

_PLAIN = frozenset({type(None), bool, int, str})


class _Identity:
    """Makes a key of any object, and keeps it alive so that no other takes its id."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.value is self.value


def _shape(x: Tensor, spec: Any) -> tuple[int, ...]:
    """The shape of `x`, with the sizes that `spec` leaves open made dynamic."""
    if not isinstance(spec, InputSpec) or len(spec.shape) != x.ndim:
        return tuple(x.shape)
    return tuple([DYNAMIC if n == DYNAMIC else m for m, n in zip(x.shape, spec.shape, strict=True)])


def _child_specs(value: Any, spec: Any, count: int) -> list[Any]:
    if isinstance(value, dict) and isinstance(spec, dict):
        specs = [spec.get(key) for key in value]
    else:
        specs = list(spec) if isinstance(spec, list | tuple) else []
    return (specs + [None] * count)[:count]


def key_of(value: Any, spec: Any, tensors: list[Tensor]) -> Any:
    """Equal for arguments that can share a graph. Appends their tensors to `tensors`."""
    if isinstance(value, Tensor):
        tensors.append(value)
        return value.dtype, value._device, value.stop_gradient, _shape(value, spec)
    kind = type(value)
    if kind in _PLAIN:
        return kind, value
    if (parts := split(value)) is not None:
        specs = _child_specs(value, spec, len(parts[1]))
        return parts[0], *[key_of(*pair, tensors) for pair in zip(parts[1], specs, strict=True)]
    if isinstance(value, float | complex | np.generic | slice | range):
        return kind, repr(value)  # Unlike `==`, this tells 0.0 from -0.0 and matches NaN.
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    return value if inspect.ismethod(value) else _Identity(value)


def with_tensors(tree: Any) -> Any:
    """`tree` with tensors in the place of arrays."""
    return map_tree(lambda x: paddle.to_tensor(x) if isinstance(x, np.ndarray) else x, tree)


def as_inputs(value: Any, spec: Any = None) -> Any:
    """`value` with an `Input` in the place of each tensor and `InputSpec`."""
    if isinstance(value, InputSpec):
        return Input(value)
    if isinstance(value, Tensor):
        name = spec.name if isinstance(spec, InputSpec) else None
        return Input(InputSpec(_shape(value, spec), value.dtype, name), value)
    if (parts := split(value)) is None:
        return value
    return rebuilt(value, list(map(as_inputs, parts[1], _child_specs(value, spec, len(parts[1])))))


def checked_specs(input_spec: Any) -> list[Any] | None:
    if not isinstance(input_spec, list | tuple | None):
        raise TypeError(f"input_spec must be a list or a tuple, but is {input_spec!r}.")
    return None if input_spec is None else list(input_spec)


def parameter_names(function: Callable[..., Any]) -> list[str]:
    """The names of the parameters that can be given by position."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # A native function.
        return []
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
