"""Checks of the settings that random transforms share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from numbers import Real

from paddle._errors import failed_assertion, invalid_argument

Interval = float | Sequence[float]


def fraction(value: float, name: str) -> float:
    """`value`, if it lies between 0 and 1."""
    if not 0 <= value <= 1:
        raise failed_assertion(f"{name} must be between 0 and 1, but is {value}.")
    return value


def bounds(value: Sequence[float], name: str) -> tuple[float, float]:
    """`value`, if it is a (low, high) of numbers that are not negative."""
    if not isinstance(value, Sequence) or len(value) != 2 or not 0 <= value[0] <= value[1]:
        raise failed_assertion(f"{name} must be (low, high) with 0 <= low <= high, not {value!r}.")
    return value[0], value[1]


def warp_interpolation(value: str) -> str:
    """`value`, if images can be warped with it."""
    if value not in (choices := ("nearest", "bilinear", "bicubic")):
        raise failed_assertion(f"interpolation must be one of {choices}, but is {value!r}.")
    return value


def colour(value: object, name: str, error: Callable[[str], Exception] = failed_assertion) -> None:
    """Refuse what can be the colour of no image."""
    if not isinstance(value, Real | Sequence | None):
        raise error(f"{name} must be a number or a sequence of numbers, but is {value!r}.")


def angles(value: Interval, name: str, lengths: tuple[int, ...] = (2,)) -> list[float]:
    """The ends of a range of angles. One number stands for the range from its negative."""
    if not isinstance(value, Sequence):
        if value < 0:
            raise invalid_argument(f"a single {name} must not be negative, but is {value}.")
        return [-value, value]
    if len(value) not in lengths:
        wanted = " or ".join(map(str, lengths))
        raise invalid_argument(f"{name} must be a number or {wanted} numbers, but is {value!r}.")
    return list(value)
