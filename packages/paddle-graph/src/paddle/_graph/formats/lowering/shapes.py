"""Operators that make tensors, or rearrange their elements."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Integral
from typing import Any

import paddle
from paddle import Tensor
from paddle._graph.formats.exporter import ANYWHERE, Exporter, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.lowering.declare import composes, either, expanded
from paddle._graph.formats.lowering.operands import as_dtype, as_longs, dims, plain_ints
from paddle._graph.formats.program import Var
from paddle._graph.ir import leaves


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
_fill_with(0, paddle.empty, paddle.empty_like)
_fill_with(1, paddle.ones, paddle.ones_like)


@lowers(paddle.arange)
def _arange(
    out: Exporter, like: Var, start: Var | int, end: Var | int | None, step: Var | int, dtype: Any
) -> Var:
    bounds: Any = [0, start, step] if end is None else [start, end, step]
    if not any(isinstance(x, Var) for x in bounds) and any(x % 1 for x in bounds):
        return out.store(paddle.arange(bounds[0], bounds[1], bounds[2], like.dtype), "constant")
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
    return out.store(paddle.to_tensor(data, like.dtype).reshape(dims(like)), "constant")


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


@lowers(paddle.numel)
def _numel(out: Exporter, like: Var, x: Var) -> Var:
    return out.emit("1.numel", [x], like)


@composes(paddle.Tensor.repeat)
def _repeat(input: Tensor, repeats: Tensor | Any) -> Tensor:
    return input.tile(repeats)


@lowers(paddle.view_as)
def _view_as(out: Exporter, like: Var, x: Var, other: Var) -> Var:
    return _reshape(out, like, x, make.shape_of(out, other) if dims(other) else [])


@composes(paddle.ravel)
def _ravel(input: Tensor) -> Tensor:
    return input.reshape([-1])


@composes(paddle.matrix_transpose)
def _matrix_transpose(x: Tensor) -> Tensor:
    return x.moveaxis(-1, -2)


@composes(paddle.hstack)
def _hstack(x: list[Tensor]) -> Tensor:
    parts = [part if part.ndim else part.unsqueeze(0) for part in x]
    return paddle.concat(parts, 0 if parts[0].ndim == 1 else 1)


@composes(paddle.vstack)
def _vstack(x: list[Tensor]) -> Tensor:
    return paddle.concat([part if part.ndim > 1 else part.reshape([1, -1]) for part in x])


@composes(paddle.broadcast_tensors)
def _broadcast_tensors(input: list[Tensor]) -> list[Tensor]:
    rank = max(x.ndim for x in input)
    shape: list[Any] = [1] * rank
    for x in input:
        for axis, size in enumerate(x.shape, rank - x.ndim):
            shape[axis] = either(shape[axis] == 1, size, shape[axis])
    return [expanded(x, shape) for x in input]
