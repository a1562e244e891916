"""Operators that make tensors, or rearrange their elements."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Integral
from typing import Any

import paddle
from paddle._graph.formats.exporter import ANYWHERE, Exporter, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.lowering.operands import as_dtype, as_longs, dims, plain_ints
from paddle._graph.formats.program import Var
from paddle._graph.ir import leaves
from paddle.tensor._indexing import getitem, setitem

_END = 2**31 - 1


@lowers(paddle.full)
def _full(out: Exporter, like: Var, shape: Var | Any, fill_value: Var | float, dtype: Any) -> Var:
    if not any(isinstance(leaf, Var) for leaf in leaves((shape, fill_value))):
        return make.full(out, fill_value, like.dtype, plain_ints(shape))
    operands = [make.tensor(out, fill_value, like.dtype), make.ints(out, shape)]
    return out.emit("1.full_with_tensor", operands, like, dtype=as_dtype(like.dtype))


@lowers(paddle.full_like)
def _full_like(out: Exporter, like: Var, x: Var, fill_value: Var | float, dtype: Any) -> Var:
    return _full(out, like, make.shape_of(out, x) if dims(x) else [], fill_value, dtype)


def _fill_with(number: int, by_shape: Any, by_example: Any) -> None:
    @lowers(by_shape)
    def of_shape(out: Exporter, like: Var, shape: Var | Any, dtype: Any) -> Var:
        return _full(out, like, shape, number, dtype)

    @lowers(by_example)
    def of_example(out: Exporter, like: Var, x: Var, dtype: Any) -> Var:
        return _full_like(out, like, x, number, dtype)


_fill_with(0, paddle.zeros, paddle.zeros_like)
_fill_with(1, paddle.ones, paddle.ones_like)


@lowers(paddle.arange)
def _arange(
    out: Exporter, like: Var, start: Var | int, end: Var | int | None, step: Var | int, dtype: Any
) -> Var:
    bounds = [0, start, step] if end is None else [start, end, step]
    need(all(not make.is_float(x) if isinstance(x, Var) else x == int(x or 0) for x in bounds))
    operands = [make.ints(out, [x if isinstance(x, Var) else int(x or 0)]) for x in bounds]
    whole = make.typed(like, "int64")
    whole = out.emit("1.arange", operands, whole, dtype=as_dtype("int64"), place=ANYWHERE)
    return make.cast(out, whole, like.dtype)


@lowers(paddle.to_tensor)
def _to_tensor(out: Exporter, like: Var, data: Var | Any, dtype: Any) -> Var:
    if isinstance(data, Var):
        return out.detached(make.cast(out, data, like.dtype))
    need(not any(isinstance(leaf, Var) for leaf in leaves(data)))
    return out.store(paddle.to_tensor(data, like.dtype), "constant")


@lowers(paddle.Tensor.contiguous)
def _contiguous(out: Exporter, like: Var, self: Var) -> Var:
    return self


@lowers(paddle.assign, paddle.clone)
def _copy(out: Exporter, like: Var, x: Var | Any) -> Var:
    return out.emit("1.assign", [x], like) if isinstance(x, Var) else _to_tensor(out, like, x, None)


@lowers(paddle.cast)
def _cast(out: Exporter, like: Var, x: Var, dtype: Any) -> Var:
    return make.cast(out, x, like.dtype)


@lowers(paddle.shape)
def _shape(out: Exporter, like: Var, input: Var) -> Var:
    return make.cast(out, make.shape_of(out, input), like.dtype)


@lowers(paddle.reshape)
def _reshape(out: Exporter, like: Var, x: Var, shape: Var | Any) -> Var:
    return out.emit("1.reshape", [x, make.ints(out, shape)], like)


@lowers(paddle.expand, paddle.broadcast_to)
def _expand(out: Exporter, like: Var, x: Var, shape: Var | Any) -> Var:
    return out.emit("1.expand", [x, make.ints(out, shape)], like)


@lowers(paddle.expand_as)
def _expand_as(out: Exporter, like: Var, x: Var, y: Var) -> Var:
    return _expand(out, like, x, make.shape_of(out, y))


@lowers(paddle.tile)
def _tile(out: Exporter, like: Var, x: Var, repeat_times: Var | Any) -> Var:
    return out.emit("1.tile", [x, make.ints(out, repeat_times)], like)


@lowers(paddle.flatten)
def _flatten(out: Exporter, like: Var, x: Var, start_axis: int, stop_axis: int) -> Var:
    rank = len(dims(x)) or 1
    return out.emit(
        "1.flatten", [x], like, start_axis=start_axis % rank, stop_axis=stop_axis % rank
    )


@lowers(paddle.unflatten)
def _unflatten(out: Exporter, like: Var, x: Var, axis: int, shape: list[Var | int]) -> Var:
    need(not isinstance(shape, Var))
    axis %= len(dims(x))
    after = [
        make.take(out, make.shape_of(out, x), 0, place) if size == -1 else size
        for place, size in enumerate(dims(x)[axis + 1 :], axis + 1)
    ]
    return _reshape(out, like, x, [*[0] * axis, *shape, *after])  # 0 keeps a size.


@lowers(paddle.transpose)
def _transpose(out: Exporter, like: Var, x: Var, perm: Any) -> Var:
    return out.emit("1.transpose", [x], like, perm=[a % len(dims(x)) for a in plain_ints(perm)])


@lowers(paddle.permute)
def _permute(out: Exporter, like: Var, input: Var, dims: Any) -> Var:
    return _transpose(out, like, input, dims)


@lowers(paddle.t)
def _t(out: Exporter, like: Var, input: Var) -> Var:
    return _transpose(out, like, input, [1, 0]) if len(dims(input)) == 2 else input


@lowers(paddle.moveaxis)
def _moveaxis(out: Exporter, like: Var, x: Var, source: Any, destination: Any) -> Var:
    rank = len(dims(x))
    old, new = ([axis % rank for axis in plain_ints(axes)] for axes in (source, destination))
    order = [axis for axis in range(rank) if axis not in old]
    for place, axis in sorted(zip(new, old, strict=True)):
        order.insert(place, axis)
    return _transpose(out, like, x, order)


@lowers(paddle.view)
def _view(out: Exporter, like: Var, x: Var, shape_or_dtype: Var | Any) -> Var:
    return _reshape(out, like, x, shape_or_dtype)


@lowers(paddle.squeeze)
def _squeeze(out: Exporter, like: Var, x: Var, axis: Any) -> Var:
    return out.emit("1.squeeze", [x, make.ints(out, [] if axis is None else axis)], like)


@lowers(paddle.unsqueeze)
def _unsqueeze(out: Exporter, like: Var, x: Var, axis: Any) -> Var:
    return out.emit("1.unsqueeze", [x, make.ints(out, axis)], like)


def _of_one_dtype(out: Exporter, like: Var, parts: list[Var]) -> Var:
    need(isinstance(parts, list | tuple))
    return make.combine(out, [make.tensor(out, part, like.dtype) for part in parts])


@lowers(paddle.concat)
def _concat(out: Exporter, like: Var, x: list[Var], axis: int) -> Var:
    return out.emit("1.concat", [_of_one_dtype(out, like, x), make.scalar(out, axis)], like)


@lowers(paddle.stack)
def _stack(out: Exporter, like: Var, x: list[Var], axis: int) -> Var:
    return out.emit("1.stack", [_of_one_dtype(out, like, x)], like, axis=int(axis))


@lowers(paddle.split)
def _split(out: Exporter, like: list[Var], x: Var, num_or_sections: Any, axis: int) -> list[Var]:
    parts, along = Var(kind="list", items=tuple(like)), make.scalar(out, axis % len(dims(x)))
    if isinstance(num_or_sections, Integral):
        return make.unpack(out, out.emit("1.split_with_num", [x, along], parts, num=len(like)))
    return make.unpack(out, out.emit("1.split", [x, make.ints(out, num_or_sections), along], parts))


@lowers(paddle.chunk)
def _chunk(out: Exporter, like: list[Var], x: Var, chunks: int, axis: int) -> list[Var]:
    need(dims(x)[axis] > 0 and dims(x)[axis] % chunks == 0)
    return _split(out, like, x, chunks, axis)


@lowers(paddle.unbind)
def _unbind(out: Exporter, like: list[Var], input: Var, axis: int) -> list[Var]:
    return [make.take(out, input, axis % len(dims(input)), index) for index in range(len(like))]


@lowers(paddle.unstack)
def _unstack(out: Exporter, like: list[Var], x: Var, axis: int, num: int | None) -> list[Var]:
    return _unbind(out, like, x, axis)


@lowers(paddle.flip)
def _flip(out: Exporter, like: Var, x: Var, axis: Any) -> Var:
    return out.emit("1.flip", [x], like, axis=plain_ints(axis))


@lowers(paddle.roll)
def _roll(out: Exporter, like: Var, x: Var, shifts: Var | Any, axis: Any) -> Var:
    axes = as_longs([] if axis is None else plain_ints(axis))
    return out.emit("1.roll", [x, make.ints(out, shifts)], like, axis=axes)


def _triangle(name: str) -> Callable[..., Var]:
    def rule(out: Exporter, like: Var, x: Var, diagonal: int) -> Var:
        return out.emit(name, [x], like, diagonal=int(diagonal))

    return rule


lowers(paddle.tril)(_triangle("1.tril"))
lowers(paddle.triu)(_triangle("1.triu"))


@lowers(paddle.index_select, paddle.gather)
def _select(out: Exporter, like: Var, x: Var, index: Var, axis: int | None) -> Var:
    need(len(dims(index)) == 1)
    return out.emit("1.index_select", [x, index], like, axis=int(axis or 0))


@lowers(paddle.slice)
def _slice(
    out: Exporter,
    like: Var,
    input: Var,
    axes: Any,
    starts: Var | Any,
    ends: Var | Any,
    dropped: tuple[int, ...] = (),
) -> Var:
    axes = [axis % len(dims(input)) for axis in plain_ints(axes)]
    is_known = not any(isinstance(leaf, Var) for leaf in leaves((starts, ends)))
    return out.emit(
        "1.slice",
        [input, make.ints(out, starts), make.ints(out, ends)],
        like,
        axes=as_longs(axes),
        infer_flags=as_longs([1 if is_known else -1] * len(axes)),
        decrease_axis=as_longs(dropped),
    )


def _one_item_per_axis(index: Any, rank: int) -> list[Any]:
    """The items of a basic index, with the ellipsis spelt out."""
    items = list(index) if isinstance(index, tuple) else [index]
    if not any(item is Ellipsis for item in items):
        items.append(...)
    at = next(place for place, item in enumerate(items) if item is Ellipsis)
    items[at : at + 1] = [slice(None)] * (rank + 1 - sum(item is not None for item in items))
    return items


def _position(out: Exporter, x: Var, axis: int, index: Any) -> tuple[Any, Any]:
    """The start and the end of the slice that holds one position."""
    if not isinstance(index, Var):
        need(isinstance(index, Integral) and not isinstance(index, bool))
        return index, index + 1 or _END
    need(not dims(index) and index.dtype in ("int32", "int64"))
    start, size = make.cast(out, index, "int64"), make.take(out, make.shape_of(out, x), 0, axis)
    is_negative = out.emit("1.less_than", [start, make.full(out, 0, "int64")], Var((), "bool"))
    turn = out.emit("1.multiply", [make.cast(out, is_negative, "int64"), size], start)
    start = out.emit("1.add", [start, turn], start)
    return start, out.emit("1.add", [start, make.full(out, 1, "int64")], start)


def _spans(out: Exporter, x: Var, items: list[Any]) -> tuple[dict[int, Any], list[int]]:
    """The start, end and step for each axis that is cut, and the axes that are dropped."""
    spans, dropped = {}, []
    for axis, item in enumerate(item for item in items if item is not None):
        if not isinstance(item, slice):
            spans[axis] = *_position(out, x, axis, item), 1
            dropped.append(axis)
        elif item != slice(None):
            step = 1 if item.step is None else item.step
            need(isinstance(step, Integral) and int(step) > 0)
            spans[axis] = item.start or 0, _END if item.stop is None else item.stop, int(step)
    return spans, dropped


@lowers(setitem)
def _setitem(out: Exporter, like: Var, x: Var, index: Var | Any, value: Var | float) -> Var:
    items = _one_item_per_axis(index, len(dims(x)))
    need(dims(x) and all(item is not None for item in items))
    spans, dropped = _spans(out, x, items)
    spans = spans or {0: (0, _END, 1)}
    bounds = [make.ints(out, column) for column in zip(*spans.values(), strict=True)]
    return out.emit(
        "1.set_value_with_tensor",
        [x, make.tensor(out, value, x.dtype), *bounds],
        like,
        axes=as_longs(list(spans)),
        decrease_axes=as_longs(dropped),
        none_axes=[],
    )


@lowers(getitem)
def _getitem(out: Exporter, like: Var, x: Var, index: Var | Any) -> Var:
    items = _one_item_per_axis(index, len(dims(x)))
    staying = [item for item in items if item is None or isinstance(item, slice)]
    need(len(staying) == len(dims(like)))
    sizes = [size for size, item in zip(dims(like), staying, strict=True) if item is not None]
    spans, dropped = _spans(out, x, items)
    stepped = {
        axis - sum(other < axis for other in dropped): step
        for axis, (_, _, step) in spans.items()
        if step != 1
    }
    if spans:
        starts, ends, _ = zip(*spans.values(), strict=True)
        cut = make.shaped(like, [-1 if a in stepped else n for a, n in enumerate(sizes)])
        x = _slice(out, cut, x, list(spans), starts, ends, tuple(dropped))
    if stepped:
        bounds = [0] * len(stepped), [_END] * len(stepped), list(stepped.values())
        operands = [x, *(make.ints(out, bound) for bound in bounds)]
        x = out.emit("1.strided_slice", operands, make.shaped(like, sizes), axes=list(stepped))
    for axis, item in enumerate(staying):
        if item is None:
            x = make.unsqueeze(out, x, axis)
    return x
