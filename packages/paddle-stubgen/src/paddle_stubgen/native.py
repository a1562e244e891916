"""The stub of the extension module."""

from __future__ import annotations

import ast
import builtins
import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

from paddle_stubgen.methods import method_stubs
from paddle_stubgen.syntax import rename_in_annotations

# `==` is elementwise, and an operator's overloads may differ only in what becomes `self`.
MYPY_SETTINGS = (
    '# mypy: disable-error-code="misc, no-untyped-def, overload-cannot-match, overload-overlap, '
    'override, type-arg"\n'
)

# pybind11-stubgen cannot read a hand-made CPython type, so it is shown the module without it.
_DESCRIBE_BINDINGS = """
import sys, paddle._C, paddle._typing, pybind11_stubgen
del paddle._C.TensorBase
pybind11_stubgen.main(["paddle._C", "--output-dir", sys.argv[1]])
"""


def _bindings() -> str:
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run([sys.executable, "-c", _DESCRIBE_BINDINGS, directory], check=True)
        return Path(directory, "paddle", "_C.pyi").read_text(encoding="utf-8")


def declared_names(tree: ast.AST) -> set[str]:
    """The functions, methods and annotated variables under `tree`."""
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=name) | ast.AnnAssign(target=ast.Name(name)):
                names.add(name)
    return names


def tensor_base_stub(tensor_base: type, imports: set[str]) -> ast.ClassDef:
    """The template's native members, then the methods that were attached from Python."""
    template = Path(__file__).with_name("tensor_base.pyi.in").read_text(encoding="utf-8")
    stub = ast.parse(template).body[0]
    assert isinstance(stub, ast.ClassDef)
    for name in sorted(vars(tensor_base).keys() - declared_names(stub)):
        stub.body += method_stubs(name, vars(tensor_base)[name], imports)
    return stub


def assemble(bindings: str, tensor_base: type) -> str:
    """Join pybind11-stubgen's text and the stub of `TensorBase`."""
    imports = {"builtins", "typing", "paddle", "paddle._typing"}
    body: list[ast.stmt] = [tensor_base_stub(tensor_base, imports)]
    for statement in ast.parse(bindings).body:
        match statement:
            case ast.Import():
                imports.update(map(ast.unparse, statement.names))
            case ast.ImportFrom(module="__future__") | ast.Expr():
                pass
            case ast.ImportFrom():
                body.insert(0, statement)
            case ast.Assign(targets=[ast.Name("__all__")]) | ast.AnnAssign(ast.Name("__all__")):
                pass
            case _:
                body.append(statement)
    header = ast.parse("".join(f"import {module}\n" for module in sorted(imports)))
    stub = ast.Module([*header.body, *body], type_ignores=[])
    # Operators named `bool`, `slice` or `complex` hide those builtins from the annotations.
    hidden = declared_names(stub) & vars(builtins).keys()
    rename_in_annotations(stub, lambda name: f"builtins.{name}" if name in hidden else name)
    return MYPY_SETTINGS + ast.unparse(ast.fix_missing_locations(stub))


def native_stub() -> str:
    """The text of `_C.pyi`, from the extension that is built and importable."""
    return assemble(_bindings(), importlib.import_module("paddle._C").TensorBase)
