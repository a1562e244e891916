"""The Python state that the body of a branch or a loop can change."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Collection, Hashable, Iterable
from types import CellType, FunctionType
from typing import Any

from paddle import Tensor
from paddle._graph.tracer import NotCapturable
from paddle.jit._capture import UNDEFINED, Capture
from paddle.jit._guards import is_library
from paddle.jit.dy2static.merging import Conflict
from paddle.jit.dy2static.source import is_converted

Snapshot = dict[Hashable, Any]


def assign(owner: Any, name: str, value: Any) -> None:
    if value is not UNDEFINED:
        setattr(owner, name, value)
        return
    with contextlib.suppress(AttributeError, ValueError):
        delattr(owner, name)


class State:
    """The variables, local containers and external attributes that some functions can reach.

    Args:
        capture: The tracing that is under way.
        functions: The bodies of the statement.
        needed: The variables that the statement assigns and other statements read.
    """

    def __init__(
        self, capture: Capture, functions: Iterable[Callable[..., Any]], needed: Collection[str]
    ) -> None:
        self._capture = capture
        self._cells: dict[int, tuple[str, CellType]] = {}
        self._containers: dict[int, Any] = {}
        self._temporaries: list[CellType] = []
        self._seen: set[int] = set()
        self._needed = needed
        for function in functions:
            self._reach(function)

    def _reach(self, value: Any) -> None:
        if id(value) in self._seen or self._capture.guards.is_external(value):
            return
        self._seen.add(id(value))
        if isinstance(value, FunctionType):
            cells = zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
            for name, cell in cells if is_converted(value) else ():
                held = self._read_cell(cell)
                if held is not UNDEFINED or name in self._needed:
                    self._cells[id(cell)] = name, cell
                    self._reach(held)
                else:
                    self._temporaries.append(cell)
        elif isinstance(value, functools.partial):
            self._reach(value.func)
            self._reach(value.args)
        elif isinstance(value, list | dict | set | tuple):
            if not isinstance(value, tuple):
                self._containers[id(value)] = value
            for item in value.values() if isinstance(value, dict) else value:
                self._reach(item)
        elif not isinstance(value, Tensor) and not is_library(type(value).__module__):
            self._reach(getattr(value, "__dict__", None))

    def _read_cell(self, cell: CellType) -> Any:
        try:
            return cell.cell_contents
        except ValueError:
            return self._capture.conflicts.get(id(cell), (cell, UNDEFINED))[1]

    def read(self) -> Snapshot:
        snapshot: Snapshot = {key: self._read_cell(cell) for key, (_, cell) in self._cells.items()}
        for key, container in self._containers.items():
            kind = next(kind for kind in (list, dict, set) if isinstance(container, kind))
            snapshot[key] = tuple(container) if kind is set else kind(container)
        for place, (owner, _) in self._capture.writes.items():
            snapshot[place] = getattr(owner, place[1], UNDEFINED)
        return snapshot

    def completed(self, snapshot: Snapshot) -> Snapshot:
        """`snapshot`, with the attributes that were first assigned after it was taken."""
        old = {place: value for place, (_, value) in self._capture.writes.items()}
        return snapshot | {place: value for place, value in old.items() if place not in snapshot}

    def write(self, snapshot: Snapshot) -> None:
        snapshot = self.completed(snapshot)
        for key, value in snapshot.items():
            if isinstance(value, Conflict) and key not in self._cells:
                raise NotCapturable(f"an item or an attribute would be {value.reason}.")
        for key, (name, cell) in self._cells.items():
            self._capture.conflicts.pop(key, None)
            if isinstance(value := snapshot[key], Conflict):  # An error only if it is read.
                self._capture.conflict_reasons[name] = value.reason
                self._capture.conflicts[key], value = (cell, value), UNDEFINED
            assign(cell, "cell_contents", value)
        for cell in self._temporaries:
            assign(cell, "cell_contents", UNDEFINED)
        for key, container in self._containers.items():
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(snapshot[key])
        for place, (owner, _) in self._capture.writes.items():
            assign(owner, place[1], snapshot[place])
