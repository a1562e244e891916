"""Small questions about syntax trees, and a way to build them from templates."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

RUNTIME = "_jst"
"""The name by which converted code reaches `runtime`; its own variables start with it too."""

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


def in_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes and their descendants, without the insides of functions and classes."""
    for node in nodes:
        yield node
        if not isinstance(node, _SCOPES):
            yield from in_scope(ast.iter_child_nodes(node))


def contains(nodes: Iterable[ast.AST], *kinds: type[ast.AST]) -> bool:
    return any(isinstance(node, kinds) for node in in_scope(nodes))


def bound_names(nodes: Iterable[ast.AST]) -> set[str]:
    """The variables that the nodes assign or delete."""
    found = list(in_scope(nodes))
    loops = (node for node in found if isinstance(node, ast.comprehension))
    private = {target for loop in loops for target in ast.walk(loop.target)}
    names = set()
    for node in found:
        match node:
            case ast.Name(name, ast.Store() | ast.Del()) if node not in private:
                names.add(name)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.alias(name, alias):
                names.add(alias or name.partition(".")[0])
            case (
                ast.ExceptHandler(name=str(name))
                | ast.MatchAs(name=str(name))
                | ast.MatchStar(str(name))
                | ast.MatchMapping(rest=str(name))
            ):
                names.add(name)
    return names


def read_names(node: ast.AST) -> Iterator[str]:
    """A variable's name for each time that it is read."""
    for part in ast.walk(node):
        match part:
            case ast.Name(name, ast.Load() | ast.Del()) | ast.AugAssign(ast.Name(name)):
                yield name


def statements(source: str, at: ast.AST) -> list[ast.stmt]:
    """Parse `source`, as if it stood where `at` does."""
    module = ast.parse(source)
    for node in ast.walk(module):
        ast.copy_location(node, at)
    return module.body


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def thunk(value: ast.expr, *parameters: str) -> ast.Lambda:
    return ast.Lambda(
        ast.arguments([], list(map(ast.arg, parameters)), None, [], [], None, []), value
    )


def runtime_call(name: str, at: ast.AST, *args: ast.expr) -> ast.expr:
    function = ast.Attribute(load(RUNTIME), name, ast.Load())
    call = ast.copy_location(ast.Call(function, list(args), []), at)
    call.end_lineno, call.end_col_offset = call.lineno, call.col_offset
    return call
