"""Scopes: where the values of parameters live, by name, from one run to the next.

A program holds its parameters by reference. Before a run, each is pointed at the storage that the
scope has under its name, so programs that agree on a name share it, and scopes keep values apart.
"""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from paddle import _C, Tensor
from paddle._backports import Self
from paddle._errors import invalid_type, precondition_not_met
from paddle.framework.place import device_name

if TYPE_CHECKING:
    from paddle._typing import PlaceLike

__all__ = ["Scope", "global_scope", "scope_guard"]


class Slot:
    """What a scope holds under one name."""

    def __init__(self) -> None:
        self.tensor: Tensor | None = None

    def get_tensor(self) -> Self:
        """The value, which `np.array` reads and `set` writes."""
        return self

    def set(self, array: Any, place: PlaceLike | None = None, zero_copy: bool = False) -> None:
        """Hold a copy of `array` from now on."""
        value = _C.to_device(_C.from_array(np.array(array)), device_name(place))
        if self.tensor is None:
            self.tensor = value
        elif _is_alike(self.tensor, value):
            _C.set_value(self.tensor, value)
        else:
            _C.set_data(self.tensor, value)

    def shape(self) -> list[int]:
        return list(self._value().shape)

    def _is_initialized(self) -> bool:
        return self.tensor is not None

    def _value(self) -> Tensor:
        if self.tensor is None:
            raise precondition_not_met("the variable has no value yet; run the startup program.")
        return self.tensor

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        return self._value().__array__(dtype)


def _is_alike(x: Tensor, y: Tensor) -> bool:
    return x.shape == y.shape and x.dtype == y.dtype


# By the id of a tensor, the slot that it was last bound to.
_homes: weakref.WeakValueDictionary[int, Slot] = weakref.WeakValueDictionary()


class Scope:
    """The values of parameters and other lasting variables, by name.

    Examples:
        >>> scope = paddle.static.Scope()
        >>> scope.var("w").get_tensor().set(np.ones(2), paddle.CPUPlace())
        >>> np.array(scope.find_var("w").get_tensor()).tolist()
        [1.0, 1.0]
    """

    def __init__(self, parent: Scope | None = None) -> None:
        self._parent = parent
        self._slots: dict[str, Slot] = {}

    def find_var(self, name: str) -> Slot | None:
        """The variable of this name, here or in an enclosing scope; None if there is none."""
        if name in self._slots or self._parent is None:
            return self._slots.get(name)
        return self._parent.find_var(name)

    def var(self, name: str) -> Slot:
        """The variable of this name, which is added if need be."""
        return self.find_var(name) or self._slots.setdefault(name, Slot())

    def new_scope(self) -> Scope:
        """A scope that also sees the variables of this one."""
        return Scope(self)

    def local_var_names(self) -> list[str]:
        """The names of its own variables."""
        return list(self._slots)

    def erase(self, names: list[str]) -> None:
        """Let go of the variables with these names."""
        for name in names:
            self._slots.pop(name, None)

    def bind(self, x: Tensor, *, replaces: bool = False) -> None:
        """Make `x` the variable of its name, with that one's value unless it `replaces` it."""
        slot = self.var(x.name)
        if slot.tensor is x:
            return
        home = _homes.get(id(x))
        if home is not None and home.tensor is x:
            home.tensor = _C.detach(x)
            takes_over = slot.tensor is not None and not replaces and _is_alike(x, slot.tensor)
            if not takes_over:
                _C.set_data(x, _C.clone(home.tensor))
        if slot.tensor is not None and not replaces and _is_alike(x, slot.tensor):
            _C.set_data(x, _C.detach(slot.tensor))
        slot.tensor = x
        _homes[id(x)] = slot


_scopes = [Scope()]


def global_scope() -> Scope:
    """The scope that runs use by default.

    Examples:
        >>> paddle.static.global_scope().find_var("no such name") is None
        True
    """
    return _scopes[-1]


@contextlib.contextmanager
def scope_guard(scope: Scope) -> Iterator[None]:
    """Make `scope` the global one for a while.

    Args:
        scope: The scope.

    Examples:
        >>> with paddle.static.scope_guard(scope := paddle.static.Scope()):
        ...     paddle.static.global_scope() is scope
        True
    """
    if not isinstance(scope, Scope):
        raise invalid_type(f"scope_guard: scope must be a Scope, but is {scope!r}.")
    _scopes.append(scope)
    try:
        yield
    finally:
        _scopes.pop()
