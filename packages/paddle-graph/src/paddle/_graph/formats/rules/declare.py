"""The two ways to declare a rule, and the conversions of operands that rules share."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from paddle._graph.formats.importer import Constant, Importer, register
from paddle._graph.formats.program import Operation
from paddle._graph.ir import Value

Operand = Any
"""A `Value`, a `Constant`, a list of those, a plain value, or None."""

Function = TypeVar("Function", bound=Callable[..., Any])


def rule(names: str) -> Callable[[Function], Function]:
    """Declare `function(importer, *operands, **attributes)` as the rule of some operations.

    It gets only the attributes that it names, and returns one result or a tuple of them.
    """

    def declare(function: Function) -> Function:
        wanted = inspect.getfullargspec(function).kwonlyargs

        @register(*(f"1.{name}" for name in names.split()))
        def apply(importer: Importer, operation: Operation) -> Sequence[Any]:
            given = {
                key: operation.attributes[key] for key in wanted if key in operation.attributes
            }
            results = function(importer, *importer.operands(operation), **given)
            return results if isinstance(results, tuple) else [results]

        return function

    return declare


def direct(name: str, function: Callable[..., Any], *arguments: str, results: int = 1) -> None:
    """Declare that an operation is one call of `function`.

    Args:
        name: The operation.
        function: Our operator.
        arguments: In their order, the operands: "x" is passed on by position, and "axis:ints" or
            "k:number" by keyword after that conversion. Then the attributes, as "keepdim=" if we
            spell it the same and as "axis=dim" if we do not.
        results: How many tensors the function returns.
    """
    operands = [argument.partition(":") for argument in arguments if "=" not in argument]
    attributes = [argument.split("=") for argument in arguments if "=" in argument]

    @register(f"1.{name}")
    def apply(importer: Importer, operation: Operation) -> Sequence[Any]:
        args, kwargs = [], {}
        for (key, _, kind), operand in zip(operands, importer.operands(operation), strict=True):
            if not kind:
                args.append(operand)
            elif operand is not None:
                kwargs[key] = _CONVERSIONS[kind](operand)
        for ours, theirs in attributes:
            if (theirs or ours) in operation.attributes:
                kwargs[ours] = operation.attributes[theirs or ours]
        if results == 1:
            return [importer.call(function, *args, **kwargs)]
        return importer.call_many(results, function, *args, **kwargs)


def number(operand: Operand) -> Operand:
    """A Python number, unless it is computed."""
    if isinstance(operand, Constant):
        (element,) = operand.elements
        return element
    return operand


def integer(operand: Operand) -> Operand:
    """An int, unless it is computed."""
    operand = number(operand)
    return int(operand) if isinstance(operand, float) else operand


def ints(operand: Operand) -> Operand:
    """A list of ints, in which some may be computed, unless it is computed as a whole."""
    if isinstance(operand, Constant):
        return [int(element) for element in operand.elements]
    return [integer(item) for item in operand] if isinstance(operand, list) else operand


def axes(operand: Operand) -> Operand:
    """Like `ints`, with None for the empty list, which means all axes."""
    return ints(operand) or None


def rank(operand: Value | Constant) -> int:
    """The number of axes, which unlike their sizes never varies."""
    if operand.shape is None:
        raise ValueError("a tensor is declared without a shape")
    return len(operand.shape)


_CONVERSIONS = {"number": number, "int": integer, "ints": ints, "axes": axes}
