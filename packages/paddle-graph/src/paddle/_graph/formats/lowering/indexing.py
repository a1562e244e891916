"""Slices, and reading and writing through square brackets."""

from __future__ import annotations

from numbers import Integral
from typing import Any

import numpy as np

import paddle
from paddle import Tensor
from paddle._graph.formats.exporter import Exporter, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.lowering.declare import as_size, as_sizes, composes, either, inlined
from paddle._graph.formats.lowering.gathering import put_at
from paddle._graph.formats.lowering.operands import as_longs, dims, plain_ints
from paddle._graph.formats.program import Var
from paddle._graph.ir import leaves
from paddle.tensor._indexing import getitem, setitem

_END = 2**31 - 1
_ALL = slice(None)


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


def _is_advanced(item: Any) -> bool:
    return isinstance(item, Var) and bool(dims(item))


def _goes_back(item: Any) -> bool:
    return isinstance(item, slice) and isinstance(item.step, Integral) and int(item.step) < 0


def _as_tensor_if_listed(out: Exporter, item: Any) -> Any:
    if not isinstance(item, list | tuple | range | np.ndarray):
        return item
    need(not any(isinstance(leaf, Var | slice) for leaf in leaves(item)))
    elements = np.asarray(item)
    need(elements.ndim and elements.size and elements.dtype.kind in "bi")
    return out.store(paddle.to_tensor(elements), "constant")


def _width(item: Any) -> int:
    """How many axes an item covers."""
    if _is_advanced(item) and item.dtype == "bool":
        return len(dims(item))
    return int(item is not None and item is not Ellipsis)


def _items(out: Exporter, index: Any, rank: int) -> list[Any]:
    """The items of an index, with the ellipsis spelt out and lists as tensors."""
    given = index if isinstance(index, tuple) else [index]
    items = [_as_tensor_if_listed(out, item) for item in given]
    if not any(item is Ellipsis for item in items):
        items.append(...)
    at = next(place for place, item in enumerate(items) if item is Ellipsis)
    items[at : at + 1] = [_ALL] * (rank - sum(map(_width, items)))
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
        elif item != _ALL:
            step = 1 if item.step is None else item.step
            need(isinstance(step, Integral) and int(step) > 0)
            spans[axis] = item.start or 0, _END if item.stop is None else item.stop, int(step)
    return spans, dropped


@lowers(setitem)
def _setitem(out: Exporter, like: Var, x: Var, index: Var | Any, value: Var | float) -> Var:
    need(dims(x))
    items = _items(out, index, len(dims(x)))
    if any(item is None or _is_advanced(item) or _goes_back(item) for item in items):
        return inlined(out, like, _written, x, items, make.tensor(out, value, x.dtype))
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


def _written(x: Tensor, items: list[Any], value: Tensor) -> Tensor:
    mask, *rest = items
    is_masked = isinstance(mask, Tensor) and mask.dtype == paddle.bool and mask.ndim
    if is_masked and not value.ndim and all(isinstance(i, slice) and i == _ALL for i in rest):
        return x.masked_fill(mask.reshape([0] * mask.ndim + [1] * len(rest)), value)
    return put_at(x, tuple(items), value)


@lowers(getitem)
def _getitem(out: Exporter, like: Var, x: Var, index: Var | Any) -> Var:
    items = _items(out, index, len(dims(x)))
    if any(map(_is_advanced, items)):
        return inlined(out, like, _read_by_tensors, x, items)
    if any(map(_goes_back, items)):
        return inlined(out, like, _read_backwards, x, items)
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


def _read_backwards(x: Tensor, items: list[Any]) -> Tensor:
    """Paddle's negative strides have other rules for their ends, so the axes are flipped."""
    axes = [axis for axis, item in enumerate(i for i in items if i is not None) if _goes_back(item)]

    def mirrored(item: Any) -> slice:
        start, stop = (None if n is None else -1 - as_size(n) for n in (item.start, item.stop))
        return slice(start, stop, -item.step)

    return x.flip(axes)[tuple(mirrored(item) if _goes_back(item) else item for item in items)]


def _read_by_tensors(x: Tensor, items: list[Any]) -> Tensor:
    """The basic items apply first, so an integer between two tensors does not part them."""
    basic: list[Any] = []
    indices: list[Tensor] = []
    axes: list[int] = []
    for item in items:
        if not (isinstance(item, Tensor) and item.ndim):
            basic.append(item)
            continue
        for column in item.nonzero(as_tuple=True) if item.dtype == paddle.bool else [item]:
            axes.append(sum(each is None or isinstance(each, slice) for each in basic))
            indices.append(column.astype("int64"))
            basic.append(_ALL)
    x = x[tuple(basic)]
    if len(axes) == 1 and indices[0].ndim == 1:
        return x.index_select(indices[0], axes[0])
    rank, front = max(index.ndim for index in indices), list(range(len(axes)))
    x = x if axes == front else x.moveaxis(axes, front)
    result = x.gather_nd(paddle.stack(paddle.broadcast_tensors(indices), -1))
    if axes[0] == 0 or axes[-1] - axes[0] >= len(axes):
        return result
    return result.moveaxis(list(range(rank)), list(range(axes[0], axes[0] + rank)))


@composes(paddle.strided_slice)
def _strided_slice(
    x: Tensor, axes: Any, starts: Tensor | Any, ends: Tensor | Any, strides: Any
) -> Tensor:
    columns = plain_ints(axes), as_sizes(starts), as_sizes(ends), plain_ints(strides)
    for axis, *bounds in zip(*columns, strict=True):
        x = x[(*[_ALL] * (axis % x.ndim), slice(*bounds))]
    return x


@composes(paddle.narrow)
def _narrow(input: Tensor, dim: int, start: Tensor | int, length: Tensor | int) -> Tensor:
    first = as_size(start)
    first = either(first < 0, first + input.shape[dim], first)
    return paddle.slice(input, [dim], [first], [first + as_size(length)])


@composes(paddle.crop)
def _crop(x: Tensor, shape: Tensor | Any, offsets: Tensor | Any) -> Tensor:
    sizes = [-1] * x.ndim if shape is None else as_sizes(shape)
    starts = [0] * x.ndim if offsets is None else as_sizes(offsets)
    ends = [either(n == -1, _END, start + n) for start, n in zip(starts, sizes, strict=True)]
    return paddle.slice(x, list(range(x.ndim)), starts, ends)


@composes(paddle.diff)
def _diff(x: Tensor, n: int, axis: int, prepend: Tensor | None, append: Tensor | None) -> Tensor:
    parts = [part for part in (prepend, x, append) if part is not None]
    x = paddle.concat(parts, axis) if len(parts) > 1 else x
    for _ in range(n):
        after, before = paddle.slice(x, [axis], [1], [_END]), paddle.slice(x, [axis], [0], [-1])
        x = after != before if x.dtype == paddle.bool else after - before
    return x
