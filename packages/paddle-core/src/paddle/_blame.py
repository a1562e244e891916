"""Makes an error that Python or NumPy raised within an operator name the call and its values."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

from paddle import _C

_KINDS: dict[type[BaseException], type[Exception]] = {
    AttributeError: TypeError,  # An argument was not the tensor or the list that it should be.
    TypeError: TypeError,
    IndexError: IndexError,
    MemoryError: MemoryError,
    RuntimeError: RuntimeError,
    OverflowError: OverflowError,
    AssertionError: AssertionError,
    **dict.fromkeys((KeyError, ValueError, ZeroDivisionError), ValueError),
}


class Brief(reprlib.Repr):
    def repr1(self, x: Any, level: int) -> str:
        if isinstance(x, _C.TensorBase):
            return f"{x.dtype.label}{list(x.shape)}"
        return super().repr1(x, level)


def blamed(
    error: BaseException, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> BaseException:
    """`error` itself if it is tagged already, or is not of a kind that a bad argument causes."""
    is_allocation = isinstance(error, MemoryError)
    kind = MemoryError if is_allocation else _KINDS.get(type(error))
    if kind is None or f"{name}:" in str(error) or f"{name}(" in str(error):
        return error
    show = Brief().repr
    values = [*map(show, args), *(f"{key}={show(value)}" for key, value in kwargs.items())]
    reason = str(error)
    if "incompatible function arguments" in reason:  # The rest lists a private signature.
        reason = "an argument has the wrong type, or is too large."
    elif type(error) is KeyError:
        reason = f"{reason} is not among the choices."
    named = kind(f"{name}({', '.join(values)}): {reason}")
    return named.with_traceback(error.__traceback__)
