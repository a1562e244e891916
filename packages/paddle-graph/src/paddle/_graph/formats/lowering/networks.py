"""The operators of `paddle.nn.functional` that have weights or windows."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import paddle.nn.functional as F
from paddle._graph.formats.exporter import Exporter, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.lowering.operands import as_double, as_longs, dims, plain_ints, shaped
from paddle._graph.formats.pir import Tagged
from paddle._graph.formats.program import Var
from paddle.nn.functional._geometry import explicit_padding, is_named, per_axis


def _padding(padding: Any, rank: int, data_format: str) -> tuple[list[int], str]:
    """The amounts, and the name of the rule."""
    if is_named(padding, "SAME"):
        return [0] * rank, "SAME"
    before, after = explicit_padding(padding, rank, data_format)
    if before == after:
        return list(before), "EXPLICIT"
    return [size for pair in zip(before, after, strict=True) for size in pair], "EXPLICIT"


def _layout(data_format: str) -> str:
    return "NCHW" if data_format[1] == "C" else "NHWC"


def _biased(out: Exporter, x: Var, bias: Var | None, data_format: str) -> Var:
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
    paddings, rule = _padding(padding, rank, data_format)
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
    return _biased(out, result, bias, data_format)


@lowers(F.conv2d_transpose)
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
    paddings, rule = _padding(padding, 2, data_format)
    extra = per_axis(output_padding, 2, "output_padding", least=0)
    sizes = () if output_size is None else per_axis(output_size, 2, "output_size")
    result = out.emit(
        "1.conv2d_transpose",
        [x, weight, make.ints(out, sizes)],
        like,
        strides=per_axis(stride, 2, "stride"),
        paddings=paddings,
        output_padding=extra if any(extra) else [],
        padding_algorithm=rule,
        groups=int(groups),
        dilations=per_axis(dilation, 2, "dilation"),
        data_format=data_format,
    )
    return _biased(out, result, bias, data_format)


def _pool(kind: str) -> Callable[..., Var]:
    def rule(
        out: Exporter,
        like: Var,
        x: Var,
        kernel_size: Any,
        stride: Any,
        padding: Any,
        ceil_mode: bool,
        data_format: str,
        exclusive: bool = True,
        adaptive: bool = False,
    ) -> Var:
        kernel = per_axis(kernel_size, 2, "kernel_size")
        paddings, algorithm = _padding(padding, 2, data_format)
        return out.emit(
            "1.pool2d",
            [x, make.ints(out, kernel)],
            like,
            strides=as_longs(kernel if stride is None else per_axis(stride, 2, "stride")),
            paddings=as_longs(paddings),
            ceil_mode=bool(ceil_mode) and algorithm != "SAME",
            exclusive=bool(exclusive),
            data_format=data_format,
            pooling_type=kind,
            global_pooling=False,
            adaptive=adaptive,
            padding_algorithm=algorithm,
        )

    return rule


lowers(F.max_pool2d)(_pool("max"))
lowers(F.avg_pool2d)(_pool("avg"))


@lowers(F.adaptive_avg_pool2d)
def _adaptive_avg_pool(out: Exporter, like: Var, x: Var, output_size: Any, data_format: str) -> Var:
    plain_ints(output_size)
    return _pool("avg")(out, like, x, output_size, 1, 0, False, data_format, adaptive=True)


@lowers(F.adaptive_max_pool2d)
def _adaptive_max_pool(out: Exporter, like: Var, x: Var, output_size: Any) -> Var:
    return out.add(
        "1.max_pool2d_with_index",
        [x],
        [like, make.typed(like, "int32")],
        kernel_size=(plain_ints(output_size) * 2)[:2],
        strides=[1, 1],
        paddings=[0, 0],
        global_pooling=False,
        adaptive=True,
        ceil_mode=False,
    )[0]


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
    out: Exporter, like: Var, x: Var, p: Var | float, training: bool, mode: str = "upscale_in_train"
) -> Var:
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


@lowers(F.channel_shuffle)
def _channel_shuffle(out: Exporter, like: Var, x: Var, groups: int, data_format: str) -> Var:
    return out.emit("1.channel_shuffle", [x], like, groups=int(groups), data_format=data_format)


@lowers(F.pixel_shuffle)
def _pixel_shuffle(out: Exporter, like: Var, x: Var, upscale_factor: int, data_format: str) -> Var:
    named = {"upscale_factor": int(upscale_factor), "data_format": data_format}
    return out.emit("1.pixel_shuffle", [x], like, **named)


@lowers(F.interpolate)
def _interpolate(
    out: Exporter,
    like: Var,
    x: Var,
    size: Var | Any,
    scale_factor: Any,
    mode: str,
    align_corners: bool,
    align_mode: int,
    data_format: str | None,
) -> Var:
    need(len(dims(x)) == 4 and mode.lower() in ("nearest", "bilinear", "bicubic"))
    factors = [] if size is not None else make.listed(scale_factor)
    planar = dims(like)[2:] if _layout(data_format or "NCHW") == "NCHW" else dims(like)[1:3]
    if factors and -1 not in planar and all(factor % 1 == 0 for factor in factors):
        size, factors = planar, []  # With oneDNN, Paddle's predictor cannot read factors.
    sizes = None if size is None else make.ints(out, [size] * 2 if isinstance(size, int) else size)
    return out.emit(
        f"1.{mode.lower()}_interp",
        [x, sizes and make.cast(out, sizes, "int32"), None, None],
        like,
        data_format=(data_format or "NCHW").upper(),
        out_d=-1,
        out_h=-1,
        out_w=-1,
        scale=[as_double(factor) for factor in (factors * 2)[:2]],
        interp_method=mode.lower(),
        align_corners=bool(align_corners),
        align_mode=int(align_mode),
    )


@lowers(F.pad)
def _pad(
    out: Exporter, like: Var, x: Var, pad: Any, mode: str, value: float, data_format: str | None
) -> Var:
    amounts, rank = plain_ints(pad), len(dims(x))
    need(min(amounts, default=0) >= 0)
    if len(amounts) != 2 * rank:
        need(rank == 4 and len(amounts) == 4)
        depth = 2 if _layout(data_format or "NCHW") == "NCHW" else 1
        volume = out.emit(
            "1.pad3d",
            [make.unsqueeze(out, x, depth), make.ints(out, [*amounts, 0, 0])],
            shaped(like, [*dims(like)[:depth], 1, *dims(like)[depth:]]),
            mode=mode.lower(),
            pad_value=as_double(value),
            data_format="NCDHW" if depth == 2 else "NDHWC",
        )
        return out.emit("1.squeeze", [volume, make.ints(out, depth)], like)
    need(mode == "constant")
    return out.emit("1.pad", [x, make.scalar(out, value, x.dtype)], like, paddings=amounts)
