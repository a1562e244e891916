"""Operations that find positions, or read and replace the elements at given ones."""

from __future__ import annotations

from typing import Any

from paddle._graph.formats.program import Var
from paddle.onnx._builder import Builder, Value, rule


@rule("index_select")
def _index_select(b: Builder, x: Value, index: Value, *, axis: int) -> Value:
    return b.Gather(x, index, axis=axis)


@rule("gather_nd")
def _gather_nd(b: Builder, x: Value, index: Value) -> Value:
    return b.GatherND(x, b.cast(index, "int64"))


@rule("take_along_axis")
def _take_along_axis(b: Builder, x: Value, index: Value, *, axis: int) -> Value:
    return b.GatherElements(x, index, axis=axis)


@rule("one_hot")
def _one_hot(b: Builder, x: Value, count: Value) -> Value:
    classes = b.Range(0, b.scalar(count, "int64"), 1)
    return b.cast(b.Equal(b.Unsqueeze(b.cast(x, "int64"), [-1]), classes), "float32")


@rule("put_along_axis")
def _put_along_axis(
    b: Builder, x: Value, index: Value, values: Value, *, axis: int, reduce: str
) -> Value:
    if reduce == "assign":
        return b.ScatterElements(x, index, values, axis=axis)
    b.require(16)
    return b.ScatterElements(x, index, values, axis=axis, reduction=reduce)


@rule("masked_select")
def _masked_select(b: Builder, x: Value, mask: Value) -> Value:
    return b.Compress(b.Expand(x, b.Shape(mask)), b.Reshape(b.Expand(mask, b.Shape(x)), [-1]))


@rule("nonzero")
def _nonzero(b: Builder, x: Value) -> Value:
    return b.Transpose(b.NonZero(b.cast(x, "bool")))


def origins(b: Builder, repeats: Value) -> Value:
    """Each position of a vector, as many times as the vector says there."""
    repeats = b.cast(repeats, "int64")
    most = b.reduce("Max", b.Concat(repeats, [0], axis=0), [0], keepdim=False)
    return b.Gather(b.NonZero(b.Less(b.Range(0, most, 1), b.Unsqueeze(repeats, [1]))), 0)


@rule("repeat_interleave")
def _repeat_evenly(b: Builder, x: Value, *, repeats: int, axis: int) -> Value:
    return b.Gather(x, b.Div(b.Range(0, b.Mul(b.size(x, axis), repeats), 1), repeats), axis=axis)


@rule("repeat_interleave_with_tensor_index")
def _repeat(b: Builder, x: Value, repeats: Value, *, axis: int) -> Value:
    return b.Gather(x, origins(b, repeats), axis=axis)


@rule("searchsorted")
def _searchsorted(b: Builder, sequence: Value, values: Value, *, right: bool, like: Var) -> Value:
    edges = b.Unsqueeze(sequence, [-2]) if sequence.rank > 1 else sequence
    (is_later,) = b.node(
        "Greater" if right else "GreaterOrEqual", 1, edges, b.Unsqueeze(values, [-1])
    )
    return b.reduce("Sum", b.cast(b.Not(is_later), like.dtype or "int64"), [-1], keepdim=False)


@rule("unique")
def _unique(b: Builder, x: Value, *, axis: list[int], dtype: str) -> Any:
    values, *extras = b.node("Unique", 4, b.cast(x, "int64"), axis=axis[0] if axis else None)
    return b.cast(values, x.dtype), *(b.cast(extra, dtype) for extra in extras)
