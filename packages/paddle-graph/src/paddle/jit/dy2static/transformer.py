"""Rewrites a function so that it asks `runtime` before each branch, call, read and write.

The body of a branch or loop becomes a function that shares its variables through `nonlocal`, so
the runtime can read and replace them in the cells of its closure.
"""

from __future__ import annotations

import ast
import itertools
from collections import Counter
from dataclasses import dataclass, field

from paddle.jit.dy2static.jumps import Jumps
from paddle.jit.dy2static.syntax import (
    RUNTIME,
    bound_names,
    contains,
    in_scope,
    load,
    read_names,
    runtime_call,
    statements,
    thunk,
)

_TIED_TO_FRAME = (ast.Yield, ast.YieldFrom, ast.Await, ast.NamedExpr)
_FRAME_READERS = ("locals", "globals", "eval", "exec")


@dataclass
class _Scope:
    receiver: str | None = None
    is_generator: bool = False
    global_names: set[str] = field(default_factory=set)
    reads: Counter[str] = field(default_factory=Counter)
    stop_flags: dict[ast.stmt, str] = field(default_factory=dict)


class Transformer(ast.NodeTransformer):
    """Converts one function, with those defined in it.

    Args:
        class_name: The class that the function was defined in, whose private names are mangled.
    """

    def __init__(self, class_name: str | None) -> None:
        self._class_name = (class_name or "").lstrip("_")
        self._scopes = [_Scope()]
        self._numbers = itertools.count()

    def _expression(self, node: ast.expr) -> ast.expr:
        converted: ast.expr = self.visit(node)
        return converted

    def _body(self, body: list[ast.stmt]) -> list[ast.stmt]:
        module = ast.Module(body, [])
        self.generic_visit(module)
        return module.body

    # Scopes

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.decorator_list = [self._callee(decorator) for decorator in node.decorator_list]
        parameters = [part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)]
        positional = [*node.args.posonlyargs, *node.args.args]
        scope = _Scope(
            receiver=positional[0].arg if positional else None,
            is_generator=contains(node.body, ast.Yield, ast.YieldFrom),
        )
        if not scope.is_generator:
            jumps = Jumps()
            jumps.lower(node)
            ast.fix_missing_locations(node)
            scope.stop_flags = jumps.stop_flags
        scope.reads = Counter(read_names(node))
        shared: set[str] = set()
        for part in in_scope(node.body):
            if isinstance(part, ast.Global | ast.Nonlocal):
                (scope.global_names if isinstance(part, ast.Global) else shared).update(part.names)
        bound = bound_names(node.body)
        outside = bound & (scope.global_names | (shared if len(self._scopes) == 1 else set()))
        header = [f"global {name}" for name in scope.global_names]
        header += [f"nonlocal {name}" for name in shared]
        # A bare annotation makes a variable local without giving it a value.
        header += [f"{n}: ..." for n in sorted(bound - {*parameters, *shared, *scope.global_names})]
        header += [f"{RUNTIME}.effect('it assigns the outer variable {n}')" for n in outside]
        self._scopes.append(scope)
        node.body = statements("\n".join(header), node.body[0]) + self._body(node.body)
        self._scopes.pop()
        return node

    def _leave_alone(self, node: ast.stmt) -> ast.AST:
        return node

    def _drop(self, node: ast.stmt) -> ast.stmt:
        return ast.copy_location(ast.Pass(), node)

    visit_ClassDef = visit_AsyncFunctionDef = _leave_alone
    visit_Global = visit_Nonlocal = _drop

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        node.guard = node.guard and self._expression(node.guard)
        node.body = self._body(node.body)
        return node

    # Control flow

    def _function(self, role: str, body: list[ast.stmt], at: ast.stmt) -> ast.FunctionDef:
        """A function that runs `body` on the variables around it."""
        global_names = self._scopes[-1].global_names
        header = [f"global {name}" for name in global_names]
        header += [f"nonlocal {name}" for name in sorted(bound_names(body) - global_names)]
        parameter = f"{RUNTIME}_item" if role == "for" else ""
        (function,) = statements(f"def {RUNTIME}_{role}{next(self._numbers)}({parameter}): 0", at)
        assert isinstance(function, ast.FunctionDef)
        function.body = statements("\n".join(header), at) + self._body(body or [self._drop(at)])
        return function

    def _read_elsewhere(self, node: ast.stmt) -> ast.expr:
        outside = self._scopes[-1].reads - Counter(read_names(node))
        names = sorted(bound_names([node]) & set(outside))
        return ast.Tuple([ast.Constant(name) for name in names], ast.Load())

    def _test(self, node: ast.expr) -> ast.expr:
        """An expression of which only the truth matters."""
        if isinstance(node, ast.BoolOp) and not contains([node], *_TIED_TO_FRAME):
            return self._short_circuit(node, [self._test(value) for value in node.values])
        return runtime_call("truth", node, self._expression(node))

    def _short_circuit(self, node: ast.BoolOp, values: list[ast.expr]) -> ast.expr:
        name = "and_" if isinstance(node.op, ast.And) else "or_"
        result = values.pop()
        for value in reversed(values):
            result = runtime_call(name, node, value, thunk(result))
        return result

    def _statement(
        self, name: str, node: ast.stmt, functions: list[ast.FunctionDef], *args: ast.expr
    ) -> list[ast.stmt]:
        call = runtime_call(name, node, *(load(function.name) for function in functions), *args)
        return [*functions, ast.copy_location(ast.Expr(call), call)]

    def _stop_flag(self, node: ast.stmt) -> ast.expr:
        flag = self._scopes[-1].stop_flags.get(node)
        return thunk(load(flag) if flag else ast.Constant(False))

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        if self._scopes[-1].is_generator:
            return self.generic_visit(node)
        needed = self._read_elsewhere(node)
        branches = [
            self._function("if", node.body, node),
            self._function("else", node.orelse, node),
        ]
        return self._statement("if_", node, branches, self._test(node.test), needed)

    def visit_While(self, node: ast.While) -> ast.AST | list[ast.stmt]:
        if self._scopes[-1].is_generator:
            return self.generic_visit(node)
        needed = self._read_elsewhere(node)
        test = self._function("test", [ast.Expr(node.test)], node)
        converted = test.body.pop()
        assert isinstance(converted, ast.Expr)
        test.body.append(ast.Return(converted.value))
        body = self._function("while", node.body, node)
        return self._statement("while_", node, [test, body], self._stop_flag(node), needed)

    def visit_For(self, node: ast.For) -> ast.AST | list[ast.stmt]:
        if self._scopes[-1].is_generator:
            return self.generic_visit(node)
        needed = self._read_elsewhere(node)
        bind = ast.copy_location(ast.Assign([node.target], load(f"{RUNTIME}_item")), node.target)
        body = self._function("for", [bind, *node.body], node)
        items = self._expression(node.iter)
        return self._statement("for_", node, [body], items, self._stop_flag(node), needed)

    def visit_ListComp(self, node: ast.ListComp) -> ast.AST:
        self.generic_visit(node)
        if contains([node], *_TIED_TO_FRAME):
            return node
        items, node.generators[0].iter = node.generators[0].iter, load(f"{RUNTIME}_items")
        return runtime_call("collect", node, thunk(node, f"{RUNTIME}_items"), items)

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        if contains([node.body, node.orelse], *_TIED_TO_FRAME):
            return self.generic_visit(node)
        branches = [thunk(self._expression(branch)) for branch in (node.body, node.orelse)]
        return runtime_call("choose", node, self._test(node.test), *branches)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        if contains(node.values[1:], *_TIED_TO_FRAME):
            return self.generic_visit(node)
        return self._short_circuit(node, [self._expression(value) for value in node.values])

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not):
            return runtime_call("not_", node, self._test(node.operand))
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if len(node.ops) == 1 and isinstance(node.ops[0], ast.Eq | ast.NotEq):
            sides = self._expression(node.left), self._expression(node.comparators[0])
            return runtime_call("eq" if isinstance(node.ops[0], ast.Eq) else "ne", node, *sides)
        if len(node.ops) == 1 or contains([node], *_TIED_TO_FRAME):
            return self.generic_visit(node)
        links: list[ast.expr] = []
        for operator, operand in zip(node.ops, node.comparators, strict=True):
            comparison = ast.Compare(load("left"), [operator], [load("right")])
            links += [thunk(comparison, "left", "right"), thunk(self._expression(operand))]
        return runtime_call("chain", node, self._expression(node.left), *links)

    def visit_Assert(self, node: ast.Assert) -> ast.AST | list[ast.stmt]:
        error = ast.Call(load("AssertionError"), [node.msg] if node.msg else [], [])
        failure = ast.copy_location(ast.Raise(ast.copy_location(error, node)), node)
        test = ast.copy_location(ast.UnaryOp(ast.Not(), node.test), node)
        return self.visit_If(ast.copy_location(ast.If(test, [failure], []), node))

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        if node.exc is not None:  # The exception is built as it is, whatever its class does.
            node.exc = runtime_call("raised", node, node.exc)
        return node

    def visit_Try(self, node: ast.Try) -> list[ast.stmt]:
        recovers = any(not isinstance(handler.body[-1], ast.Raise) for handler in node.handlers)
        self.generic_visit(node)
        for handler in node.handlers:
            handler.body[:0] = statements(f"{RUNTIME}.caught()", handler)
        check = f"{RUNTIME}.effect('a graph cannot catch exceptions')" if recovers else ""
        return [*statements(check, node), node]

    def visit_withitem(self, node: ast.withitem) -> ast.AST:
        self.generic_visit(node)
        node.context_expr = runtime_call("context", node.context_expr, node.context_expr)
        return node

    # Calls, reads and writes

    def _callee(self, node: ast.expr) -> ast.expr:
        return runtime_call("callee", node, self._expression(node))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        function, receiver = node.func, self._scopes[-1].receiver
        name = function.id if isinstance(function, ast.Name) else None
        if name == "super" and not node.args and receiver:
            node.args = [load("__class__"), load(receiver)]
            return node
        node.func = ast.Constant(None)
        self.generic_visit(node)
        node.func = function if name in _FRAME_READERS else self._callee(function)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if self._class_name and node.attr.startswith("__") and not node.attr.endswith("__"):
            node.attr = f"_{self._class_name}{node.attr}"
        owner, name = self._expression(node.value), ast.Constant(node.attr)
        if isinstance(node.ctx, ast.Load):
            return runtime_call("attribute", node, owner, name)
        node.value = runtime_call("writable", node, owner, name)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        name = "indexable" if isinstance(node.ctx, ast.Load) else "writable"
        node.value = runtime_call(name, node, node.value)
        return node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        node.value = runtime_call("formatted", node, self._expression(node.value))
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        self.generic_visit(node)
        if not isinstance(node.target, ast.Name):
            return [node]
        name = node.target.id
        return [*statements(f"{name} = {RUNTIME}.augmentable({name})", node), node]

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        """A name that is `nonlocal` may not be annotated."""
        if node.value is None:
            return self._drop(node)
        return self.generic_visit(ast.copy_location(ast.Assign([node.target], node.value), node))
