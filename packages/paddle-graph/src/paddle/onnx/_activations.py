"""The activations that have attributes."""

from __future__ import annotations

import math

from paddle.onnx._builder import END, Builder, Value, rule


@rule("gelu")
def _gelu(b: Builder, x: Value, *, approximate: bool) -> Value:
    half, one, root, cubic = (b.constant(n, x.dtype) for n in (0.5, 1, math.sqrt(2), 0.044715))
    if approximate:
        inner = b.Add(x, b.Mul(cubic, b.Mul(x, b.Mul(x, x))))
        gate = b.Tanh(b.Mul(inner, b.constant(math.sqrt(2 / math.pi), x.dtype)))
    else:
        gate = b.Erf(b.Div(x, root))
    return b.Mul(b.Mul(x, b.Add(gate, one)), half)


@rule("hardsigmoid")
def _hardsigmoid(b: Builder, x: Value, *, slope: float, offset: float) -> Value:
    return b.HardSigmoid(x, alpha=slope, beta=offset)


@rule("leaky_relu")
def _leaky_relu(b: Builder, x: Value, *, negative_slope: float) -> Value:
    return b.LeakyRelu(x, alpha=negative_slope)


@rule("elu")
def _elu(b: Builder, x: Value, *, alpha: float) -> Value:
    return b.Elu(x, alpha=alpha)


@rule("hardtanh")
def _hardtanh(b: Builder, x: Value, *, t_min: float, t_max: float) -> Value:
    return b.Clip(x, b.constant(t_min, x.dtype), b.constant(t_max, x.dtype))


@rule("softplus")
def _softplus(b: Builder, x: Value, *, beta: float, threshold: float) -> Value:
    scaled = b.Mul(x, steepness := b.constant(beta, x.dtype))
    is_linear = b.Greater(scaled, b.constant(threshold, x.dtype))
    return b.Where(is_linear, x, b.Div(b.Softplus(scaled), steepness))


@rule("prelu")
def _prelu(b: Builder, x: Value, slopes: Value, *, data_format: str) -> Value:
    return b.PRelu(x, b.Reshape(slopes, [-1] + [1] * (x.rank - 2) * (data_format == "NCHW")))


@rule("softmax log_softmax")
def _softmax(b: Builder, x: Value, *, kind: str, axis: int) -> Value:
    return b.node(kind.title().replace("_", ""), 1, x, axis=axis)[0]


@rule("selu")
def _selu(b: Builder, x: Value, *, scale: float, alpha: float) -> Value:
    return b.Mul(b.Elu(x, alpha=alpha), b.constant(scale, x.dtype))


@rule("celu")
def _celu(b: Builder, x: Value, *, alpha: float) -> Value:
    zero, one, depth = (b.constant(n, x.dtype) for n in (0, 1, alpha))
    return b.Where(b.Greater(x, zero), x, b.Mul(b.Sub(b.Exp(b.Div(x, depth)), one), depth))


@rule("hardshrink")
def _hardshrink(b: Builder, x: Value, *, threshold: float) -> Value:
    return b.Where(b.Less(b.Abs(x), b.constant(threshold, x.dtype)), b.constant(0, x.dtype), x)


@rule("stanh")
def _stanh(b: Builder, x: Value, *, scale_a: float, scale_b: float) -> Value:
    return b.Mul(b.Tanh(b.Mul(x, b.constant(scale_a, x.dtype))), b.constant(scale_b, x.dtype))


@rule("logit")
def _logit(b: Builder, x: Value, *, eps: float) -> Value:
    odds = _hardtanh(b, x, t_min=eps, t_max=1 - eps) if eps else x
    return b.Log(b.Div(odds, b.Sub(b.constant(1, x.dtype), odds)))


@rule("maxout")
def _maxout(b: Builder, x: Value, *, groups: int, axis: int) -> Value:
    rivals = (b.Slice(x, [start], [END], [axis], [groups]) for start in range(groups))
    return b.Max(*rivals)
