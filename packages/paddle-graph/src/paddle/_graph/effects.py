"""Which of its arguments a call writes to."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

_WRITE_THEIR_FIRST = frozenset({"setitem", "set_value", "increment", "overwrite", "set_data"})
_WRITE_THEIR_SECOND = {"assign": "output", "where_": "x", "embedding_renorm_": "weight"}
_ONLY_LOOK_IN_PLACE = frozenset({"if_", "while_"})

signature = functools.cache(inspect.signature)


def named_arguments(
    function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> dict[str, Any]:
    """Every argument of a call by its parameter's name, with the defaults."""
    bound = signature(function).bind(*args, **kwargs)
    bound.apply_defaults()
    return dict(bound.arguments)


def writes_first_argument(function: Callable[..., Any]) -> bool:
    name = function.__name__
    return name in _WRITE_THEIR_FIRST or (name.endswith("_") and name not in _ONLY_LOOK_IN_PLACE)


def destination(
    function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Any:
    """The argument that the call leaves its result in, if any."""
    if second := _WRITE_THEIR_SECOND.get(function.__name__):
        return args[1] if len(args) > 1 else kwargs.get(second)
    has_switch = not inspect.isbuiltin(function) and "inplace" in signature(function).parameters
    if writes_first_argument(function) or (
        has_switch and named_arguments(function, args, kwargs)["inplace"]
    ):
        return args[0] if args else kwargs.get(next(iter(signature(function).parameters)))
    return None


def has_other_effects(
    function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> bool:
    """Whether the call updates running statistics, or runs the user's Python."""
    if function.__name__ != "batch_norm":
        return function.__name__ in ("call_back", "py_layer")
    named = named_arguments(function, args, kwargs)
    return bool(named["training"] and not named["use_global_stats"])
