"""What a graph assumes about the Python objects around it, and a quick test that it still holds."""

from __future__ import annotations

import enum
import functools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from types import CellType, MethodType, ModuleType
from typing import Any

import numpy as np

from paddle import _C, Size, Tensor
from paddle._graph.tracer import Variable
from paddle.nn import Layer
from paddle.nn.layer._base.registry import Registry

MUTABLE = (list, dict, set, deque, bytearray)
_BY_VALUE = (int, float, complex, str, bytes, Size, MethodType, range, np.generic)
_MISSING = object()


def contents(container: Any) -> list[Any]:
    return [*container, *container.values()] if isinstance(container, dict) else list(container)


def is_library(module: str | None) -> bool:
    return f"{module}.".startswith("paddle.")


class Place(enum.IntEnum):
    """What a check looks at. With `BY_VALUE` added, an equal object of the same type will do."""

    ENTRY = 0
    ATTRIBUTE = 1
    ITEMS = 2
    DTYPE = 3
    PAIRS = 4
    BY_VALUE = 8


class Guards:
    """Gathers the places that a function reads while it is traced.

    Every object found in such a place is *external*: it outlives the call, so a write to it is a
    side effect.
    """

    def __init__(self) -> None:
        self._external: dict[int, Any] = {}
        self._attributes: dict[tuple[int, str], Any] = {}
        self._entries: dict[tuple[int, str], dict[str, Any]] = {}
        self._arrays: list[np.ndarray[Any, Any]] = []
        self.containers: list[tuple[Any, Any]] = []
        """Each external container, with a copy of it as it was found."""

    def is_external(self, value: object) -> bool:
        return id(value) in self._external or isinstance(value, type | ModuleType)

    def adopt(self, value: object) -> None:
        """Count `value` as external, without assuming anything about it."""
        self._external[id(value)] = value

    def watch(self, value: Any) -> None:
        """Count `value` as external, and assume that it keeps its items."""
        if id(value) in self._external or isinstance(value, (*_BY_VALUE, Variable)):
            if isinstance(value, MethodType):
                self.watch(value.__self__)
            return
        self.adopt(value)
        if isinstance(value, MUTABLE):
            self.containers.append((value, value.copy()))
        if isinstance(value, (*MUTABLE, tuple)):
            for item in contents(value):
                self.watch(item)
        elif isinstance(value, np.ndarray):
            self._arrays.append(value)
        elif isinstance(value, Layer) and hasattr(type(value), "__len__"):
            self.watch(value._sub_layers)
            self.watch(value._parameters)

    def watch_layers(self, layer: Layer) -> None:
        """Assume that nothing changes in a layer whose code cannot be followed."""
        for part in layer.sublayers(include_self=True):
            self.watch(part)
            for name, value in list(vars(part).items()):
                self.read_attribute(part, name, value)

    def read_attribute(self, owner: Any, name: str, value: Any) -> None:
        if isinstance(owner, ModuleType) and is_library(owner.__name__):
            return
        self._attributes[id(owner), name] = owner
        self.watch(value)

    def read_cell(self, cell: CellType) -> None:
        self.adopt(cell)
        try:
            self.read_attribute(cell, "cell_contents", cell.cell_contents)
        except ValueError:  # The variable has no value yet.
            return

    def read_globals(self, variables: dict[str, Any], names: Iterable[str]) -> None:
        for name in variables.keys() & names:
            self._entries[id(variables), name] = variables
            self.watch(variables[name])

    def forget_attribute(self, owner: Any, name: str) -> None:
        self._attributes.pop((id(owner), name), None)

    def compile(self, tensors: Iterable[Tensor]) -> Callable[[], bool]:
        """A test that every place is as it is now, and that `tensors` keep their dtypes."""
        checks = tuple(part for check in self._checks(tensors) for part in check)
        arrays = [(array, array.tobytes()) for array in self._arrays]
        if not arrays:
            return functools.partial(_C.are_unchanged, checks, _MISSING)
        return lambda: (
            _C.are_unchanged(checks, _MISSING)
            and all(array.tobytes() == content for array, content in arrays)
        )

    def _checks(self, tensors: Iterable[Tensor]) -> Iterator[tuple[int, Any, Any, Any]]:
        def holding(place: Place, owner: Any, name: str, value: Any) -> tuple[int, Any, Any, Any]:
            return place + Place.BY_VALUE * isinstance(value, _BY_VALUE), owner, name, value

        yield from ((int(Place.DTYPE), x, None, x.dtype) for x in tensors)
        for (_, name), variables in self._entries.items():
            yield holding(Place.ENTRY, variables, name, variables.get(name, _MISSING))
        for (_, name), owner in self._attributes.items():
            value, own = getattr(owner, name, _MISSING), getattr(owner, "__dict__", {})
            if isinstance(owner, Layer) and (name in own or isinstance(value, MethodType)):
                yield holding(Place.ENTRY, own, name, own.get(name, _MISSING))
            else:
                yield holding(Place.ATTRIBUTE, owner, name, value)
        for container, _ in self.containers:
            is_dict = isinstance(container, dict)
            # An `OrderedDict` can have another order than the table beneath it.
            if type(container) in (dict, Registry) or (is_dict and not container):
                yield int(Place.PAIRS), container, None, tuple(chain(*container.items()))
                continue
            for view in (container, container.values()) if is_dict else (container,):
                yield int(Place.ITEMS), view, None, tuple(view)
