"""Stubs of the Python functions that become `Tensor` methods at run time."""

from __future__ import annotations

import ast
import copy
import functools
import importlib.util
import inspect
import sys
from pathlib import Path
from types import FunctionType
from typing import Any

from paddle_stubgen.syntax import (
    expression,
    hide_computed_defaults,
    rename_in_annotations,
    stub_body,
)


@functools.cache
def _parse(filename: str) -> ast.Module:
    return ast.parse(Path(filename).read_bytes())


def _definitions(function: FunctionType) -> list[ast.FunctionDef]:
    """The overloads of a function or, if it has none, its own definition."""
    code = function.__code__
    namesakes = [
        node
        for node in ast.walk(_parse(code.co_filename))
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name
    ]
    overloads = [
        node
        for node in namesakes
        if any(ast.unparse(decorator).endswith("overload") for decorator in node.decorator_list)
    ]
    own = min(namesakes, key=lambda node: abs(node.lineno - code.co_firstlineno))
    return copy.deepcopy(overloads or [own])


@functools.cache
def _origins(module: str) -> dict[str, tuple[str, str]]:
    """Where each of a module's global names comes from: a module, and a name in it or ""."""
    source = sys.modules[module]
    origins = {}
    # From the source, since some names exist only under `TYPE_CHECKING`.
    for statement in _parse(inspect.getfile(source)).body:
        for node in statement.body if isinstance(statement, ast.If) else [statement]:
            match node:
                case ast.Import():
                    for alias in node.names:
                        bound = alias.name if alias.asname else alias.name.partition(".")[0]
                        origins[alias.asname or bound] = (bound, "")
                case ast.ImportFrom():
                    relative = "." * node.level + (node.module or "")
                    origin = importlib.util.resolve_name(relative, source.__package__)
                    origins |= {a.asname or a.name: (origin, a.name) for a in node.names}
                case (
                    ast.ClassDef(name=name)
                    | ast.Assign(targets=[ast.Name(name)])
                    | ast.AnnAssign(target=ast.Name(name))
                ):
                    origins[name] = (module, name)
    return origins


def _qualify(module: str, imports: set[str], name: str) -> str:
    """Spell a name of `module` so that it means the same in another file."""
    if name not in _origins(module):
        return name  # A builtin.
    origin, member = _origins(module)[name]
    if origin.startswith("paddle.") and member in ("Tensor", "Size", "dtype"):
        origin = "paddle"
    if origin.count(".") > 1:  # A function may hide its module, as in `paddle.tensor.einsum`.
        alias = "_" + origin.replace(".", "_")
        imports.add(f"{origin} as {alias}")
        origin = alias
    else:
        imports.add(origin)
    return f"{origin}.{member}" if member else origin


def _spread(definition: ast.FunctionDef, position: int) -> ast.FunctionDef:
    """The signature that takes a list parameter item by item, as in `x.reshape(3, 2)`."""
    spread = copy.deepcopy(definition)
    arguments = spread.args
    arguments.vararg = ast.arg(arguments.args[position].arg, expression("int | paddle.Tensor"))
    arguments.args, arguments.defaults = arguments.args[:position], []
    return spread


def _take_self(arguments: ast.arguments) -> None:
    positional = arguments.posonlyargs or arguments.args
    positional[:1] = [ast.arg("self")]
    if len(arguments.defaults) == len(arguments.posonlyargs + arguments.args):
        del arguments.defaults[0]


def method_stubs(name: str, member: Any, imports: set[str]) -> list[ast.FunctionDef]:
    """Describe a class's member as methods; a native member gives none.

    Args:
        name: The member's name in the class.
        member: A function, an operator or a property.
        imports: Gains the modules that the annotations need.
    """
    is_property = isinstance(member, property)
    function = inspect.unwrap(member.fget if is_property else member)
    if not isinstance(function, FunctionType):
        return []
    definitions = _definitions(function)
    for definition in definitions:
        _take_self(definition.args)
        hide_computed_defaults(definition.args)
        definition.name = name
        if definition.returns and "TypeGuard[" in ast.unparse(definition.returns):
            definition.returns = expression("bool")  # `self` cannot be narrowed.
        definition.body = stub_body(inspect.getdoc(member), indent=8)
        rename_in_annotations(definition, functools.partial(_qualify, function.__module__, imports))
    variadic = getattr(getattr(member, "adapter", None), "variadic_position", -1)
    if variadic > 0 and len(definitions) == 1:
        definitions.append(_spread(definitions[0], variadic))
    decorators = ["property"] if is_property else ["typing.overload"] * (len(definitions) > 1)
    for definition in definitions:
        definition.decorator_list = [expression(decorator) for decorator in decorators]
    return definitions
