"""Settings that ask for tuning at run time."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Mapping
from pathlib import Path

from paddle._errors import invalid_type

__all__ = ["set_config"]

_SECTIONS = ("kernel", "layout", "dataloader")


def set_config(config: Mapping[str, object] | str | os.PathLike[str] | None = None) -> None:
    """Check a tuning configuration. Kernels and layouts follow from shapes, so nothing is tuned.

    Args:
        config: Settings under "kernel", "layout" and "dataloader", or a JSON file of them.

    Examples:
        >>> paddle.incubate.autotune.set_config({"kernel": {"enable": True}})
    """
    if isinstance(config, str | os.PathLike):
        config = json.loads(Path(config).read_bytes())
    if not isinstance(config, Mapping | None):
        raise invalid_type(f"config must be a dict or a path, but is {config!r}.")
    for section, settings in (config or {}).items():
        if section not in _SECTIONS:
            warnings.warn(f"{section!r} is not one of the sections {_SECTIONS}.", stacklevel=2)
        elif not isinstance(settings, Mapping) or not isinstance(
            settings.get("enable", True), bool
        ):
            warnings.warn(f"{section!r} needs a bool under 'enable': {settings!r}.", stacklevel=2)
