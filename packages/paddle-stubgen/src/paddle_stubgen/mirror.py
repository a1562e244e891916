"""Turns a typed module into its stub.

mypy's `stubgen` is no substitute: it drops the `X as X` re-exports that make up our namespaces.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from paddle_stubgen.syntax import hide_computed_defaults, stub_body


def _instance_attributes(cls: ast.ClassDef) -> Iterator[ast.stmt]:
    """Declare the public attributes that `__init__` annotates, or copies from a parameter."""
    for method in cls.body:
        if not (isinstance(method, ast.FunctionDef) and method.name == "__init__"):
            continue
        types = {arg.arg: arg.annotation for arg in method.args.args + method.args.kwonlyargs}
        seen = {
            node.target.id
            for node in cls.body
            if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name)
        }
        for node in ast.walk(method):
            annotation: ast.expr | None
            match node:
                case ast.AnnAssign(ast.Attribute(ast.Name("self"), name), annotation):
                    pass
                case ast.Assign([ast.Attribute(ast.Name("self"), name)], ast.Name(parameter)):
                    annotation = types.get(parameter)
                case _:
                    continue
            if annotation and name not in seen and not name.startswith("_"):
                seen.add(name)
                yield ast.AnnAssign(ast.Name(name), annotation, simple=1)


def _declarations(statements: Sequence[ast.stmt], indent: int) -> Iterator[ast.stmt]:
    """The statements that declare something, emptied of what only runs."""
    for node in statements:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                hide_computed_defaults(node.args)
                node.body = stub_body(ast.get_docstring(node), indent + 4)
                yield node
            case ast.ClassDef():
                members = [*_instance_attributes(node), *_declarations(node.body, indent + 4)]
                docstring = ast.get_docstring(node)
                heading = stub_body(docstring, indent + 4) if docstring or not members else []
                node.body = [*heading, *members]
                yield node
            case ast.If(test=ast.UnaryOp(ast.Not(), ast.Name("TYPE_CHECKING"))):
                yield from _declarations(node.orelse, indent)
            case ast.If() | ast.Try():
                yield from _declarations(node.body, indent)
            case ast.Assign(targets=[ast.Name("__path__") | ast.Attribute() | ast.Subscript()]):
                pass
            case ast.ImportFrom(module="__future__"):
                pass
            case ast.Import() | ast.ImportFrom() | ast.Assign() | ast.AnnAssign() | ast.AugAssign():
                yield node


def mirror(source: str) -> str:
    """The stub of the module with this source."""
    module = ast.parse(source)
    docstring = ast.get_docstring(module)
    module.body = [*(stub_body(docstring, 0) if docstring else []), *_declarations(module.body, 0)]
    return ast.unparse(ast.fix_missing_locations(module))
