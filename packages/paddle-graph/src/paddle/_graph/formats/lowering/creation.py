"""Operators that make grids, ramps and noise."""

from __future__ import annotations

from typing import Any

import paddle
from paddle import Tensor
from paddle._graph.formats.exporter import ANYWHERE, Exporter, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.lowering.declare import as_size, composes, inlined
from paddle._graph.formats.program import Var
from paddle._graph.ir import leaves


@composes(paddle.eye)
def _eye(num_rows: Tensor | int, num_columns: Tensor | int | None, dtype: Any) -> Tensor:
    columns = num_rows if num_columns is None else num_columns
    return paddle.arange(as_size(num_rows)).unsqueeze(1) == paddle.arange(as_size(columns))


@lowers(paddle.linspace)
def _linspace(
    out: Exporter, like: Var, start: Var | float, stop: Var | float, num: Var | int, dtype: Any
) -> Var:
    if not (isinstance(start, Var) or isinstance(stop, Var) or isinstance(num, Var)):
        return out.store(paddle.linspace(start, stop, num, like.dtype), "constant")
    need(make.is_float(like))
    ends = [make.tensor(out, x, "float64") for x in (start, stop)]
    return inlined(out, like, _ramp, *ends, num)


def _ramp(start: Tensor, stop: Tensor, num: Tensor | int) -> Tensor:
    positions = paddle.arange(as_size(num)).astype("float64")
    fractions = positions / (paddle.numel(positions) - 1).clip(1).astype("float64")
    return start * (1 - fractions) + stop * fractions


@composes(paddle.meshgrid)
def _meshgrid(args: list[Tensor], indexing: str | None) -> list[Tensor]:
    vectors = [vector.reshape([-1]) for vector in leaves(args)]
    axes = list(range(len(vectors)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    shape = [vectors[axis].shape[0] for axis in axes]
    return [
        vector.reshape([-1] + [1] * (len(axes) - 1 - axis)).expand(shape)
        for vector, axis in zip(vectors, axes, strict=True)
    ]


@lowers(paddle.randn, paddle.standard_normal, paddle.tensor.gaussian)
def _normal(
    out: Exporter, like: Var, shape: Var | Any, dtype: Any, mean: float = 0, std: float = 1
) -> Var:
    need(make.is_float(like))
    named = {"mean": float(mean), "std": float(std), "seed": 0, "dtype": make.as_dtype(like.dtype)}
    return out.emit("1.gaussian", [make.ints(out, shape)], like, place=ANYWHERE, **named)


@lowers(paddle.randn_like)
def _normal_like(out: Exporter, like: Var, x: Var, dtype: Any) -> Var:
    return _normal(out, like, make.shape_of(out, x) if make.dims(x) else [], dtype)


@lowers(paddle.rand, paddle.uniform)
def _uniform(
    out: Exporter, like: Var, shape: Var | Any, dtype: Any, min: float = 0, max: float = 1
) -> Var:
    need(make.is_float(like))
    operands = [make.ints(out, shape), *(make.scalar(out, n, "float32") for n in (min, max))]
    named = {"dtype": make.as_dtype(like.dtype), "seed": 0, "place": ANYWHERE}
    return out.emit("1.uniform", operands, like, **named)
