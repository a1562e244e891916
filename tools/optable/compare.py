"""What it means for a result to match."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from optable.calls import Call, Value, leaves
from optable.spec import COMPLEX, FLOATS

TOLERANCES = {
    "float64": 1e-9,
    "complex128": 1e-9,
    "float32": 2e-5,
    "complex64": 2e-5,
    "float16": 1e-2,
    "bfloat16": 5e-2,
}
_REAL = {"complex64": "float32", "complex128": "float64"}


def assert_close(
    actual: Sequence[Value], expected: Sequence[Value], dtype: str, scale: float = 1.0
) -> None:
    """Compare shapes and values, as loosely as the least precise dtype involved requires."""
    assert len(actual) == len(expected), f"{len(actual)} results, expected {len(expected)}"
    for position, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        label = f"result {position}"
        got, wanted = ours.array, theirs.array
        assert got.shape == wanted.shape, f"{label} has shape {got.shape}, expected {wanted.shape}"
        if got.dtype.kind not in "fc":
            np.testing.assert_array_equal(got, wanted, err_msg=label)
            continue
        names = (dtype, ours.dtype, theirs.dtype)
        tolerance = scale * max(TOLERANCES.get(name or "", 1e-9) for name in names)
        if np.can_cast(wanted.dtype, got.dtype, "same_kind"):
            with np.errstate(over="ignore"):  # What overflows the result's dtype is infinite.
                wanted = wanted.astype(got.dtype)
        np.testing.assert_allclose(got, wanted, rtol=tolerance, atol=tolerance, err_msg=label)


def assert_same_dtypes(actual: Sequence[Value], expected: Sequence[Value]) -> None:
    ours, theirs = [value.dtype for value in actual], [value.dtype for value in expected]
    assert ours == theirs, f"the dtypes are {ours}, expected {theirs}"


def _sets_precision(argument: Any) -> bool:
    if isinstance(argument, np.ndarray):
        return argument.dtype.kind in "fc" and argument.dtype != np.float64
    if isinstance(argument, type | np.dtype):
        return True
    return str(argument).removeprefix("paddle.") in FLOATS + COMPLEX


def assert_dtypes_follow(actual: Sequence[Value], expected: Sequence[Value], call: Call) -> None:
    """Results are of the reference's kind, and as precise as the inputs unless told otherwise."""
    arguments = leaves([call.sample.args, call.sample.kwargs])
    follows = call.is_cast and call.dtype in TOLERANCES and not any(map(_sets_precision, arguments))
    for ours, theirs in zip(actual, expected, strict=True):
        if ours.dtype is None:
            continue
        kinds = {value.array.dtype.kind.replace("u", "i") for value in (ours, theirs)}
        assert len(kinds) == 1, f"the dtype is {ours.dtype}, the reference's {theirs.array.dtype}"
        has_no_such_complex = ours.dtype in COMPLEX and call.dtype.endswith("float16")
        if follows and ours.dtype in TOLERANCES and not has_no_such_complex:
            precisions = {_REAL.get(name, name) for name in (ours.dtype, call.dtype)}
            assert len(precisions) == 1, f"{call.dtype} inputs gave a {ours.dtype} result"
