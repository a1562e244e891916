"""A snapshot of the public signatures, and the changes from one that would break a program."""

from __future__ import annotations

import ast
import enum
import inspect
import itertools
from collections.abc import Iterator, Mapping
from inspect import Parameter
from typing import Any


def _spelled(parameter: Parameter) -> str:
    stars = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"}.get(parameter.kind.name, "")
    name = ("." if parameter.kind is Parameter.KEYWORD_ONLY else stars) + parameter.name
    if parameter.default is Parameter.empty:
        return name
    try:
        return f"{name}={ast.literal_eval(repr(parameter.default))!r}".replace(" ", "")
    except (ValueError, SyntaxError):
        return f"{name}=..."


def _parameters(value: Any) -> list[str]:
    try:
        return [_spelled(parameter) for parameter in inspect.signature(value).parameters.values()]
    except (ValueError, TypeError):  # A property, or a native callable.
        return []


def _members(kind: type, public: set[type]) -> Iterator[str]:
    """The names that a class does not simply inherit from another public class."""
    inherited = {base for other in public & set(kind.__mro__[1:]) for base in other.__mro__}
    for base in kind.__mro__:
        if base not in inherited and base.__module__.startswith("paddle"):
            yield from (name for name in vars(base) if not name.startswith("_"))


def snapshot(names: Mapping[str, Any]) -> dict[str, list[str]]:
    """The parameters of each name and member. A dot marks one that is only a keyword."""
    classes = {value for value in names.values() if isinstance(value, type)}
    found, seen = {}, set()
    for name, value in names.items():
        found[name] = _parameters(value)
        if isinstance(value, type) and value not in seen:
            seen.add(value)
            for member in _members(value, classes):
                found[f"{name}.{member}"] = _parameters(getattr(value, member, None))
    return dict(sorted(found.items()))


def accepts_all_calls(old: list[str], new: list[str]) -> bool:
    """Whether each call that fits the old parameters means the same with the new ones."""

    def is_kept(before: str, after: str) -> bool:
        return after == before or (after.startswith(f"{before}=") and "=" not in before)

    positional = list(itertools.takewhile(lambda name: name[0] not in ".*", old))
    if len(new) < len(positional) or not all(map(is_kept, positional, new)):
        return False
    before, after = (
        [name.lstrip(".") for name in names[len(positional) :]] for names in (old, new)
    )
    is_optional = [name in before or "=" in name or name[0] == "*" for name in after]
    return all(is_optional) and all(any(is_kept(a, b) for b in after) for a in before)


def breaks(released: Mapping[str, list[str]], names: Mapping[str, Any]) -> Iterator[str]:
    """Describe each released name that is gone, or no longer takes the calls that it took."""
    for name, old in released.items():
        owner, _, member = name.rpartition(".")
        if name not in names and not (
            owner in names and any(member in vars(base) for base in names[owner].__mro__)
        ):
            yield f"{name} is gone"
            continue
        value = names[name] if name in names else getattr(names[owner], member, None)
        if isinstance(value, enum.EnumMeta):  # Its signature is Python's, and differs by version.
            continue
        new = _parameters(value)
        if old and not accepts_all_calls(old, new):
            yield f"{name}({', '.join(old)}) has become ({', '.join(new)})"
