"""Shorter ways to write rows, for tables with many operators that only move elements."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from optable.spec import OpSpec, Raises, Sample

ONE_OF_EACH_KIND = ("float32", "float64", "bfloat16", "int64", "bool", "complex64")


def row(
    op: Callable[..., Any],
    reference: Callable[..., Any],
    *samples: Sample,
    dtypes: Sequence[str] = ONE_OF_EACH_KIND,
    **options: Any,
) -> OpSpec:
    return OpSpec(op, samples, reference, dtypes=dtypes, **options)


def refuses(
    pattern: str, *args: Any, kind: type[Exception] = ValueError, alone: bool = False, **kwargs: Any
) -> Raises:
    """An invalid call; `alone` says that upstream lets it through, hangs or crashes."""
    sample = Sample(*args, **kwargs)
    return Raises(kind, pattern, sample.differs("upstream does not refuse it") if alone else sample)
