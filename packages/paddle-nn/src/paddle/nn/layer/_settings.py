"""How the built-in layers print their settings, and accept PyTorch's names for them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from paddle._errors import invalid_type

Method = TypeVar("Method", bound=Callable[..., Any])


def describe(*values: object, name: object = None, **settings: object) -> str:
    """The text for `extra_repr`. The layer's name comes last, if it has one."""
    if name:
        settings["name"] = name
    return ", ".join([*map(str, values), *(f"{key}={value}" for key, value in settings.items())])


def unusual(**settings: tuple[object, object]) -> dict[str, Any]:
    """Of settings given as (value, default), the values that differ from their default."""
    return {key: value for key, (value, default) in settings.items() if value != default}


def spelled(**spellings: str) -> Callable[[Method], Method]:
    """Let a method take further keywords, each given with the parameter that it stands for."""

    def decorate(method: Method) -> Method:
        @functools.wraps(method)
        def respelled(*args: Any, **kwargs: Any) -> Any:
            for theirs in spellings.keys() & kwargs.keys() if kwargs else ():
                ours = spellings[theirs]
                if ours in kwargs:
                    raise invalid_type(f"`{theirs}` is another name for `{ours}`; pass only one.")
                kwargs[ours] = kwargs.pop(theirs)
            return method(*args, **kwargs)

        return cast(Method, respelled)

    return decorate


def alias(attribute: str) -> Any:
    """A property that reads and writes another attribute."""
    return property(
        lambda layer: getattr(layer, attribute),
        lambda layer, value: setattr(layer, attribute, value),
        doc=f"Another name for `{attribute}`.",
    )
