"""Translates the prose of docstrings through the catalogue `docs/zh/api.po`.

The key of an entry is its English text, so an edited docstring has no translation until it gets a
new one. The build warns of each such text.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from babel.messages.pofile import read_po
from sphinx.application import Sphinx
from sphinx.util import logging

CATALOGUE = Path(__file__).parents[1] / "zh" / "api.po"
LISTS = {"Args:", "Raises:", "Attributes:"}
SECTIONS = {*LISTS, "Returns:", "Yields:", "Note:", "Examples:"}
ITEM = re.compile(r"(- |\*{0,2}\w+(?:, \*{0,2}\w+)*: )(.*)")
IN_PLACE = re.compile(r"Like (`\w+`), but write the result into (`\w+`) and return it\.")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def translated(lines: list[str], translate: Callable[[str], str]) -> Iterator[str]:
    """The lines of a docstring, with each paragraph and each parameter's text translated."""
    section, at = "", 0
    while at < len(lines):
        line, depth = lines[at], _indent(lines[at])
        at += 1
        if line and not depth:
            section = line if line in SECTIONS else ""
        if not line or line in SECTIONS or section == "Examples:" or (depth and not section):
            yield line
            continue
        is_item, text = section in LISTS or line.startswith("- "), line.strip()
        while at < len(lines) and lines[at].strip() and lines[at] not in SECTIONS:
            if _indent(lines[at]) < depth + is_item:
                break
            text += " " + lines[at].strip()
            at += 1
        name, text = match.groups() if is_item and (match := ITEM.match(text)) else ("", text)
        yield " " * depth + name + translate(text)


@functools.cache
def catalogue() -> dict[str, str]:
    with CATALOGUE.open("rb") as file:
        return {m.id: m.string for m in read_po(file) if m.id and m.string and not m.fuzzy}


def _chinese(name: str, text: str) -> str:
    if match := IN_PLACE.fullmatch(text):
        return match.expand(r"与 \1 相同，但把结果写入 \2 并返回它。")  # noqa: RUF001
    if text not in catalogue():
        logging.getLogger(__name__).warning(f"{CATALOGUE.name} lacks, for {name}: {text}")
    # reStructuredText sees no markup that touches a letter, so escaped spaces go around it.
    return re.sub(r"``.+?``|`.+?`", r"\\ \g<0>\\ ", catalogue().get(text, text)).removeprefix("\\ ")


def _translate(app: Sphinx, _: str, name: str, __: Any, ___: Any, lines: list[str]) -> None:
    if app.config.language == "zh_CN":
        app.env.note_dependency(CATALOGUE)
        lines[:] = list(translated(lines, functools.partial(_chinese, name)))


def connect(app: Sphinx) -> None:
    app.connect("autodoc-process-docstring", _translate, priority=400)  # Before napoleon.
