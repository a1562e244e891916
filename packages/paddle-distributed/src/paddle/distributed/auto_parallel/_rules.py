"""Which axes of its arguments an operator can work on in parts.

A rule labels the axes of each tensor argument and of the result, as `einsum` does. Axes with the
same label are cut alike; a label that the result lacks is summed over; `None` must stay whole.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

from paddle import Tensor

Labels: TypeAlias = Sequence[Hashable]
Arguments: TypeAlias = dict[str, Any]


class Pattern(NamedTuple):
    operands: dict[str, Labels]
    result: Labels
    averages: bool = False


Rule: TypeAlias = Callable[[Arguments], Pattern | None]
RULES: dict[str, Rule] = {}


def rule(names: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(names.split(), function))
        return function

    return register


def _broadcast(shape: Sequence[int], *others: Sequence[int]) -> list[int | None]:
    """Axes are labelled from the end; one that is stretched stays whole."""
    return [
        None if shape[axis] == 1 and any(len(o) >= -axis and o[axis] != 1 for o in others) else axis
        for axis in range(-len(shape), 0)
    ]


@rule(
    """abs add assign cast clip clone cos detach divide dropout elu equal erf exp gelu greater_equal
    greater_than hardsigmoid hardswish isfinite leaky_relu less_equal less_than log logical_and
    logical_not logical_or masked_fill maximum minimum neg not_equal ones_like pow reciprocal relu
    relu6 rsqrt scale sigmoid sign silu sin softplus sqrt square subtract multiply swish tanh where
    zeros_like"""
)
def _elementwise(arguments: Arguments) -> Pattern | None:
    shapes = {name: x.shape for name, x in arguments.items() if isinstance(x, Tensor)}
    if arguments.get("axis") is not None or ("condition" in shapes and arguments["x"] is None):
        return None
    operands: dict[str, Labels] = {k: _broadcast(s, *shapes.values()) for k, s in shapes.items()}
    return Pattern(operands, range(-max(map(len, shapes.values())), 0))


@rule("matmul bmm mm")
def _product(arguments: Arguments) -> Pattern | None:
    (left, x), (right, y) = list(arguments.items())[:2]
    if min(x.ndim, y.ndim) < 2:
        return None
    batches = x.shape[:-2], y.shape[:-2]
    rows = [*_broadcast(batches[0], *batches), *("km" if arguments.get("transpose_x") else "mk")]
    columns = [*_broadcast(batches[1], *batches), *("nk" if arguments.get("transpose_y") else "kn")]
    return Pattern({left: rows, right: columns}, [*range(2 - max(x.ndim, y.ndim), 0), "m", "n"])


def _axes(axis: Any, rank: int) -> set[int]:
    given = [] if axis is None else axis if isinstance(axis, list | tuple) else [axis]
    return {int(each) + rank * (int(each) < 0) for each in given} or set(range(rank))


@rule("sum")
def _sum(arguments: Arguments) -> Pattern:
    every = range(arguments["x"].ndim)
    gone = _axes(arguments["axis"], len(every))
    result = [None if a in gone else a for a in every if arguments["keepdim"] or a not in gone]
    return Pattern({"x": every}, result)


@rule("mean")
def _mean(arguments: Arguments) -> Pattern | None:
    return (pattern := _sum(arguments)) and pattern._replace(averages=True)


@rule("transpose")
def _transpose(arguments: Arguments) -> Pattern | None:
    rank, perm = arguments["x"].ndim, arguments["perm"]
    is_plain = isinstance(perm, list | tuple) and len(perm) == rank
    return Pattern({"x": range(rank)}, [axis % rank for axis in perm]) if is_plain else None


def _apart_from(whole: set[int], x: Tensor) -> Pattern:
    labels = [None if axis in whole else axis for axis in range(x.ndim)]
    return Pattern({"x": labels}, labels)


@rule("softmax log_softmax")
def _along_one_axis(arguments: Arguments) -> Pattern | None:
    x, axis = arguments["x"], arguments["axis"]
    return None if axis is None else _apart_from(_axes(axis, x.ndim), x)


@rule("layer_norm")
def _layer_norm(arguments: Arguments) -> Pattern:
    x, shape = arguments["x"], arguments["normalized_shape"]
    return _apart_from(
        set(range(x.ndim - (1 if isinstance(shape, int) else len(shape)), x.ndim)), x
    )


@rule("conv1d conv2d conv3d avg_pool2d max_pool2d adaptive_avg_pool2d group_norm interpolate")
def _sample_by_sample(arguments: Arguments) -> Pattern | None:
    x = arguments["x"]
    return None if arguments.get("return_mask") else _apart_from(set(range(1, x.ndim)), x)


@rule("embedding")
def _embedding(arguments: Arguments) -> Pattern | None:
    ids = range(arguments["x"].ndim)
    is_plain = arguments.get("max_norm") is None and not arguments.get("scale_grad_by_freq")
    return Pattern({"x": ids, "weight": [None, "n"]}, [*ids, "n"]) if is_plain else None


@rule("scaled_dot_product_attention")
def _attention(arguments: Arguments) -> Pattern | None:
    labels = "batch", None, "heads", None
    is_plain = arguments["attn_mask"] is None and arguments["query"].ndim == len(labels)
    return Pattern(dict.fromkeys(("query", "key", "value"), labels), labels) if is_plain else None
