"""The vocabulary of the operator table: one `OpSpec` describes an operator to every generic test.

Samples hold NumPy arrays. The tests turn each array, also inside lists and tuples, into a tensor,
and cast the float64 ones to the dtype under test; arrays of any other dtype keep theirs.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

FLOATS = ("float32", "float64", "float16", "bfloat16")
FULL_FLOATS = ("float32", "float64")
COMPLEX = ("complex64", "complex128")
INTEGERS = ("int32", "int64")


class Sample:
    """The arguments of one call."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if args and isinstance(args[0], np.generic):  # Arithmetic on a 0-d array gives a scalar.
            args = (np.asarray(args[0]), *args[1:])
        self.args, self.kwargs = args, kwargs
        self.is_differentiable = True
        self.difference: str | None = None
        self.constants: set[int | str] = set()
        self.mutated: set[int | str] = set()

    def no_grad(self) -> Sample:
        """Leave this call out of the gradient tests: it sits on a kink, a tie or a NaN."""
        self.is_differentiable = False
        return self

    def constant(self, *arguments: int | str) -> Sample:
        """Name, by position or keyword, floating-point arguments that get no gradient."""
        self.constants.update(arguments)
        return self

    def mutates(self, *arguments: int | str) -> Sample:
        """Name, by position or keyword, constants that the call updates: running statistics."""
        self.mutated.update(arguments)
        return self.constant(*arguments)

    def differs(self, reason: str) -> Sample:
        """Mark a call whose result is, on purpose, not upstream's."""
        self.difference = reason
        return self


@dataclass(frozen=True)
class Raises:
    """A call that must fail with `kind`, and a message that matches `pattern`."""

    kind: type[Exception]
    pattern: str
    sample: Sample


@dataclass(frozen=True)
class OpSpec:
    """A row of the table.

    Attributes:
        op: The public operator. Its in-place variant, if any, is tested from the same row.
        samples: Valid calls.
        reference: Takes a sample's arguments, as arrays, and returns the expected result or
            results. None means that upstream's recorded outputs are the reference.
        check: For results with no single right value (random draws, factors up to a sign): takes
            the result as arrays, then the sample's arguments, and asserts. Replaces `reference`.
        errors: Invalid calls.
        dtypes: What the samples' float64 arrays are cast to, in turn.
        grad_order: The highest order of derivative to compare with finite differences.
        tolerance: Multiplies each dtype's usual tolerance.
        strided: False if the result depends on the inputs' layout, as with `as_strided`.
    """

    op: Callable[..., Any]
    samples: Sequence[Sample]
    reference: Callable[..., Any] | None = None
    check: Callable[..., None] | None = None
    errors: Sequence[Raises] = field(default_factory=tuple)
    dtypes: Sequence[str] = FLOATS
    grad_order: int = 2
    tolerance: float = 1.0
    strided: bool = True

    @property
    def name(self) -> str:
        return self.op.__name__

    @property
    def is_recorded(self) -> bool:
        return self.reference is None and self.check is None


def _generator(shape: tuple[int, ...], seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, *shape])


def normal(*shape: int, seed: int = 0) -> Array:
    """Standard normal values; the same shape and seed give the same values."""
    return _generator(shape, seed).standard_normal(shape)


def uniform(*shape: int, low: float = 0.1, high: float = 0.9, seed: int = 0) -> Array:
    """Values spread evenly between `low` and `high`."""
    return _generator(shape, seed).uniform(low, high, shape)


def integers(*shape: int, low: int = 0, high: int = 10, seed: int = 0) -> Array:
    """int64 values from `low` up to, but not including, `high`."""
    return _generator(shape, seed).integers(low, high, shape)


def booleans(*shape: int, seed: int = 0) -> Array:
    """Fair coin flips."""
    return np.asarray(_generator(shape, seed).random(shape) < 0.5)
