"""Writes one reference page for each public module, from the names that it exports."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import api_translation
from sphinx.application import Sphinx

from paddle_stubgen.surface import MODULES, exports, source_file

ASSEMBLED_FROM_MIXINS = {"Layer", "Model", "Tensor"}


def _class_entry(name: str, cls: type, module: ModuleType) -> str:
    options = [":members:"]
    if name in ASSEMBLED_FROM_MIXINS:
        options.append(":inherited-members:")
    if name == "Tensor":  # Its operators are described once, as functions.
        operators = [member for member in dir(module) if callable(getattr(cls, member, None))]
        options.append(f":exclude-members: {', '.join(operators)}")
    return "\n   ".join([f".. autoclass:: {name}", *options]) + "\n"


def _entries(module: ModuleType, described: dict[type, str]) -> Iterator[str]:
    for name, value in exports(module):
        if not isinstance(value, type):
            yield f".. autofunction:: {name}\n"
        elif value in described:  # Sphinx allows a class only one home.
            yield f".. py:class:: {name}\n\n   = :class:`{described[value]}`\n"
        else:
            described[value] = f"{module.__name__}.{name}"
            yield _class_entry(name, value, module)


def write_pages(app: Sphinx) -> None:
    directory = Path(app.srcdir, "api")
    directory.mkdir(exist_ok=True)
    described: dict[type, str] = {}
    for name in MODULES:
        heading = f"{name}\n{'=' * len(name)}\n\n.. automodule:: {name}\n"
        text = "\n".join([heading, *_entries(importlib.import_module(name), described)])
        page = directory / f"{name}.rst"
        if not page.exists() or page.read_text(encoding="utf-8") != text:  # Keep rebuilds short.
            page.write_text(text, encoding="utf-8")


def name_distribution(
    app: Sphinx, kind: str, _: str, value: Any, __: Any, lines: list[str]
) -> None:
    if kind in ("class", "function") and getattr(value, "__module__", "").startswith("paddle"):
        parts = Path(source_file(value)).parts
        owner = parts[parts.index("src") - 1] if parts[-1].endswith(".py") else "paddle-core"
        label = "发行包" if app.config.language == "zh_CN" else "Distribution"
        lines += ["", f":{label}: ``{owner}``", ""]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", write_pages)
    app.connect("autodoc-process-docstring", name_distribution, priority=600)  # After napoleon.
    api_translation.connect(app)
    return {"parallel_read_safe": True}
