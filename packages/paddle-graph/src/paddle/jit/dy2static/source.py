"""Finds a function's source, and compiles its converted form in the same surroundings."""

from __future__ import annotations

import ast
import copy
import dis
import functools
import itertools
import linecache
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from paddle.jit import _settings
from paddle.jit.dy2static.syntax import RUNTIME, statements
from paddle.jit.dy2static.transformer import Transformer

_Definition = ast.FunctionDef | ast.Lambda
_converted_codes: dict[int, CodeType] = {}  # By identity: conversion may leave a code equal.


class Conversion(NamedTuple):
    code: CodeType
    tree: ast.AST


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


@functools.lru_cache(maxsize=4096)
def global_names(code: CodeType) -> frozenset[str]:
    """The global variables that a function may read."""
    steps = (step for part in _codes(code) for step in dis.get_instructions(part))
    return frozenset(step.argval for step in steps if step.opname == "LOAD_GLOBAL")


@functools.lru_cache(maxsize=32)
def _definitions(text: str) -> list[_Definition]:
    try:
        return [node for node in ast.walk(ast.parse(text)) if isinstance(node, _Definition)]
    except SyntaxError:
        return []


def _defines(node: _Definition, code: CodeType) -> bool:
    if isinstance(node, ast.FunctionDef):
        first_line = (node.decorator_list[0] if node.decorator_list else node).lineno
        return (node.name, first_line) == (code.co_name, code.co_firstlineno)
    if (code.co_name, code.co_firstlineno) != ("<lambda>", node.lineno):
        return False
    if not hasattr(code, "co_positions"):  # Python 3.10 knows only the line and the parameters.
        names = tuple(each.arg for each in (*node.args.posonlyargs, *node.args.args))
        return names == code.co_varnames[: code.co_argcount]
    # One line may hold several lambdas.
    body = node.body
    start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
    spans: list[Any] = [span for span in code.co_positions() if span[3]]
    return all(
        start <= (top, left) and (bottom, right) <= end for top, bottom, left, right in spans
    )


def _class_name(qualname: str) -> str | None:
    parts = qualname.split(".")
    pairs = reversed(list(itertools.pairwise(parts)))
    return next((a for a, b in pairs if "<locals>" not in (a, b)), None)


@functools.lru_cache(maxsize=4096)
def _convert(code: CodeType, qualname: str, text: str) -> Conversion | None:
    candidates = [node for node in _definitions(text) if _defines(node, code)]
    if not candidates or (len(candidates) > 1 and not hasattr(code, "co_positions")):
        return None
    node = copy.deepcopy(candidates[-1])
    # The function object already has its decorators, defaults and annotations.
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    for part in ast.walk(node.args):
        if isinstance(part, ast.arg):
            part.annotation = None
    if isinstance(node, ast.FunctionDef):
        node.decorator_list, node.returns, node.name = [], None, f"{RUNTIME}_function"
    tree = Transformer(_class_name(qualname)).visit(node)
    (outer,) = statements(f"def outer({', '.join([RUNTIME, *code.co_freevars])}): 0", node)
    assert isinstance(outer, ast.FunctionDef)
    outer.body = [tree if isinstance(tree, ast.stmt) else ast.Expr(tree)]
    module = ast.fix_missing_locations(ast.Module([outer], []))
    _, _, converted, *_ = _codes(compile(module, code.co_filename, "exec"))
    if isinstance(tree, ast.FunctionDef):
        tree.name = code.co_name
    _settings.report_conversion(qualname, lambda: ast.unparse(tree))
    names = {
        name: getattr(code, name) for name in ("co_name", "co_qualname") if hasattr(code, name)
    }
    converted = converted.replace(**names)
    _converted_codes.update((id(part), part) for part in _codes(converted))
    return Conversion(converted, tree)


def conversion_of(function: Callable[..., Any]) -> Conversion | None:
    """None if the function's source cannot be found."""
    code = function.__code__
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    return _convert(code, getattr(code, "co_qualname", function.__qualname__), text)


def is_converted(function: FunctionType) -> bool:
    return id(function.__code__) in _converted_codes


def converted(function: FunctionType, runtime: ModuleType) -> FunctionType | None:
    """The converted function, which shares the globals and the closure of `function`."""
    if (conversion := conversion_of(function)) is None:
        return None
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    cells[RUNTIME] = CellType(runtime)
    closure = tuple(cells[name] for name in conversion.code.co_freevars)
    twin = FunctionType(conversion.code, function.__globals__, None, function.__defaults__, closure)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin
