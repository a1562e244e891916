"""Elementwise operations, products and reductions."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from onnx import helper
from paddle._graph.formats.program import Var
from paddle.onnx._builder import Builder, NoForm, Value, element_type, rule

_SAME = {
    "abs": "Abs", "acos": "Acos", "acosh": "Acosh", "add": "Add", "asin": "Asin", "asinh": "Asinh",
    "assign": "Identity", "atan": "Atan", "atanh": "Atanh", "ceil": "Ceil", "cos": "Cos",
    "cosh": "Cosh", "divide": "Div", "elementwise_pow": "Pow", "equal": "Equal", "erf": "Erf",
    "exp": "Exp", "floor": "Floor", "greater_equal": "GreaterOrEqual", "greater_than": "Greater",
    "isinf": "IsInf", "isnan": "IsNaN", "less_equal": "LessOrEqual", "less_than": "Less",
    "log": "Log", "maximum": "Max", "minimum": "Min", "multiply": "Mul", "reciprocal": "Reciprocal",
    "relu": "Relu", "round": "Round", "share_data_": "Identity", "sigmoid": "Sigmoid",
    "sign": "Sign", "sin": "Sin", "sinh": "Sinh", "softsign": "Softsign", "sqrt": "Sqrt",
    "subtract": "Sub", "tan": "Tan", "tanh": "Tanh",
}  # fmt: skip

# Each takes the builder, the operand, and a function that makes a number of the operand's dtype.
_FORMULAS: dict[str, Callable[[Builder, Value, Callable[[float], Value]], Value]] = {
    "expm1": lambda b, x, c: b.Sub(b.Exp(x), c(1)),
    "hardswish": lambda b, x, c: b.Mul(x, b.HardSigmoid(x, alpha=1 / 6, beta=0.5)),
    "isfinite": lambda b, x, c: b.Equal(b.Sub(x, x), c(0)),
    "log10": lambda b, x, c: b.Div(b.Log(x), c(math.log(10))),
    "log1p": lambda b, x, c: b.Log(b.Add(x, c(1))),
    "log2": lambda b, x, c: b.Div(b.Log(x), c(math.log(2))),
    "mish": lambda b, x, c: b.Mul(x, b.Tanh(b.Softplus(x))),
    "relu6": lambda b, x, c: b.Clip(x, c(0), c(6)),
    "rsqrt": lambda b, x, c: b.Reciprocal(b.Sqrt(x)),
    "silu": lambda b, x, c: b.Mul(x, b.Sigmoid(x)),
    "square": lambda b, x, c: b.Mul(x, x),
    "swish": lambda b, x, c: b.Mul(x, b.Sigmoid(x)),
    "tanh_shrink": lambda b, x, c: b.Sub(x, b.Tanh(x)),
    "trunc": lambda b, x, c: b.Where(b.Less(x, c(0)), b.Ceil(x), b.Floor(x)),
}


@rule(" ".join(_SAME))
def _same(b: Builder, *operands: Value, kind: str) -> Value:
    x = operands[0]
    if "float" not in x.dtype and kind in ("ceil", "floor", "round"):
        return x
    if "float" not in x.dtype and kind in ("isinf", "isnan"):
        return b.Not(b.Equal(x, x))
    if x.dtype == "bool" and kind.startswith(("less", "greater")):
        operands = tuple(b.cast(each, "int32") for each in operands)
    return b.node(_SAME[kind], 1, *operands)[0]


@rule(" ".join(_FORMULAS))
def _formula(b: Builder, x: Value, *, kind: str) -> Value:
    return _FORMULAS[kind](b, x, lambda number: b.constant(number, x.dtype))


@rule("logical_not logical_and logical_or logical_xor")
def _logical(b: Builder, *operands: Value, kind: str) -> Value:
    return b.node(kind.partition("_")[2].title(), 1, *(b.cast(x, "bool") for x in operands))[0]


@rule("bitwise_not bitwise_and bitwise_or bitwise_xor")
def _bitwise(b: Builder, *operands: Value, kind: str) -> Value:
    if operands[0].dtype == "bool":
        return _logical(b, *operands, kind=kind)
    if b.opset < 18:
        raise NoForm("on integers, below opset 18")
    return b.node(kind.title().replace("_", ""), 1, *operands)[0]


@rule("not_equal")
def _not_equal(b: Builder, x: Value, y: Value) -> Value:
    return b.Not(b.Equal(x, y))


def _truncated_remainder(b: Builder, x: Value, y: Value) -> tuple[Value, Value]:
    """The remainder with the sign of `x`, and where Python's rule would give it the other one."""
    rest, zero = b.Mod(x, y, fmod=1), b.constant(0, x.dtype)
    return rest, b.Less(b.Mul(b.Sign(rest), b.Sign(y)), zero)


@rule("remainder")
def _remainder(b: Builder, x: Value, y: Value) -> Value:
    if "float" not in x.dtype:
        return b.Mod(x, y)
    rest, is_opposed = _truncated_remainder(b, x, y)
    return b.Where(is_opposed, b.Add(rest, y), rest)


@rule("floor_divide")
def _floor_divide(b: Builder, x: Value, y: Value) -> Value:
    if "float" not in x.dtype:
        return b.Div(b.Sub(x, b.Mod(x, y)), y)
    rest, is_opposed = _truncated_remainder(b, x, y)
    quotient = b.Sub(b.Round(b.Div(b.Sub(x, rest), y)), b.cast(is_opposed, x.dtype))
    return b.Where(b.Equal(y, b.constant(0, x.dtype)), b.Div(x, y), quotient)


@rule("fmax fmin")
def _extreme_number(b: Builder, x: Value, y: Value, *, kind: str) -> Value:
    (wins,) = b.node("Greater" if kind == "fmax" else "Less", 1, x, y)
    return b.Where(b.Or(wins, b.Not(b.Equal(y, y))), x, y)


@rule("heaviside")
def _heaviside(b: Builder, x: Value, y: Value) -> Value:
    zero = b.constant(0, x.dtype)
    return b.Where(b.Equal(x, zero), y, b.cast(b.Greater(x, zero), x.dtype))


@rule("lerp")
def _lerp(b: Builder, x: Value, y: Value, weight: Value) -> Value:
    return b.Add(x, b.Mul(b.Sub(y, x), weight))


@rule("atan2")
def _atan2(b: Builder, rise: Value, run: Value) -> Value:
    zero, half_turn = (b.constant(n, rise.dtype) for n in (0, math.pi))
    # The reciprocal shows the sign of a zero.
    is_down, is_back = (b.Less(b.Add(z, b.Reciprocal(z)), zero) for z in (rise, run))
    height, width = b.Abs(rise), b.Abs(run)
    angle = b.Atan(b.Where(b.Equal(height, width), b.Sign(height), b.Div(height, width)))
    angle = b.Where(is_back, b.Sub(half_turn, angle), angle)
    return b.Where(is_down, b.Neg(angle), angle)


@rule("cast")
def _cast(b: Builder, x: Value, *, dtype: str) -> Value:
    return b.cast(x, dtype)


@rule("where")
def _where(b: Builder, condition: Value, x: Value, y: Value) -> Value:
    if x.dtype == "bool":  # Runtimes lack this one.
        return b.Or(b.And(condition, x), b.And(b.Not(condition), y))
    return b.Where(condition, x, y)


@rule("scale")
def _scale(b: Builder, x: Value, factor: Value, *, bias: float, bias_after_scale: bool) -> Value:
    result, offset = x, b.constant(bias, x.dtype)
    if bias and not bias_after_scale:
        result = b.Add(result, offset)
    if factor.elements is None or factor.known() != [1]:
        result = b.Mul(result, b.scalar(factor, x.dtype))
    return b.Add(result, offset) if bias and bias_after_scale else result


@rule("matmul")
def _matmul(b: Builder, x: Value, y: Value, *, transpose_x: bool, transpose_y: bool) -> Value:
    def turned(z: Value, is_turned: bool) -> Value:
        order = [*range(z.rank - 2), z.rank - 1, z.rank - 2]
        return b.Transpose(z, perm=order) if is_turned and z.rank > 1 else z

    return b.MatMul(turned(x, transpose_x), turned(y, transpose_y))


@rule("einsum")
def _einsum(b: Builder, operands: list[Value], *, equation: str) -> Value:
    return b.Einsum(*operands, equation=equation)


@rule("sum mean max min prod")
def _reduction(b: Builder, x: Value, axes: Value, *, kind: str, keepdim: bool) -> Value:
    return b.reduce(kind.title(), x, axes.known() if x.rank else [], keepdim)


@rule("p_norm")
def _norm(b: Builder, x: Value, *, porder: float, axis: int, keepdim: bool) -> Value:
    if porder == 0:
        return b.reduce("Sum", b.cast(b.cast(x, "bool"), x.dtype), [axis], keepdim)
    if kind := {1: "Sum", math.inf: "Max", -math.inf: "Min"}.get(porder):
        return b.reduce(kind, b.Abs(x), [axis], keepdim)
    if porder == 2:
        return b.reduce("L2", x, [axis], keepdim)
    total = b.reduce("Sum", b.Pow(b.Abs(x), b.constant(porder, x.dtype)), [axis], keepdim)
    return b.Pow(total, b.constant(1 / porder, x.dtype))


@rule("all any")
def _truth(b: Builder, x: Value, *, kind: str, axis: list[int], keepdim: bool) -> Value:
    extreme = b.reduce("Min" if kind == "all" else "Max", b.cast(x, "int32"), axis, keepdim)
    return b.cast(extreme, "bool")


@rule("argmax argmin")
def _extreme_position(
    b: Builder, x: Value, axis: Value, *, kind: str, keepdims: bool, flatten: bool, like: Var
) -> Value:
    source, name = b.Reshape(x, [-1]) if flatten else x, f"Arg{kind[3:].title()}"
    (found,) = b.node(name, 1, source, axis=axis.known()[0], keepdims=keepdims and not flatten)
    found = b.Reshape(found, [1] * x.rank) if keepdims and flatten else found
    return b.cast(found, like.dtype or "int64")


@rule("cumsum")
def _cumsum(b: Builder, x: Value, axis: Value, *, flatten: bool) -> Value:
    if flatten:
        return b.CumSum(b.Reshape(x, [-1]), b.scalar(axis))
    return b.CumSum(x, b.scalar(axis)) if x.rank else x


@rule("cumprod")
def _cumprod(b: Builder, x: Value, *, dim: int) -> Value:
    before, item, after, result = (
        helper.make_tensor_value_info(b.fresh("product"), element_type(x.dtype), None)
        for _ in range(4)
    )
    nodes = [
        helper.make_node("Mul", [before.name, item.name], [after.name]),
        helper.make_node("Identity", [after.name], [result.name]),
    ]
    body = helper.make_graph(nodes, b.fresh("block"), [before, item], [after, result])
    others = b.Gather(b.Shape(x), [axis for axis in range(x.rank) if axis != dim])
    axes = {"scan_input_axes": [dim], "scan_output_axes": [dim]}
    ones = b.Expand(b.constant(1, x.dtype), others)
    return b.node("Scan", 2, ones, x, body=body, num_scan_inputs=1, **axes)[1]


@rule("topk")
def _topk(b: Builder, x: Value, k: Value, *, axis: int, largest: bool) -> Any:
    return tuple(b.node("TopK", 2, x, b.cast(k, "int64"), axis=axis, largest=largest))


@rule("argsort")
def _argsort(b: Builder, x: Value, *, axis: int, descending: bool) -> Any:
    count = b.Reshape(b.size(x, axis), [1])
    return tuple(b.node("TopK", 2, x, count, axis=axis, largest=descending))
