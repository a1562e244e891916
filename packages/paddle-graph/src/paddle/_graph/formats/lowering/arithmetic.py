"""Elementwise operators, products and reductions."""

from __future__ import annotations

import math
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle._graph.formats.exporter import Exporter, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.lowering.gathering import nonzero
from paddle._graph.formats.lowering.operands import as_double, as_dtype, as_longs, dims, is_float
from paddle._graph.formats.program import Var

_OF_FLOATS = (
    "acos", "acosh", "asin", "asinh", "atan", "atanh", "ceil", "cos", "cosh", "erf", "exp", "expm1",
    "floor", "log", "log10", "log1p", "log2", "reciprocal", "rsqrt", "sin", "sinh", "sqrt", "tan",
    "tanh",
)  # fmt: skip
_ACTIVATIONS = ("hardswish", "relu", "relu6", "sigmoid", "silu", "softsign", "swish")
_OF_ANY = ("abs", "isfinite", "isinf", "isnan", "logical_not", "bitwise_not", "sign", "square")
_ARITHMETIC = (
    "add", "divide", "floor_divide", "fmax", "fmin", "maximum", "minimum", "multiply", "remainder",
    "subtract",
)  # fmt: skip
_COMPARISONS = (
    "bitwise_and", "bitwise_or", "bitwise_xor", "equal", "greater_equal", "greater_than",
    "less_equal", "less_than", "logical_and", "logical_or", "logical_xor", "not_equal",
)  # fmt: skip


def _unary(name: str) -> Callable[..., Var]:
    def rule(out: Exporter, like: Var, x: Var) -> Var:
        return out.emit(
            f"1.{name}", [x if name in _OF_ANY else make.cast(out, x, like.dtype)], like
        )

    return rule


def _as_affine(name: str, x: Var | float, y: Var | float) -> tuple[Var, float, float] | None:
    """The tensor, the factor and the offset, if the other operand is a finite number."""
    tensor, number = (x, y) if isinstance(x, Var) else (y, x)
    if not isinstance(tensor, Var) or not isinstance(number, Real) or not math.isfinite(number):
        return None
    number = float(number)
    difference = (1, -number) if tensor is x else (-1, number)
    forms = {"add": (1, number), "subtract": difference, "multiply": (number, 0)}
    return (tensor, *forms[name]) if name in forms else None


def _binary(name: str) -> Callable[..., Var]:
    def rule(out: Exporter, like: Var, x: Var | float, y: Var | float) -> Var:
        need(like.dtype != "bool")
        if is_float(like) and (affine := _as_affine(name, x, y)):
            return make.scaled(out, make.cast(out, affine[0], like.dtype), *affine[1:])
        return out.emit(f"1.{name}", [make.tensor(out, z, like.dtype) for z in (x, y)], like)

    return rule


def _comparison(name: str) -> Callable[..., Var]:
    def rule(out: Exporter, like: Var, x: Var | float, y: Var | float) -> Var:
        known = next(z for z in (x, y) if isinstance(z, Var))
        for z in (x, y):
            if isinstance(z, Var):
                need(z.dtype == known.dtype)
            elif not is_float(known):
                need(isinstance(z, Integral) and abs(z) < 2**31 and known.dtype in _WIDE_INTEGERS)
        return out.emit(f"1.{name}", [make.tensor(out, z, known.dtype) for z in (x, y)], like)

    return rule


def _reduction(name: str) -> Callable[..., Var]:
    def rule(out: Exporter, like: Var, x: Var, axis: Any, keepdim: bool, dtype: Any = None) -> Var:
        need(not isinstance(dtype, bool) and (like.dtype != "bool" or name in ("all", "any")))
        axes = [] if axis is None else make.plain_ints(axis)
        x = make.cast(out, x, like.dtype)
        named: dict[str, Any] = {"keepdim": bool(keepdim)}
        if name in ("all", "any"):
            return out.emit(f"1.{name}", [x], like, axis=as_longs(axes), **named)
        if name == "sum":
            named["dtype"] = as_dtype(like.dtype)
        elif name == "prod":
            named["reduce_all"] = not axes
        return out.emit(f"1.{name}", [x, make.ints(out, axes)], like, **named)

    return rule


def _extreme_position(name: str) -> Callable[..., Var]:
    def rule(out: Exporter, like: Var, x: Var, axis: int | None, keepdim: bool, dtype: Any) -> Var:
        return out.emit(
            f"1.{name}",
            [x, make.scalar(out, axis or 0, "int64")],
            like,
            keepdims=bool(keepdim),
            flatten=axis is None,
            dtype=as_dtype(like.dtype),
        )

    return rule


_WIDE_INTEGERS = ("int32", "int64")

for _family, _module, _names in [
    (_unary, paddle, _OF_FLOATS + _OF_ANY),
    (_unary, F, _ACTIVATIONS),
    (_binary, paddle, _ARITHMETIC),
    (_comparison, paddle, _COMPARISONS),
    (_reduction, paddle, ("all", "any", "max", "mean", "min", "prod", "sum")),
    (_extreme_position, paddle, ("argmax", "argmin")),
]:
    for _name in _names:
        lowers(getattr(_module, _name))(_family(_name))

lowers(paddle.pow)(_binary("elementwise_pow"))
lowers(paddle.sigmoid)(_unary("sigmoid"))
lowers(F.tanh)(_unary("tanh"))


@lowers(paddle.neg)
def _neg(out: Exporter, like: Var, x: Var) -> Var:
    return _binary("multiply")(out, like, x, -1)


@lowers(paddle.scale)
def _scale(
    out: Exporter, like: Var, x: Var, scale: Var | float, bias: float, bias_after_scale: bool
) -> Var:
    if is_float(x):
        return make.scaled(out, x, scale, bias, bias_after_scale)
    need(x.dtype in _WIDE_INTEGERS)
    factor = make.reshape(out, scale, []) if isinstance(scale, Var) else int(scale)
    steps = [("multiply", factor, 1), ("add", int(bias), 0)]
    for name, operand, neutral in steps if bias_after_scale else reversed(steps):
        x = x if operand == neutral else _binary(name)(out, like, x, operand)
    return x


@lowers(paddle.clip)
def _clip(
    out: Exporter, like: Var, x: Var, min: Var | float | None, max: Var | float | None
) -> Var:
    x = make.cast(out, x, like.dtype)
    for name, bound in (("1.maximum", min), ("1.minimum", max)):
        if bound is not None:
            need(not isinstance(bound, Var) or not dims(bound))
            x = out.emit(name, [x, make.tensor(out, bound, like.dtype)], like)
    return x


@lowers(paddle.where)
def _where(
    out: Exporter, like: Any, condition: Var, x: Var | float | None, y: Var | float | None
) -> Any:
    if x is None:
        return nonzero(out, like, condition, as_tuple=True)
    parts = [make.cast(out, condition, "bool"), *(make.tensor(out, z, like.dtype) for z in (x, y))]
    if any(z.shape != like.shape or -1 in dims(z) for z in parts):  # Paddle's does not broadcast.
        first, *others = (make.cast(out, z, "float32") for z in parts)
        for other in others:
            first = out.emit("1.add", [first, other], make.typed(like, "float32"))
        shape = make.shape_of(out, first)
        parts = [out.emit("1.expand", [z, shape], make.typed(like, z.dtype)) for z in parts]
    return out.emit("1.where", parts, like)


@lowers(paddle.masked_fill)
def _masked_fill(out: Exporter, like: Var, x: Var, mask: Var, value: Var | float) -> Any:
    return _where(out, like, mask, value, x)


@lowers(paddle.matmul, paddle.bmm)
def _matmul(
    out: Exporter, like: Var, x: Var, y: Var, transpose_x: bool = False, transpose_y: bool = False
) -> Var:
    need(x.dtype == y.dtype)
    flags = {"transpose_x": bool(transpose_x), "transpose_y": bool(transpose_y)}
    return out.emit("1.matmul", [x, y], like, **flags)


@lowers(paddle.cumsum)
def _cumsum(out: Exporter, like: Var, x: Var, axis: int | None, dtype: Any) -> Var:
    operands = [make.cast(out, x, like.dtype), make.scalar(out, -1 if axis is None else axis)]
    return out.emit(
        "1.cumsum", operands, like, flatten=axis is None, exclusive=False, reverse=False
    )


@lowers(paddle.topk)
def _topk(
    out: Exporter, like: Any, x: Var, k: Var | int, axis: int | None, largest: bool, sorted: bool
) -> list[Var]:
    named = {"axis": -1 if axis is None else axis, "largest": bool(largest), "sorted": bool(sorted)}
    return out.add("1.topk", [x, make.scalar(out, k)], list(like), **named)


def _along_axis(name: str) -> Callable[..., Var]:
    def rule(out: Exporter, like: Var, x: Var, axis: int, dtype: Any) -> Var:
        return out.emit(name, [make.cast(out, x, like.dtype)], like, axis=int(axis))

    return rule


lowers(F.softmax)(_along_axis("1.softmax"))
lowers(F.log_softmax)(_along_axis("1.log_softmax"))


@lowers(F.gelu)
def _gelu(out: Exporter, like: Var, x: Var, approximate: bool | str) -> Var:
    return out.emit("1.gelu", [x], like, approximate=approximate in (True, "tanh"))


@lowers(F.hardsigmoid)
def _hardsigmoid(out: Exporter, like: Var, x: Var, slope: float, offset: float) -> Var:
    return out.emit("1.hardsigmoid", [x], like, slope=float(slope), offset=float(offset))


@lowers(F.leaky_relu)
def _leaky_relu(out: Exporter, like: Var, x: Var, negative_slope: float) -> Var:
    return out.emit("1.leaky_relu", [x], like, negative_slope=as_double(negative_slope))


@lowers(F.elu)
def _elu(out: Exporter, like: Var, x: Var, alpha: float) -> Var:
    return out.emit("1.elu", [x], like, alpha=float(alpha))


@lowers(F.hardtanh)
def _hardtanh(out: Exporter, like: Var, x: Var, min: float, max: float) -> Var:
    return out.emit("1.hardtanh", [x], like, t_min=float(min), t_max=float(max))


@lowers(F.softplus)
def _softplus(out: Exporter, like: Var, x: Var, beta: float, threshold: float) -> Var:
    return out.emit("1.softplus", [x], like, beta=as_double(beta), threshold=as_double(threshold))


@lowers(F.mish)
def _mish(out: Exporter, like: Var, x: Var) -> Var:
    return out.emit("1.mish", [x], like, **{"lambda": 20.0})


@lowers(F.prelu)
def _prelu(out: Exporter, like: Var, x: Var, weight: Var, data_format: str) -> Var:
    mode = "all" if dims(weight) in ((), (1,)) else "channel"
    layout = "NCHW" if data_format[1] == "C" else "NHWC"
    return out.emit("1.prelu", [x, weight], like, data_format=layout, mode=mode)


@lowers(paddle.round)
def _round(out: Exporter, like: Var, x: Var) -> Var:
    return out.emit("1.round", [x], like, decimals=0) if is_float(x) else x


def _sorted(which: int) -> Callable[..., Var]:
    def rule(out: Exporter, like: Var, x: Var, axis: int, descending: bool, stable: bool) -> Var:
        named = {"axis": int(axis), "descending": bool(descending), "stable": True}
        return out.add("1.argsort", [x], [make.typed(x, x.dtype), make.typed(x, "int64")], **named)[
            which
        ]

    return rule


lowers(paddle.sort)(_sorted(0))
lowers(paddle.argsort)(_sorted(1))
lowers(paddle.amax)(_reduction("max"))
lowers(paddle.amin)(_reduction("min"))
