"""Operations that make tensors, or move their elements."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from paddle.onnx._builder import END, Builder, Value, rule

_LARGEST_SPELT_OUT = 64


@rule("0.combine")
def _combine(b: Builder, *items: Value) -> list[Value]:
    return list(items)


@rule("0.split")
def _unpack(b: Builder, items: list[Value]) -> Any:
    return tuple(items)


@rule("full")
def _full(b: Builder, *, shape: list[int], value: float, dtype: str) -> Value:
    if math.prod(shape) <= _LARGEST_SPELT_OUT:
        return b.constant(np.full(shape, value), dtype)
    return b.Expand(b.constant(value, dtype), shape)


@rule("full_int_array")
def _integers(b: Builder, *, value: list[int]) -> Value:
    return b.constant(value, "int64")


@rule("full_with_tensor")
def _full_with_tensor(b: Builder, value: Value, shape: Value) -> Value:
    return b.Expand(b.scalar(value), shape)


@rule("arange")
def _arange(b: Builder, *bounds: Value) -> Value:
    return b.Range(*map(b.scalar, bounds))


@rule("shape64")
def _shape(b: Builder, x: Value) -> Value:
    return b.Shape(x)


@rule("reshape")
def _reshape(b: Builder, x: Value, shape: Value) -> Value:
    return b.Reshape(x, shape)


@rule("expand")
def _expand(b: Builder, x: Value, shape: Value) -> Value:
    return b.Expand(x, b.Abs(shape))  # Paddle's -1 keeps a size, as 1 does here.


@rule("tile")
def _tile(b: Builder, x: Value, repeats: Value) -> Value:
    extra = repeats.shape[0] - x.rank
    padded = b.Concat([1] * -extra, repeats, axis=0) if extra < 0 else repeats
    return b.Tile(b.Unsqueeze(x, list(range(extra))) if extra > 0 else x, padded)


@rule("flatten")
def _flatten(b: Builder, x: Value, *, start_axis: int, stop_axis: int) -> Value:
    rest = b.Slice(b.Shape(x), [stop_axis + 1], [END])
    return b.Reshape(x, b.Concat([0] * start_axis + [-1], rest, axis=0))


@rule("transpose")
def _transpose(b: Builder, x: Value, *, perm: list[int]) -> Value:
    return b.Transpose(x, perm=perm or None)


@rule("squeeze")
def _squeeze(b: Builder, x: Value, axes: Value) -> Value:
    if not axes.known():
        return b.Squeeze(x)
    ones = [axis for axis in axes.known() if x.rank and x.shape[axis] in (1, -1)]
    return b.Squeeze(x, ones) if ones else x


@rule("unsqueeze")
def _unsqueeze(b: Builder, x: Value, axes: Value) -> Value:
    for axis in axes.known():  # Each counts in the result of the one before.
        x = b.Unsqueeze(x, [axis])
    return x


@rule("concat")
def _concat(b: Builder, parts: list[Value], axis: Value) -> Value:
    return b.Concat(*parts, axis=axis.known()[0])


@rule("stack")
def _stack(b: Builder, parts: list[Value], *, axis: int) -> Value:
    return b.Concat(*(b.Unsqueeze(part, [axis]) for part in parts), axis=axis)


@rule("split")
def _split(b: Builder, x: Value, sizes: Value, along: Value) -> list[Value]:
    (axis,) = along.known()
    rest = b.Sub(b.size(x, axis), b.reduce("Sum", b.Max(sizes, 0), [0]))
    filled = b.Where(b.Less(sizes, 0), rest, sizes)
    return b.node("Split", sizes.shape[0], x, filled, axis=axis)


@rule("split_with_num")
def _split_evenly(b: Builder, x: Value, axis: Value, *, num: int) -> list[Value]:
    count = {"num_outputs": num} if b.opset >= 18 else {}
    return b.node("Split", num, x, axis=axis.known()[0], **count)


@rule("slice")
def _slice(
    b: Builder, x: Value, starts: Value, ends: Value, *, axes: list[int], decrease_axis: list[int]
) -> Value:
    cut = b.Slice(x, starts, ends, axes)
    return b.Squeeze(cut, decrease_axis) if decrease_axis else cut


@rule("strided_slice")
def _strided_slice(
    b: Builder, x: Value, starts: Value, ends: Value, steps: Value, *, axes: list[int]
) -> Value:
    return b.Slice(x, starts, ends, axes, steps)


@rule("set_value_with_tensor")
def _set_value(
    b: Builder, x: Value, value: Value, *bounds: Value, axes: list[int], decrease_axes: list[int]
) -> Value:
    positions = b.Reshape(b.Range(0, b.Size(x), 1), b.Shape(x))
    chosen = b.Slice(positions, bounds[0], bounds[1], axes, bounds[2])
    chosen = b.Squeeze(chosen, decrease_axes) if decrease_axes else chosen
    flat = (b.Reshape(z, [-1]) for z in (x, chosen, b.Expand(value, b.Shape(chosen))))
    return b.Reshape(b.ScatterElements(*flat), b.Shape(x))


@rule("flip")
def _flip(b: Builder, x: Value, *, axis: list[int]) -> Value:
    return b.Slice(x, [-1] * len(axis), [-END] * len(axis), axis, [-1] * len(axis))


@rule("roll")
def _roll(b: Builder, x: Value, shifts: Value, *, axis: list[int]) -> Value:
    rolled = x if axis else b.Reshape(x, [-1])
    for number, each in enumerate(axis or [0]):
        cut = b.Mod(b.Neg(b.Gather(shifts, [number])), b.size(rolled, each))
        halves = b.Slice(rolled, cut, [END], [each]), b.Slice(rolled, [0], cut, [each])
        rolled = b.Concat(*halves, axis=each)
    return rolled if axis else b.Reshape(rolled, b.Shape(x))


@rule("tril triu")
def _triangle(b: Builder, x: Value, *, kind: str, diagonal: int) -> Value:
    rows, columns = (b.Range(0, b.size(x, axis), 1) for axis in (-2, -1))
    edge = b.Unsqueeze(b.Add(rows, diagonal), [1])
    kept = b.LessOrEqual(columns, edge) if kind == "tril" else b.GreaterOrEqual(columns, edge)
    return b.And(kept, x) if x.dtype == "bool" else b.Where(kept, x, b.constant(0, x.dtype))


@rule("numel")
def _numel(b: Builder, x: Value) -> Value:
    return b.Size(x)


@rule("diagonal")
def _diagonal(b: Builder, x: Value, *, offset: int, axis1: int, axis2: int) -> Value:
    others = [axis for axis in range(x.rank) if axis not in (axis1, axis2)]
    flat = b.Reshape(b.Transpose(x, perm=[*others, axis1, axis2]), [0] * len(others) + [-1])
    row, column, width = max(-offset, 0), max(offset, 0), b.size(x, axis2)
    steps = b.Range(0, b.Min(b.Sub(b.size(x, axis1), row), b.Sub(width, column)), 1)
    return b.Gather(flat, b.Add(b.Mul(b.Add(steps, row), width), b.Add(steps, column)), axis=-1)


@rule("gaussian")
def _normal(b: Builder, shape: Value, *, mean: float, std: float, dtype: str) -> Value:
    return b.cast(b.RandomNormalLike(b.ConstantOfShape(shape), mean=mean, scale=std), dtype)


@rule("uniform")
def _uniform(b: Builder, shape: Value, low: Value, high: Value, *, dtype: str) -> Value:
    bounds = {"low": low.known()[0], "high": high.known()[0]}
    return b.cast(b.RandomUniformLike(b.ConstantOfShape(shape), **bounds), dtype)
