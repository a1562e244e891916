"""The operator table: describe an operator once, in an `OpSpec`, and `suite` tests it many ways."""

from optable.spec import (
    COMPLEX,
    FLOATS,
    FULL_FLOATS,
    INTEGERS,
    Array,
    OpSpec,
    Raises,
    Sample,
    booleans,
    integers,
    normal,
    uniform,
)
from optable.suite import suite

__all__ = [
    "COMPLEX",
    "FLOATS",
    "FULL_FLOATS",
    "INTEGERS",
    "Array",
    "OpSpec",
    "Raises",
    "Sample",
    "booleans",
    "integers",
    "normal",
    "suite",
    "uniform",
]
