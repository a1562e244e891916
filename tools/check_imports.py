"""Check that each distribution uses only the parts of `paddle` that it depends on.

The `pyproject.toml` files are the contract: a distribution may use its dependencies, its extras
and theirs. Imports under `TYPE_CHECKING` never run, and are exempt. import-linter cannot do this
job, since it sees only the one directory of `paddle` that has an `__init__.py`.
"""

from __future__ import annotations

import ast
import graphlib
import importlib.util
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import tomli

ROOT = Path(__file__).resolve().parents[1]


def allowed_distributions(root: Path) -> dict[str, set[str]]:
    """What each distribution may use, itself included. A dependency cycle is an error."""
    direct = {}
    for path in root.glob("packages/*/pyproject.toml"):
        project = tomli.loads(path.read_text(encoding="utf-8"))["project"]
        groups = [project["dependencies"], *project.get("optional-dependencies", {}).values()]
        matches = (
            re.match(r"paddle-\w+", requirement) for group in groups for requirement in group
        )
        direct[project["name"]] = {match[0] for match in matches if match}
    allowed: dict[str, set[str]] = {}
    for name in graphlib.TopologicalSorter(direct).static_order():
        allowed[name] = {name}.union(*(allowed[dependency] for dependency in direct[name]))
    return allowed


def names_used(node: ast.AST, package: str) -> Iterator[tuple[int, str]]:
    """The line and dotted name of each import, and of each `paddle.name` expression."""
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.If(test=ast.Name("TYPE_CHECKING")):
            children = list(node.orelse)
        case ast.Import():
            yield from ((node.lineno, alias.name) for alias in node.names)
        case ast.ImportFrom():
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from ((node.lineno, f"{module}.{alias.name}") for alias in node.names)
        case ast.Attribute(value=ast.Name("paddle")):
            yield node.lineno, f"paddle.{node.attr}"
    for child in children:
        yield from names_used(child, package)


def violations(root: Path) -> Iterator[str]:
    allowed = allowed_distributions(root)
    files = sorted(path.relative_to(root) for path in root.glob("packages/*/src/paddle/**/*.py"))
    # A path reads packages/<distribution>/src/<module's parts>.
    owners = {
        ".".join(file.with_suffix("").parts[3:]).removesuffix(".__init__"): file.parts[1]
        for file in files
    }
    for file in files:
        distribution, package = file.parts[1], ".".join(file.parts[3:-1])
        for line, name in names_used(ast.parse((root / file).read_bytes()), package):
            module = name
            while module and module not in owners:
                module = module.rpartition(".")[0]
            if module and owners[module] not in allowed[distribution]:
                yield f"{file}:{line}: {distribution} may not use {name}, from {owners[module]}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(ROOT)) or None)
