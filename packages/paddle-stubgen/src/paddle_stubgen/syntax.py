"""Small operations on syntax trees."""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable


def stub_body(docstring: str | None, indent: int) -> list[ast.stmt]:
    """The body of a stub: its docstring up to the examples, or an ellipsis."""
    text = (docstring or "").partition("\nExamples:")[0].strip()
    if "\n" in text:
        text = f"{text}\n".replace("\n", "\n" + " " * indent)
    return [ast.Expr(ast.Constant(text or ...))]


def expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def hide_computed_defaults(arguments: ast.arguments) -> None:
    """Replace each default that is not a literal by an ellipsis."""

    def shown(default: ast.expr) -> ast.expr:
        try:
            ast.literal_eval(default)
        except ValueError:
            return ast.Constant(...)
        return default

    arguments.defaults = [shown(default) for default in arguments.defaults]
    arguments.kw_defaults = [default and shown(default) for default in arguments.kw_defaults]


def rename_in_annotations(tree: ast.AST, rename: Callable[[str], str]) -> None:
    """Replace each bare name in the annotations under `tree` by a dotted one."""

    class Renamer(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return expression(rename(node.id))

    for node in list(ast.walk(tree)):
        for field in ("annotation", "returns"):
            if annotation := getattr(node, field, None):
                # A copy, since overloads may share an annotation.
                setattr(node, field, Renamer().visit(copy.deepcopy(annotation)))
