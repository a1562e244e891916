"""Paddle's operations take sizes, axes and scalars as tensors. These helpers make them."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

from paddle._graph.formats.exporter import ANYWHERE, Exporter, need
from paddle._graph.formats.pir import Tagged
from paddle._graph.formats.program import Var

_HOST = Tagged("1.a_place", [1, 0, ""])


def dims(x: Var) -> tuple[int, ...]:
    return x.shape or ()


def is_float(x: Var) -> bool:
    return "float" in (x.dtype or "")


def shaped(like: Var, shape: Sequence[int]) -> Var:
    return dataclasses.replace(like, shape=tuple(shape))


def typed(like: Var, dtype: str | None) -> Var:
    return dataclasses.replace(like, dtype=dtype)


def as_dtype(label: str | None) -> Tagged:
    return Tagged("1.a_dtype", label)


def as_double(number: float) -> Tagged:
    return Tagged("0.a_f64", float(number))


def as_longs(numbers: Sequence[int]) -> list[Tagged]:
    return [Tagged("0.a_i64", int(number)) for number in numbers]


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def plain_ints(value: Any) -> list[int]:
    """An integer, or several, that the file can spell out."""
    need(all(isinstance(item, Integral) for item in listed(value)))
    return [int(item) for item in listed(value)]


def full(
    out: Exporter, number: Any, dtype: str | None, shape: Sequence[int] = (), on_host: bool = False
) -> Var:
    # The file holds a double, and Paddle cannot read NaN back.
    need(isinstance(number, Real) and float(number) == number)
    return out.emit(
        "1.full",
        [],
        Var(tuple(shape), dtype),
        shape=Tagged("1.a_intarray", list(shape)),
        value=as_double(number),
        dtype=as_dtype(dtype),
        place=_HOST if on_host else ANYWHERE,
    )


def scalar(out: Exporter, number: Any, dtype: str | None = "int32") -> Var:
    """An operand that stands for an attribute."""
    return number if isinstance(number, Var) else full(out, number, dtype, [1], on_host=True)


def cast(out: Exporter, x: Var, dtype: str | None) -> Var:
    if x.dtype == dtype:
        return x
    return out.emit("1.cast", [x], typed(x, dtype), dtype=as_dtype(dtype))


def tensor(out: Exporter, x: Any, dtype: str | None) -> Var:
    """A tensor or a number, as a tensor of `dtype`."""
    return cast(out, x, dtype) if isinstance(x, Var) else full(out, x, dtype)


def combine(out: Exporter, items: Sequence[Any]) -> Var:
    need(all(isinstance(item, Var) for item in items))
    return out.emit("0.combine", items, Var(kind="list", items=tuple(items)))


def unpack(out: Exporter, packed: Var) -> list[Var]:
    return out.add("0.split", [packed], [dataclasses.replace(item) for item in packed.items])


def ints(out: Exporter, values: Any) -> Var:
    """An int64 vector, from one already made or from integers and tensors of one element."""
    if isinstance(values, Var) and len(dims(values)) == 1:
        return cast(out, values, "int64")
    items = listed(values)
    like = Var((len(items),), "int64")
    if any(isinstance(item, Var) for item in items):
        parts = [tensor(out, item, "int64") for item in items]
        parts = [reshape(out, part, []) if dims(part) else part for part in parts]
        return out.emit("1.stack", [combine(out, parts)], like, axis=0)
    numbers = as_longs(plain_ints(items))
    return out.emit(
        "1.full_int_array", [], like, value=numbers, dtype=as_dtype("int64"), place=_HOST
    )


def reshape(out: Exporter, x: Var, shape: Sequence[int]) -> Var:
    return out.emit("1.reshape", [x, ints(out, shape)], shaped(x, shape))


def unsqueeze(out: Exporter, x: Var, axis: int) -> Var:
    sizes = [*dims(x)[:axis], 1, *dims(x)[axis:]]
    return out.emit("1.unsqueeze", [x, ints(out, axis)], shaped(x, sizes))


def take(out: Exporter, x: Var, axis: int, index: int) -> Var:
    """`x` at one position, from the start, of an axis that the result lacks."""
    return out.emit(
        "1.slice",
        [x, ints(out, index), ints(out, index + 1)],
        shaped(x, dims(x)[:axis] + dims(x)[axis + 1 :]),
        axes=as_longs([axis]),
        infer_flags=as_longs([1]),
        decrease_axis=as_longs([axis]),
    )


def shape_of(out: Exporter, x: Var) -> Var:
    return out.emit("1.shape64", [x], Var((len(dims(x)),), "int64"))


def scaled(out: Exporter, x: Var, factor: Any, bias: float = 0.0, after: bool = True) -> Var:
    is_double = x.dtype == "float64"
    operands = [x, scalar(out, factor, "float64" if is_double else "float32")]
    offset = as_double(bias) if is_double else float(bias)
    return out.emit("1.scale", operands, x, bias=offset, bias_after_scale=bool(after))


def matmul(out: Exporter, like: Var, x: Var, y: Var, transposes: bool = False) -> Var:
    return out.emit("1.matmul", [x, y], like, transpose_x=False, transpose_y=transposes)
