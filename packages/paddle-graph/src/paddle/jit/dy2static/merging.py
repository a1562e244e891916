"""Describes a Python value that depends on the path that a graph takes.

`unify` gives a template: the value's structure with a `Hole` wherever the paths differ. `extract`
takes the tensors for those holes from the value on one path, and `fill` puts variables in them.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

import paddle
from paddle import _C, Tensor
from paddle._graph.inference import Probes
from paddle._graph.ir import DYNAMIC
from paddle._graph.tracer import Variable
from paddle.jit._capture import UNDEFINED, Capture, Run
from paddle.jit._trees import nodes, rebuilt, split

_NUMBERS = (int, float, np.integer, np.floating, np.bool_)


class Conflict:
    """Stands for values that no one variable of a graph can hold."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


class _Mismatch(Exception):
    pass


class Hole:
    """Stands for a tensor, a Python number, or a run of either in a list."""

    def __init__(self, probes: Probes, is_number: bool = False, is_run: bool = False) -> None:
        self.probes, self.is_number, self.is_run = probes, is_number, is_run

    @property
    def dtype(self) -> paddle.dtype:
        return self.probes.pair[0].dtype

    @property
    def signature(self) -> tuple[Any, ...]:
        return self.probes.signature, self.is_number, self.is_run, self.probes.pair[0].stop_gradient


def _describe(value: Any) -> str:
    if isinstance(value, Hole | Tensor):
        shape = value.probes.shape if isinstance(value, Hole | Variable) else value.shape
        return f"a {value.dtype.label} tensor of shape {list(shape)}"
    return repr(value) if value is None or isinstance(value, str) else f"a {type(value).__name__}"


def _mismatch(first: Any, second: Any) -> _Mismatch:
    return _Mismatch(f"{_describe(first)} on one path and {_describe(second)} on another")


def _width(dtype: paddle.dtype) -> int:
    return 2 if dtype.is_floating_point or dtype.is_complex else int(dtype != paddle.bool)


def _is_run(value: Any) -> bool:
    return isinstance(value, Run) or (isinstance(value, Hole) and value.is_run)


def _is_variable_length(value: Any) -> bool:
    return isinstance(value, list) and any(map(_is_run, value))


def holes(template: Any) -> list[Hole]:
    return [node for node in nodes(template) if type(node) is Hole]


class Merger:
    def __init__(self, capture: Capture) -> None:
        self._capture = capture

    def unify(self, first: Any, second: Any) -> Any:
        for side in (first, second):
            if isinstance(side, Conflict):
                return side
        try:
            return self._unify(first, second)
        except _Mismatch as mismatch:
            return Conflict(str(mismatch))

    def _unify(self, first: Any, second: Any) -> Any:
        if first is second:
            return first
        if first is UNDEFINED or second is UNDEFINED:
            return self._generalised(second if first is UNDEFINED else first)
        if isinstance(first, (*_NUMBERS, str)) and type(first) is type(second) and first == second:
            return first
        one, other = split(first), split(second)
        if one is None or other is None:
            return self._common(self._hole(first, second), self._hole(second, first))
        if one[0] == other[0] and all(map(operator.is_, one[1], other[1])):
            return first
        if one[0] == other[0] and not (_is_variable_length(first) or _is_variable_length(second)):
            return rebuilt(first, list(map(self._unify, one[1], other[1])))
        if not (isinstance(first, list) and isinstance(second, list)):
            raise _mismatch(first, second)
        items = (self._hole(item, second) for item in (*first, *second))
        common = functools.reduce(self._common, items)
        return [Hole(common.probes, common.is_number, is_run=True)]

    def _generalised(self, value: Any) -> Any:
        """The template of a value that exists on one path only."""
        if not any(isinstance(node, Variable | Run) for node in nodes(value)):
            return value
        if _is_variable_length(value):
            return self._unify(value, [])
        if parts := split(value):
            return rebuilt(value, [self._generalised(child) for child in parts[1]])
        return self._common(hole := self._hole(value, value), hole)

    def _hole(self, value: Any, other: Any) -> Hole:
        if isinstance(value, Hole):
            return value
        if isinstance(value, Run):
            value = value.variable
        if isinstance(value, Tensor):
            return Hole(self._capture.variable(value).probes, self._capture.is_number(value))
        if not isinstance(value, _NUMBERS):
            raise _mismatch(value, other)
        dtype = {"b": paddle.bool, "f": paddle.float64}.get(np.asarray(value).dtype.kind)
        return Hole(Probes.of_spec([], dtype or paddle.int64), is_number=True)

    def _common(self, first: Hole, second: Hole) -> Hole:
        first, second = sorted((first, second), key=lambda h: (h.is_number, -len(h.probes.shape)))
        shape, other = first.probes.shape, second.probes.shape
        dtype = max(first.dtype, second.dtype, key=_width)
        if second.is_number:
            fits = first.is_number or dtype == first.dtype
        else:
            same_rank = len(shape) == len(other) or set(shape + other) == {1}
            fits = same_rank and first.dtype == second.dtype
        if not fits:
            raise _mismatch(first, second)
        sizes = [list(x.shape) for x in first.probes.pair]
        for axis, (own, theirs) in enumerate(zip(shape, other, strict=False)):
            if own not in (theirs, DYNAMIC):
                pair = [x.shape[axis] for x in second.probes.pair]
                sizes[0][axis], sizes[1][axis] = pair if theirs == DYNAMIC else (theirs, own)
        stop_gradient = all(hole.probes.pair[0].stop_gradient for hole in (first, second))
        probes = Probes(*(_C.empty(each, dtype, "meta") for each in sizes))
        return Hole(probes.like(dtype, stop_gradient), first.is_number)

    def extract(self, template: Any, value: Any) -> Iterator[Tensor]:
        """The tensors for the holes of `template`; makes those that `value` does not have."""
        if type(template) is Hole:
            yield self._as_tensor(template, value)
        elif not holes(template):
            return
        elif _is_variable_length(template):
            (hole,) = template
            items = [] if value is UNDEFINED else value
            parts = [x if isinstance(x, Run) else self._as_tensor(hole, x) for x in items]
            yield self._capture.joined(parts, hole.probes)
        elif model := split(template):
            found = split(value)
            children = found[1] if found else [UNDEFINED] * len(model[1])
            for pair in zip(model[1], children, strict=True):
                yield from self.extract(*pair)

    def extract_all(self, templates: dict[Any, Any], values: dict[Any, Any]) -> list[Tensor]:
        return [x for key, each in templates.items() for x in self.extract(each, values[key])]

    def _as_tensor(self, hole: Hole, value: Any) -> Tensor:
        if not isinstance(value, Tensor):
            # Eager code would fail on reading an undefined variable, so any stand-in will do.
            shape = [1 if size == DYNAMIC else size for size in hole.probes.shape]
            return paddle.full(shape, 0 if value is UNDEFINED else value, hole.dtype)
        return value if value.dtype == hole.dtype else paddle.cast(value, hole.dtype)

    def variable_for(self, hole: Hole) -> Variable:
        stop_gradient = hole.probes.pair[0].stop_gradient
        variable = self._capture.new_variable(hole.probes.like(hole.dtype, stop_gradient))
        if hole.is_number:
            self._capture.as_number(variable)
        return variable

    def fill(self, template: Any, variables: Iterator[Variable]) -> Any:
        if type(template) is Hole:
            return Run(next(variables)) if template.is_run else next(variables)
        if not holes(template) or not (parts := split(template)):
            return template
        return rebuilt(template, [self.fill(child, variables) for child in parts[1]])
