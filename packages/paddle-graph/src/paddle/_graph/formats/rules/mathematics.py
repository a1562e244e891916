"""Rules for arithmetic, reductions, products and searches."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle
from paddle._graph.formats.importer import Importer
from paddle._graph.formats.rules.declare import Operand, axes, direct, integer, rank, rule
from paddle._graph.ir import Value

_UNARY = (
    "abs", "acos", "acosh", "angle", "as_complex", "as_real", "asin", "asinh", "atan", "atanh",
    "bitwise_not", "ceil", "conj", "cos", "cosh", "digamma", "erf", "erfinv", "exp", "expm1",
    "floor", "imag", "inverse", "isfinite", "isinf", "isnan", "lgamma", "log", "log10", "log1p",
    "log2", "logical_not", "nonzero", "real", "reciprocal", "rsqrt", "sign", "sin", "sinh", "sqrt",
    "square", "tan", "tanh", "trunc",
)  # fmt: skip
_BROADCASTING = (
    "add", "atan2", "bitwise_and", "bitwise_or", "bitwise_xor", "divide", "equal", "floor_divide",
    "fmax", "fmin", "greater_equal", "greater_than", "heaviside", "less_equal", "less_than",
    "logical_and", "logical_or", "logical_xor", "maximum", "minimum", "multiply", "not_equal",
    "remainder", "subtract",
)  # fmt: skip


def _declare_broadcasting(name: str, function: Callable[..., Any]) -> None:
    @rule(name)
    def apply(importer: Importer, x: Operand, y: Operand, *, axis: int = -1) -> Value:
        """Before Paddle 3, the axes of the smaller operand could line up from `axis` onwards."""
        operands = [x, y]
        if axis >= 0 and (trailing := abs(rank(x) - rank(y)) - axis) > 0:
            smaller = int(rank(y) < rank(x))
            added = [rank(operands[smaller]) + i for i in range(trailing)]
            operands[smaller] = importer.call(paddle.unsqueeze, operands[smaller], added)
        return importer.call(function, *operands)


def _declare_reduction(name: str) -> None:
    @rule(name)
    def apply(
        importer: Importer,
        x: Operand,
        computed_axis: Operand = None,
        *,
        axis: list[int] | None = None,
        keepdim: bool = False,
        reduce_all: bool = False,
        dtype: str | None = None,
    ) -> Value:
        if dtype is not None and getattr(x.dtype, "label", x.dtype) != dtype:
            x = importer.call(paddle.cast, x, dtype)
        over = None if reduce_all else axes(axis if computed_axis is None else computed_axis)
        options = {"dtype": dtype} if dtype is not None and name == "sum" else {}
        return importer.call(getattr(paddle, name), x, axis=over, keepdim=keepdim, **options)


def _declare_position(name: str) -> None:
    @rule(name)
    def apply(
        importer: Importer,
        x: Operand,
        axis: Operand,
        *,
        keepdims: bool = False,
        flatten: bool = False,
        dtype: str | None = None,
    ) -> Value:
        along = None if flatten else integer(axis)
        return importer.call(getattr(paddle, name), x, along, keepdims, dtype or "int64")


for _name in _UNARY:
    direct(_name, getattr(paddle, _name), "x")
for _name in _BROADCASTING:
    _declare_broadcasting(_name, getattr(paddle, _name))
_declare_broadcasting("elementwise_pow", paddle.pow)
for _name in ("all", "amax", "amin", "any", "logsumexp", "max", "mean", "min", "prod", "sum"):
    _declare_reduction(_name)
for _name in ("argmax", "argmin"):
    _declare_position(_name)
for _name in ("bmm", "dot", "equal_all", "kron", "mv"):
    direct(_name, getattr(paddle, _name), "x", "y")

direct("add_n", paddle.add_n, "inputs")
direct("addmm", paddle.addmm, "input", "x", "y", "beta=", "alpha=")
direct("clip", paddle.clip, "x", "min:number", "max:number")
direct("increment_", paddle.increment, "x", "value=")
direct("isclose", paddle.isclose, "x", "y", "rtol:number", "atol:number", "equal_nan=")
direct("lerp", paddle.lerp, "x", "y", "weight")
direct("mean_all", paddle.mean, "x")
direct("pow", paddle.pow, "x", "y=")
direct("round", paddle.round, "x", "decimals=")
direct("scale", paddle.scale, "x", "scale:number", "bias=", "bias_after_scale=")
direct("searchsorted", paddle.searchsorted, "sequence", "values", "out_int32=", "right=")
direct("stanh", paddle.stanh, "x", "scale_a=", "scale_b=")
direct("topk", paddle.topk, "x", "k:int", "axis=", "largest=", "sorted=", results=2)
direct("trace", paddle.trace, "x", "offset=", "axis1=", "axis2=")


@rule("increment")
def _increment(importer: Importer, x: Operand, *, value: float = 1.0) -> Value:
    return importer.call(paddle.scale, x, 1.0, value)


@rule("logit")
def _logit(importer: Importer, x: Operand, *, eps: float = 0.0) -> Value:
    return importer.call(paddle.logit, x, eps or None)


@rule("matmul")
def _matmul(
    importer: Importer,
    x: Operand,
    y: Operand,
    *,
    transpose_x: bool = False,
    transpose_y: bool = False,
    alpha: float = 1.0,
) -> Value:
    product = importer.call(paddle.matmul, x, y, transpose_x, transpose_y)
    return product if alpha == 1 else importer.call(paddle.scale, product, alpha)


@rule("matmul_with_flatten")
def _matmul_with_flatten(
    importer: Importer, x: Operand, y: Operand, *, x_num_col_dims: int = 1, y_num_col_dims: int = 1
) -> Value:
    if rank(y) != y_num_col_dims + 1:
        raise NotImplementedError("the columns of y span several axes")
    rows = importer.call(paddle.flatten, x, x_num_col_dims)
    return importer.call(paddle.matmul, rows, importer.call(paddle.flatten, y, 0, -2))


@rule("einsum")
def _einsum(importer: Importer, operands: list[Operand], *, equation: str) -> Value:
    return importer.call(paddle.einsum, equation, *operands)


@rule("p_norm")
def _p_norm(
    importer: Importer,
    x: Operand,
    *,
    porder: float = 2.0,
    axis: int = -1,
    keepdim: bool = False,
    asvector: bool = False,
) -> Value:
    return importer.call(paddle.linalg.vector_norm, x, porder, None if asvector else axis, keepdim)


@rule("frobenius_norm")
def _frobenius_norm(
    importer: Importer, x: Operand, axis: Operand, *, keepdim: bool, reduce_all: bool = False
) -> Value:
    over = None if reduce_all else axes(axis)
    return importer.call(paddle.linalg.vector_norm, x, 2.0, over, keepdim)


@rule("cumsum")
def _cumsum(
    importer: Importer,
    x: Operand,
    axis: Operand,
    *,
    flatten: bool = False,
    exclusive: bool = False,
    reverse: bool = False,
) -> Value:
    _refuse_unusual_scan(exclusive, reverse)
    return importer.call(paddle.cumsum, x, None if flatten else integer(axis), x.dtype)


@rule("cumprod")
def _cumprod(
    importer: Importer, x: Operand, *, dim: int, exclusive: bool = False, reverse: bool = False
) -> Value:
    _refuse_unusual_scan(exclusive, reverse)
    return importer.call(paddle.cumprod, x, dim)


def _refuse_unusual_scan(exclusive: bool, reverse: bool) -> None:
    if exclusive or reverse:
        raise NotImplementedError("the scan is exclusive or reversed")


@rule("argsort")
def _argsort(
    importer: Importer,
    x: Operand,
    *,
    axis: int = -1,
    descending: bool = False,
    stable: bool = False,
) -> tuple[Value, Value]:
    order = importer.call(paddle.argsort, x, axis, descending, stable)
    return importer.call(paddle.take_along_axis, x, order, axis), order


@rule("unique")
def _unique(
    importer: Importer,
    x: Operand,
    *,
    axis: list[int],
    dtype: str,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
) -> tuple[Value, ...]:
    along = axis[0] if axis else None
    if not (return_index or return_inverse or return_counts):
        return (importer.call(paddle.unique, x, axis=along),)
    return tuple(importer.call_many(4, paddle.unique, x, True, True, True, along, dtype))
