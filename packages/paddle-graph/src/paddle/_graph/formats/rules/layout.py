"""Rules for the operations that rearrange, select and assign elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import paddle
from paddle._graph.formats.importer import Importer, register
from paddle._graph.formats.program import Operation
from paddle._graph.formats.rules.creation import constant
from paddle._graph.formats.rules.declare import Operand, direct, integer, ints, rank, rule
from paddle._graph.ir import Value
from paddle.tensor._indexing import getitem, setitem

direct("concat", paddle.concat, "x", "axis:int")
direct("diag", paddle.diag, "x", "offset=", "padding_value=")
direct("diagonal", paddle.diagonal, "x", "offset=", "axis1=", "axis2=")
direct("expand", paddle.expand, "x", "shape:ints")
direct("flatten", paddle.flatten, "x", "start_axis=", "stop_axis=")
direct("flip", paddle.flip, "x", "axis=")
direct("gather", paddle.gather, "x", "index", "axis:int")
direct("gather_nd", paddle.gather_nd, "x", "index")
direct("index_put", paddle.index_put, "x", "indices", "value", "accumulate=")
direct("index_put_", paddle.index_put_, "x", "indices", "value", "accumulate=")
direct("index_sample", paddle.index_sample, "x", "index")
direct("index_select", paddle.index_select, "x", "index", "axis=")
direct("masked_fill", paddle.masked_fill, "x", "mask", "value")
direct("masked_select", paddle.masked_select, "x", "mask")
direct("repeat_interleave", paddle.repeat_interleave, "x", "repeats=", "axis=")
direct("repeat_interleave_with_tensor_index", paddle.repeat_interleave, "x", "repeats", "axis=")
direct("reshape", paddle.reshape, "x", "shape:ints")
direct("scatter", paddle.scatter, "x", "index", "updates", "overwrite=")
direct("scatter_nd_add", paddle.scatter_nd_add, "x", "index", "updates")
direct("squeeze", paddle.squeeze, "x", "axis:axes")
direct("stack", paddle.stack, "x", "axis=")
direct("tile", paddle.tile, "x", "repeat_times:ints")
direct("transpose", paddle.transpose, "x", "perm=")
direct("tril", paddle.tril, "x", "diagonal=")
direct("triu", paddle.triu, "x", "diagonal=")
direct("unsqueeze", paddle.unsqueeze, "x", "axis:ints")
direct("where", paddle.where, "condition", "x", "y")


@rule("tril_triu")
def _triangle(importer: Importer, x: Operand, *, diagonal: int, lower: bool) -> Value:
    return importer.call(paddle.tril if lower else paddle.triu, x, diagonal)


@rule("flatten2")
def _as_matrix(importer: Importer, x: Operand, *, axis: int = 1) -> Value:
    if axis == 0:
        return importer.call(paddle.reshape, x, [1, -1])
    if axis == rank(x):
        return importer.call(paddle.reshape, x, [-1, 1])
    return importer.call(paddle.flatten, importer.call(paddle.flatten, x, axis), 0, -2)


@rule("expand_as")
def _expand_as(importer: Importer, x: Operand, y: Operand, *, target_shape: list[int]) -> Value:
    if y is None:
        return importer.call(paddle.expand, x, target_shape)
    return importer.call(paddle.expand_as, x, y)


@rule("roll")
def _roll(importer: Importer, x: Operand, shifts: Operand, *, axis: list[int]) -> Value:
    return importer.call(paddle.roll, x, ints(shifts), axis or None)


@rule("take_along_axis")
def _take_along_axis(importer: Importer, x: Operand, indices: Operand, *, axis: int) -> Value:
    return importer.call(paddle.take_along_axis, x, indices, axis, broadcast=False)


@rule("put_along_axis")
def _put_along_axis(
    importer: Importer,
    x: Operand,
    indices: Operand,
    values: Operand,
    *,
    axis: int,
    reduce: str = "assign",
    include_self: bool = True,
) -> Value:
    arguments = x, indices, values, axis, reduce, include_self
    return importer.call(paddle.put_along_axis, *arguments, broadcast=False)


@register("1.split", "1.split_with_num")
def _split(importer: Importer, operation: Operation) -> Sequence[Any]:
    x, *sections, axis = importer.operands(operation)
    count = len(operation.results[0].items)
    parts = operation.attributes.get("num") or _scalars(importer, sections[0], count)
    return [importer.call_many(count, paddle.split, x, parts, integer(axis))]


@register("1.unbind", "1.unstack")
def _unbind(importer: Importer, operation: Operation) -> Sequence[Any]:
    count, axis = len(operation.results[0].items), operation.attributes["axis"]
    return [importer.call_many(count, paddle.unbind, *importer.operands(operation), axis)]


@rule("slice strided_slice")
def _slice(
    importer: Importer,
    x: Operand,
    *bounds: Operand,
    axes: list[int],
    decrease_axis: Sequence[int] = (),
) -> Value:
    if x.shape is None:
        raise NotImplementedError("it slices a tensor array")
    if len(bounds) == 2 and any(x.shape[axis] < 0 for axis in decrease_axis):
        # A slice of an open size may be empty, and then a tracer could not tell the rank.
        found = {"axes": axes, "decrease_axes": decrease_axis}
        found = {key: [axis % len(x.shape) for axis in each] for key, each in found.items()}
        return importer.call(getitem, x, _index(importer, (*bounds, [1] * len(axes)), found))
    function = paddle.slice if len(bounds) == 2 else paddle.strided_slice
    part = importer.call(function, x, axes, *map(ints, bounds))
    return importer.call(paddle.squeeze, part, list(decrease_axis)) if decrease_axis else part


def _scalars(importer: Importer, operand: Operand, count: int) -> list[Operand]:
    """Each of `count` integers on its own, as an int or a 0-d tensor."""
    found = ints(operand)
    if isinstance(found, Value):
        found = importer.call(paddle.flatten, found)
        return [importer.call(getitem, found, i) for i in range(count)]
    return [importer.call(paddle.reshape, n, []) if isinstance(n, Value) else n for n in found]


def _index(importer: Importer, bounds: Sequence[Operand], attributes: Any) -> tuple[Any, ...]:
    axes = attributes["axes"]
    columns = (_scalars(importer, bound, len(axes)) for bound in bounds)
    by_axis = {
        axis: start if axis in attributes.get("decrease_axes", ()) else slice(start, end, step)
        for axis, start, end, step in zip(axes, *columns, strict=True)
    }
    added = attributes.get("none_axes", [])
    if not all(0 <= axis < 64 for axis in (*axes, *added)):
        raise ValueError(f"the axes {[*axes, *added]} are out of range")
    index: list[Any] = []
    axis = result_axis = 0
    while by_axis or result_axis <= max(added, default=-1):
        if result_axis in added:
            index.append(None)
        else:
            index.append(by_axis.pop(axis, slice(None)))
            axis += 1
        result_axis += index[-1] is None or isinstance(index[-1], slice)
    return tuple(index)


@register("1.set_value", "1.set_value_", "1.set_value_with_tensor", "1.set_value_with_tensor_")
def _set_value(importer: Importer, operation: Operation) -> Sequence[Any]:
    x, *given, starts, ends, steps = importer.operands(operation)
    attributes = operation.attributes
    if given and given[0] is not None:
        value = given[0]
    else:
        dtype = operation.results[0].dtype or "float32"
        value = constant(attributes["values"], attributes["shape"], dtype)
        value = value.elements[0] if len(value.elements) == 1 else value
    if not operation.name.endswith("_"):
        x = importer.call(paddle.clone, x)
    importer.call(setitem, x, _index(importer, (starts, ends, steps), attributes), value)
    return [x]
