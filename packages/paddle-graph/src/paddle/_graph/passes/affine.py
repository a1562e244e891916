"""Passes that move a constant scale and shift into the weights of the call before them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor
from paddle._graph.ir import Call, Graph, Value
from paddle._graph.passes.analysis import (
    all_blocks,
    arguments,
    mutable_values,
    operands,
    read_counts,
)

_CONVOLUTIONS = (F.conv1d, F.conv2d, F.conv3d)
_TRANSPOSED = (F.conv1d_transpose, F.conv2d_transpose, F.conv3d_transpose)

Arguments = dict[str, Any]
Merge = Callable[[Graph, Call, Arguments, Call, Arguments], bool]
"""Tries to make the first call do the work of the second too. The arguments of both hold a tensor
in the place of each constant."""


def _merge_pairs(graph: Graph, producers: tuple[Callable[..., Any], ...], merge: Merge) -> None:
    """Offer `merge` each call of one of `producers`, with the only call that reads its result."""
    reads, mutable = read_counts(graph), mutable_values(graph)

    def with_constants(call: Call) -> Arguments | None:
        if call.autocast is not None or (named := arguments(call)) is None:
            return None
        return {
            key: graph.captures.get(x, x) if isinstance(x, Value) and x not in mutable else x
            for key, x in named.items()
        }

    def absorbs(first: Call, second: Call) -> bool:
        ours, theirs = with_constants(first), with_constants(second)
        if ours is None or theirs is None or not merge(graph, first, ours, second, theirs):
            return False
        first.results = second.results
        return True

    for block in all_blocks(graph.body):
        candidates: dict[Value, Call] = {}
        kept = []
        for call in block.calls:
            first = next(
                (candidates[value] for value in operands(call) if value in candidates), None
            )
            if first is None or not absorbs(first, call):
                first = call
                kept.append(call)
            if first.function in producers and reads[first.results] == 1:
                candidates[first.results] = first
        block.calls = kept


def hold(graph: Graph, x: Tensor) -> Value:
    """Make `x` a constant of the graph."""
    value = Value(tuple(x.shape), x.dtype)
    graph.captures[value] = x
    return value


def _other_operand(named: Arguments, dtype: paddle.dtype) -> Tensor | None:
    """The constant that a binary call combines with the result before it."""
    constants = [named[key] for key in "xy" if isinstance(named[key], Tensor)]
    is_plain = len(constants) == 1 and constants[0].dtype == dtype and named.get("alpha", 1) == 1
    return constants[0] if is_plain else None


def _as_affine(
    call: Call, named: Arguments, dtype: paddle.dtype, sizes: list[int]
) -> tuple[Tensor | float, Tensor | float] | None:
    """The scale and shift that `call` applies to each channel, if that is all it does.

    `sizes` has a 1 for each axis of its input, except that of the channels.
    """
    if call.function in (paddle.add, paddle.multiply):
        other = _other_operand(named, dtype)
        if other is None or other.ndim > len(sizes):
            return None
        if any(n not in (1, size) for n, size in zip(other.shape[::-1], sizes[::-1], strict=False)):
            return None
        return (1.0, other.flatten()) if call.function is paddle.add else (other.flatten(), 0.0)
    if call.function is not F.batch_norm or named["training"] or named["use_global_stats"] is False:
        return None
    mean, variance = named["running_mean"], named["running_var"]
    weight, bias = named["weight"], named["bias"]
    channels = sizes[-1 if named["data_format"].endswith("C") else 1]
    for x in (mean, variance, *(x for x in (weight, bias) if x is not None)):
        if not isinstance(x, Tensor) or x.dtype != dtype or x.shape != [channels]:
            return None
    scale = (1.0 if weight is None else weight) / paddle.sqrt(variance + named["epsilon"])
    return scale, (0.0 if bias is None else bias) - mean * scale


def _merge_convolution(
    graph: Graph, first: Call, ours: Arguments, second: Call, theirs: Arguments
) -> bool:
    weight, bias, is_transposed = ours["weight"], ours["bias"], first.function in _TRANSPOSED
    if not isinstance(weight, Tensor) or isinstance(bias, Value) or weight.ndim < 3:
        return False
    if weight.dtype not in (paddle.float32, paddle.float64) or (
        is_transposed and ours["groups"] > 1
    ):
        return False
    channels = weight.shape[is_transposed]
    sizes = [1] * weight.ndim
    sizes[-1 if ours["data_format"].endswith("C") else 1] = channels
    if (affine := _as_affine(second, theirs, weight.dtype, sizes)) is None:
        return False
    scale, shift = affine
    if isinstance(scale, Tensor):
        if not paddle.isfinite(scale).all():  # Zeros among the weights would turn into NaN.
            return False
        weight = weight * scale.reshape([-1] + [1] * (weight.ndim - 1 - is_transposed))
    bias = (weight.new_zeros([channels]) if bias is None else bias) * scale + shift
    unchanged = arguments(first) or {}
    first.args = ()
    first.kwargs = unchanged | {"weight": hold(graph, weight), "bias": hold(graph, bias)}
    return True


def fold_into_convolutions(graph: Graph) -> None:
    """Fold batch norm, and constants that are added to or multiplied with each channel."""
    _merge_pairs(graph, _CONVOLUTIONS, _merge_convolution)


def fold_biases_into_transposed_convolutions(graph: Graph) -> None:
    """The part of `fold_into_transposed_convolutions` that leaves the weights as they are."""

    def merge(graph: Graph, first: Call, ours: Arguments, second: Call, theirs: Arguments) -> bool:
        is_bias = second.function is paddle.add
        return is_bias and _merge_convolution(graph, first, ours, second, theirs)

    _merge_pairs(graph, _TRANSPOSED, merge)


def fold_into_transposed_convolutions(graph: Graph) -> None:
    """Like `fold_into_convolutions`, for transposed ones without groups."""
    _merge_pairs(graph, _TRANSPOSED, _merge_convolution)


def _merge_product(
    graph: Graph, first: Call, ours: Arguments, second: Call, theirs: Arguments
) -> bool:
    weight = ours.get("y")
    if second.function is not paddle.add or not isinstance(weight, Tensor) or weight.ndim != 2:
        return False
    if ours["transpose_x"] or ours["transpose_y"] or not weight.is_floating_point():
        return False
    bias = _other_operand(theirs, weight.dtype)
    if bias is None or bias.shape != weight.shape[1:]:
        return False
    named = arguments(first) or {}
    first.function, first.kwargs = F.linear, {}
    first.args = named["x"], named["y"], hold(graph, bias)
    return True


def fold_into_products(graph: Graph) -> None:
    """Turn a product with a constant matrix, and the addition of a bias, into one `linear`."""
    _merge_pairs(graph, (paddle.matmul,), _merge_product)


def _scalar_operand(named: Arguments) -> tuple[Value, float] | None:
    """The two operands of a call that combines a float tensor with one finite constant."""
    variables = [named[key] for key in "xy" if isinstance(named[key], Value)]
    if len(variables) != 1 or variables[0].dtype not in (paddle.float32, paddle.float64):
        return None
    other = _other_operand(named, variables[0].dtype)
    if other is None or other._numel != 1 or other.ndim > len(variables[0].shape or ()):
        return None
    return (variables[0], float(other)) if paddle.isfinite(other) else None


def fold_scalars(graph: Graph, into: Callable[..., Tensor] = paddle.scale) -> None:
    """Turn `x * a + b`, for constants of one element, into one call `into(x, a, b)`."""

    def merge(graph: Graph, first: Call, ours: Arguments, second: Call, theirs: Arguments) -> bool:
        if second.function is not paddle.add:
            return False
        product, total = _scalar_operand(ours), _scalar_operand(theirs)
        if product is None or total is None:
            return False
        first.function, first.args, first.kwargs = into, (*product, total[1]), {}
        return True

    _merge_pairs(graph, (paddle.multiply,), merge)
