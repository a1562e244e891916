"""Operators that read or replace elements at positions which a tensor gives."""

from __future__ import annotations

import math
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor
from paddle._graph.formats.exporter import Exporter, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.lowering.declare import (
    are_known_equal,
    as_size,
    composes,
    either,
    expanded,
    inlined,
    traced,
)
from paddle._graph.formats.lowering.operands import dims
from paddle._graph.formats.program import Var
from paddle._graph.ir import leaves

_REDUCTIONS = {"assign": "assign", "add": "add", "mul": "mul", "multiply": "mul"}


@lowers(paddle.index_select, paddle.gather)
def _select(out: Exporter, like: Var, x: Var, index: Var, axis: int | None) -> Var:
    axis = int(axis or 0) % len(dims(x))
    index = index if len(dims(index)) == 1 else make.reshape(out, index, [-1])
    if len(dims(like)) == len(dims(x)):
        return out.emit("1.index_select", [x, index], like, axis=axis)
    kept = make.shaped(like, [*dims(like)[:axis], 1, *dims(like)[axis:]])
    return make.take(out, out.emit("1.index_select", [x, index], kept, axis=axis), axis, 0)


@lowers(paddle.gather_nd)
def _gather_nd(out: Exporter, like: Var, x: Var, index: Var) -> Var:
    need(dims(index) and dims(index)[-1] > 0)
    return out.emit("1.gather_nd", [x, index], like)


@composes(paddle.take)
def _take(x: Tensor, index: Tensor, mode: str) -> Tensor:
    x, index = x.reshape([-1]), index.astype("int64")
    if mode != "raise":
        index = index % x.shape[0] if mode == "wrap" else index.clip(0, x.shape[0] - 1)
    return x.index_select(index.reshape([-1])).reshape(index.shape)


@lowers(paddle.take_along_axis)
def _take_along_axis(
    out: Exporter, like: Var, arr: Var, indices: Var, axis: int, broadcast: bool
) -> Var:
    need(dims(arr))
    axis %= len(dims(arr))
    if broadcast:
        arr, indices = traced(out, _broadcast_lanes, arr, indices, axis)
    return out.emit("1.take_along_axis", [arr, indices], like, axis=axis)


def _broadcast_lanes(arr: Tensor, indices: Tensor, axis: int) -> list[Tensor]:
    common = [either(a == 1, b, a) for a, b in zip(arr.shape, indices.shape, strict=True)]
    return [
        expanded(x, [*common[:axis], x.shape[axis], *common[axis + 1 :]]) for x in (arr, indices)
    ]


@composes(paddle.index_sample)
def _index_sample(x: Tensor, index: Tensor) -> Tensor:
    return paddle.take_along_axis(x, index, 1, broadcast=False)


@lowers(paddle.masked_select)
def _masked_select(out: Exporter, like: Var, x: Var, mask: Var) -> Var:
    need(dims(x))
    return out.emit("1.masked_select", [x, mask], like)


@lowers(paddle.nonzero)
def nonzero(out: Exporter, like: Any, x: Var, as_tuple: bool) -> Any:
    found = out.emit("1.nonzero", [x], Var((-1, len(dims(x))), "int64"))
    return traced(out, paddle.unbind, found, 1) if as_tuple else found


@lowers(paddle.repeat_interleave)
def _repeat_interleave(
    out: Exporter, like: Var, x: Var, repeats: Var | int, axis: int | None, output_size: int | None
) -> Var:
    x = make.reshape(out, x, [-1]) if axis is None or not dims(x) else x
    named = {"axis": (axis or 0) % len(dims(x)), "output_size": make.as_longs([-1])[0]}
    if not isinstance(repeats, Var):
        need(repeats > 0)
        return out.emit("1.repeat_interleave", [x], like, repeats=int(repeats), **named)
    repeats = traced(out, lambda x, n: expanded(n.flatten(), [x.shape[axis or 0]]), x, repeats)
    return out.emit("1.repeat_interleave_with_tensor_index", [x, repeats], like, **named)


@lowers(F.one_hot)
def _one_hot(out: Exporter, like: Var, x: Var, num_classes: Var | int) -> Var:
    if num_classes == -1:
        num_classes = traced(out, lambda x: x.max() + 1, x)
    elif isinstance(num_classes, Var):
        num_classes = traced(out, _count_of_classes, x, num_classes)
    return out.emit("1.one_hot", [x, make.scalar(out, num_classes)], like)


def _count_of_classes(x: Tensor, given: Tensor) -> Any:
    return either((count := as_size(given)) == -1, as_size(x.max()) + 1, count)


@composes(F.sequence_mask)
def _sequence_mask(x: Tensor, maxlen: Tensor | int | None, dtype: Any) -> Tensor:
    need(not x.is_floating_point())
    lengths, size = x.astype("int64"), as_size(-1 if maxlen is None else maxlen)
    return paddle.arange(either(size < 0, lengths.max().clip(0), size)) < lengths.unsqueeze(-1)


@lowers(paddle.searchsorted)
def _searchsorted(
    out: Exporter, like: Var, sorted_sequence: Var, values: Var, out_int32: bool, right: bool
) -> Var:
    need(sorted_sequence.dtype == values.dtype and dims(values))
    named = {"out_int32": bool(out_int32), "right": bool(right)}
    return out.emit("1.searchsorted", [sorted_sequence, values], like, **named)


@lowers(paddle.bucketize)
def _bucketize(
    out: Exporter, like: Var, x: Var, sorted_sequence: Var, out_int32: bool, right: bool
) -> Var:
    return _searchsorted(out, like, sorted_sequence, x, out_int32, right)


@lowers(paddle.unique)
def _unique(
    out: Exporter,
    like: Any,
    x: Var,
    return_index: bool,
    return_inverse: bool,
    return_counts: bool,
    axis: int | None,
    dtype: Any,
) -> list[Var]:
    need(x.dtype in ("int32", "int64") and dims(x))  # Others order NaN in their own ways.
    values, *extras = leaves(like)
    kind = extras[0].dtype if extras else "int64"
    values, *found = out.add(
        "1.unique",
        [x],
        [values, *(Var((-1,), kind) for _ in range(3))],
        **dict.fromkeys(("return_index", "return_inverse", "return_counts"), bool(extras)),
        axis=[] if axis is None else [axis % len(dims(x))],
        dtype=make.as_dtype(kind),
        is_sorted=True,
    )
    wanted = return_index, return_inverse, return_counts
    return [values, *(var for var, is_wanted in zip(found, wanted, strict=True) if is_wanted)]


@lowers(paddle.put_along_axis)
def _put_along_axis(
    out: Exporter,
    like: Var,
    arr: Var,
    indices: Var,
    values: Var | float,
    axis: int,
    reduce: str,
    include_self: bool,
    broadcast: bool,
) -> Var:
    need(dims(arr) and reduce in _REDUCTIONS and (include_self or reduce == "assign"))
    if arr.dtype == "bool":  # Paddle has no kernel for it.
        need(reduce == "assign")
        values = make.cast(out, make.tensor(out, values, "bool"), "int32")
        operands = make.cast(out, arr, "int32"), indices, values
        return inlined(out, like, paddle.put_along_axis, *operands, axis, broadcast=broadcast)
    axis, values = axis % len(dims(arr)), make.tensor(out, values, arr.dtype)
    indices, values = traced(out, _fitted, arr, indices, values, axis, broadcast)
    named = {"axis": axis, "reduce": _REDUCTIONS[reduce], "include_self": True}
    return out.emit("1.put_along_axis", [arr, indices, values], like, **named)


def _fitted(arr: Tensor, indices: Tensor, values: Tensor, axis: int, broadcast: bool) -> Any:
    """The indices and the values, in one shape."""
    shape = list(indices.shape)
    if broadcast:
        spreads = shape[axis] <= arr.shape[axis]
        sizes = [either(spreads, *pair) for pair in zip(arr.shape, shape, strict=True)]
        shape = [*sizes[:axis], shape[axis], *sizes[axis + 1 :]]
        indices = expanded(indices, shape)
    elif values.ndim:
        pairs = zip(values.shape, shape, strict=True)
        corner = tuple(slice(None if are_known_equal(a, b) else b) for a, b in pairs)
        return indices, values[corner]
    return indices, expanded(values, shape)


def put_slices(x: Tensor, index: Tensor, axis: int, values: Any, reduce: str = "assign") -> Tensor:
    """`x` with whole slices put at some positions of an axis."""
    axis, index = axis % x.ndim, index.reshape([-1])
    shape = [*x.shape[:axis], index.shape[0], *x.shape[axis + 1 :]]
    index = expanded(index.reshape([-1] + [1] * (x.ndim - 1 - axis)), shape)
    return paddle.put_along_axis(x, index, values, axis, reduce, broadcast=False)


@composes(paddle.scatter)
def _scatter(x: Tensor, index: Tensor, updates: Tensor, overwrite: bool) -> Tensor:
    updates = updates if index.ndim else updates.unsqueeze(0)
    if overwrite:
        return put_slices(x, index, 0, updates)
    return put_slices(put_slices(x, index, 0, 0), index, 0, updates, "add")


@composes(paddle.index_add)
def _index_add(x: Tensor, index: Tensor, axis: int, value: Tensor, alpha: float) -> Tensor:
    return put_slices(x, index, axis, value if alpha == 1 else value * alpha, "add")


@composes(paddle.index_fill)
def _index_fill(x: Tensor, index: Tensor, axis: int, value: Tensor | float) -> Tensor:
    return put_slices(x, index, axis, value.astype(x.dtype) if isinstance(value, Tensor) else value)


def positions_in(x: Tensor, rank: int) -> Tensor:
    """The elements of the first `rank` axes of `x`, numbered in order."""
    sizes = x.shape[:rank]
    return paddle.arange(math.prod(sizes)).reshape(sizes)


@composes(paddle.scatter_nd_add)
def _scatter_nd_add(x: Tensor, index: Tensor, updates: Tensor) -> Tensor:
    depth = index.shape[-1]
    need(isinstance(depth, int) and depth > 0)
    rows, count = positions_in(x, depth).gather_nd(index), math.prod(index.shape[:-1])
    updates = updates.reshape([count, *x.shape[depth:]])
    return put_slices(x.flatten(0, depth - 1), rows, 0, updates, "add").reshape(x.shape)


@composes(paddle.scatter_nd)
def _scatter_nd(index: Tensor, updates: Tensor, shape: Tensor | Any) -> Tensor:
    return _scatter_nd_add(paddle.zeros(shape, updates.dtype), index, updates)


def put_at(x: Tensor, index: Any, value: Any, reduce: str = "assign") -> Tensor:
    """`x` with `value` put at the elements that `x[index]` reads."""
    chosen = positions_in(x, x.ndim)[index]
    if isinstance(value, Tensor) and value.ndim:
        value = value.expand_as(chosen).reshape([-1])
    return put_slices(x.reshape([-1]), chosen, 0, value, reduce).reshape(x.shape)


@composes(paddle.index_put)
def _index_put(x: Tensor, indices: list[Tensor], value: Tensor, accumulate: bool) -> Tensor:
    return put_at(x, tuple(indices), value, "add" if accumulate else "assign")
