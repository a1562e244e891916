"""The containers in which arguments and results hold their tensors."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any


def _fields(node: Any) -> dict[str, Any]:
    if not dataclasses.is_dataclass(node) or isinstance(node, type):
        return {}
    return {field.name: getattr(node, field.name) for field in dataclasses.fields(node)}


def split(node: Any) -> tuple[Any, list[Any]] | None:
    """A container's kind and its children, or None for a leaf."""
    if isinstance(node, list | tuple):
        return (list if isinstance(node, list) else type(node), len(node)), list(node)
    items, fields = node if isinstance(node, dict) else {}, _fields(node)
    if not fields and not isinstance(node, dict):
        return None
    return (type(node), tuple(items), tuple(fields)), [*items.values(), *fields.values()]


def rebuilt(model: Any, children: Sequence[Any]) -> Any:
    """A container like `model` that holds `children`."""
    if isinstance(model, list):
        keeps_type = type(model) is not list and all(type(child) is int for child in children)
        return type(model)(children) if keeps_type else list(children)
    if isinstance(model, tuple):
        return getattr(model, "_make", type(model))(children)
    twin, remaining = copy.copy(model), iter(children)
    for key in model if isinstance(model, dict) else ():
        twin[key] = next(remaining)
    for name in _fields(model):
        object.__setattr__(twin, name, next(remaining))
    return twin


def map_tree(function: Callable[[Any], Any], tree: Any) -> Any:
    if (parts := split(tree)) is None:
        return function(tree)
    return rebuilt(tree, [map_tree(function, child) for child in parts[1]])


def nodes(tree: Any) -> Iterator[Any]:
    """The containers and the leaves, parents first."""
    yield tree
    for child in parts[1] if (parts := split(tree)) else ():
        yield from nodes(child)
