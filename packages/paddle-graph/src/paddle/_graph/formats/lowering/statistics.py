"""Norms, distances and moments, and the layers that divide by them."""

from __future__ import annotations

import math
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor
from paddle._graph.formats.exporter import Exporter, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.lowering.declare import composes, inlined, widened
from paddle._graph.formats.lowering.operands import dims, plain_ints
from paddle._graph.formats.program import Var
from paddle.linalg import vector_norm


def _axes(axis: Any, rank: int) -> list[int]:
    """The axes of a reduction, in order and from the start. Naming none means all."""
    need(rank)
    named = [] if axis is None else plain_ints(axis)
    return sorted(each % rank for each in named) or list(range(rank))


@lowers(vector_norm)
def _vector_norm(
    out: Exporter, like: Var, x: Var, p: float, axis: Any, keepdim: bool, dtype: Any
) -> Var:
    need(make.is_float(x))
    axes, x = _axes(axis, len(dims(x))), make.cast(out, x, like.dtype)
    if len(axes) > 1 or x.dtype in ("float16", "bfloat16"):
        return inlined(out, like, _norm_of_merged_axes, x, p, axes, keepdim)
    named = {"porder": float(p), "axis": axes[0], "epsilon": 1e-12, "keepdim": bool(keepdim)}
    return out.emit("1.p_norm", [x], like, asvector=False, **named)


def _norm_of_merged_axes(x: Tensor, p: float, axes: list[int], keepdim: bool) -> Tensor:
    others = [axis for axis in range(x.ndim) if axis not in axes]
    norms = vector_norm(widened(x).transpose(others + axes).flatten(len(others)), p, -1)
    return norms.unsqueeze(axes) if keepdim else norms


@composes(paddle.linalg.matrix_norm)
def _matrix_norm(x: Tensor, p: Any, axis: Any, keepdim: bool) -> Tensor:
    if p == "fro":
        return vector_norm(x, 2, axis, keepdim)
    need(p in (1, -1, math.inf, -math.inf))
    summed, compared = plain_ints(axis)[:: 1 if abs(p) == 1 else -1]
    norms = vector_norm(vector_norm(x, 1, summed, True), p * math.inf, compared, True)
    return norms if keepdim else norms.squeeze(_axes(axis, x.ndim))


@composes(paddle.linalg.norm)
def _norm(x: Tensor, p: Any, axis: Any, keepdim: bool, dtype: Any) -> Tensor:
    need(p != "nuc")
    x, order = x if dtype is None else x.astype(dtype), 2 if p is None else p
    if len(make.listed(axis)) == 2:
        return _matrix_norm(x, order, axis, keepdim)
    return vector_norm(x, 2 if order == "fro" else order, axis, keepdim)


@composes(F.normalize)
def _normalize(x: Tensor, p: float, axis: Any, epsilon: float) -> Tensor:
    return (x := widened(x)) / vector_norm(x, p, axis, True).clip(epsilon)


@composes(F.cosine_similarity)
def _cosine_similarity(x1: Tensor, x2: Tensor, axis: int, eps: float) -> Tensor:
    x1, x2 = paddle.broadcast_tensors([widened(x1), widened(x2)])
    return (x1 * x2).sum(axis) / (vector_norm(x1, 2, axis) * vector_norm(x2, 2, axis)).clip(eps)


@composes(F.pairwise_distance)
def _pairwise_distance(x: Tensor, y: Tensor, p: float, epsilon: float, keepdim: bool) -> Tensor:
    return vector_norm(x - y + epsilon, p, -1, keepdim)


@composes(paddle.cdist)
def _cdist(x: Tensor, y: Tensor, p: float) -> Tensor:
    return vector_norm(x.unsqueeze(-2) - y.unsqueeze(-3), p, -1)


@composes(paddle.logsumexp)
def _logsumexp(x: Tensor, axis: Any, keepdim: bool) -> Tensor:
    """Paddle's operation gives NaN where the largest element is infinite."""
    need(x.is_floating_point())
    axes, x = _axes(axis, x.ndim), widened(x)
    peak = x.detach().max(axes, True)
    peak = peak.masked_fill(~peak.isfinite(), 0)
    result = (x - peak).exp().sum(axes, keepdim=True).log() + peak
    return result if keepdim else result.squeeze(axes)


@composes(paddle.var)
def _var(x: Tensor, axis: Any, unbiased: bool | None, keepdim: bool, correction: float) -> Tensor:
    axes = _axes(axis, x.ndim)
    x = widened(x) if x.is_floating_point() else x.astype("float64")
    squares = (x - x.mean(axes, True)).square().sum(axes, keepdim=keepdim)
    count: Any = math.prod(x.shape[each] for each in axes)
    count = count.astype(x.dtype) if isinstance(count, Tensor) else count
    freedom = count - (correction if unbiased is None else int(unbiased))
    return squares / (freedom.clip(0) if isinstance(freedom, Tensor) else max(freedom, 0))


@composes(paddle.std)
def _std(x: Tensor, axis: Any, unbiased: bool, keepdim: bool) -> Tensor:
    return _var(x, axis, bool(unbiased), keepdim, 1).sqrt()


@composes(paddle.count_nonzero)
def _count_nonzero(x: Tensor, axis: Any, keepdim: bool) -> Tensor:
    return x.astype("bool").sum(axis, keepdim=keepdim)


@lowers(F.instance_norm)
def _instance_norm(
    out: Exporter,
    like: Var,
    x: Var,
    running_mean: Var | None,
    running_var: Var | None,
    weight: Var | None,
    bias: Var | None,
    use_input_stats: bool,
    momentum: float,
    eps: float,
    data_format: str,
) -> Var:
    need(len(dims(x)) > 2 and (use_input_stats or running_mean is None or running_var is None))
    if data_format[1] != "C":
        return inlined(out, like, _instance_norm_of_last, x, weight, bias, eps)
    results = [like, Var((-1,), like.dtype), Var((-1,), like.dtype)]
    return out.add("1.instance_norm", [x, weight, bias], results, epsilon=float(eps))[0]


def _instance_norm_of_last(x: Tensor, weight: Any, bias: Any, eps: float) -> Tensor:
    return F.instance_norm(x.moveaxis(-1, 1), weight=weight, bias=bias, eps=eps).moveaxis(1, -1)


@composes(F.local_response_norm)
def _local_response_norm(
    x: Tensor, size: int, alpha: float, beta: float, k: float, data_format: str
) -> Tensor:
    axis = 1 if data_format[1] == "C" else x.ndim - 1
    amounts = [0, 0] * axis + [size // 2, (size - 1) // 2] + [0, 0] * (x.ndim - 1 - axis)
    squares = F.pad(x.square(), amounts)
    total = paddle.add_n([squares.narrow(axis, start, x.shape[axis]) for start in range(size)])
    return x / (total * (alpha / size) + k) ** beta


@composes(F.rms_norm)
def _rms_norm(input: Tensor, normalized_shape: Any, weight: Tensor | None, eps: float) -> Any:
    x, sizes = widened(input), plain_ints(normalized_shape)
    axes = list(range(x.ndim - len(sizes), x.ndim))
    factors = (x.square().mean(axes, True) + eps).rsqrt()
    result = x * factors if weight is None else x * factors * widened(weight).reshape(sizes)
    return result, factors.squeeze(axes)
