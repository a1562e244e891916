"""The less common activations and elementwise functions."""

from __future__ import annotations

import functools
import math
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor
from paddle._graph.formats.exporter import Exporter, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.lowering.declare import composes, directly, traced, widened
from paddle._graph.formats.program import Var

directly(F.celu, "celu", alpha=float)
directly(F.hardshrink, "hardshrink", threshold=float)
directly(F.maxout, "maxout", groups=int, axis=int)
directly(F.selu, "selu", scale=float, alpha=float)
directly(F.tanhshrink, "tanh_shrink")
directly(paddle.heaviside, "heaviside", "x y")
directly(paddle.lerp, "lerp", "x y weight")
directly(paddle.stanh, "stanh", scale_a=float, scale_b=float)


@lowers(paddle.logit)
def _logit(out: Exporter, like: Var, x: Var, eps: float | None) -> Var:
    return out.emit("1.logit", [make.cast(out, x, like.dtype)], like, eps=make.as_double(eps or 0))


@lowers(paddle.trunc)
def _trunc(out: Exporter, like: Var, input: Var) -> Var:
    return out.emit("1.trunc", [input], like) if make.is_float(input) else input


@lowers(paddle.atan2)
def _atan2(out: Exporter, like: Var, x: Var, y: Var) -> Var:
    operands = traced(
        out, paddle.broadcast_tensors, [make.cast(out, z, like.dtype) for z in (x, y)]
    )
    return out.emit("1.atan2", operands, like)


# Paddle's operations for the next three turn an infinity into NaN.
@composes(F.log_sigmoid)
def _log_sigmoid(x: Tensor) -> Tensor:
    return -F.softplus(-x)


@composes(F.softshrink)
def _softshrink(x: Tensor, threshold: float) -> Tensor:
    return x - x.clip(-threshold, threshold)


@composes(F.thresholded_relu)
def _thresholded_relu(x: Tensor, threshold: float, value: float) -> Tensor:
    return x.masked_fill(x <= threshold, value)


@composes(paddle.frac)
def _frac(x: Tensor) -> Tensor:
    return x - x.trunc()


@composes(paddle.negative)
def _negative(x: Tensor) -> Tensor:
    return paddle.neg(x)


@composes(paddle.true_divide)
def _true_divide(input: Tensor, other: Tensor | float) -> Tensor:
    return input / other


@composes(paddle.add_n)
def _add_n(inputs: Tensor | list[Tensor]) -> Tensor:
    return functools.reduce(paddle.add, map(widened, make.listed(inputs)))


@composes(paddle.logaddexp)
def _logaddexp(x: Tensor, y: Tensor) -> Tensor:
    return paddle.stack(paddle.broadcast_tensors([x, y])).logsumexp(0)


@composes(paddle.isclose)
def _isclose(x: Tensor, y: Tensor, rtol: float, atol: float, equal_nan: bool) -> Tensor:
    x, y = x.detach().astype("float64"), y.detach().astype("float64")
    error = (x - y).abs()
    close = (x == y) | (error.isfinite() & (error <= y.abs() * rtol + atol))
    return close | (x.isnan() & y.isnan()) if equal_nan else close


@composes(paddle.nan_to_num)
def _nan_to_num(x: Tensor, nan: float, posinf: float | None, neginf: float | None) -> Tensor:
    if not x.is_floating_point():
        return x
    highest = paddle.finfo(x.dtype).max
    result = x.masked_fill(x == math.inf, highest if posinf is None else posinf)
    result = result.masked_fill(x == -math.inf, -highest if neginf is None else neginf)
    return result.masked_fill(x.isnan(), nan)


@composes(F.glu)
def _glu(x: Tensor, axis: int) -> Tensor:
    value, gate = x.split(2, axis)
    return value * F.sigmoid(gate)


@composes(F.swiglu, "incubate.swiglu")
def _swiglu(x: Tensor, y: Tensor | None) -> Tensor:
    gate, value = x.split(2, -1) if y is None else (x, y)
    return F.silu(gate) * value


@composes(paddle.softmax)
def _softmax(input: Tensor, dim: int | None, dtype: Any) -> Tensor:
    axis = int(input.ndim not in (0, 1, 3)) if dim is None else dim
    return F.softmax(input, axis, dtype)


@composes(F.rrelu)
def _rrelu(x: Tensor, lower: float, upper: float, training: bool) -> Tensor:
    need(not training)
    return F.leaky_relu(x, (lower + upper) / 2)


@composes(F.alpha_dropout, F.dropout2d, F.dropout3d, F.feature_alpha_dropout)
def _idle_dropout(x: Tensor, p: float, training: bool, data_format: str = "") -> Tensor:
    need(not (training and p))
    return x
