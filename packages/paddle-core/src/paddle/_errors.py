"""Exceptions with the category tags that Paddle programs match on.

Each message names the outermost operator that is running, so a check in a shared helper still
reports the call that the user wrote.
"""

import re

from paddle import _C


def _tagged(category: str, message: str) -> str:
    call = _C.current_call()
    return f"({category}) {call}: {message}" if call else f"({category}) {message}"


def attribute_to(call: str, error: Exception) -> None:
    """Make a tagged error name `call`, a function that is no operator but hands over to one."""
    if not _C.current_call() and (found := re.match(r"(\(\w+\)) (?:\w+: )?", str(error))):
        error.args = (f"{found[1]} {call}: {str(error)[found.end() :]}",)


def invalid_argument(message: str) -> ValueError:
    """A value that the call cannot take."""
    return ValueError(_tagged("InvalidArgument", message))


def invalid_type(message: str) -> TypeError:
    """A Python type or a dtype that the call cannot take."""
    return TypeError(_tagged("InvalidType", message))


def out_of_range(message: str) -> IndexError:
    """An index past the end of its axis."""
    return IndexError(_tagged("OutOfRange", message))


def precondition_not_met(message: str) -> RuntimeError:
    """A call that is valid, but not in the present state."""
    return RuntimeError(_tagged("PreconditionNotMet", message))


def unimplemented(message: str) -> NotImplementedError:
    """An argument that is valid in Paddle, but that is not supported here."""
    return NotImplementedError(_tagged("Unimplemented", message))


def require(condition: object, message: str) -> None:
    """Raise `failed_assertion` unless `condition` holds; unlike `assert`, also under `-O`."""
    if not condition:
        raise failed_assertion(message)


def failed_assertion(message: str) -> AssertionError:
    """A bad argument for which Paddle programs expect an `AssertionError`."""
    return AssertionError(_tagged("InvalidArgument", message))
