"""The dictionaries in which a layer keeps its parameters, buffers and sublayers."""

from __future__ import annotations

import weakref
from collections import OrderedDict
from collections.abc import Iterable
from typing import Any, TypeVar

Member = TypeVar("Member")


class Registry(OrderedDict[str, Member]):
    """An ordered dictionary whose entries are also instance attributes of its owner.

    Reading `layer.weight` is then an ordinary attribute read, and stays right when a program edits
    `layer._parameters` or `layer._sub_layers` directly, as model-rewriting tools do.
    """

    def __init__(self, owner: object, entries: Iterable[tuple[str, Member]] = ()) -> None:
        # A strong reference would be a cycle, and keep a deleted model's memory until a collection.
        self._owner = weakref.ref(owner)
        super().__init__(entries)

    def __setitem__(self, name: str, member: Member) -> None:
        self._withdraw(name)
        super().__setitem__(name, member)
        owner = self._owner()
        # An entry named like a method or a plain attribute must not hide it.
        if owner is not None and isinstance(name, str) and not hasattr(type(owner), name):
            vars(owner).setdefault(name, member)

    def __delitem__(self, name: str) -> None:
        self._withdraw(name)
        super().__delitem__(name)

    def pop(self, key: str, *default: Any) -> Any:
        self._withdraw(key)
        return super().pop(key, *default)

    def popitem(self, last: bool = True) -> tuple[str, Member]:
        if self:
            self._withdraw(next(reversed(self) if last else iter(self)))
        return super().popitem(last)

    def move_to_end(self, key: str, last: bool = True) -> None:
        """Reorders the plain dictionary beneath too, which is the one that `to_static` checks."""
        super().move_to_end(key, last)
        entries = list(self.items())
        super().clear()
        for name, member in entries:
            super().__setitem__(name, member)

    def clear(self) -> None:
        self.withdraw_all()
        super().clear()

    def copy(self) -> OrderedDict[str, Member]:  # type: ignore[override]
        return OrderedDict(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return OrderedDict, (), None, None, iter(self.items())

    def withdraw_all(self) -> None:
        """Stop showing the entries as attributes."""
        for name in self:
            self._withdraw(name)

    def _withdraw(self, name: str) -> None:
        owner = self._owner()
        if name in self and owner is not None and vars(owner).get(name, self) is self[name]:
            del vars(owner)[name]
