"""Two short ways to declare a rule: as one operation, or as a formula of other operators."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, overload

import numpy as np

import paddle
from paddle import Tensor
from paddle._graph.formats.exporter import Exporter, NoExactForm, Rule, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.program import Var
from paddle._graph.inference import Probes
from paddle._graph.ir import Graph, Value, leaves, map_leaves
from paddle._graph.pruning import pruned
from paddle._graph.tracer import Tracer, tracing


def directly(operator: Callable[..., Any], name: str, operands: str = "x", **kinds: type) -> None:
    """Declare that `operator` is one operation on floats, with attributes of the same names."""

    def rule(out: Exporter, like: Var, **given: Any) -> Var:
        need(make.is_float(like))
        named = {key: kind(given[key]) for key, kind in kinds.items()}
        if like.dtype == "float64":  # The file keeps an attribute as a float32.
            need(all(float(np.float32(value)) == value for value in named.values()))
        tensors = [make.tensor(out, given[key], like.dtype) for key in operands.split()]
        return out.emit(f"1.{name}", tensors, like, **named)

    rule.__annotations__ = dict.fromkeys(operands.split(), "Var | float") | dict.fromkeys(kinds, "")
    lowers(operator)(rule)


def composes(*operators: Callable[..., Any] | str) -> Callable[[Rule], Rule]:
    """Declare a formula for operators that Paddle has no exact operation for.

    It takes their arguments as a rule does, with `Tensor` in the place of `Var`. An open size is
    a 0-d tensor, and the results are cast to the dtypes of the operator's.
    """

    def declare(formula: Rule) -> Rule:
        def rule(out: Exporter, like: Any, **given: Any) -> Any:
            return inlined(out, like, formula, **given)

        hints = formula.__annotations__
        rule.__annotations__ = {key: hint.replace("Tensor", "Var") for key, hint in hints.items()}
        lowers(*operators)(rule)
        return formula

    return declare


def traced(out: Exporter, formula: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Add the operations for the calls that `formula` makes, and return its results as `Var`s."""
    tracer = Tracer(has_symbolic_sizes=True)
    given: dict[Value, Var] = {}

    def stand_in(leaf: Any) -> Any:
        if not isinstance(leaf, Var):
            return leaf
        need("complex" not in (leaf.dtype or ""))
        probes = Probes.of_spec(make.dims(leaf), getattr(paddle, leaf.dtype or ""))
        variable = tracer.add_parameter(probes)
        given[variable.value] = leaf
        return variable

    with tracing(tracer), paddle.enable_grad():
        args, kwargs = map_leaves(stand_in, (args, kwargs))
        try:
            tracer.graph.body.results = tracer.values(formula(*args, **kwargs))
        except (IndexError, RuntimeError, TypeError, ValueError) as error:
            raise NoExactForm from error  # It may need what is known only as the model runs.
    return out.inline(Graph(pruned(tracer.graph.body), tracer.graph.captures), given)


@overload
def inlined(
    out: Exporter, like: Var, formula: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Var: ...
@overload
def inlined(
    out: Exporter, like: Sequence[Any], formula: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> list[Var]: ...
def inlined(
    out: Exporter, like: Any, formula: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    """Like `traced`, for a formula that gives the results which `like` describes."""
    given = leaves((args, kwargs))
    results = []
    wanted = [var for var in leaves(like) if var is not None]
    for var, result in zip(wanted, leaves(traced(out, formula, *args, **kwargs)), strict=True):
        need(len(make.dims(result)) == len(make.dims(var)))
        if not any(result is leaf for leaf in given):
            result.shape = var.shape
        results.append(make.cast(out, result, var.dtype))
    return results[0] if isinstance(like, Var) else results


def widened(x: Tensor) -> Tensor:
    """`x` with the precision in which our operators accumulate."""
    return x.astype("float32") if x.dtype in (paddle.float16, paddle.bfloat16) else x


def are_known_equal(first: Any, second: Any) -> bool:
    """Whether two sizes are fixed, and the same."""
    return isinstance(first, int) and isinstance(second, int) and first == second


def either(condition: Any, first: Any, second: Any) -> Any:
    """One of two sizes, by a comparison of sizes that may be open."""
    if not isinstance(condition, Tensor):
        return first if condition else second
    return second + condition.astype("int64") * (first - second)


def as_size(number: Any) -> Any:
    """An integer as it is, or a tensor of one element as a 0-d int64."""
    if not isinstance(number, Tensor):
        return int(number)
    return (number.reshape([]) if number.ndim else number).astype("int64")


def as_sizes(numbers: Any) -> list[Any]:
    """The items of a vector or of a sequence, each by `as_size`."""
    if isinstance(numbers, Tensor) and numbers.ndim:
        numbers = [numbers[place] for place in range(len(numbers))]
    return [as_size(number) for number in make.listed(numbers)]


def expanded(x: Tensor, shape: Any) -> Tensor:
    """`x` broadcast to `shape`, by no call if it is known to have that shape."""
    is_same = x.ndim == len(shape) and all(map(are_known_equal, x.shape, shape))
    return x if is_same else x.expand(shape)
