"""Operators whose PyTorch namesake takes its arguments in another order or sense."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, cast

from paddle._errors import attribute_to
from paddle._op import OPERATORS, Function


def torch_form(
    alternative: Callable[..., Any], *keywords: str, by_position: bool = True
) -> Callable[[Function], Function]:
    """Hand the calls of an operator that are written in PyTorch's way to `alternative`.

    The choice is made outside the operator, so a recorded graph holds only Paddle's forms.

    Args:
        alternative: Takes PyTorch's arguments, and calls operators.
        *keywords: The keywords that only PyTorch's form has.
        by_position: Whether an int as the second argument also marks that form.
    """
    marks = frozenset(keywords)

    def decorate(operator: Function) -> Function:
        @functools.wraps(operator)
        def dispatch(*args: Any, **kwargs: Any) -> Any:
            if (by_position and len(args) > 1 and isinstance(args[1], int)) or (
                kwargs and not marks.isdisjoint(kwargs)
            ):
                try:
                    return alternative(*args, **kwargs)
                except (IndexError, TypeError, ValueError) as error:
                    attribute_to(operator.__name__, error)
                    raise
            return operator(*args, **kwargs)

        # It stands in for the operator: same body, same entry in the registry.
        native = cast(Any, operator)
        vars(dispatch).update(__wrapped__=native.__wrapped__, adapter=native.adapter)
        OPERATORS[f"{operator.__module__}.{operator.__name__}"] = dispatch
        return cast(Function, dispatch)

    return decorate
