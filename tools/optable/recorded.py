"""Upstream's outputs, kept for the rows that have no independent reference.

Those of `test_NAME.py` are in `recorded/NAME.npz` beside it. A key holds a digest of the
arguments, so editing a sample cannot leave a stale record in use.
"""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from optable.calls import Value, map_leaves
from optable.spec import COMPLEX, FLOATS, Array, OpSpec, Sample


def _fingerprint(leaf: Any) -> Any:
    if not isinstance(leaf, np.ndarray):
        return leaf
    # Six digits, since the last bits of a computed sample differ between machines.
    return leaf.dtype.name, leaf.shape, [f"{item:.6g}" for item in leaf.ravel().tolist()]


def key(spec: OpSpec, sample: Sample, dtype: str) -> str:
    """One record serves every floating-point dtype, and another both complex ones."""
    kind = "float" if dtype in FLOATS else "complex" if dtype in COMPLEX else dtype
    arguments = repr(map_leaves(_fingerprint, [sample.args, sample.kwargs]))
    return f"{spec.name}-{kind}-{hashlib.sha256(arguments.encode()).hexdigest()[:10]}"


def _archive(test_file: Path) -> Path:
    return test_file.parent / "recorded" / f"{test_file.stem.removeprefix('test_')}.npz"


def save(test_file: Path, records: Mapping[str, list[Value]]) -> None:
    _archive(test_file).parent.mkdir(exist_ok=True)
    arrays: dict[str, Any] = {
        f"{name}.{position}": value.array
        for name, values in records.items()
        for position, value in enumerate(values)
    }
    np.savez_compressed(_archive(test_file), **arrays)


@functools.cache
def load(test_file: Path) -> dict[str, list[Value]]:
    records: dict[str, list[Value]] = {}
    if _archive(test_file).exists():
        with np.load(_archive(test_file)) as archive:
            for name in archive.files:
                array: Array = archive[name]
                records.setdefault(name.partition(".")[0], []).append(
                    Value(array, array.dtype.name)
                )
    return records
