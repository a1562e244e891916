"""The operators of `paddle.nn.functional` that have weights or windows."""

from __future__ import annotations

import math
from typing import Any

import paddle.nn.functional as F
from paddle._graph.formats.exporter import Exporter, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.lowering.operands import as_double, dims, plain_ints, shaped
from paddle._graph.formats.pir import Tagged
from paddle._graph.formats.program import Var
from paddle.nn.functional._geometry import explicit_padding, is_named, per_axis


def padding_of(padding: Any, rank: int, data_format: str) -> tuple[list[int], str]:
    """The amounts, and the name of the rule."""
    if is_named(padding, "SAME"):
        return [0] * rank, "SAME"
    before, after = explicit_padding(padding, rank, data_format)
    if before == after:
        return list(before), "EXPLICIT"
    return [size for pair in zip(before, after, strict=True) for size in pair], "EXPLICIT"


def _layout(data_format: str) -> str:
    return "NCHW" if data_format[1] == "C" else "NHWC"


def biased(out: Exporter, x: Var, bias: Var | None, data_format: str) -> Var:
    if bias is None:
        return x
    sizes = [1] * len(dims(x))
    sizes[data_format.index("C")] = dims(bias)[0]
    return out.emit("1.add", [x, make.reshape(out, bias, sizes)], x)


def _statistics(like: Var, count: int) -> list[Var]:
    """The result of a norm, followed by those that only Paddle's backward pass reads."""
    return [like, *(Var((-1,), like.dtype) for _ in range(count))]


@lowers(F.linear)
def _linear(out: Exporter, like: Var, x: Var, weight: Var, bias: Var | None) -> Var:
    need(x.dtype == weight.dtype)
    product = make.matmul(out, like, x, weight)
    return product if bias is None else out.emit("1.add", [product, bias], like)


@lowers(F.conv1d, F.conv2d, F.conv3d)
def _conv(
    out: Exporter,
    like: Var,
    x: Var,
    weight: Var,
    bias: Var | None,
    stride: Any,
    padding: Any,
    dilation: Any,
    groups: int,
    data_format: str,
) -> Var:
    rank = len(dims(x)) - 2
    strides, dilations = (list(per_axis(sizes, rank, "sizes")) for sizes in (stride, dilation))
    paddings, rule = padding_of(padding, rank, data_format)
    if rank == 1:  # Paddle has only images, so a sequence becomes one that is a single row high.
        row = data_format.index("L")
        image = shaped(like, [*dims(like)[:row], 1, *dims(like)[row:]])
        x, weight = make.unsqueeze(out, x, row), make.unsqueeze(out, weight, 2)
        padding = rule if rule == "SAME" else [0] * len(paddings) + paddings
        geometry = [1, *strides], padding, [1, *dilations], groups, _layout(data_format)
        image = _conv(out, image, x, weight, bias, *geometry)
        return out.emit("1.squeeze", [image, make.ints(out, row)], like)
    is_depthwise = rank == 2 and groups > 1 and dims(weight)[1] == 1
    result = out.emit(
        "1.depthwise_conv2d" if is_depthwise else f"1.conv{rank}d",
        [x, weight],
        like,
        strides=strides,
        paddings=paddings,
        padding_algorithm=rule,
        dilations=dilations,
        groups=int(groups),
        data_format=data_format,
    )
    return biased(out, result, bias, data_format)


@lowers(F.conv1d_transpose, F.conv2d_transpose, F.conv3d_transpose)
def _conv_transpose(
    out: Exporter,
    like: Var,
    x: Var,
    weight: Var,
    bias: Var | None,
    stride: Any,
    padding: Any,
    output_padding: Any,
    dilation: Any,
    groups: int,
    output_size: Any,
    data_format: str,
) -> Var:
    rank = len(dims(x)) - 2
    strides, dilations = (list(per_axis(sizes, rank, "sizes")) for sizes in (stride, dilation))
    paddings, rule = padding_of(padding, rank, data_format)
    extra = list(per_axis(output_padding, rank, "output_padding", least=0))
    sizes = [] if output_size is None else list(per_axis(output_size, rank, "output_size"))
    if rank == 1:
        row = data_format.index("L")
        image = shaped(like, [*dims(like)[:row], 1, *dims(like)[row:]])
        x, weight = make.unsqueeze(out, x, row), make.unsqueeze(out, weight, 2)
        padding = rule if rule == "SAME" else [0] * len(paddings) + paddings
        geometry = [1, *strides], padding, [0, *extra], [1, *dilations], groups
        size = [1, *sizes] if sizes else None
        image = _conv_transpose(out, image, x, weight, bias, *geometry, size, _layout(data_format))
        return out.emit("1.squeeze", [image, make.ints(out, row)], like)
    result = out.emit(
        f"1.conv{rank}d_transpose",
        [x, weight, make.ints(out, sizes)] if rank == 2 else [x, weight],
        like,
        strides=strides,
        paddings=paddings,
        output_padding=extra if any(extra) else [],
        padding_algorithm=rule,
        groups=int(groups),
        dilations=dilations,
        data_format=_layout(data_format),
        **({} if rank == 2 else {"output_size": sizes}),
    )
    return biased(out, result, bias, data_format)


@lowers(F.batch_norm)
def _batch_norm(
    out: Exporter,
    like: Var,
    x: Var,
    running_mean: Var,
    running_var: Var,
    weight: Var | None,
    bias: Var | None,
    training: bool,
    momentum: float,
    epsilon: float,
    data_format: str,
    use_global_stats: bool | None,
) -> Var:
    is_frozen = not training if use_global_stats is None else bool(use_global_stats)
    return out.add(
        "1.batch_norm_",
        [x, running_mean, running_var, weight, bias],
        _statistics(like, 5),
        is_test=not training,
        momentum=float(momentum),
        epsilon=float(epsilon),
        data_format=_layout(data_format),
        use_global_stats=is_frozen,
        trainable_statistics=use_global_stats is not None and not is_frozen,
    )[0]


@lowers(F.layer_norm)
def _layer_norm(
    out: Exporter,
    like: Var,
    x: Var,
    normalized_shape: Any,
    weight: Var | None,
    bias: Var | None,
    epsilon: float,
) -> Var:
    sizes = plain_ints(normalized_shape)
    flat = [
        make.reshape(out, part, [math.prod(sizes)]) if part and len(dims(part)) > 1 else part
        for part in (weight, bias)
    ]
    first, rows = len(dims(x)) - len(sizes), x
    if len(sizes) > 1:  # Paddle's predictor normalises only the last axis.
        rows = shaped(x, [*dims(x)[:first], math.prod(sizes)])
        rows = out.emit("1.flatten", [x], rows, start_axis=first, stop_axis=len(dims(x)) - 1)
    named = {"epsilon": float(epsilon), "begin_norm_axis": first}
    result = out.add(
        "1.layer_norm", [rows, *flat], _statistics(shaped(like, dims(rows)), 2), **named
    )[0]
    if rows is x:
        return result
    return out.emit("1.reshape", [result, make.ints(out, [0] * first + sizes)], like)


@lowers(F.group_norm)
def _group_norm(
    out: Exporter,
    like: Var,
    x: Var,
    num_groups: int,
    epsilon: float,
    weight: Var | None,
    bias: Var | None,
    data_format: str,
) -> Var:
    named = {"epsilon": as_double(epsilon), "groups": num_groups}
    results, layout = _statistics(like, 2), _layout(data_format)
    return out.add("1.group_norm", [x, weight, bias], results, data_format=layout, **named)[0]


@lowers(F.dropout)
def _dropout(
    out: Exporter, like: Var, x: Var, p: Var | float, axis: Any, training: bool, mode: str
) -> Var:
    need(axis is None or not training)
    return out.add(
        "1.dropout",
        [x, None, make.scalar(out, p, "float32")],
        [like, make.typed(like, "uint8")],
        is_test=not training,
        mode="downgrade_in_infer" if mode == "downscale_in_infer" else mode,
        seed=0,
        fix_seed=False,
    )[0]


@lowers(F.embedding)
def _embedding(
    out: Exporter, like: Var, x: Var, weight: Var, padding_idx: int | None, sparse: bool
) -> Var:
    row = Tagged("0.a_i64", -1 if padding_idx is None else padding_idx % dims(weight)[0])
    return out.emit("1.embedding", [x, weight], like, padding_idx=row, sparse=False)
