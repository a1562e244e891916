"""Finds the rows of the table, and what they cover."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from optable.spec import OpSpec

ROOT = Path(__file__).resolve().parents[2]


def table_files() -> list[Path]:
    return sorted(ROOT.glob("packages/*/tests/operators/**/test_*.py"))


def load_rows(test_file: Path) -> list[OpSpec]:
    """The `SPECS` of a test file, imported under the name that pytest gives it."""
    if str(ROOT) not in sys.path:
        sys.path.append(str(ROOT))
    parts = test_file.resolve().relative_to(ROOT).with_suffix("").parts
    return list(getattr(importlib.import_module(".".join(parts)), "SPECS", ()))


def inplace_variant(op: Any) -> Callable[..., Any] | None:
    """The operator that `inplace` derived from `op`, if any."""
    from paddle._op import OPERATORS  # Not at the top: upstream imports this package too.

    variant = OPERATORS.get(f"{op.__module__}.{op.__name__}_")
    parent_body = getattr(getattr(variant, "__wrapped__", None), "__wrapped__", None)
    return variant if parent_body is getattr(op, "__wrapped__", op) else None
