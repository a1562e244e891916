"""Replaces `break`, `continue` and early `return` by flags, which may then be tensors."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator

from paddle.jit.dy2static.syntax import RUNTIME, contains, in_scope, load, statements

RESULT = f"{RUNTIME}_result"
_RETURNED = f"{RUNTIME}_returned"


def _loop_jumps(body: list[ast.stmt]) -> Iterator[ast.AST]:
    """The jumps that belong to the loop whose body this is."""
    inner = [
        node
        for loop in in_scope(body)
        if isinstance(loop, ast.For | ast.While)
        for node in in_scope(loop.body)
    ]
    jumps = (node for node in in_scope(body) if isinstance(node, ast.Break | ast.Continue))
    return (jump for jump in jumps if jump not in inner)


def _has(body: list[ast.stmt], kind: type[ast.stmt]) -> bool:
    return any(isinstance(jump, kind) for jump in _loop_jumps(body))


def _always_jumps(body: list[ast.stmt]) -> bool:
    match body[-1:]:
        case [ast.Return() | ast.Raise() | ast.Break() | ast.Continue()]:
            return True
        case [ast.If(_, on_true, on_false)]:
            return _always_jumps(on_true) and _always_jumps(on_false)
        case [ast.With(_, inner)]:
            return _always_jumps(inner)
        case [ast.While(test, inner, otherwise) | ast.For(_, test, inner, otherwise)]:
            is_endless = isinstance(test, ast.Constant) and test.value in (True, 1)
            return not _has(inner, ast.Break) and (is_endless or _always_jumps(otherwise))
    return False


def _unless(flag: str, body: list[ast.stmt]) -> list[ast.stmt]:
    if not body:
        return []
    return [ast.copy_location(ast.If(ast.UnaryOp(ast.Not(), load(flag)), body, []), body[0])]


class Jumps:
    """Lowers the jumps of one function.

    Attributes:
        stop_flags: For each loop that can end early, the variable that says so.
    """

    def __init__(self) -> None:
        self.stop_flags: dict[ast.stmt, str] = {}
        self._loops: list[tuple[str, str]] = []  # The flags that end a loop, and an iteration.
        self._numbers = itertools.count()
        self._lowers_returns = False

    def lower(self, function: ast.FunctionDef) -> None:
        body = function.body
        self._lowers_returns = contains(
            (s for s in body if not isinstance(s, ast.Return)), ast.Return
        )
        if not self._lowers_returns:
            function.body = self._block(body)
            return
        last = body[-1]
        if not _always_jumps(body):
            body = [*body, *statements("return None", last)]
        function.body = [
            *statements(f"{_RETURNED} = False", body[0]),
            *self._block(body),
            *statements(f"return {RESULT}", last),
        ]

    def _block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        lowered: list[ast.stmt] = []
        for position, statement in enumerate(body):
            rest = body[position + 1 :]
            if not (contains([statement], ast.Return) or any(_loop_jumps([statement]))):
                lowered += self._statement(statement)
                continue
            if _always_jumps([statement]):
                rest = []
            elif isinstance(statement, ast.If):  # What follows may belong to one branch alone.
                if _always_jumps(statement.body):
                    statement.orelse, rest = statement.orelse + rest, []
                elif _always_jumps(statement.orelse):
                    statement.body, rest = statement.body + rest, []
            return lowered + self._statement(statement) + self._unless_jumped(rest)
        return lowered

    def _unless_jumped(self, body: list[ast.stmt]) -> list[ast.stmt]:
        return _unless(self._loops[-1][1] if self._loops else _RETURNED, self._block(body))

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        match node:
            case ast.Return(value) if self._lowers_returns:
                store = ast.Assign([ast.Name(RESULT, ast.Store())], value or ast.Constant(None))
                flags = " = ".join([_RETURNED, *itertools.chain(*self._loops)])
                return [ast.copy_location(store, node), *statements(f"{flags} = True", node)]
            case ast.Break():
                return statements(f"{' = '.join(self._loops[-1])} = True", node)
            case ast.Continue():
                return statements(f"{self._loops[-1][1]} = True", node)
            case ast.For() | ast.While():
                return self._loop(node)
            case ast.If():
                node.body, node.orelse = self._block(node.body), self._block(node.orelse)
            case ast.With():
                node.body = self._block(node.body)
            case ast.Try():
                jumps = contains(node.body, ast.Return) or any(_loop_jumps(node.body))
                node.body, node.finalbody = self._block(node.body), self._block(node.finalbody)
                node.orelse = (self._unless_jumped if jumps else self._block)(node.orelse)
                for handler in node.handlers:
                    handler.body = self._block(handler.body)
            case ast.Match():
                for case in node.cases:
                    case.body = self._block(case.body)
        return [node]

    def _loop(self, node: ast.For | ast.While) -> list[ast.stmt]:
        number = next(self._numbers)
        stop, skip = f"{RUNTIME}_stop{number}", f"{RUNTIME}_skip{number}"
        stops = contains(node.body, ast.Return) or _has(node.body, ast.Break)
        skips = stops or _has(node.body, ast.Continue)
        self._loops.append((stop, skip))
        node.body = (statements(f"{skip} = False", node) if skips else []) + self._block(node.body)
        self._loops.pop()
        otherwise, node.orelse = self._block(node.orelse), []
        if not stops:
            return [node, *otherwise]
        self.stop_flags[node] = stop
        return [*statements(f"{stop} = False", node), node, *_unless(stop, otherwise)]
